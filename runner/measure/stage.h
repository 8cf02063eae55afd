/* The two sides of a step, each with its command, its shell and its fixtures. */
#ifndef MEASURE_STAGE_H
#define MEASURE_STAGE_H

#include "measure/service.h"

struct side {
	const struct step *step; /* for its fixtures; NULL when there is no such side */
	struct shell *shell;
	const char *command;
};

/* Indexed by whether it is the baseline's. Services outlast a step. A zeroed struct is empty. */
struct stage {
	struct side sides[2];
	struct services services[2];
	bool alternates; /* the two trees' services answer at one address, so one is up at a time */
};

/* Those that return -1 fill *failure. */

/* Once the sides are set: starts their services, in place of any earlier ones. */
int stage_open(struct stage *stage, struct outcome *failure);

/* Has the services of this side's tree up. */
int stage_switch_to(struct stage *stage, bool baseline, struct outcome *failure);

/* The fixtures around each launch of a side, of any kind. */
int stage_before_launch(struct stage *stage, bool baseline, struct outcome *failure);
int stage_after_launch(struct stage *stage, bool baseline, struct outcome *failure);

/* Runs a side's command once between its fixtures, with a wrapper before each program. */
int stage_run_wrapped(struct stage *stage, bool baseline, const struct strlist *wrapper,
		      struct outcome *failure);

void stage_close(struct stage *stage);

#endif
