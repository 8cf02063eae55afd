/* `lull exec --clock`: one run of a command on a clock, with this process's own streams. */
#ifndef CLI_EXEC_ONCE_H
#define CLI_EXEC_ONCE_H

#include "base/strlist.h"
#include "clock/page.h"

/* Returns an exit status, or minus the signal to die of. A timeout of 0 is none. */
int exec_once(const struct strlist *command, struct clock_settings settings, double timeout_s);

#endif
