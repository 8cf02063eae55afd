/* A request to stop, by SIGINT, SIGTERM or SIGHUP, in a process that runs tests. */
#ifndef EXEC_INTERRUPT_H
#define EXEC_INTERRUPT_H

#include <stdbool.h>

/* Installs the handlers. Programs started afterwards get default dispositions and no mask. */
void interrupt_install(void);

bool interrupt_requested(void);

/* For poll: readable from the first request on. -1 before interrupt_install. */
int interrupt_fd(void);

#endif
