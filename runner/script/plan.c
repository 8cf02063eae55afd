#include "script/plan.h"

#include <stdlib.h>

void plan_clear_actions(struct plan *plan)
{
	for (size_t i = 0; i < plan->action_count; i++) {
		if (plan->actions[i].step)
			step_clear(plan->actions[i].step);
		free(plan->actions[i].step);
		free(plan->actions[i].command);
	}
	free(plan->actions);
	plan->actions = NULL;
	plan->action_count = 0;
}

void plan_clear(struct plan *plan)
{
	plan_clear_actions(plan);
	free(plan->unsupported);
	strlist_clear(&plan->locks);
	*plan = (struct plan){.retries = -1};
}
