/* Shell scripts that end with lull, such as a build. */
#ifndef COMPARE_SCRIPT_H
#define COMPARE_SCRIPT_H

#include <stdbool.h>

/* Runs the script in `sh`, with its output on stderr, and tells whether it succeeded. `arguments`
 * ends in NULL. If a signal ends lull meanwhile, even SIGKILL, the script's processes are all
 * killed before lull's locks are released. */
bool script_run(const char *script, const char *const *arguments, char **environment);

#endif
