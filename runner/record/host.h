/* Where a run took place, and on what code. */
#ifndef RECORD_HOST_H
#define RECORD_HOST_H

#include "record/result.h"

/* Describes this machine, and leaves its load and warnings alone. The fingerprint covers the
 * architecture, CPU model, CPU count and memory. It leaves out the name and the kernel, so that a
 * pool of like CI runners shares one trend. */
void host_describe(struct host *host);

/* The commit that the CI service or LULL_REVISION names, or NULL. */
char *host_revision(void);

#endif
