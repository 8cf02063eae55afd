/* The processes below a process. */
#ifndef EXEC_TREE_H
#define EXEC_TREE_H

#include "base/strlist.h"

#include <signal.h>
#include <sys/types.h>

/* Makes this process the parent of all its descendants' orphans, so that none escapes.  Call before
 * the first test. */
void tree_adopt_orphans(void);

/* Undoes that: orphans go to the next process above that adopts them. */
void tree_pass_orphans_up(void);

/* Calls `visit` for every thread of `root` and of its descendants. */
void tree_visit(pid_t root, void (*visit)(pid_t process, pid_t thread, void *context),
		void *context);

/* Keeps one child, but not its descendants, out of what follows; 0 for none. */
void tree_spare(pid_t child);

/* The set that holds only SIGCHLD. */
sigset_t tree_child_signal(void);

/* Reaps the children that have ended, and tells whether any are left. */
bool tree_has_children(void);

/* Kills and reaps every descendant of this process. Those that were alive are added to `names`, if
 * it is given, as "NAME (PID)"; past ten the rest are one entry. One system call when none is. */
void tree_kill_descendants(struct strlist *names);

#endif
