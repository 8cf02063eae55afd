#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Formats into a copy, since the arguments may point into err. */
static void compose(struct error *err, const char *cause, const char *format, va_list args)
{
	struct error next;

	vsnprintf(next.text, sizeof(next.text), format, args);
	if (*cause) {
		size_t used = strlen(next.text);

		snprintf(next.text + used, sizeof(next.text) - used, ": %s", cause);
	}
	*err = next;
}

void error_format(struct error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	compose(err, "", format, args);
	va_end(args);
}

void error_format_errno(struct error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	compose(err, strerror(errno), format, args);
	va_end(args);
}

void error_prefix(struct error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	compose(err, err->text, format, args);
	va_end(args);
}
