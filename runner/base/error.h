/* The failing layer records the cause, callers add context, and only cli/ prints it. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/mem.h"

struct error {
	char text[2048];
	size_t cause_length; /* when the text goes on with a remedy; else 0 */
};

/* Returns err. */
PRINTF_LIKE(2) struct error *error_format(struct error *err, const char *format, ...);
PRINTF_LIKE(2) void error_format_errno(struct error *err, const char *format, ...);
PRINTF_LIKE(2) void error_prefix(struct error *err, const char *format, ...);
/* Ends the text, which is a cause, with its remedy. */
PRINTF_LIKE(2) void error_add_remedy(struct error *err, const char *format, ...);

/* The text without the remedy, which the caller frees; and the remedy, or NULL. */
char *error_cause(const struct error *err);
const char *error_remedy(const struct error *err);

/* The caller frees it. */
struct error *error_copy(const struct error *err);

/* Macros, so that the compiler and the analyzer see the -1 that each yields. */
static inline int error_failure(void)
{
	return -1;
}

/* Sets the text. */
#define error_set(...) (error_format(__VA_ARGS__), error_failure())
/* Sets the text, followed by ": " and errno's description. */
#define error_errno(...) (error_format_errno(__VA_ARGS__), error_failure())
/* Adds the remedy. */
#define error_advise(...) (error_add_remedy(__VA_ARGS__), error_failure())
/* Puts context and ": " before the text. */
#define error_wrap(...) (error_prefix(__VA_ARGS__), error_failure())

#endif
