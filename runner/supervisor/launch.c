#include "supervisor/launch.h"

#include "base/clock.h"
#include "base/file.h"
#include "exec/group.h"
#include "exec/tree.h"
#include "judge/constants.h"
#include "kernel/task.h"
#include "supervisor/launch_clock.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* A longer pause between launches starts the machine's totals afresh. */
#define MARK_LIFETIME_NS (15 * NS_PER_MS)

/* What the child reads just before exec. Timing from the parent would count the wait twice. */
struct child_start {
	volatile int64_t at_ns; /* 0 until the rest is set */
	bool known;
	struct task_times own, supervisor;
	struct rusage usage;
};

int launcher_init(struct launcher *launcher, int output_fd, int error_fd, struct error *err)
{
	sigset_t signals = tree_child_signal();

	*launcher = (struct launcher){.output_fd = output_fd, .error_fd = error_fd};
	launcher->start = mmap(NULL, sizeof(struct child_start), PROT_READ | PROT_WRITE,
			       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (launcher->start == MAP_FAILED)
		return error_errno(err, "cannot map memory");
	sigprocmask(SIG_BLOCK, &signals, NULL);
	task_set_slice(0, PROMPT_SLICE_NS);
	quota_find(&launcher->quota);
	witness_calibrate(&launcher->witness);
	return 0;
}

static _Noreturn void become(const struct launcher *launcher, const struct program *program,
			     int gate, const struct corrected_clock *clock)
{
	struct child_start *start = launcher->start;
	int64_t before_ns, now_ns;
	sigset_t signals = tree_child_signal();
	char nothing;

	dup2(launcher->output_fd, STDOUT_FILENO);
	dup2(launcher->error_fd, STDERR_FILENO);
	sigprocmask(SIG_UNBLOCK, &signals, NULL);
	task_set_slice(0, 0);
	if (read(gate, &nothing, 1) < 0)
		_exit(127);
	pid_t supervisor = getppid();

	for (int tries = 0; tries < 1000 && task_state(supervisor) == 'R'; tries++)
		clock_sleep_ns(20 * NS_PER_US);
	if (clock)
		corrected_adopt(clock, getpid(), getpid(), false);
	/* Again if preempted in between, which would blame the launch for an earlier wait. */
	for (int tries = 0; tries < 5; tries++) {
		before_ns = clock_now_ns();
		start->known = task_read_times(supervisor, &start->supervisor) &&
			       task_read_times(getpid(), &start->own);
		start->own.run_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
		getrusage(RUSAGE_SELF, &start->usage);
		now_ns = clock_now_ns();
		if (clock)
			corrected_restart(clock, now_ns);
		if (now_ns - before_ns < 150 * NS_PER_US)
			break;
	}
	start->at_ns = now_ns;
	program_become(program, clock);
}

/* The end of a launch, read while the child is a zombie. */
struct child_end {
	int64_t at_ns, observer_delay_ns;
	struct task_times own;
	int status;
	struct rusage usage;  /* with that of the orphans that were awaited */
	double earlier_cpu_s; /* of the launches before */
};

static bool has_ended(pid_t child)
{
	siginfo_t info = {0};

	return waitid(P_PID, child, &info, WEXITED | WNOWAIT | WNOHANG) < 0 || info.si_pid;
}

static void await_end(const struct launcher *launcher, struct stall *stall, struct child_end *end)
{
	const struct child_start *start = launcher->start;
	int64_t next_ns = stall->plan.stops ? clock_now_ns() : NO_DEADLINE;
	sigset_t signals = tree_child_signal();
	struct task_times before = {0}, after;
	bool begun = false;

	for (;;) {
		struct timespec span = timespec_of(next_ns - clock_now_ns());

		sigtimedwait(&signals, NULL, next_ns == NO_DEADLINE ? NULL : &span);
		end->at_ns = clock_now_ns();
		if (!begun && start->at_ns) {
			begun = true;
			before = start->supervisor;
		}
		if (has_ended(stall->child))
			break;
		if (end->at_ns >= next_ns)
			next_ns = begun ? stall_poll(stall) : end->at_ns + NS_PER_MS / 5;
		task_read_times(getpid(), &before);
	}
	task_read_times(getpid(), &after);
	end->observer_delay_ns = after.delay_ns - before.delay_ns;
	task_read_times(stall->child, &end->own);
}

static double cpu_s_of(const struct rusage *usage)
{
	return seconds_of(timeval_ns(usage->ru_utime) + timeval_ns(usage->ru_stime));
}

static double children_cpu_s(void)
{
	struct rusage usage;

	getrusage(RUSAGE_CHILDREN, &usage);
	return cpu_s_of(&usage);
}

static void add_usage(struct rusage *sum, const struct rusage *part)
{
	timeradd(&sum->ru_utime, &part->ru_utime, &sum->ru_utime);
	timeradd(&sum->ru_stime, &part->ru_stime, &sum->ru_stime);
	sum->ru_maxrss = MAX(sum->ru_maxrss, part->ru_maxrss);
	sum->ru_minflt += part->ru_minflt;
	sum->ru_majflt += part->ru_majflt;
	sum->ru_nvcsw += part->ru_nvcsw;
	sum->ru_nivcsw += part->ru_nivcsw;
}

/* Work that a command leaves in the background is still its work. Returns whether there was any. */
static bool await_orphans(struct child_end *end)
{
	int64_t from_ns = end->at_ns, until_ns = from_ns + ORPHAN_WAIT_S * NS_PER_S;
	sigset_t signals = tree_child_signal();
	struct task_times before, after;
	struct rusage usage;

	for (pid_t orphan;
	     (orphan = wait4(-1, NULL, WNOHANG, &usage)) >= 0 && end->at_ns < until_ns;) {
		struct timespec span = timespec_of(until_ns - end->at_ns);

		if (orphan) {
			add_usage(&end->usage, &usage);
			continue;
		}
		task_read_times(getpid(), &before);
		sigtimedwait(&signals, NULL, &span);
		end->at_ns = clock_now_ns();
		task_read_times(getpid(), &after);
		end->observer_delay_ns = after.delay_ns - before.delay_ns;
	}
	return end->at_ns > from_ns;
}

/* Kills all that the child left, and fills in what they used. */
static void reap(const struct child_start *start, const struct child_end *end,
		 struct launch_report *report)
{
	struct launch *launch = &report->launch;
	struct strlist survivors = {0};
	struct rusage usage = end->usage;

	tree_kill_descendants(&survivors);
	double cpu_s = children_cpu_s() - end->earlier_cpu_s;

	report->status = end->status;
	if (survivors.count)
		snprintf(report->survivor, sizeof(report->survivor), "%s", survivors.items[0]);
	strlist_clear(&survivors);

	launch->wall_s = seconds_of(end->at_ns - start->at_ns);
	launch->cpu_s = fmax(cpu_s - seconds_of(start->own.run_ns), 0);
	launch->main_cpu_s = start->known ? seconds_of(end->own.run_ns - start->own.run_ns) : NAN;
	/* The two figures are read a moment apart, and one of them is rounded. */
	launch->several_tasks = start->known && cpu_s > 1.002 * seconds_of(end->own.run_ns) + 40e-6;
	launch->delay_s = start->known ? seconds_of(end->own.delay_ns - start->own.delay_ns) : NAN;
	launch->observer_delay_s = start->known ? seconds_of(end->observer_delay_ns) : NAN;
	/* The last switch, away from the dead process, is no sleep. */
	launch->voluntary_switches = (double)MAX(usage.ru_nvcsw - start->usage.ru_nvcsw - 1, 0);
	launch->involuntary_switches = (double)(usage.ru_nivcsw - start->usage.ru_nivcsw);
	launch->crowded =
		launch->several_tasks && launch->involuntary_switches > 1 + launch->cpu_s / TICK_S;
	report->user_s = launch->cpu_s * seconds_of(timeval_ns(usage.ru_utime)) /
			 fmax(cpu_s_of(&usage), 1e-9);
	report->sys_s = launch->cpu_s - report->user_s;
	report->max_rss_bytes = (double)usage.ru_maxrss * 1024;
	report->minor_faults = (double)(usage.ru_minflt - start->usage.ru_minflt);
	report->major_faults = (double)(usage.ru_majflt - start->usage.ru_majflt);
}

/* Each launch's window starts where the last one's ended, so that the rounding cancels in sums. */
static void account_machine(struct launcher *launcher, const cpu_set_t *cpus, struct launch *launch)
{
	struct machine_reading *mark = &launcher->mark;
	int64_t from_ns = mark->at_ns, own_cpu_ns = mark->own_cpu_ns;
	struct cpu_times from = machine_sum(mark, cpus);

	machine_read(mark, &launcher->quota);
	struct cpu_times to = machine_sum(mark, cpus);

	if (!to.idle_ns)
		return;
	launch->steal_s = seconds_of(to.steal_ns - from.steal_ns);
	launch->foreign_s =
		seconds_of((mark->at_ns - from_ns) * launch->cpus - (to.idle_ns - from.idle_ns) -
			   (mark->own_cpu_ns - own_cpu_ns));
}

static pid_t start_child(struct launcher *launcher, const struct program *program,
			 const struct launch_order *order, const struct corrected_clock *clock,
			 struct counters *counters, struct launch_report *report)
{
	int gate[2];

	if (pipe2(gate, O_CLOEXEC) < 0)
		return error_errno(&report->note, "cannot start the command");
	*launcher->start = (struct child_start){0};
	pid_t child = group_fork();

	if (child == 0) {
		close(gate[1]);
		become(launcher, program, gate[0], clock);
	}
	if (child < 0)
		error_format_errno(&report->note, "cannot start the command");
	else if (order->events.count)
		report->counted =
			counters_attach(counters, &order->events, child, true, &report->note) == 0;
	close(gate[0]);
	close(gate[1]);
	return child;
}

/* Returns whether a child could be started. */
static bool run_child(struct launcher *launcher, const struct program *program,
		      const struct launch_order *order, struct launch_report *report)
{
	struct stall stall = {.plan = order->stall};
	struct corrected_clock clock = {0};
	struct counters counters = {0};
	struct child_end end = {.earlier_cpu_s = children_cpu_s()};

	if (launch_clock_open(&clock, order, &report->note) < 0)
		return false;
	stall.child = start_child(launcher, program, order, clock.page ? &clock : NULL, &counters,
				  report);
	if (stall.child > 0) {
		await_end(launcher, &stall, &end);
		if (clock.page)
			corrected_update(&clock);
		wait4(stall.child, &end.status, 0, &end.usage);
		if (order->awaits_orphans && !end.status && await_orphans(&end) && clock.page)
			corrected_update(&clock);
		reap(launcher->start, &end, report);
		report->stops = stall.stops;
		report->stopped_s = seconds_of(stall.stopped_ns);
		launch_clock_report(&clock, report);
		report->start_ns = launcher->start->at_ns;
	}
	if (report->counted)
		report->counted = counters_read(&counters, report->counts, &report->note) == 0;
	counters_clear(&counters);
	corrected_close(&clock);
	return stall.child > 0;
}

void launch_run(struct launcher *launcher, const struct program *program,
		const struct launch_order *order, struct launch_report *report)
{
	struct launch *launch = &report->launch;
	struct core_readings cores = {0};

	*report = (struct launch_report){.launch = launch_unknown()};
	launch->baseline = order->baseline;
	launch->cpus = CPU_COUNT(&order->cpus);
	int64_t from_ns = clock_now_ns();

	witness_await_cores(&launcher->witness, &order->cpus, order->await_core_ns);
	report->core_wait_s = order->await_core_ns ? seconds_of(clock_now_ns() - from_ns) : 0;
	witness_read_cores(&launcher->witness, &order->cpus, &cores);
	if (clock_now_ns() - launcher->mark.at_ns > MARK_LIFETIME_NS)
		machine_read(&launcher->mark, &launcher->quota);
	int64_t throttled_ns = quota_throttled_ns(&launcher->quota);

	report->started = run_child(launcher, program, order, report);
	if (!report->started)
		return;
	account_machine(launcher, &order->cpus, launch);
	if (throttled_ns >= 0)
		launch->throttled_s = seconds_of(launcher->mark.throttled_ns - throttled_ns);
	witness_read_cores(&launcher->witness, &order->cpus, &cores);
	if (cores.count) {
		launch->core_share = cores.share_sum / cores.count;
		launch->own_cores = (double)cores.own / cores.count;
	}
}
