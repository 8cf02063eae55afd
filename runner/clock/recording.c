#include "clock/recording.h"

#include "clock/constants.h"

#include <stdlib.h>
#include <sys/param.h>

struct clock_event *recording_add(struct clock_page *page, struct clock_event event, bool is_lesser)
{
	if (page->event_count >= (is_lesser ? CLOCK_EVENT_LIMIT / 2 : CLOCK_EVENT_LIMIT))
		return NULL;
	unsigned index = page->event_count++;

	if (index >= CLOCK_EVENT_LIMIT)
		return NULL;
	page->events[index] = event;
	return &page->events[index];
}

/* The waiter may itself wake a time slice late, in which the others go on. */
int64_t recording_wait_ns(int64_t asked_ns, int64_t least_ns, int64_t most_ns)
{
	int64_t by_delay_ns = asked_ns - REPLAY_FACTOR * (asked_ns - least_ns);
	int64_t by_progress_ns = most_ns / REPLAY_FACTOR - CLOCK_TICK_NS / 2;

	return MIN(MAX(MAX(by_delay_ns, by_progress_ns), 0), asked_ns);
}

static int compare_events(const void *a, const void *b)
{
	const struct clock_event *first = a, *second = b;

	if (first->stream != second->stream)
		return first->stream < second->stream ? -1 : 1;
	return (first->index > second->index) - (first->index < second->index);
}

/* From the test's first use of the clock on. */
static int64_t real_time_ns(const struct clock_page *recorded)
{
	const struct clock_totals *end = &recorded->totals, *start = &recorded->before;

	return end->elapsed_ns + end->delay_ns - start->elapsed_ns - start->delay_ns;
}

/* Nobody saw the timer run out, so it gets the test's average progress. A test that reads the clock
 * is shown its delay that way, and its ticks stay as they are. */
static bool shorten_timer(struct clock_event *event, const struct clock_page *recorded)
{
	const struct clock_totals *end = &recorded->totals, *start = &recorded->before;
	double share = (double)event->value_ns / (double)(real_time_ns(recorded) + 1);

	if (!event->expiry_ns || event->expiry_ns > recorded->updated_ns - recorded->offset_ns ||
	    (event->kind == EVENT_PERIODIC_TIMER && end->was_read))
		return false;
	event->value_ns = recording_wait_ns(
		event->value_ns, (int64_t)(share * (double)(end->least_ns - start->least_ns)),
		(int64_t)(share * (double)(end->elapsed_ns - start->elapsed_ns)));
	return true;
}

/* The kernel's records lack the hypervisor's delay, and the last waits of a task that aborts. A
 * sleeper that wakes late has seen those for itself. */
static int64_t waited_ns(const struct clock_page *recorded)
{
	return MAX(recorded->totals.waited_ns - recorded->before.waited_ns, recorded->overslept_ns);
}

void recording_load(struct clock_page *replay, const struct clock_page *recorded)
{
	unsigned count = 0;

	for (unsigned i = 0; i < MIN(recorded->event_count, CLOCK_EVENT_LIMIT); i++) {
		struct clock_event event = recorded->events[i];

		if (event.kind == EVENT_OTHER || shorten_timer(&event, recorded))
			replay->events[count++] = event;
	}
	qsort(replay->events, count, sizeof(*replay->events), compare_events);
	replay->event_count = count;
	replay->credit_ns = REPLAY_FACTOR * waited_ns(recorded);
}

/* A thread that never got its CPU has no measured delay. */
int64_t recording_delay_ns(const struct clock_page *recorded)
{
	const struct clock_totals *end = &recorded->totals, *start = &recorded->before;

	return MIN(MAX(waited_ns(recorded), end->delay_ns - start->delay_ns),
		   real_time_ns(recorded));
}

const struct clock_event *recording_find(const struct clock_page *page, uint32_t stream,
					 uint32_t index)
{
	struct clock_event wanted = {.stream = stream, .index = index};
	unsigned low = 0, count = page->event_count, high = count;

	while (low < high) {
		unsigned middle = (low + high) / 2;

		if (compare_events(&page->events[middle], &wanted) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low < count && page->events[low].stream == stream ? &page->events[low] : NULL;
}

int64_t recording_added_ns(int64_t own_ns, int64_t recorded_ns, int64_t credit_ns)
{
	return MIN(recorded_ns - own_ns, MAX(credit_ns, 0));
}
