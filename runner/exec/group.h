/* Process groups and sessions for commands, which lead neither: setsid(2) refuses a leader, and
 * setsid(1) then forks and reports success.
 *
 * A group's leader is a child that has exited at once and is left unreaped. No signal hurts it, it
 * keeps the group's number from being reused, and wait passes over it unless given __WALL. */
#ifndef EXEC_GROUP_H
#define EXEC_GROUP_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* A group for a child to join with setpgid, so that its `kill 0` hits nobody else. Each number
 * gives the same group until group_forget_all. Returns 0 when none can be made. */
pid_t group_get(size_t number);

/* Leaves the groups to whoever is still in them. */
void group_forget_all(void);

bool group_is_leader(pid_t process);

/* Kills the group of a child that is not yet reaped, unless this process or its parent is in it. */
void group_kill(pid_t child);

/* As fork, but the child is in a new group. */
pid_t group_fork(void);

/* Signals the group that such a child is in now. */
void group_signal(pid_t child, int number);

/* Gives up the controlling terminal, for later children too. Not for a session's leader. */
void group_leave_terminal(void);

/* Makes this process lead a new session. With autogroups, CPUs are shared between sessions first
 * and by nice value within each, so a negative nice value is given to the session as well. */
void group_begin_session(void);

#endif
