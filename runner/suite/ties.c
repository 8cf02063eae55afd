#include "suite/ties.h"

#include <stdlib.h>

void ties_add(struct ties *ties, struct tie *tie)
{
	*APPEND(ties->items, ties->count) = tie;
}

struct tie *tie_leader(struct tie *tie)
{
	for (; tie->partner; tie = tie->partner)
		if (tie->partner->partner)
			tie->partner = tie->partner->partner;
	return tie;
}

void tie_join(struct tie *a, struct tie *b)
{
	a = tie_leader(a);
	b = tie_leader(b);
	if (a != b)
		a->partner = b;
}

size_t *ties_index(const struct test *tests, size_t count)
{
	size_t *index = NULL;

	for (size_t i = 0; i < count; i++) {
		if (!tests[i].tie)
			continue;
		if (!index)
			index = xcalloc(count, sizeof(*index));
		index[tests[i].tie->number] = i;
	}
	return index;
}

struct completion {
	struct test *tests;
	size_t *index;
	struct ties unvisited;
	size_t added;
};

static void select_all(struct completion *completion, const struct ties *ties)
{
	for (size_t i = 0; i < ties->count; i++) {
		struct test *test = &completion->tests[completion->index[ties->items[i]->number]];

		if (!test->excluded)
			continue;
		test->excluded = false;
		completion->added++;
		ties_add(&completion->unvisited, test->tie);
	}
}

size_t ties_complete(struct test *tests, size_t count)
{
	struct completion completion = {.tests = tests, .index = ties_index(tests, count)};

	if (!completion.index)
		return 0;
	for (size_t i = 0; i < count; i++)
		if (tests[i].tie && !tests[i].excluded)
			ties_add(&completion.unvisited, tests[i].tie);
	for (size_t i = 0; i < completion.unvisited.count; i++) {
		const struct tie *tie = completion.unvisited.items[i];

		select_all(&completion, &tie->setups);
		select_all(&completion, &tie->cleanups);
	}
	free(completion.unvisited.items);
	free(completion.index);
	return completion.added;
}

/* A tie's place in a depth-first search that needs no stack. */
struct visit {
	const struct tie *from;
	size_t next;
	bool entered, left;
};

static const struct tie *search_cycle(const struct tie *tie, struct visit *visits)
{
	while (tie) {
		struct visit *visit = &visits[tie->number];

		visit->entered = true;
		if (visit->next == tie->after.count) {
			visit->left = true;
			tie = visit->from;
			continue;
		}
		const struct tie *earlier = tie->after.items[visit->next++];

		if (visits[earlier->number].left)
			continue;
		if (visits[earlier->number].entered)
			return earlier;
		visits[earlier->number].from = tie;
		tie = earlier;
	}
	return NULL;
}

const struct tie *ties_find_cycle(const struct test *tests, size_t count)
{
	struct visit *visits = xcalloc(count, sizeof(*visits));
	const struct tie *found = NULL;

	for (size_t i = 0; !found && i < count; i++)
		if (tests[i].tie && !visits[tests[i].tie->number].entered)
			found = search_cycle(tests[i].tie, visits);
	free(visits);
	return found;
}

void tie_clear(struct tie *tie)
{
	free(tie->after.items);
	free(tie->before.items);
	free(tie->setups.items);
	free(tie->cleanups.items);
	*tie = (struct tie){0};
}
