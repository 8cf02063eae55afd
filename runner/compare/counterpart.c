#include "compare/counterpart.h"

#include "base/mem.h"

#include <stdlib.h>
#include <string.h>

/* A step with all of its points: so many actions from `first` on. */
struct points {
	const struct action *first;
	size_t count;
};

struct version {
	struct strlist commands; /* of each step, as written */
	struct points *steps;
	size_t count;
};

static struct version version_of(const struct plan *plan)
{
	struct version version = {0};

	for (size_t i = 0; i < plan->action_count; i++) {
		struct points points = {&plan->actions[i], 1};

		if (!points.first->step)
			continue;
		for (; plan->actions[i].step->more_points; i++)
			points.count++;
		strlist_add(&version.commands, points.first->step->written);
		*APPEND(version.steps, version.count) = points;
	}
	return version;
}

static const struct action *find_point(struct points points, const char *label)
{
	for (size_t i = 0; i < points.count; i++) {
		const char *other = points.first[i].step->label;

		if (label && other ? strcmp(label, other) == 0 : label == other)
			return &points.first[i];
	}
	return NULL;
}

size_t *counterparts_find(const struct plan *plan, const struct plan *old_plan)
{
	struct version own = version_of(plan), old = version_of(old_plan);
	size_t *matches = likeness_match(&own.commands, &old.commands, 0);
	size_t *found = xcalloc(plan->action_count, sizeof(size_t));

	for (size_t i = 0; i < plan->action_count; i++)
		found[i] = NO_MATCH;
	for (size_t i = 0; i < own.count && old.steps; i++) {
		for (size_t j = 0; matches[i] != NO_MATCH && j < own.steps[i].count; j++) {
			const struct action *point = &own.steps[i].first[j];
			const struct action *same =
				find_point(old.steps[matches[i]], point->step->label);

			if (same)
				found[point - plan->actions] = same - old_plan->actions;
		}
	}
	free(matches);
	strlist_clear(&own.commands);
	strlist_clear(&old.commands);
	free(own.steps);
	free(old.steps);
	return found;
}
