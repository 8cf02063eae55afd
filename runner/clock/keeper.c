#include "clock/keeper.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/mem.h"
#include "clock/account.h"
#include "clock/awaited.h"
#include "clock/constants.h"
#include "clock/skip.h"
#include "kernel/syscall.h"
#include "kernel/task.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* What a sleeper waits for can change under it, as when the other end of its pipe is handed on. */
#define SIGHTING_LIFETIME_NS (50 * NS_PER_MS)

struct keeper {
	struct clock_page *page;
	pthread_t thread;
	pthread_mutex_t mutex; /* held while the thread uses the page */
	bool is_parked;        /* it has seen the clock end, and sleeps until it is woken */
	pid_t owner;           /* the thread that runs the test's commands */
	_Atomic bool must_stop;
	int64_t searched_ns, looked_ns;
	struct skip skip;
};

struct search {
	struct clock_page *page;
	pid_t process;
	bool has_library;
};

static void enter(const struct search *search, pid_t thread)
{
	struct lock lock;

	if (page_find_task(search->page, thread) || !lock_page(search->page, &lock))
		return;
	unsigned known = search->page->totals.tasks;
	struct clock_task *task = account_enter(search->page, search->process, thread);

	if (search->page->totals.tasks > known) {
		task->has_library = search->has_library;
		task->pace = PACE_DEAF;
		task->mark.real_ns = search->page->updated_ns;
	}
	lock_release(lock);
}

static void enter_family(int thread, void *argument)
{
	const struct search *search = argument;
	char children[1024];
	const char *at = children;

	enter(search, thread);
	proc_read(proc_path(thread, "/children", -1).text, children, sizeof(children));
	/* A number that is cut off has no blank after it. */
	for (pid_t child; (child = (pid_t)proc_take_number(&at, 10)) && *at;)
		enter(&(struct search){.page = search->page, .process = child}, child);
}

/* Enters the threads and children of the known tasks. */
static void find_tasks(struct clock_page *page)
{
	FOR_EACH_TASK (page, task)
		if (task->thread == task->process)
			process_list_threads(
				task->process, enter_family,
				&(struct search){page, task->process, task->has_library});
}

/* A task that has not run since the last look is still in the same call. */
static void look_at(struct clock_page *page, struct clock_task *task, struct sighting *sighting,
		    int64_t real_ns)
{
	struct sighting last = *sighting;
	struct task_times times;
	struct system_call call;

	*sighting = (struct sighting){task->thread, .waits = task->wait.count, .since_ns = real_ns};
	/* These waits are the clock's own doing. */
	if (task->pace == PACE_HELD || task->awaits_lock || lock_holder(page) == task->thread)
		return;
	bool is_asleep = task_read_call(sighting->thread, &call);

	/* One of a team has woken, and the others may have no CPU on which to notice. */
	if (!is_asleep && page->settings.paced && task->pace == PACE_FREE && task->has_library &&
	    !task->wait.alarm_ns && !task->is_ending && task_state(sighting->thread) == 'R')
		KERNEL(tgkill, task->process, sighting->thread, PACE_SIGNAL);
	if (!is_asleep || !task_read_times(sighting->thread, &times))
		return;
	sighting->run_ns = times.run_ns;
	if (last.awaited && last.thread == sighting->thread && last.run_ns == times.run_ns &&
	    real_ns - last.since_ns < SIGHTING_LIFETIME_NS) {
		*sighting = last;
		return;
	}
	enum awaited awaited = awaited_find(page, task, &call);

	/* It may have woken, and closed what was being looked at. */
	if (!task_read_times(sighting->thread, &times) || times.run_ns != sighting->run_ns ||
	    task->awaits_lock || !task_read_call(sighting->thread, &call))
		return;
	sighting->awaited = awaited;
	task->awaited = awaited;
	if (awaited == AWAITS_OUTSIDE)
		task->saw_outside = true;
}

static void look(struct keeper *keeper, int64_t real_ns)
{
	struct clock_page *page = keeper->page;

	FOR_EACH_TASK (page, task)
		look_at(page, task, &keeper->skip.sightings[task - page->tasks], real_ns);
	if (page->settings.skips && skip_consider(&keeper->skip, page, keeper->owner))
		find_tasks(page);
}

/* A lone task's sleeps all count in full anyway. */
static bool has_to_look(const struct clock_page *page)
{
	return (page->settings.skips && page->totals.has_waited) ||
	       (clock_corrects(page) && (page->task_count > 1 || page->timers_due_ns < FAR_NS));
}

/* A task that is killed takes its record along, so no update may be long ago. But one in the middle
 * of a team's turn would count its threads one after the other. */
static int64_t update_gap_ns(struct clock_page *page)
{
	FOR_EACH_TASK (page, task)
		if (task->pace == PACE_HELD || task->pace == PACE_TIMED)
			return PACE_PATIENCE_NS / 2;
	return CLOCK_TICK_NS;
}

static void update(struct clock_page *page, int64_t real_ns)
{
	struct lock lock;

	if ((real_ns - page->offset_ns >= page->timers_due_ns ||
	     real_ns - page->updated_ns >= update_gap_ns(page)) &&
	    lock_page(page, &lock)) {
		account_update(page, NULL, FAR_NS);
		lock_release(lock);
	}
}

/* Returns how long to rest. */
static int64_t keep_once(struct keeper *keeper)
{
	struct clock_page *page = keeper->page;
	int64_t real_ns = clock_now_ns(), used_ns = kernel_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	bool looks = has_to_look(page);

	if (real_ns - keeper->searched_ns >= CLOCK_TICK_NS) {
		find_tasks(page);
		keeper->searched_ns = real_ns;
	}
	if (looks && real_ns - keeper->looked_ns >= CLOCK_LOOK_NS / 2) {
		look(keeper, real_ns);
		keeper->looked_ns = real_ns;
	}
	update(page, clock_now_ns());
	used_ns = kernel_clock_ns(CLOCK_THREAD_CPUTIME_ID) - used_ns;
	page->keeper_dozes = !looks;
	int64_t rest_ns = MAX(has_to_look(page) ? CLOCK_LOOK_NS : 2 * CLOCK_TICK_NS,
			      CLOCK_LOOK_SHARE * used_ns);
	int64_t until_timer_ns = page->timers_due_ns + page->offset_ns - clock_now_ns();

	return MIN(rest_ns, MAX(until_timer_ns, CLOCK_SPIN_NS));
}

static void rest(struct clock_page *page, uint32_t bell, int64_t rest_ns)
{
	struct timespec span = timespec_of(rest_ns);

	KERNEL(futex, &page->keeper_bell, FUTEX_WAIT, bell, &span);
}

static void *keep(void *argument)
{
	struct keeper *keeper = argument;
	struct clock_page *page = keeper->page;

	prctl(PR_SET_TIMERSLACK, 1);
	task_set_slice(0, PROMPT_SLICE_NS);
	if (!keeper->must_stop)
		rest(page, 0, clock_departs(page) ? CLOCK_LOOK_NS : 2 * CLOCK_TICK_NS);
	for (;;) {
		pthread_mutex_lock(&keeper->mutex);
		uint32_t bell = page->keeper_bell;

		keeper->is_parked = page->has_ended;
		int64_t rest_ns = keeper->is_parked ? FAR_NS : keep_once(keeper);

		pthread_mutex_unlock(&keeper->mutex);
		if (keeper->must_stop)
			return NULL;
		rest(page, bell, rest_ns);
	}
}

struct keeper *keeper_start(struct clock_page *page)
{
	struct keeper *keeper = xcalloc(1, sizeof(*keeper));
	sigset_t all, before;

	keeper->page = page;
	pthread_mutex_init(&keeper->mutex, NULL);
	keeper->owner = (pid_t)KERNEL(gettid);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int cause = pthread_create(&keeper->thread, NULL, keep, keeper);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (!cause)
		return keeper;
	free(keeper);
	errno = cause;
	return NULL;
}

static void fire_remaining_timers(struct clock_page *page)
{
	pid_t child = fork();

	if (child) {
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
		return;
	}
	fd_close_from(0);
	if (setsid() < 0 || chdir("/") < 0 || fork())
		_exit(0);
	while (page->timers_due_ns < FAR_NS) {
		clock_sleep_ns(
			MIN(page->timers_due_ns + page->offset_ns - clock_now_ns(), NS_PER_S));
		update(page, clock_now_ns());
	}
	_exit(0);
}

void keeper_end(struct keeper *keeper)
{
	struct clock_page *page = keeper->page;

	pthread_mutex_lock(&keeper->mutex);
	bool had_ended = atomic_exchange(&page->has_ended, true);

	pthread_mutex_unlock(&keeper->mutex);
	if (had_ended || page->timers_due_ns >= FAR_NS)
		return;
	update(page, FAR_NS);
	if (page->timers_due_ns < FAR_NS)
		fire_remaining_timers(page);
}

void keeper_resume(struct keeper *keeper)
{
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus) == 0)
		pthread_setaffinity_np(keeper->thread, sizeof(cpus), &cpus);
	pthread_mutex_lock(&keeper->mutex);
	keeper->page->has_ended = false;
	keeper->page->keeper_dozes = true;
	if (keeper->is_parked)
		account_wake_keeper(keeper->page);
	pthread_mutex_unlock(&keeper->mutex);
}

void keeper_stop(struct keeper *keeper)
{
	keeper_end(keeper);
	keeper->must_stop = true;
	account_wake_keeper(keeper->page);
	pthread_join(keeper->thread, NULL);
	pthread_mutex_destroy(&keeper->mutex);
	free(keeper);
}
