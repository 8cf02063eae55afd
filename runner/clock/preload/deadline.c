/* A deadline on the corrected clock, for a wait that the kernel times. */
#include "clock/preload/library.h"

#include <sys/prctl.h>

bool time_is_valid(const struct timespec *time)
{
	return time && time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < NS_PER_S &&
	       attached();
}

int64_t time_ns(const struct timespec *time)
{
	return time->tv_sec < FAR_NS / NS_PER_S ? time->tv_sec * NS_PER_S + time->tv_nsec : FAR_NS;
}

struct deadline deadline_after(int64_t span_ns)
{
	if (!span_ns)
		return (struct deadline){.clock = -1, .is_polling = true};
	return (struct deadline){.at_ns = reading_now_ns() + span_ns, .clock = -1};
}

struct deadline deadline_at(clockid_t clock, const struct timespec *time)
{
	int64_t at_ns = time_ns(time) - page->bases_ns[clock];

	page->totals.was_read = true;
	return (struct deadline){at_ns, clock, .is_polling = at_ns <= reading_now_ns()};
}

static void set_alarm(int64_t alarm_ns)
{
	if (!library_known_self())
		library_update(0);
	struct clock_task *self = library_known_self();

	if (self)
		self->alarm_ns = alarm_ns;
}

struct timespec *deadline_arm(struct deadline *deadline)
{
	deadline->armed = (struct timespec){0};
	if (deadline->is_polling)
		return &deadline->armed;
	deadline->holds_ticks = pacing_pause();
	deadline->alarm_ns = deadline->at_ns + page->offset_ns;
	set_alarm(deadline->is_outside ? 0 : deadline->alarm_ns);
	int64_t left_ns = deadline->alarm_ns - kernel_clock_ns(CLOCK_MONOTONIC);

	deadline->armed = timespec_of(
		deadline->clock < 0 ? left_ns : left_ns + kernel_clock_ns(deadline->clock));
	return &deadline->armed;
}

/* The kernel may put a timer off, by its slack, to group it with others. */
static int64_t due_ns(const struct deadline *deadline)
{
	if (page->settings.generous)
		return deadline->is_outside ? 0 : deadline->at_ns;
	return deadline->at_ns + KERNEL(prctl, PR_GET_TIMERSLACK) + deadline->poll_slack_ns +
	       CLOCK_WAKE_NS;
}

bool deadline_goes_on(struct deadline *deadline, bool timed_out)
{
	if (deadline->is_polling)
		return false;
	int before = errno;
	bool goes_on = timed_out && library_update(due_ns(deadline)) < deadline->at_ns;

	set_alarm(0);
	pacing_go_on(deadline->holds_ticks);
	errno = before;
	return goes_on;
}

struct timespec deadline_left(const struct deadline *deadline)
{
	return timespec_of(deadline->at_ns - reading_now_ns());
}
