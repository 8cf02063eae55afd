/* A test's %t files as its first attempt found them, so that each trial can start from the same. */
#ifndef RUN_SCRATCH_H
#define RUN_SCRATCH_H

#include "base/error.h"

/* Each takes the test's TMP_BASE, and keeps the copy in the folder TMP_BASE.before. */
int scratch_save(const char *tmp_base, struct error *err);
int scratch_restore(const char *tmp_base, struct error *err);
void scratch_forget(const char *tmp_base);

#endif
