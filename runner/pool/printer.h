/* Text on its way to stdout, whose reader may be slow, stuck or gone. A zeroed struct is empty. */
#ifndef POOL_PRINTER_H
#define POOL_PRINTER_H

#include "base/buf.h"
#include "base/clock.h"

#include <stdbool.h>
#include <stdint.h>

/* How long lull waits for something before it says so. */
#define SILENT_WAIT_NS (2 * NS_PER_S)

struct printer {
	struct buf text; /* append to it */
	size_t written;
	bool discards;      /* stdout is somebody else's */
	int failure;        /* the errno that ended writing, or 0 */
	int64_t give_up_ns; /* when printer_finish stops waiting; 0: never */
};

/* Writes what stdout takes at once. Returns whether there is text left to write. */
bool printer_flush(struct printer *printer);

/* Writes for as long as stdout keeps taking text. */
void printer_drain(struct printer *printer);

/* Waits for the reader to take the rest, but not past a request to stop, and frees the text.
 * Returns -1 if any was lost. */
int printer_finish(struct printer *printer);

#endif
