#include "cli/gate_flags.h"

#include "script/expectation.h"
#include "suite/paths.h"

#include <stdlib.h>

int flag_slowdown(const struct flag_use *use, struct error *err)
{
	double percent;

	if (percentage_parse(use->value, &percent, err) < 0)
		return -1;
	*(double *)use->field = percent / 100;
	return 0;
}

int flag_folder(const struct flag_use *use, struct error *err __attribute__((unused)))
{
	char **folder = use->field;

	free(*folder);
	*folder = path_absolute(NULL, use->value);
	return 0;
}
