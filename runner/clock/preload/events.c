/* Records what the real clock shows each thread, or shows that again. */
#include "clock/preload/library.h"

#include "base/mem.h"
#include "clock/recording.h"

/* A thread's streams. */
enum {
	PLACES = 47,     /* that read the clock, by a hash */
	SPAN_SIZES = 15, /* of waits, by powers of 4 microseconds */
	STREAM_UNTIL = PLACES + SPAN_SIZES,
	STREAM_TIMERS,
	STREAMS,
};

/* Fewer readings in a row are no loop that spins on the clock. */
#define FEWEST_STEPS 16

static PER_THREAD struct {
	uint32_t name, children;
	uint32_t counts[STREAMS];
	int64_t last_ns;  /* its latest reading; 0 before the first */
	int64_t shown_ns; /* and what a replay made of it */
	int64_t added_ns; /* by a replay, to its readings */
	int64_t cut_ns;   /* and from its waits and timers */
	unsigned last_place;
	uint32_t steps;   /* readings in a row at that place, each right after the last */
	int64_t steps_ns; /* when the first of those began */
} own;

static uint32_t mix(uint32_t hash, uint32_t value)
{
	return ((hash << 5 | hash >> 27) ^ value) * UINT32_C(0x9e3779b1) + 1;
}

void events_start_program(const char *path)
{
	uint32_t hash = 0;

	for (; *path; path++)
		hash = *path == '/' ? 0 : mix(hash, (uint8_t)*path);
	own.name = mix(hash, page->starts[hash % CLOCK_HASHES]++);
}

uint32_t events_name_child(void)
{
	return mix(own.name, ++own.children);
}

void events_start_child(uint32_t name, bool is_fork)
{
	own.name = name;
	own.children = own.steps = 0;
	for (size_t i = 0; is_fork && i < STREAMS; i++)
		own.counts[i] = 0;
}

static bool replays(void)
{
	return page->settings.kind == KIND_REPLAYED;
}

/* Never stream 0, which stands for no event. */
static struct clock_event next_event(unsigned stream)
{
	return (struct clock_event){.stream = mix(own.name, stream) | 1,
				    .index = own.counts[stream]++};
}

static const struct clock_event *find(struct clock_event event)
{
	const struct clock_event *found = recording_find(page, event.stream, event.index);

	return found && found->index == event.index ? found : NULL;
}

/* A thread's first event counts from the test's, so that compiling it is no part of either run. */
static void begin_thread(int64_t now_ns)
{
	int64_t first_ns = 0;

	if (own.last_ns)
		return;
	if (atomic_compare_exchange_strong(&page->first_event_ns, &first_ns, now_ns))
		page->before = page->totals;
	own.last_ns = own.shown_ns = page->first_event_ns;
}

static void record_reading(unsigned place, int64_t now_ns)
{
	struct clock_event event = next_event(place);

	event.value_ns = now_ns - own.last_ns;
	own.steps = place == own.last_place ? own.steps : 0;
	if (event.value_ns < CLOCK_GAP_NS) {
		own.steps_ns = own.steps++ ? own.steps_ns : own.last_ns;
	} else {
		if (own.steps >= FEWEST_STEPS) {
			event.steps = own.steps;
			event.step_ns = (uint32_t)((own.last_ns - own.steps_ns) / own.steps);
		}
		own.steps = 0;
		recording_add(page, event, event.value_ns < CLOCK_LOOK_NS);
	}
	own.last_place = place;
}

void events_show(int64_t shown_ns)
{
	if (replays())
		raise_to(&page->shown_ns, shown_ns);
}

/* What a replay cuts from a wait may be put back on the clock, also by a thread that waited for
 * this one. */
static void note_cut(int64_t cut_ns)
{
	own.cut_ns += cut_ns;
	raise_to(&page->cut_ns, own.cut_ns);
}

int64_t events_shown_ns(int64_t now_ns)
{
	return replays() ? MAX(now_ns + page->shift_ns, page->shown_ns) : now_ns;
}

static int64_t replay_reading(unsigned place, int64_t now_ns)
{
	struct clock_event event = next_event(place);
	const struct clock_event *next = recording_find(page, event.stream, event.index);
	int64_t gap_ns = MAX(now_ns - own.last_ns, 0);

	if (next && next->index - event.index <= next->steps) {
		int64_t added_ns = recording_added_ns(
			gap_ns, next->index == event.index ? next->value_ns : next->step_ns,
			page->credit_ns + page->cut_ns - own.added_ns);

		own.added_ns += added_ns;
		gap_ns += added_ns;
	}
	events_show(own.shown_ns + gap_ns);
	own.shown_ns = page->shown_ns;
	page->shift_ns = own.shown_ns - now_ns;
	return own.shown_ns;
}

/* Where a call lies in its page of code is the same in every run. */
int64_t events_read(int64_t now_ns, const void *caller)
{
	unsigned place = (uintptr_t)caller % 4096 % PLACES;
	int64_t shown_ns = now_ns;

	if (!page->settings.records && !replays())
		return now_ns;
	begin_thread(now_ns);
	if (replays())
		shown_ns = replay_reading(place, now_ns);
	else
		record_reading(place, now_ns);
	own.last_ns = now_ns;
	return shown_ns;
}

static unsigned stream_of_span(int64_t span_ns)
{
	unsigned size = 0;

	for (int64_t us = span_ns / NS_PER_US; us >= 4 && size < SPAN_SIZES - 1; us /= 4)
		size++;
	return PLACES + size;
}

/* Until the first, there is nothing to skip, and the keeper does not look. */
static void note_wait(void)
{
	page->totals.has_waited = true;
	if (page->settings.skips)
		account_alert_keeper(page);
}

struct wait_event events_wait_begins(struct clock_task *self, int64_t asked_ns, bool is_span)
{
	struct wait_event wait = {.asked_ns = asked_ns, .length_ns = asked_ns};

	note_wait();
	if (!page->settings.records && !replays())
		return wait;
	struct clock_event event = next_event(is_span ? stream_of_span(asked_ns) : STREAM_UNTIL);
	const struct clock_event *found = replays() ? find(event) : NULL;

	begin_thread(replays() ? reading_now_ns() : library_update(FAR_NS));
	wait.least_ns = page->totals.least_ns;
	wait.most_ns = page->totals.elapsed_ns;
	if (self)
		self->wait.event = event;
	if (found)
		wait.length_ns = found->value_ns < 0 ? asked_ns - found->value_ns
						     : MIN(found->value_ns, asked_ns);
	return wait;
}

/* A sleeper with an earlier deadline that has yet to get a CPU is to be late in a replay too. */
static void record_overtaken(const struct clock_task *self, int64_t now_ns)
{
	FOR_EACH_TASK (page, task) {
		struct clock_event event = task->wait.event;
		int64_t late_ns = now_ns - task->wait.due_ns;

		if (!task->wait.alarm_ns || !event.stream ||
		    task->wait.due_ns >= self->wait.due_ns || late_ns < CLOCK_LOOK_NS)
			continue;
		event.value_ns = -REPLAY_FACTOR * late_ns;
		recording_add(page, event, false);
		task->wait.event.stream = 0;
	}
}

void events_wait_ran_out(struct clock_task *self, const struct wait_event *wait)
{
	note_cut(MAX(wait->asked_ns - wait->length_ns, 0));
	own.added_ns += MAX(wait->length_ns - wait->asked_ns, 0);
	if (!page->settings.records || !self)
		return;
	struct clock_event event = self->wait.event;
	int64_t now_ns = reading_real_ns() - page->offset_ns;

	if (!wait->takes_lock && now_ns - self->wait.due_ns > CLOCK_LOOK_NS)
		page->overslept_ns += now_ns - self->wait.due_ns;
	event.value_ns = recording_wait_ns(wait->asked_ns, page->totals.least_ns - wait->least_ns,
					   page->totals.elapsed_ns - wait->most_ns);
	if (event.stream && event.value_ns < wait->asked_ns - CLOCK_WAKE_NS)
		recording_add(page, event, event.value_ns > wait->asked_ns - CLOCK_LOOK_NS);
	record_overtaken(self, now_ns);
}

void events_set_timer(uintptr_t id, int64_t *left_ns, int64_t *period_ns)
{
	static struct {
		uintptr_t id;
		struct clock_event *event;
	} recorded[61];
	__typeof__(&recorded[0]) last = &recorded[id % COUNT_OF(recorded)];

	if (*left_ns)
		note_wait();
	if (!page->settings.records && !replays())
		return;
	int64_t now_ns = replays() ? reading_now_ns() : library_update(FAR_NS);

	if (last->event && last->id == id && last->event->expiry_ns > now_ns)
		last->event->expiry_ns = 0;
	if (!*left_ns)
		return;
	struct clock_event event = next_event(STREAM_TIMERS);
	const struct clock_event *found = replays() ? find(event) : NULL;

	begin_thread(now_ns);
	event.kind = *period_ns ? EVENT_PERIODIC_TIMER : EVENT_TIMER;
	event.value_ns = *left_ns;
	event.expiry_ns = now_ns + *left_ns;
	last->id = id;
	last->event = replays() ? NULL : recording_add(page, event, true);
	if (found && found->value_ns < *left_ns) {
		int64_t length_ns = MAX(found->value_ns, MIN(*left_ns, CLOCK_WAKE_NS));

		*period_ns = (int64_t)((double)*period_ns * (double)length_ns / (double)*left_ns);
		note_cut(*left_ns - length_ns);
		*left_ns = length_ns;
	}
}
