/* The failing layer records the cause, callers add context, and only cli/ prints it. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/mem.h"

struct error {
	char text[2048];
};

PRINTF_LIKE(2) void error_format(struct error *err, const char *format, ...);
PRINTF_LIKE(2) void error_format_errno(struct error *err, const char *format, ...);
PRINTF_LIKE(2) void error_prefix(struct error *err, const char *format, ...);

/* Macros, so that the compiler and the analyzer see the -1 that each yields. */
static inline int error_failure(void)
{
	return -1;
}

/* Sets the text. */
#define error_set(...) (error_format(__VA_ARGS__), error_failure())
/* Sets the text, followed by ": " and errno's description. */
#define error_errno(...) (error_format_errno(__VA_ARGS__), error_failure())
/* Puts context and ": " before the text. */
#define error_wrap(...) (error_prefix(__VA_ARGS__), error_failure())

#endif
