#include "suite/shard.h"

#include "base/mem.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>

/* Starting a test costs something, whatever was recorded. */
enum {
	LEAST_US = 1000
};

/* A test or a shard. Whole microseconds add up alike on every machine. */
struct load {
	int64_t us;
	size_t index;
};

static int compare_longest_first(const void *a, const void *b)
{
	const struct load *first = a, *second = b;

	if (first->us != second->us)
		return first->us > second->us ? -1 : 1;
	return first->index < second->index ? -1 : 1;
}

static int lighter(struct load a, struct load b)
{
	return a.us != b.us ? a.us < b.us : a.index < b.index;
}

/* Restores a heap, lightest first, whose top has grown. */
static void sink_top(struct load *heap, size_t count)
{
	struct load grown = heap[0];
	size_t at = 0;

	for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
		child += child + 1 < count && lighter(heap[child + 1], heap[child]);
		if (lighter(grown, heap[child]))
			break;
		heap[at] = heap[child];
	}
	heap[at] = grown;
}

static struct load *weigh(const double *seconds, size_t count)
{
	struct load *tests = xcalloc(count, sizeof(*tests));
	int64_t total_us = 0, known = 0;

	for (size_t i = 0; i < count; i++) {
		tests[i] = (struct load){(int64_t)(MIN(seconds[i], 1e6) * 1e6), i};
		total_us += seconds[i] < 0 ? 0 : tests[i].us;
		known += seconds[i] >= 0;
	}
	for (size_t i = 0; i < count; i++)
		tests[i].us =
			MAX(seconds[i] < 0 ? total_us / MAX(known, 1) : tests[i].us, LEAST_US);
	return tests;
}

void shard_assign(const double *seconds, size_t count, unsigned shard_count, unsigned *shards)
{
	size_t used = MIN(count, shard_count);
	struct load *tests = weigh(seconds, count), *heap = xcalloc(used, sizeof(*heap));

	qsort(tests, count, sizeof(*tests), compare_longest_first);
	for (size_t i = 0; i < used; i++)
		heap[i].index = i;
	for (size_t i = 0; i < count; i++) {
		shards[tests[i].index] = (unsigned)heap[0].index;
		heap[0].us += tests[i].us;
		sink_top(heap, used);
	}
	free(heap);
	free(tests);
}
