/* What keeps lull from taking out waits for a CPU on this machine. Each process looks once. */
#ifndef RUN_OBSTACLE_H
#define RUN_OBSTACLE_H

#include <stdbool.h>

/* The cause and the remedy, in one sentence; or NULL. */
const char *obstacle_find(bool needs_ptrace);

#endif
