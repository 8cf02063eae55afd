#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char separator[] = "; ";

/* Formats into a copy, since the arguments may point into err. */
static void compose(struct error *err, const char *cause, const char *format, va_list args)
{
	struct error next;

	next.cause_length = 0;
	vsnprintf(next.text, sizeof(next.text), format, args);
	if (*cause) {
		size_t used = strlen(next.text);

		snprintf(next.text + used, sizeof(next.text) - used, ": %s", cause);
	}
	*err = next;
}

struct error *error_format(struct error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	compose(err, "", format, args);
	va_end(args);
	return err;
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
	struct error before = *err;
	va_list args;

	va_start(args, format);
	compose(err, before.text, format, args);
	va_end(args);
	if (before.cause_length && strlen(err->text) < sizeof(err->text) - 1)
		err->cause_length = before.cause_length + strlen(err->text) - strlen(before.text);
}

void error_add_remedy(struct error *err, const char *format, ...)
{
	struct error remedy;
	size_t length = strlen(err->text);
	va_list args;

	va_start(args, format);
	compose(&remedy, "", format, args);
	va_end(args);
	error_format(err, "%s%s%s", err->text, separator, remedy.text);
	if (strlen(err->text) > length + strlen(separator))
		err->cause_length = length;
}

char *error_cause(const struct error *err)
{
	return xstrndup(err->text, err->cause_length ?: strlen(err->text));
}

const char *error_remedy(const struct error *err)
{
	return err->cause_length ? err->text + err->cause_length + strlen(separator) : NULL;
}

struct error *error_copy(const struct error *err)
{
	return memcpy(xcalloc(1, sizeof(*err)), err, sizeof(*err));
}
