#include "pool/queue.h"

#include "suite/graph.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

struct queue_head {
	atomic_size_t next;
	atomic_bool offered;
	atomic_bool failed[]; /* by the number of a node */
};

/* The state of a test that has a node in the graph of dependencies. */
struct dependent {
	size_t test;
	size_t blockers; /* the tests that it still waits for */
	bool is_due;     /* the head has passed it */
};

/* The tests of a group that the head has passed, from `first` on. */
struct lane {
	const struct parallelism_group *group;
	unsigned running;
	size_t *tests;
	size_t first, count;
};

static size_t head_size(size_t count)
{
	return sizeof(struct queue_head) + count * sizeof(atomic_bool);
}

static void count_blockers(struct queue *queue)
{
	for (size_t i = 0; i < queue->count; i++) {
		const struct node *node = queue->tests[i].node;

		if (!node || queue->tests[i].excluded)
			continue;
		if (!queue->dependents)
			queue->dependents = xcalloc(queue->count, sizeof(*queue->dependents));
		queue->dependents[node->number].test = i;
		for (size_t j = 0; j < node->before.count; j++)
			queue->dependents[node->before.items[j]->number].blockers++;
	}
}

int queue_init(struct queue *queue, const struct test *tests, size_t count, struct error *err)
{
	void *shared = mmap(NULL, head_size(count), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (shared == MAP_FAILED)
		return error_errno(err, "cannot map memory to share with workers");
	*queue = (struct queue){.tests = tests, .count = count, .head = shared};
	count_blockers(queue);
	return 0;
}

/* Moves the head past the next selected test, and returns it. With `grouped` it takes only a test
 * that has a group or a node, and without it only one that has neither; else NO_TEST. */
static size_t advance(const struct queue *queue, bool grouped)
{
	size_t next = atomic_load(&queue->head->next);

	while (next < queue->count) {
		size_t index = next;
		const struct test *test = &queue->tests[index];

		if (!test->excluded && (test->group || test->node) != grouped)
			break;
		if (!atomic_compare_exchange_strong(&queue->head->next, &next,
						    index + 1 + test->followers))
			continue;
		if (!test->excluded)
			return index;
		next++;
	}
	return NO_TEST;
}

static struct lane *lane_of(struct queue *queue, const struct parallelism_group *group)
{
	for (size_t i = 0; i < queue->lane_count; i++)
		if (queue->lanes[i].group == group)
			return &queue->lanes[i];
	struct lane *lane = APPEND(queue->lanes, queue->lane_count);

	lane->group = group;
	return lane;
}

/* The lane with room whose next test is the earliest, or NULL. */
static struct lane *open_lane(const struct queue *queue)
{
	struct lane *best = NULL;

	for (size_t i = 0; i < queue->lane_count; i++) {
		struct lane *lane = &queue->lanes[i];

		if (lane->first < lane->count && lane->running < lane->group->limit &&
		    (!best || lane->tests[lane->first] < best->tests[best->first]))
			best = lane;
	}
	return best;
}

static void start_if_free(struct queue *queue, const struct dependent *dependent)
{
	if (dependent->is_due && !dependent->blockers)
		queue_repeat(queue, dependent->test);
}

bool queue_has_next(struct queue *queue)
{
	while (!queue->repeat_count && !open_lane(queue)) {
		size_t test = advance(queue, true);

		if (test == NO_TEST)
			return atomic_load(&queue->head->next) < queue->count;
		if (queue->tests[test].node) {
			struct dependent *dependent =
				&queue->dependents[queue->tests[test].node->number];

			dependent->is_due = true;
			start_if_free(queue, dependent);
			continue;
		}
		struct lane *lane = lane_of(queue, queue->tests[test].group);

		*APPEND(lane->tests, lane->count) = test;
	}
	return true;
}

size_t queue_take(struct queue *queue)
{
	size_t test = NO_TEST;

	while (test == NO_TEST && queue_has_next(queue)) {
		struct lane *lane = open_lane(queue);

		if (queue->repeat_count)
			return queue->repeats[--queue->repeat_count];
		if (lane)
			lane->running++;
		test = lane ? lane->tests[lane->first++] : advance(queue, false);
	}
	return test;
}

void queue_done(struct queue *queue, size_t test, bool failed)
{
	const struct node *node = queue->tests[test].node;

	if (queue->tests[test].group)
		lane_of(queue, queue->tests[test].group)->running--;
	if (!node)
		return;
	atomic_store(&queue->head->failed[node->number], failed);
	for (size_t i = node->before.count; i-- > 0;) {
		struct dependent *dependent = &queue->dependents[node->before.items[i]->number];

		dependent->blockers--;
		start_if_free(queue, dependent);
	}
}

const char *queue_failed_setup(const struct queue *queue, size_t test)
{
	const struct node *node = queue->tests[test].node;

	for (size_t i = 0; node && i < node->setups.count; i++)
		if (atomic_load(&queue->head->failed[node->setups.items[i]->number]))
			return node->setups.items[i]->name;
	return NULL;
}

void queue_repeat(struct queue *queue, size_t test)
{
	*APPEND(queue->repeats, queue->repeat_count) = test;
}

void queue_offer(struct queue *queue, bool offered)
{
	atomic_store(&queue->head->offered, offered && !queue->repeat_count && !open_lane(queue));
}

size_t queue_help_self(const struct queue *queue)
{
	return atomic_load(&queue->head->offered) ? advance(queue, false) : NO_TEST;
}

void queue_clear(struct queue *queue)
{
	for (size_t i = 0; i < queue->lane_count; i++)
		free(queue->lanes[i].tests);
	free(queue->lanes);
	free(queue->repeats);
	free(queue->dependents);
	if (queue->head)
		munmap(queue->head, head_size(queue->count));
	*queue = (struct queue){0};
}
