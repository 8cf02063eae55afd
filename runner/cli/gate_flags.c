#include "cli/gate_flags.h"

#include "base/file.h"
#include "script/expectation.h"

#include <stdlib.h>
#include <unistd.h>

int flag_slowdown(const struct flag_use *use, struct error *err)
{
	double percent;

	if (percentage_parse(use->value, &percent, err) < 0)
		return -1;
	*(double *)use->field = percent / 100;
	return 0;
}

int flag_folder(const struct flag_use *use, struct error *err)
{
	char **folder = use->field, *here = getcwd(NULL, 0);

	if (!here)
		return error_errno(err, "cannot find the working folder");
	free(*folder);
	*folder = path_join(here, use->value);
	free(here);
	return 0;
}
