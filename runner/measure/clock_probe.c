#include "measure/clock_probe.h"

#include "base/clock.h"
#include "exec/tree.h"

#include <elf.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	/* A thread that asks the time this often, and for nothing else, is waiting for it. */
	SPINNING_READS = 200,
	SYSCALL_STOP = SIGTRAP | 0x80,
};

struct tracee {
	pid_t thread;
	unsigned reads_in_a_row;
	long call;
	uint64_t arguments[2];
};

struct probe {
	struct tracee *tracees;
	size_t count;
	bool reads_clock, sleeps, spins;
	struct timespec held[CLOCK_TAI + 1]; /* the first answer of each clock */
};

/* ptrace takes numbers in its pointer arguments. */
static long trace(int request, pid_t thread, uint64_t address, uint64_t data)
{
	return syscall(SYS_ptrace, request, thread, address, data);
}

static uint64_t peek(pid_t thread, uint64_t address)
{
	uint64_t word = 0;

	trace(PTRACE_PEEKDATA, thread, address, (uintptr_t)&word);
	return word;
}

static bool works_to_deadline(const struct probe *probe)
{
	return probe->spins || (probe->reads_clock && probe->sleeps);
}

static struct tracee *find_tracee(struct probe *probe, pid_t thread)
{
	for (size_t i = probe->count; i--;)
		if (probe->tracees[i].thread == thread)
			return &probe->tracees[i];
	struct tracee *tracee = APPEND(probe->tracees, probe->count);

	tracee->thread = thread;
	return tracee;
}

/* Without the vDSO in its auxiliary vector, a new program asks the kernel for the time. */
static void hide_vdso(pid_t thread, uint64_t stack)
{
	const uint64_t word = sizeof(uint64_t);
	uint64_t at = stack + (peek(thread, stack) + 2) * word; /* past argc, argv and its NULL */

	while (peek(thread, at))
		at += word;
	at += word;
	for (uint64_t key; (key = peek(thread, at)) != AT_NULL; at += 2 * word)
		if (key == AT_SYSINFO_EHDR)
			trace(PTRACE_POKEDATA, thread, at, AT_IGNORE);
}

static void enter_call(struct probe *probe, struct tracee *tracee, long call,
		       const uint64_t *arguments)
{
	bool wall_clock = arguments[0] <= CLOCK_TAI && arguments[0] != CLOCK_PROCESS_CPUTIME_ID &&
			  arguments[0] != CLOCK_THREAD_CPUTIME_ID;
	bool reads = call == SYS_gettimeofday || (call == SYS_clock_gettime && wall_clock);
	bool sets_timer =
		call == SYS_timerfd_settime || call == SYS_timer_settime || call == SYS_setitimer;

	tracee->call = reads ? call : -1;
	tracee->arguments[0] = call == SYS_gettimeofday ? CLOCK_REALTIME_ALARM : arguments[0];
	tracee->arguments[1] = arguments[call == SYS_clock_gettime];
	if (call != SYS_sched_yield)
		tracee->reads_in_a_row = reads ? tracee->reads_in_a_row + 1 : 0;
	probe->spins |= tracee->reads_in_a_row > SPINNING_READS;
	probe->reads_clock |= reads || sets_timer;
	probe->sleeps |= sets_timer || call_awaits_time(call, arguments);
}

/* Gives the clock's first answer again. gettimeofday has a slot that no program asks for. */
static void hold_clock(struct probe *probe, const struct tracee *tracee)
{
	struct timespec *held = &probe->held[tracee->arguments[0]];
	uint64_t answer = tracee->arguments[1];

	if (!held->tv_sec && !held->tv_nsec) {
		held->tv_sec = (time_t)peek(tracee->thread, answer);
		held->tv_nsec = (long)peek(tracee->thread, answer + 8);
	}
	trace(PTRACE_POKEDATA, tracee->thread, answer, held->tv_sec);
	trace(PTRACE_POKEDATA, tracee->thread, answer + 8, held->tv_nsec);
}

/* Handles a stop, and returns the signal that the thread is owed. */
static int handle_stop(struct probe *probe, pid_t thread, int status)
{
	struct __ptrace_syscall_info info = {0};
	int event = status >> 16;

	if (!event && WSTOPSIG(status) != SYSCALL_STOP)
		return WSTOPSIG(status);
	if (trace(PTRACE_GET_SYSCALL_INFO, thread, sizeof(info), (uintptr_t)&info) < 0) {
		probe->spins = true; /* an old kernel: nothing can be ruled out */
		return 0;
	}
	struct tracee *tracee = find_tracee(probe, thread);

	if (event == PTRACE_EVENT_EXEC)
		hide_vdso(thread, info.stack_pointer);
	else if (info.op == PTRACE_SYSCALL_INFO_ENTRY)
		enter_call(probe, tracee, (long)info.entry.nr, info.entry.args);
	else if (info.op == PTRACE_SYSCALL_INFO_EXIT && tracee->call > 0)
		hold_clock(probe, tracee);
	return 0;
}

/* Follows every task until the first has ended, and lets them go once the answer is known. */
static void follow(struct probe *probe, pid_t child)
{
	int status;

	for (pid_t thread; (thread = waitpid(-1, &status, __WALL)) > 0;) {
		if (WIFSTOPPED(status)) {
			int signal = handle_stop(probe, thread, status);

			trace(works_to_deadline(probe) ? PTRACE_DETACH : PTRACE_SYSCALL, thread, 0,
			      signal);
		} else if (thread == child) {
			return;
		}
	}
}

enum clock_use clock_probe(const struct launcher *launcher, const struct program *program)
{
	const int options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK |
			    PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL;
	struct probe probe = {0};
	pid_t child = fork();
	int status;

	if (child == 0) {
		launcher_enter_child(launcher);
		raise(SIGSTOP);
		program_become(program);
	}
	bool traced = child > 0 && waitpid(child, &status, WUNTRACED) == child &&
		      trace(PTRACE_SEIZE, child, 0, options) == 0;

	if (traced) {
		kill(child, SIGCONT);
		follow(&probe, child);
	}
	tree_kill_descendants(NULL);
	free(probe.tracees);
	return traced && !works_to_deadline(&probe) ? CLOCK_USE_NONE : CLOCK_USE_DEADLINE;
}
