/* A request to stop, by SIGINT, SIGTERM or SIGHUP, in a process that runs tests. */
#ifndef EXEC_INTERRUPT_H
#define EXEC_INTERRUPT_H

#include <stdbool.h>
#include <stdint.h>

/* Installs the handlers, which make a blocked system call fail with EINTR. SIGPIPE and SIGXFSZ
 * become plain write errors. Programs started afterwards get default dispositions and no mask,
 * provided that nothing sets SIG_IGN. A forked process calls it again for a descriptor of its own.
 */
void interrupt_install(void);

/* A part of that: glibc's posix_spawn leaves its own real-time signals ignored in a program. */
void interrupt_restore_reserved(void);

/* Undoes interrupt_install in a forked child that goes on without exec. */
void interrupt_uninstall(void);

bool interrupt_requested(void);

/* The signal that made the first request, or 0. */
int interrupt_signal(void);

/* For poll: readable from the first request on. -1 before interrupt_install. */
int interrupt_fd(void);

/* While on, a blocked system call fails with EINTR twenty times a second. */
void interrupt_tick(bool on);

enum {
	STATUS_OVERRAN = 124
};

/* Bounds lull's own work for a test, wherever it is. Once the deadline has passed or a stop is
 * requested, a further second of CPU time or of interrupt_tick ends this process with
 * STATUS_OVERRAN. The deadline may move meanwhile. NULL ends the watch. */
void interrupt_watch(const int64_t *deadline_ns);

#endif
