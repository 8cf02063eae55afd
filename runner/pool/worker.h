/* A worker process: runs one test at a time until the main process hangs up, stops it or dies. */
#ifndef POOL_WORKER_H
#define POOL_WORKER_H

#include "pool/options.h"
#include "pool/queue.h"

#include <sys/types.h>

/* Call in a child that `parent` has just forked, with the descriptors of pool/channel.h. */
_Noreturn void worker_main(pid_t parent, int socket, int bell, const struct queue *queue,
			   const struct pool_options *options);

#endif
