/* Whether a step's verdict could rest on a metric of some name. Pure. */
#ifndef SAMPLES_USAGE_H
#define SAMPLES_USAGE_H

#include "script/step.h"

enum usage {
	USAGE_NONE,
	USAGE_MATCHED, /* by a wildcard, or by the gate */
	USAGE_NAMED,   /* by an EXPECT or VALIDATE line */
};

enum usage usage_of(const struct step *step, const char *name);

/* The same for NAME together with every NAME.PART. */
enum usage usage_of_family(const struct step *step, const char *name);

/* Whether `name`, which is WHOLE.PART, is used. A wildcard reaches a part only by naming it, and
 * the gate leaves out a plain count. */
bool usage_of_part(const struct step *step, const char *name, enum dimension dimension);

/* Whether a line names a metric of the whole process, such as wall. */
bool usage_of_process(const struct step *step);

#endif
