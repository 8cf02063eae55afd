#include "measure/watch.h"

#include "base/clock.h"
#include "exec/tree.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>

#define LOOK_PERIOD_NS (2 * NS_PER_MS)
#define KNOB(name, v) (getenv(name) ? atol(getenv(name)) * NS_PER_US : (v))
#define TURN_NS KNOB("K_TURN", 1000 * NS_PER_US)
#define TURN_SLICE_NS KNOB("K_SLICE", 1200 * NS_PER_US)
#define REST_NS KNOB("K_REST", 8 * NS_PER_MS)
/* Enough CPU time to have started and read the clock. */
#define STALL_AFTER_NS (1500 * NS_PER_US)

int cpus_nth(const cpu_set_t *cpus, unsigned n)
{
	n %= (unsigned)MAX(CPU_COUNT(cpus), 1);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, cpus) && !n--)
			return cpu;
	return 0;
}

/* Samples the throughput of each of the cores in turn. */
static void consult_witness(struct watch *watch)
{
	double width = witness_width(watch->witness);

	watch->width_sum += width;
	watch->widths++;
	if (CPU_COUNT(watch->cpus) > 1)
		task_pin(0, cpus_nth(watch->cpus, watch->widths));
}

static void note_runnable(pid_t process, pid_t thread, void *asleep)
{
	(void)process;
	if (*(bool *)asleep && task_state(thread) == 'R')
		*(bool *)asleep = false;
}

static void add_interval(struct watch *watch, int64_t now_ns, bool asleep)
{
	watch->asleep_ns += (now_ns - watch->last_ns) * (watch->was_asleep + asleep) / 2;
	watch->last_ns = now_ns;
	watch->was_asleep = asleep;
}

static int64_t look(struct watch *watch)
{
	bool asleep = true;

	consult_witness(watch);
	if (CPU_COUNT(watch->cpus) == 1) {
		tree_visit(watch->child, note_runnable, &asleep);
		add_interval(watch, clock_now_ns(), asleep);
	}
	/* An uneven period, so as not to keep step with the program's own. */
	return clock_now_ns() + LOOK_PERIOD_NS / 2 + (watch->looks * 7 % 11) * LOOK_PERIOD_NS / 10;
}

/* One turn, as the tasks' own records show it. */
struct turn {
	struct watch *watch;
	int64_t length_ns, waited_ns, least_wait_ns;
	size_t known, seen;
};

static struct watched_task *find_task(struct watch *watch, pid_t thread)
{
	for (size_t i = 0; i < watch->task_count; i++)
		if (watch->tasks[i].thread == thread)
			return &watch->tasks[i];
	if (watch->task_count == WATCHED_TASK_LIMIT)
		return NULL;
	watch->tasks[watch->task_count] = (struct watched_task){.thread = thread};
	return &watch->tasks[watch->task_count++];
}

static void account_task(pid_t process, pid_t thread, void *context)
{
	struct turn *turn = context;
	struct watch *watch = turn->watch;
	struct watched_task *task = find_task(watch, thread);
	struct task_times now;

	(void)process;
	/* A timer runs on while the program is stopped, so pacing would shorten its sleep. */
	watch->spoilt |= !task || task_awaits_time(thread);
	if (!task || !task_read_times(thread, &now))
		return;
	int64_t ran = now.run_ns - task->times.run_ns;
	/* One that is still waiting has no record of it yet. */
	int64_t waited =
		task_state(thread) == 'R' ? turn->length_ns : now.delay_ns - task->times.delay_ns;

	waited = MAX(MIN(waited, turn->length_ns - ran), 0);
	turn->waited_ns += waited;
	turn->least_wait_ns = MIN(turn->least_wait_ns, waited);
	turn->seen++;
	watch->seen_run_ns += ran;
	task->times = now;
}

static size_t end_turn(struct watch *watch, int64_t end_ns, bool last)
{
	struct turn turn = {.watch = watch, .length_ns = end_ns - watch->last_ns};

	turn.least_wait_ns = turn.length_ns;
	tree_visit(watch->child, account_task, &turn);
	if (last) {
		watch->active_ns += turn.length_ns - turn.waited_ns;
	} else {
		watch->active_ns += turn.length_ns - (turn.seen ? turn.least_wait_ns : 0);
		watch->together_ns += MAX(turn.length_ns - turn.waited_ns, 0);
	}
	return turn.seen;
}

struct seating {
	const cpu_set_t *cpus;
	unsigned next;
};

/* With no CPU idle, the kernel would wake them all on the same one. */
static void seat_task(pid_t process, pid_t thread, void *context)
{
	struct seating *seating = context;
	char state = task_state(thread);

	(void)process;
	if (state == 'T' || state == 'R')
		task_pin(thread, cpus_nth(seating->cpus, seating->next++));
}

static int64_t pace(struct watch *watch)
{
	struct seating seating = {watch->cpus, 0};

	kill(-watch->child, SIGSTOP);
	int64_t stopped_ns = clock_now_ns();

	clock_sleep_ns(REST_NS);
	/* A program that is still alone may yet count its CPUs. */
	if (end_turn(watch, stopped_ns, false) > 1)
		tree_visit(watch->child, seat_task, &seating);
	consult_witness(watch);
	task_set_slice(watch->child, TURN_SLICE_NS);
	clock_sleep_ns(REST_NS / 4);
	watch->last_ns = clock_now_ns();
	kill(-watch->child, SIGCONT);
	return watch->spoilt ? NO_DEADLINE : watch->last_ns + TURN_NS;
}

static void add_run_time(pid_t process, pid_t thread, void *total_ns)
{
	struct task_times times;

	(void)process;
	task_read_times(thread, &times);
	*(int64_t *)total_ns += times.run_ns;
}

static int64_t stall(struct watch *watch)
{
	int64_t run_ns = 0;

	tree_visit(watch->child, add_run_time, &run_ns);
	if (run_ns < STALL_AFTER_NS)
		return clock_now_ns() + STALL_AFTER_NS / 3;
	kill(-watch->child, SIGSTOP);
	clock_sleep_ns(watch->stall_ns);
	kill(-watch->child, SIGCONT);
	return NO_DEADLINE;
}

int64_t watch_begin(struct watch *watch, int64_t start_ns)
{
	watch->last_ns = start_ns;
	if (watch->mode == WATCH_PACE)
		task_set_slice(watch->child, TURN_SLICE_NS);
	return watch->mode == WATCH_NONE ? NO_DEADLINE : start_ns + TURN_NS;
}

int64_t watch_look(struct watch *watch)
{
	watch->looks++;
	if (watch->mode == WATCH_STALL)
		return stall(watch);
	return watch->mode == WATCH_PACE ? pace(watch) : look(watch);
}

void watch_end(struct watch *watch, int64_t end_ns)
{
	if (watch->mode == WATCH_LOOK)
		add_interval(watch, MAX(end_ns, watch->last_ns), false);
	if (watch->mode == WATCH_PACE)
		end_turn(watch, MAX(end_ns, watch->last_ns), true);
}

void watch_report(const struct watch *watch, struct launch *launch)
{
	launch->watched = watch->mode == WATCH_LOOK || watch->mode == WATCH_PACE;
	launch->paced = watch->mode == WATCH_PACE;
	if (watch->mode == WATCH_LOOK && launch->cpus == 1)
		launch->asleep_s = seconds_of(watch->asleep_ns);
	if (!launch->paced)
		return;
	/* Tasks that came and went within a turn were never seen, and nor were their waits. */
	bool all_seen =
		seconds_of(watch->seen_run_ns + TURN_NS * launch->cpus) > 0.95 * launch->cpu_s;

	launch->together_s = all_seen && !watch->spoilt ? seconds_of(watch->together_ns) : 0;
	launch->active_s = watch->spoilt ? launch->wall_s : seconds_of(watch->active_ns);
}
