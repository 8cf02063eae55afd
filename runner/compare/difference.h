/* Two stored results, set side by side. Pure. */
#ifndef COMPARE_DIFFERENCE_H
#define COMPARE_DIFFERENCE_H

#include "record/result.h"

/* Replaces the measurements of `run` with their ratios to those of the same key in `old`, and its
 * codes with the gate's. A test that failed without a figure keeps its code. `slowdown` is as in
 * struct gate. */
void difference_take(struct run_record *run, const struct run_record *old, double slowdown);

/* Whether all that the two runs measured comes from one kind of machine. */
bool difference_is_fair(const struct run_record *run, const struct run_record *old);

#endif
