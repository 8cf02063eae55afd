#include "run/actions.h"

#include "run/lines.h"
#include "run/step.h"

void actions_run(struct context *context, void *unused __attribute__((unused)))
{
	const struct action *actions = context->plan->actions;
	size_t count = context->plan->action_count;

	for (size_t first = 0, end = 1; first < count; first = end++) {
		if (actions[first].step) {
			context_release(context);
			if (step_run(context, actions[first].step) < 0)
				return;
			continue;
		}
		while (end < count && !actions[end].step)
			end++;
		if (lines_run(context, actions + first, end - first) < 0)
			return;
	}
}
