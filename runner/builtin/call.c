#include "builtin/call.h"

#include <getopt.h>
#include <string.h>

int builtin_refuse_option(char **argv, const char *accepted, struct error *err)
{
	char letter[] = {'-', (char)optopt, '\0'};

	return error_set(err, "the built-in '%s' does not take '%s'; it takes %s", argv[0],
			 optopt ? letter : argv[optind - 1], accepted);
}
