/* `lull --licenses`: the licences of the libraries that this build holds a copy of. */
#include "base/embed.h"
#include "cli/commands.h"

#include <stdio.h>

#ifdef LULL_PORTABLE
EMBED(licenses, LULL_LICENSES_FILE);
#else
static const char licenses[] = "This build of lull uses the system's libraries, and holds none.\n";
#endif

int command_licenses(int argc, char **argv)
{
	if (argc > 1)
		return complain("lull --licenses takes no argument, but got '%s'", argv[1]);
	fputs(licenses, stdout);
	return fflush(stdout) == 0 ? STATUS_OK : complain("cannot write the licences: %m");
}
