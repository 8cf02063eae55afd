#include "clock/interval.h"

#include "clock/constants.h"

#include <sys/param.h>

struct sums {
	int64_t real_ns, run_ns, delay_ns;
	int64_t least_run_ns, most_run_ns;
	int64_t late_run_ns;    /* reported now, but more than the interval holds */
	int64_t most_lead_ns;   /* of a run time, less its task's lag */
	unsigned active, eager; /* tasks that wanted a CPU at all, and seemingly throughout */
	unsigned steady;        /* those that are known not to have slept */
	int64_t waited_ns;      /* the part of the delay that was measured, not assumed */
	bool has_timer, saw_outside, is_stale;
};

/* The kernel records a wait for a CPU when it ends. One that goes on is taken to have begun when
 * the task's timer ran out, or else to fill all the time that is not otherwise known. If that is
 * too long, a sleeper's deadline or its floor puts the time back. */
static int64_t pending_delay_ns(const struct clock_task *task, int64_t real_ns)
{
	int64_t alarm_ns = task->wait.alarm_ns;

	if (task->pace == PACE_HELD)
		return real_ns - task->held_ns;
	if (!task->runnable && !task->gone)
		return 0;
	return real_ns - (alarm_ns && alarm_ns <= real_ns ? alarm_ns : task->mark.real_ns);
}

static bool is_trusted(const struct clock_task *task)
{
	enum awaited awaited = task->awaited;

	return !task->saw_outside && (task->wait.is_inside || task->is_ending ||
				      (awaited != AWAITS_UNKNOWN && awaited != AWAITS_OUTSIDE));
}

static bool has_run(const struct clock_task *task)
{
	return task->latest.run_ns != task->mark.times.run_ns;
}

static bool is_whole(const struct clock_task *task, const struct interval_end *end)
{
	return task == end->self || task->asleep || task->pace == PACE_HELD;
}

/* The time that it has reached if its sleeps would have been as long on an idle machine. Only a
 * sleep that has ended can hold anything up. While it was delayed, others may have done work that
 * it would have waited for, or that waited for it. */
static int64_t sleep_floor_ns(const struct clock_task *task, const struct interval_end *end,
			      const struct clock_totals *totals)
{
	const struct clock_mark *mark = &task->mark;
	int64_t until_ns = task->pace == PACE_HELD ? task->held_ns : end->real_ns;
	int64_t delay_ns = task->latest.delay_ns - mark->times.delay_ns;
	int64_t others_ns =
		totals->busy_ns - mark->busy_ns - (task->latest.run_ns - mark->times.run_ns);

	if (task->steady || is_trusted(task) || !(has_run(task) || task->gone) ||
	    !(is_whole(task, end) || task->saw_outside))
		return 0;
	if (task->saw_outside)
		delay_ns -= MIN(MAX(others_ns, 0), delay_ns);
	return mark->clock_ns + until_ns - mark->real_ns - delay_ns - task->excused_ns;
}

static void add_task(struct sums *sums, struct clock_task *task, const struct interval_end *end)
{
	int64_t grown_ns = MAX(task->latest.run_ns - task->counted.run_ns, 0);

	/* Its record was lost before it was read. */
	if (task->gone && !task->is_ending)
		grown_ns = sums->real_ns;
	int64_t run_ns = MIN(grown_ns, sums->real_ns), rest_ns = sums->real_ns - run_ns;
	int64_t waited_ns = task->latest.delay_ns - task->counted.delay_ns;
	/* A steady task waited whenever it did not run, even for the hypervisor. */
	int64_t delay_ns = task->steady ? rest_ns
					: MAX(waited_ns + task->excused_ns, 0) +
						  MAX(pending_delay_ns(task, end->real_ns), 0);

	sums->late_run_ns += grown_ns - run_ns;
	sums->is_stale |= !task->is_exact && !is_whole(task, end) && !task->gone;
	sums->most_lead_ns = MAX(sums->most_lead_ns, run_ns - task->lag_ns);
	task->lag_ns -= run_ns;
	sums->waited_ns += MAX(waited_ns, task->steady ? rest_ns - task->excused_ns : 0);
	sums->has_timer |= task->wait.alarm_ns && task->wait.due_ns < FAR_NS;
	sums->saw_outside |= task->saw_outside;
	delay_ns = MIN(delay_ns, rest_ns);
	if (!run_ns && !delay_ns)
		return;
	sums->run_ns += run_ns;
	sums->delay_ns += delay_ns;
	sums->least_run_ns = sums->active ? MIN(sums->least_run_ns, run_ns) : run_ns;
	sums->most_run_ns = MAX(sums->most_run_ns, run_ns);
	sums->active++;
	sums->eager += delay_ns == rest_ns;
	sums->steady += task->steady;
}

/* While a run time is stale, the clock may be behind, and makes no mark for a task that is not the
 * one to read it. */
static void settle_task(struct clock_task *task, const struct interval_end *end,
			struct clock_mark mark, bool is_stale)
{
	bool whole = is_whole(task, end);
	bool marks = has_run(task) ? whole || task->saw_outside : whole && is_trusted(task);

	if (marks && (!is_stale || task == end->self)) {
		task->mark = mark;
		task->mark.times = task->latest;
		task->saw_outside = task->asleep && task->awaited == AWAITS_OUTSIDE;
	}
	/* What has put the clock forward since may have woken it. */
	task->mark.clock_ns =
		MAX(task->mark.clock_ns, task->mark.real_ns - (mark.real_ns - mark.clock_ns));
	task->counted = task->latest;
	task->excused_ns = 0;
	task->steady &= task->pace == PACE_HELD;
	if (task->gone)
		task->thread = 0;
}

/* The time in which some task wanted a CPU, on an idle machine. */
struct busy {
	int64_t least_ns, likely_ns, most_ns;
	bool is_crowded, in_step;
};

static struct busy busy_time(const struct clock_page *page, const struct sums *sums,
			     int64_t idle_ns)
{
	unsigned cpus = MAX(page->settings.cpus, 1);
	/* At most, all that the tasks did had to be done one after the other. At least, only the
	 * time in which none waited was progress: the others may have been spinning for it. */
	struct busy busy = {
		MAX(sums->real_ns - idle_ns - sums->delay_ns, 0),
		MAX(sums->most_run_ns, sums->run_ns / cpus) + sums->late_run_ns / cpus,
		.most_ns = MIN(sums->run_ns + sums->late_run_ns, sums->real_ns + page->stale_ns)};

	/* A server may have had a CPU of its own. With more tasks than CPUs, waiting for each other
	 * is the test's own doing. */
	if (page->settings.has_servers) {
		busy.least_ns = cpus == 1 ? sums->most_run_ns : busy.least_ns;
	} else if (cpus == 1 || sums->eager > cpus) {
		busy.most_ns = MIN((sums->run_ns + sums->late_run_ns) / cpus, busy.most_ns);
		busy.least_ns = busy.most_ns;
		busy.is_crowded = true;
	} else if (page->in_step && sums->steady == sums->active && !sums->late_run_ns) {
		busy.least_ns = sums->least_run_ns;
		busy.most_ns = sums->most_lead_ns;
		busy.in_step = true;
	}
	busy.least_ns = MIN(busy.least_ns, busy.most_ns);
	busy.likely_ns = MAX(MIN(busy.likely_ns, busy.most_ns), busy.least_ns);
	return busy;
}

void interval_close(struct clock_page *page, const struct interval_end *end)
{
	struct sums sums = {MAX(end->real_ns - page->updated_ns, 0),
			    .has_timer = page->timers_due_ns < FAR_NS};
	struct clock_totals *totals = &page->totals;

	FOR_EACH_TASK (page, task)
		add_task(&sums, task, end);
	int64_t unused_ns = MAX(sums.real_ns - sums.run_ns - sums.delay_ns, 0);
	struct busy busy = busy_time(page, &sums, unused_ns);
	int64_t waived_ns =
		page->settings.generous ? (int64_t)(GENEROUS_PART * (double)busy.most_ns) : 0;
	int64_t now_ns = page->corrected_ns + busy.most_ns - waived_ns;
	int64_t idle_ns = MIN(unused_ns, MAX(end->due_ns - now_ns, 0));

	now_ns = MAX(now_ns + idle_ns, end->shown_ns);
	int64_t floored_ns = 0;

	totals->busy_ns += sums.run_ns + sums.late_run_ns;
	/* Without the keeper's looks, which a real clock does not get, no sleep is told apart. */
	FOR_EACH_TASK (page, task)
		if (clock_corrects(page))
			floored_ns = MAX(floored_ns, sleep_floor_ns(task, end, totals) - now_ns);
	now_ns += floored_ns;
	totals->busy_ns += floored_ns;
	page->stale_ns += sums.real_ns - (now_ns - page->corrected_ns);
	page->stale_ns = sums.is_stale ? MIN(MAX(page->stale_ns, 0), CLOCK_TICK_NS) : 0;
	page->most_lag_ns = 0;
	FOR_EACH_TASK (page, task) {
		bool lags = busy.in_step && task->pace == PACE_HELD && task->steady;

		task->lag_ns = lags ? MIN(task->lag_ns + busy.most_ns, CLOCK_TICK_NS / 10) : 0;
		page->most_lag_ns = MAX(page->most_lag_ns, task->lag_ns);
		settle_task(task, end,
			    (struct clock_mark){end->real_ns, now_ns, .busy_ns = totals->busy_ns},
			    sums.is_stale);
	}
	while (page->task_count && !page->tasks[page->task_count - 1].thread)
		page->task_count--;
	page->updated_ns = end->real_ns;
	page->corrected_ns = now_ns;
	totals->elapsed_ns = now_ns - page->started_ns;
	totals->likely_ns += busy.likely_ns + idle_ns;
	totals->least_ns += busy.least_ns + idle_ns;
	totals->delay_ns = end->real_ns + totals->skipped_ns - now_ns;
	totals->waited_ns += sums.waited_ns + unused_ns - idle_ns;
	totals->doubt_ns += busy.most_ns - busy.least_ns;
	totals->crowded_ns += busy.is_crowded ? busy.most_ns : 0;
	totals->idle_ns += idle_ns + floored_ns;
	totals->outside_ns += floored_ns + (sums.saw_outside || !sums.has_timer ? idle_ns : 0);
	totals->queued_ns += MAX(sums.run_ns + sums.delay_ns - sums.real_ns, 0);
}
