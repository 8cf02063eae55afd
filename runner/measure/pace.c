#include "measure/pace.h"

#include "base/clock.h"
#include "exec/group.h"
#include "exec/tree.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TURN_NS (1500 * NS_PER_US)
#define TURN_SLICE_NS (1200 * NS_PER_US)
/* A new thread has not queued, so the turn in which it starts is lost. Those are kept short. */
#define OPENING_TURN_NS (250 * NS_PER_US)
/* With the longest slice there is, a thread is chosen last. */
#define QUEUEING_SLICE_NS (100 * NS_PER_MS)
/* The CPU time that a thread needs to wake and stop again. */
#define SIGNAL_COST_NS (40 * NS_PER_US)
#define START_COST_NS (100 * NS_PER_US)

enum {
	OPENING_TURNS = 8
};

/* Ends a turn. There is one on each CPU, since the turn has to end as soon as any thread loses its
 * CPU, and that is the first moment at which a stopper is sure to run. */
struct stopper {
	pthread_t thread;
	struct turn *turn;
	int cpu;
};

struct turn {
	struct pace *pace;
	sem_t ready, go;
	int64_t start_ns, length_ns;
	_Atomic int64_t end_ns;
	int64_t waited_ns, least_wait_ns, most_run_ns;
	size_t seen;
};

/* A signal to the group alone may go to a thread that is waiting, while the others run on. */
static void send_stop(const struct pace *pace)
{
	group_signal(pace->child, SIGSTOP);
	for (size_t i = 0; i < pace->task_count; i++)
		syscall(SYS_tgkill, pace->tasks[i].process, pace->tasks[i].thread, SIGSTOP);
}

static void await_stop(const struct pace *pace)
{
	int64_t until_ns = clock_now_ns() + NS_PER_S;

	while (task_tree_is_runnable(pace->child) && clock_now_ns() < until_ns)
		clock_sleep_ns(NS_PER_MS);
}

static void queue_self(void)
{
	task_set_slice(0, QUEUEING_SLICE_NS);
	for (int i = 0; i < 2; i++)
		clock_sleep_ns(50 * NS_PER_US);
	task_set_slice(0, PROMPT_SLICE_NS);
}

static void stop_on_time(struct turn *turn)
{
	struct timespec when = timespec_of(turn->start_ns + turn->length_ns);
	int64_t none = 0;

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &when, NULL);
	if (atomic_load(&turn->end_ns))
		return;
	send_stop(turn->pace);
	atomic_compare_exchange_strong(&turn->end_ns, &none, clock_now_ns());
}

static void *run_stopper(void *argument)
{
	struct stopper *stopper = argument;

	task_pin(0, stopper->cpu);
	queue_self();
	sem_post(&stopper->turn->ready);
	sem_wait(&stopper->turn->go);
	stop_on_time(stopper->turn);
	return NULL;
}

static struct paced_task *find_task(struct pace *pace, pid_t process, pid_t thread)
{
	for (size_t i = 0; i < pace->task_count; i++)
		if (pace->tasks[i].thread == thread)
			return &pace->tasks[i];
	if (pace->task_count == PACED_TASK_LIMIT)
		return NULL;
	pace->tasks[pace->task_count] = (struct paced_task){.process = process, .thread = thread};
	return &pace->tasks[pace->task_count++];
}

/* Brings a task's record up to date, and returns by how much it grew. */
static struct task_times catch_up(struct pace *pace, struct paced_task *task)
{
	struct task_times now, grown = {0};

	if (task_read_times(task->thread, &now)) {
		grown.run_ns = now.run_ns - task->times.run_ns;
		grown.delay_ns = now.delay_ns - task->times.delay_ns;
		task->times = now;
	}
	pace->seen_run_ns += grown.run_ns;
	return grown;
}

static void account_task(pid_t process, pid_t thread, void *context)
{
	struct turn *turn = context;
	struct paced_task *task = find_task(turn->pace, process, thread);

	turn->pace->spoilt |= !task || task_awaits_time(thread);
	if (!task)
		return;
	struct task_times grown = catch_up(turn->pace, task);
	int64_t waited_ns = MAX(MIN(grown.delay_ns, turn->length_ns - grown.run_ns), 0);

	turn->waited_ns += waited_ns;
	turn->least_wait_ns = MIN(turn->least_wait_ns, waited_ns);
	turn->most_run_ns = MAX(turn->most_run_ns, grown.run_ns);
	turn->seen++;
}

/* With no CPU idle, the kernel would wake them all on the same one. A program that is still alone
 * may yet count its CPUs, so it keeps them all. */
static void seat_tasks(struct pace *pace)
{
	unsigned next = 0;

	for (size_t i = 0; pace->task_count > 1 && i < pace->task_count; i++)
		if (task_state(pace->tasks[i].thread) == 'T')
			task_pin(pace->tasks[i].thread, cpus_nth(pace->cpus, next++));
}

static void set_slices(const struct pace *pace, int64_t slice_ns, bool meek)
{
	for (size_t i = 0; i < pace->task_count; i++)
		if (task_state(pace->tasks[i].thread) == 'T')
			task_set_scheduling(pace->tasks[i].thread, slice_ns, meek);
}

/* The program gets some work done while it queues if this process loses its CPU between the two
 * signals. What its threads ran beyond that span, they must have run at once. */
static void account_queueing(struct pace *pace, int64_t span_ns)
{
	int64_t others = (int64_t)pace->task_count - 1, run_ns = 0;

	for (size_t i = 0; i < pace->task_count; i++) {
		int64_t own_ns = catch_up(pace, &pace->tasks[i]).run_ns;

		run_ns += MAX(own_ns - SIGNAL_COST_NS, 0);
	}
	int64_t together_ns = MIN(MAX(run_ns - others * span_ns, 0), span_ns);

	pace->together_ns += together_ns;
	pace->active_ns += run_ns - others * together_ns;
}

static void queue_tasks(struct pace *pace)
{
	seat_tasks(pace);
	set_slices(pace, QUEUEING_SLICE_NS, true);
	int64_t start_ns = clock_now_ns();

	group_signal(pace->child, SIGCONT);
	send_stop(pace);
	int64_t span_ns = clock_now_ns() - start_ns;

	await_stop(pace);
	account_queueing(pace, span_ns);
	set_slices(pace, TURN_SLICE_NS, false);
}

static void run_turn(struct turn *turn)
{
	struct pace *pace = turn->pace;
	size_t wanted = MIN(pace->task_count, (size_t)CPU_COUNT(pace->cpus)), started = 0;
	struct stopper *stoppers = xcalloc(wanted, sizeof(*stoppers));

	for (size_t i = 1; i < wanted; i++) {
		stoppers[started] = (struct stopper){.turn = turn, .cpu = cpus_nth(pace->cpus, i)};
		started += pthread_create(&stoppers[started].thread, NULL, run_stopper,
					  &stoppers[started]) == 0;
	}
	task_pin(0, wanted > 1 ? cpus_nth(pace->cpus, 0) : task_cpu(pace->child));
	queue_tasks(pace);
	queue_self();
	for (size_t i = 0; i < started; i++)
		sem_wait(&turn->ready);
	turn->start_ns = clock_now_ns();
	for (size_t i = 0; i < started; i++)
		sem_post(&turn->go);
	group_signal(pace->child, SIGCONT);
	stop_on_time(turn);
	for (size_t i = 0; i < started; i++)
		pthread_join(stoppers[i].thread, NULL);
	free(stoppers);
}

bool pace_turn(struct pace *pace)
{
	struct turn turn = {.pace = pace, .length_ns = TURN_NS};

	if (pace->task_count < 2 && pace->turns < OPENING_TURNS)
		turn.length_ns = OPENING_TURN_NS;
	if (!pace->turns++) {
		await_stop(pace);
		find_task(pace, pace->child, pace->child);
		catch_up(pace, &pace->tasks[0]);
		pace->seen_run_ns = 0;
	}
	sem_init(&turn.ready, 0, 0);
	sem_init(&turn.go, 0, 0);
	run_turn(&turn);
	sem_destroy(&turn.ready);
	sem_destroy(&turn.go);
	await_stop(pace);

	bool ended = task_state(pace->child) == 'Z';

	turn.least_wait_ns = turn.length_ns = turn.end_ns - turn.start_ns;
	tree_visit(pace->child, account_task, &turn);
	if (ended) {
		/* The other threads' records went with them, so it counts as an average turn. */
		double rate = (double)pace->together_ns / (double)MAX(pace->active_ns, 1);

		pace->together_ns += (int64_t)(rate * rate * (double)turn.most_run_ns);
		pace->active_ns += turn.most_run_ns;
		return false;
	}
	/* The first moments, until the signal arrives, are a wait that all of them share. */
	int64_t shared_ns =
		MIN(turn.least_wait_ns, START_COST_NS) * (int64_t)(MAX(turn.seen, 1) - 1);

	pace->active_ns +=
		MAX(turn.length_ns - (turn.seen ? turn.least_wait_ns : 0), turn.most_run_ns);
	pace->together_ns += MAX(turn.length_ns - turn.waited_ns + shared_ns, 0);
	if (pace->spoilt)
		group_signal(pace->child, SIGCONT);
	return !pace->spoilt;
}

void pace_report(const struct pace *pace, struct launch *launch)
{
	/* Tasks that came and went within a turn were never seen, and nor were their waits. */
	bool all_seen = seconds_of(pace->seen_run_ns) > 0.8 * launch->cpu_s;

	launch->paced = true;
	launch->together_s = all_seen && !pace->spoilt ? seconds_of(pace->together_ns) : 0;
	launch->active_s = pace->spoilt ? launch->wall_s : seconds_of(pace->active_ns);
}
