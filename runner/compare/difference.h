/* Two stored results, set side by side. Pure. */
#ifndef COMPARE_DIFFERENCE_H
#define COMPARE_DIFFERENCE_H

#include "record/result.h"

/* Sets the figures of `run` beside those of the same key in `old`. The ratios take the place of
 * the findings that passed, and the gate can only make a code worse. `slowdown` is as in struct
 * gate. */
void difference_take(struct run_record *run, const struct run_record *old, double slowdown);

/* Whether all that the two runs measured comes from one kind of machine. */
bool difference_is_fair(const struct run_record *run, const struct run_record *old);

#endif
