/* A deadline on the clock, for a wait that the kernel times. */
#include "clock/preload/library.h"

#include <sys/prctl.h>

/* A clock that skips cannot wake a waiter, so that looks again after a part of its wait so far. */
#define SLICE_PART 8
#define SHORTEST_SLICE_NS (2 * CLOCK_LOOK_NS)

bool time_is_valid(const struct timespec *time)
{
	return time && time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < NS_PER_S &&
	       attached();
}

int64_t time_ns(const struct timespec *time)
{
	return time->tv_sec < 2 * FAR_NS / NS_PER_S ? time->tv_sec * NS_PER_S + time->tv_nsec
						    : 2 * FAR_NS;
}

static struct deadline begin(clockid_t clock, int64_t now_ns, int64_t asked_ns)
{
	struct deadline deadline = {.at_ns = now_ns + asked_ns,
				    .shown_ns = events_shown_ns(now_ns) + asked_ns,
				    .clock = clock,
				    .timer_ns = FAR_NS,
				    .is_polling = asked_ns <= 0};

	if (deadline.is_polling)
		return deadline;
	deadline.self = library_self();
	if (deadline.at_ns < FAR_NS) {
		deadline.event = events_wait_begins(deadline.self, asked_ns, clock < 0);
		deadline.at_ns = now_ns + deadline.event.length_ns;
	}
	deadline.at_ns = MIN(deadline.at_ns, FAR_NS);
	deadline.began_ns = reading_real_ns();
	deadline.holds_ticks = pacing_pause();
	if (deadline.self) {
		deadline.self->wait.count++;
		deadline.self->wait.is_inside = true;
	}
	return deadline;
}

struct deadline deadline_after(const struct timespec *span)
{
	int64_t span_ns = span ? MIN(time_ns(span), FAR_NS) : FAR_NS;

	return begin(-1, span_ns ? reading_now_ns() : 0, span_ns);
}

struct deadline deadline_at(clockid_t clock, const struct timespec *time)
{
	int64_t now_ns = reading_now_ns();

	page->totals.was_read = true;
	return begin(clock, now_ns,
		     time_ns(time) - page->bases_ns[clock] - events_shown_ns(now_ns));
}

static int64_t try_length_ns(const struct deadline *deadline, int64_t left_ns, int64_t real_ns)
{
	int64_t slice_ns = (real_ns - deadline->began_ns) / SLICE_PART;

	if (deadline->is_slack && clock_departs(page) && left_ns > CLOCK_TICK_NS)
		left_ns -= left_ns / 128;
	if (page->settings.skips && !page->has_ended && left_ns < FAR_NS / 2)
		left_ns = MIN(left_ns, MIN(MAX(slice_ns, SHORTEST_SLICE_NS), CLOCK_TICK_NS));
	return left_ns;
}

struct timespec *deadline_arm(struct deadline *deadline)
{
	int64_t due_ns = MIN(deadline->at_ns, deadline->timer_ns), real_ns = 0;

	if (deadline->is_polling) {
		deadline->alarm_ns = deadline->clock < 0 ? 0 : deadline->at_ns + page->offset_ns;
	} else {
		real_ns = reading_real_ns();
		int64_t left_ns = due_ns + page->offset_ns - real_ns;

		deadline->alarm_ns = real_ns + try_length_ns(deadline, left_ns, real_ns);
		deadline->is_cut_short = deadline->alarm_ns < real_ns + left_ns;
	}
	if (deadline->self) {
		deadline->self->wait.due_ns = due_ns;
		deadline->self->wait.knows_timers = deadline->timer_ns < FAR_NS;
		deadline->self->wait.alarm_ns = deadline->alarm_ns;
	}
	deadline->armed =
		timespec_of(deadline->alarm_ns +
			    (deadline->clock < 0 ? -real_ns : reading_base_ns(deadline->clock)));
	return due_ns < FAR_NS || deadline->clock >= 0 ? &deadline->armed : NULL;
}

/* The kernel may put a timer off, by its slack, to group it with others. */
static int64_t woken_by_ns(const struct deadline *deadline)
{
	return MIN(deadline->at_ns, deadline->timer_ns) + KERNEL(prctl, PR_GET_TIMERSLACK) +
	       CLOCK_WAKE_NS;
}

static void end(struct deadline *deadline, bool ran_out)
{
	struct clock_task *self = deadline->self;

	if (ran_out) {
		events_wait_ran_out(self, &deadline->event);
		events_show(deadline->shown_ns);
	}
	if (self) {
		self->wait.alarm_ns = 0;
		self->wait.is_inside = false;
		self->wait.event.stream = 0;
	}
	pacing_go_on(deadline->holds_ticks);
}

bool deadline_goes_on(struct deadline *deadline, bool timed_out)
{
	if (deadline->is_polling)
		return false;
	int64_t real_ns = reading_real_ns();
	/* If the kernel says so before its time, that time was on another clock than it seemed. */
	bool is_due = real_ns >= deadline->alarm_ns - CLOCK_WAKE_NS;
	bool updates = is_due && (clock_corrects(page) || page->settings.records);
	int before = errno;

	/* A descriptor that became ready may have been written to from outside. */
	if (deadline->self && deadline->on_descriptors && !is_due)
		deadline->self->wait.is_inside = false;
	int64_t now_ns = updates ? library_update(woken_by_ns(deadline)) : reading_now_ns();
	/* A handler may have run since, so only a try that went up to the deadline can end it. */
	bool goes_on = timed_out && is_due &&
		       (now_ns < deadline->at_ns || deadline->is_cut_short) && clock_departs(page);

	if (!goes_on)
		end(deadline, timed_out && is_due);
	errno = before;
	return goes_on;
}

struct timespec deadline_left(const struct deadline *deadline)
{
	return timespec_of(deadline->is_polling ? 0 : deadline->at_ns - reading_now_ns());
}
