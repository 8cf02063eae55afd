#include "script/counterpart.h"

#include "base/mem.h"

#include <stdlib.h>
#include <string.h>

/* A step with all of its points: so many actions from `first` on. */
struct span {
	const struct step *step;
	size_t first, count;
	bool paired;
};

struct version {
	const struct plan *plan;
	struct span *spans;
	size_t count;
};

static struct version version_of(const struct plan *plan)
{
	struct version version = {.plan = plan};

	for (size_t i = 0; i < plan->action_count; i++) {
		struct span span = {plan->actions[i].step, i, 1, false};

		for (; span.step && plan->actions[i].step->more_points; i++)
			span.count++;
		if (span.step)
			*APPEND(version.spans, version.count) = span;
	}
	return version;
}

static void pair(const struct version *own, struct span *span, const struct version *old,
		 struct span *old_span, size_t *found)
{
	span->paired = old_span->paired = true;
	for (size_t i = span->first; i < span->first + span->count; i++) {
		const char *label = own->plan->actions[i].step->label;

		for (size_t j = old_span->first; j < old_span->first + old_span->count; j++) {
			const char *old_label = old->plan->actions[j].step->label;

			if (label && old_label ? strcmp(label, old_label) == 0 : label == old_label)
				found[i] = j;
		}
	}
}

size_t *counterparts_find(const struct plan *plan, const struct plan *old_plan)
{
	struct version own = version_of(plan), old = version_of(old_plan);
	size_t *found = xcalloc(plan->action_count, sizeof(size_t));

	for (size_t i = 0; i < plan->action_count; i++)
		found[i] = NO_COUNTERPART;
	for (size_t i = 0; i < own.count; i++)
		for (size_t j = 0; j < old.count && !own.spans[i].paired; j++)
			if (!old.spans[j].paired &&
			    strcmp(own.spans[i].step->written, old.spans[j].step->written) == 0)
				pair(&own, &own.spans[i], &old, &old.spans[j], found);
	for (size_t i = 0, j = 0; own.count == old.count && i < own.count; i++) {
		if (own.spans[i].paired)
			continue;
		while (old.spans[j].paired)
			j++;
		pair(&own, &own.spans[i], &old, &old.spans[j], found);
	}
	free(own.spans);
	free(old.spans);
	return found;
}
