/* Where a run took place, and on what code. */
#ifndef RECORD_HOST_H
#define RECORD_HOST_H

#include "record/result.h"

/* Describes this machine, and leaves its load and warnings alone. The fingerprint covers the
 * architecture, CPU model, CPU count and memory. It leaves out the name and the kernel, so that a
 * pool of like CI runners shares one trend. */
void host_describe(struct host *host);

/* What the environment calls the code under test, or else the commit of the checkout that holds the
 * tests or the working folder; or NULL. The caller frees it. */
char *host_revision(const struct run_record *run);

#endif
