#include "suite/batches.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define BATCH_SECONDS 1.0

struct place {
	uintptr_t key; /* 0 for a test that stays alone */
	size_t index, leader;
};

static bool may_share(const struct test *test)
{
	return test->batch_key && !test->excluded && !test->timing_sensitive && !test->group &&
	       !test->node && !test->previous_failed && !test->force_xfail &&
	       !test->config->unsupported && test->previous_s < BATCH_SECONDS;
}

static int compare_keys(const void *left, const void *right)
{
	const struct place *a = left, *b = right;

	if (a->key != b->key)
		return a->key < b->key ? -1 : 1;
	return a->index < b->index ? -1 : 1;
}

static int compare_leaders(const void *left, const void *right)
{
	const struct place *a = left, *b = right;

	if (a->leader != b->leader)
		return a->leader < b->leader ? -1 : 1;
	return a->index < b->index ? -1 : 1;
}

/* Slow cases tend to be neighbours, so they are dealt out in turn. One job keeps the order. */
static void deal(const struct test *tests, struct place *places, size_t count, size_t size,
		 bool in_turn)
{
	double seconds = 0;

	for (size_t i = 0; i < count; i++)
		seconds += tests[places[i].index].previous_s;
	size_t batches = MAX(howmany(count, size), (size_t)(seconds / BATCH_SECONDS) + 1);

	for (size_t i = 0; i < count; i++) {
		size_t first = in_turn ? i % batches : i - i % howmany(count, batches);

		places[i].leader = places[first].index;
	}
}

static void reorder(struct test *tests, struct place *places, size_t count)
{
	struct test *before = memcpy(xcalloc(count, sizeof(*tests)), tests, count * sizeof(*tests));

	qsort(places, count, sizeof(*places), compare_leaders);
	for (size_t i = 0; i < count; i++)
		tests[i] = before[places[i].index];
	for (size_t i = count - 1; i > 0; i--)
		if (places[i - 1].leader == places[i].leader)
			tests[i - 1].followers = tests[i].followers + 1;
	free(before);
}

void batches_form(struct test *tests, size_t count, unsigned jobs)
{
	size_t sharing = 0;

	for (size_t i = 0; i < count; i++)
		sharing += may_share(&tests[i]);
	if (!sharing)
		return;

	size_t size = jobs > 1 ? MIN(howmany(sharing, 2 * (size_t)jobs), BATCH_LIMIT) : BATCH_LIMIT;
	struct place *places = xcalloc(count, sizeof(*places));

	for (size_t i = 0; i < count; i++)
		places[i] = (struct place){may_share(&tests[i]) ? (uintptr_t)tests[i].batch_key : 0,
					   i, i};
	qsort(places, count, sizeof(*places), compare_keys);
	for (size_t first = count - sharing, end = first; first < count; first = end) {
		while (end < count && places[end].key == places[first].key)
			end++;
		deal(tests, places + first, end - first, size, jobs > 1);
	}
	reorder(tests, places, count);
	free(places);
}
