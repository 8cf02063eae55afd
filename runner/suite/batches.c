#include "suite/batches.h"

#include "suite/format.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define BATCH_SECONDS 1.0

enum {
	BATCH_LIMIT = 2048, /* tests; each start of a large program costs milliseconds */
	SUITE_LIMIT = 512,  /* a larger suite counts as several */
};

struct place {
	uintptr_t key;   /* 0 for a test that stays alone */
	uintptr_t suite; /* 0 where the format has none */
	size_t index, leader;
};

static bool may_share(const struct test *test)
{
	return test->batch_key && !test->excluded && !test->timing_sensitive && !test->group &&
	       !test->node && !test->force_xfail && !test->config->unsupported &&
	       !test->config->deflake && !test->config->skip_sleeps;
}

static int compare_keys(const void *left, const void *right)
{
	const struct place *a = left, *b = right;

	if (a->key != b->key)
		return a->key < b->key ? -1 : 1;
	if (a->suite != b->suite)
		return a->suite < b->suite ? -1 : 1;
	return a->index < b->index ? -1 : 1;
}

static int compare_leaders(const void *left, const void *right)
{
	const struct place *a = left, *b = right;

	if (a->leader != b->leader)
		return a->leader < b->leader ? -1 : 1;
	return a->index < b->index ? -1 : 1;
}

/* The tests that go into a batch as one: a suite, or a single test. */
struct unit {
	size_t count;
	double seconds;
};

/* A suite that failed stays whole: split up, a failure through shared state might pass. */
static struct unit measure_suite(const struct test *tests, const struct place *places, size_t count,
				 bool *may_split)
{
	struct unit suite = {0};
	bool failed = false;

	do {
		suite.seconds += tests[places[suite.count].index].previous_s;
		failed |= tests[places[suite.count].index].previous_failed;
	} while (++suite.count < MIN(count, SUITE_LIMIT) && places->suite &&
		 places[suite.count].suite == places->suite);
	*may_split = suite.seconds >= BATCH_SECONDS && !failed;
	return suite;
}

/* Slow cases tend to be neighbours, so they are dealt out in turn. One that fills a batch's time
 * gets its own. Until choose_leaders, `leader` is the number of a batch, below twice `count`. */
static void deal(const struct test *tests, struct place *places, size_t count, size_t size)
{
	double seconds = 0;
	size_t turn = 0;

	for (size_t i = 0; i < count; i++)
		seconds += MIN(tests[places[i].index].previous_s, BATCH_SECONDS);
	size_t batches =
		MAX(howmany(count, size), MIN((size_t)(seconds / BATCH_SECONDS) + 1, count));

	for (size_t first = 0, end; first < count; first = end) {
		bool may_split;
		struct unit suite = measure_suite(tests, places + first, count - first, &may_split);

		end = first + suite.count;
		for (size_t i = first; i < end; i++) {
			double own_s =
				may_split ? tests[places[i].index].previous_s : suite.seconds;

			if (i > first && !may_split)
				places[i].leader = places[first].leader;
			else
				places[i].leader =
					own_s >= BATCH_SECONDS ? count + i : turn++ % batches;
		}
	}
}

/* For one job: as few batches as BATCH_LIMIT allows. */
static void fill(const struct test *tests, struct place *places, size_t count)
{
	for (size_t first = 0, batch = 0, filled = 0; first < count;) {
		struct unit suite = measure_suite(tests, places + first, count - first, &(bool){0});

		if (filled + suite.count > BATCH_LIMIT) {
			batch++;
			filled = 0;
		}
		filled += suite.count;
		while (suite.count--)
			places[first++].leader = batch;
	}
}

/* A batch starts where its earliest test would have. */
static void choose_leaders(struct place *places, size_t count)
{
	size_t *earliest =
		memset(xcalloc(2 * count, sizeof(size_t)), 0xff, 2 * count * sizeof(size_t));

	for (size_t i = 0; i < count; i++)
		earliest[places[i].leader] = MIN(earliest[places[i].leader], places[i].index);
	for (size_t i = 0; i < count; i++)
		places[i].leader = earliest[places[i].leader];
	free(earliest);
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

	size_t size = MIN(howmany(sharing, 2 * (size_t)jobs), BATCH_LIMIT);
	struct place *places = xcalloc(count, sizeof(*places));

	for (size_t i = 0; i < count; i++) {
		const struct test *test = &tests[i];

		places[i] = (struct place){.index = i, .leader = i};
		if (may_share(test))
			places[i].key = (uintptr_t)test->batch_key;
		if (may_share(test) && test->format->suite_of)
			places[i].suite = (uintptr_t)test->format->suite_of(test);
	}
	qsort(places, count, sizeof(*places), compare_keys);
	for (size_t first = count - sharing, end = first; first < count; first = end) {
		while (end < count && places[end].key == places[first].key)
			end++;
		if (jobs > 1)
			deal(tests, places + first, end - first, size);
		else
			fill(tests, places + first, end - first);
		choose_leaders(places + first, end - first);
	}
	reorder(tests, places, count);
	free(places);
}
