/* Says what a run is waiting for, once that has gone on for two seconds. */
#ifndef POOL_NOTICE_H
#define POOL_NOTICE_H

#include "pool/recorder.h"

#define SILENT_WAIT_NS (2 * NS_PER_S)

/* A zeroed struct is waiting for nothing. */
struct notice {
	const char *awaited;
	int64_t due_ns; /* NO_DEADLINE once it has been said */
};

/* Call in each pass of the event loop. `awaited` is static text that completes "waiting for", or
 * NULL; `test` is the one that waits, or NULL. Returns when to call again at the latest. */
int64_t notice_update(struct notice *notice, const struct recorder *recorder, const char *awaited,
		      const struct test *test);

#endif
