#include "cli/commands.h"

#include <stdarg.h>
#include <stdio.h>

int complain(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fputs("lull: error: ", stderr);
	vfprintf(stderr, format, args);
	fputc('\n', stderr);
	va_end(args);
	return STATUS_USAGE;
}
