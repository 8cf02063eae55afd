#include "supervisor/trace.h"

#include "base/clock.h"
#include "base/file.h"
#include "exec/group.h"
#include "exec/tree.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	CALL_LIMIT = 20000,
	SYSCALL_STOP = SIGTRAP | 0x80,
	WORD = sizeof(uint64_t),
};

/* The kernel's struct ptrace_syscall_info and its constants, which came with glibc 2.31. */
struct call_info {
	uint8_t op;
	uint32_t architecture;
	uint64_t instruction_pointer, stack_pointer, number, arguments[6];
};

enum {
	GET_CALL_INFO = 0x420e,
	CALL_ENTRY = 1,
	CALL_EXIT = 2,
};

struct threads {
	struct traced_call *calls;
	size_t count;
	bool unsupported; /* by a kernel before 5.3 */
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

/* Seconds, and then a fraction in units of `unit_ns`. */
static int64_t read_pair(pid_t thread, uint64_t address, int64_t unit_ns)
{
	return (int64_t)(peek(thread, address) % (INT64_MAX / 2 / NS_PER_S) * NS_PER_S +
			 peek(thread, address + WORD) % NS_PER_S * unit_ns);
}

static void write_pair(pid_t thread, uint64_t address, int64_t unit_ns, int64_t ns)
{
	trace(PTRACE_POKEDATA, thread, address, ns / NS_PER_S);
	trace(PTRACE_POKEDATA, thread, address + WORD, ns % NS_PER_S / unit_ns);
}

int64_t trace_read_time(pid_t thread, uint64_t address)
{
	return read_pair(thread, address, 1);
}

void trace_write_time(pid_t thread, uint64_t address, int64_t ns)
{
	write_pair(thread, address, 1, ns);
}

bool trace_set_flags(pid_t thread, uint64_t flags)
{
#if defined(__x86_64__) || defined(__aarch64__)
	struct user_regs_struct registers;
	struct iovec all = {&registers, sizeof(registers)};

	if (trace(PTRACE_GETREGSET, thread, NT_PRSTATUS, (uintptr_t)&all) < 0)
		return false;
#ifdef __x86_64__
	registers.rsi = flags;
#else
	registers.regs[1] = flags;
#endif
	return trace(PTRACE_SETREGSET, thread, NT_PRSTATUS, (uintptr_t)&all) == 0;
#else
	(void)thread, (void)flags;
	return false;
#endif
}

clockid_t trace_clock(const struct traced_call *call)
{
	return call->number == SYS_gettimeofday ? CLOCK_REALTIME : (clockid_t)call->arguments[0];
}

int64_t trace_answer(const struct traced_call *call)
{
	bool fine = call->number == SYS_clock_gettime;

	return read_pair(call->thread, call->arguments[fine], fine ? 1 : NS_PER_US);
}

void trace_set_answer(const struct traced_call *call, int64_t ns)
{
	bool fine = call->number == SYS_clock_gettime;

	write_pair(call->thread, call->arguments[fine], fine ? 1 : NS_PER_US, ns);
}

/* The C library finds the vDSO in the auxiliary vector, which follows the environment. */
static void hide_vdso(pid_t thread, uint64_t stack)
{
	uint64_t at = stack + (peek(thread, stack) + 2) * WORD; /* past argc, argv and its NULL */

	while (peek(thread, at))
		at += WORD;
	at += WORD;
	for (uint64_t key; (key = peek(thread, at)) != AT_NULL; at += (uint64_t)2 * WORD)
		if (key == AT_SYSINFO_EHDR)
			trace(PTRACE_POKEDATA, thread, at, AT_IGNORE);
}

static struct traced_call *call_of(struct threads *threads, pid_t thread)
{
	for (size_t i = threads->count; i--;)
		if (threads->calls[i].thread == thread)
			return &threads->calls[i];
	struct traced_call *call = APPEND(threads->calls, threads->count);

	call->thread = thread;
	return call;
}

static void decode(struct traced_call *call, long number, const uint64_t *arguments)
{
	bool time_of_day = arguments[0] <= CLOCK_TAI && arguments[0] != CLOCK_PROCESS_CPUTIME_ID &&
			   arguments[0] != CLOCK_THREAD_CPUTIME_ID;
	bool reads = number == SYS_gettimeofday || (number == SYS_clock_gettime && time_of_day);

	call->number = number;
	memcpy(call->arguments, arguments, sizeof(call->arguments));
	call->reads_in_a_row = reads ? call->reads_in_a_row + 1 : 0;
	call->sets_timer = number == SYS_timerfd_settime || number == SYS_timer_settime ||
			   number == SYS_setitimer;
#ifdef SYS_alarm
	call->sets_timer |= number == SYS_alarm;
#endif
}

/* Handles a stop, and returns the signal that the thread is owed. */
static int handle_stop(struct tracer *tracer, struct threads *threads, pid_t thread, int status)
{
	struct call_info info = {0};
	int event = status >> 16;

	tracer->stops++;
	tracer->several_tasks |= thread != tracer->child;
	if (!event && WSTOPSIG(status) != SYSCALL_STOP)
		return WSTOPSIG(status);
	if (trace(GET_CALL_INFO, thread, sizeof(info), (uintptr_t)&info) < 0) {
		tracer->released = threads->unsupported = true;
		return 0;
	}
	struct traced_call *call = call_of(threads, thread);

	if (event == PTRACE_EVENT_EXEC) {
		hide_vdso(thread, info.stack_pointer);
	} else if (info.op == CALL_ENTRY) {
		/* A spinner may yield between its readings; then nothing is answered. */
		call->number = (long)info.number;
		if (call->number != SYS_sched_yield) {
			decode(call, call->number, info.arguments);
			tracer->enter(tracer, call);
		}
		tracer->calls++;
	} else if (info.op == CALL_EXIT && call->number != SYS_sched_yield) {
		tracer->leave(tracer, call);
	}
	tracer->released |= info.op == CALL_EXIT && tracer->calls > CALL_LIMIT;
	return 0;
}

/* Follows every task until the first has ended. */
static bool follow(struct tracer *tracer)
{
	struct threads threads = {0};
	struct rusage usage;
	int status;

	for (pid_t thread; (thread = wait4(-1, &status, __WALL, &usage)) > 0;) {
		if (thread == tracer->child) {
			tracer->usage = usage;
			tracer->status = status;
		}
		if (WIFSTOPPED(status)) {
			int signal = handle_stop(tracer, &threads, thread, status);

			trace(tracer->released ? PTRACE_DETACH : PTRACE_SYSCALL, thread, 0, signal);
		} else if (thread == tracer->child) {
			break;
		}
		if (tracer->times_itself)
			task_read_times(getpid(), &tracer->own_times);
	}
	free(threads.calls);
	return !threads.unsupported;
}

bool trace_run(struct tracer *tracer, const struct child_streams *streams,
	       const struct program *program)
{
	const int options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK |
			    PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL;
	pid_t child = tracer->child = group_fork();
	int status;

	if (child == 0) {
		child_enter(streams);
		raise(SIGSTOP);
		program_become(program, NULL);
	}
	bool traced = child > 0 && waitpid(child, &status, WUNTRACED) == child &&
		      trace(PTRACE_SEIZE, child, 0, options) == 0;

	if (traced) {
		kill(child, SIGCONT);
		traced = follow(tracer);
	}
	tree_kill_descendants(NULL);
	return traced;
}

static int explain_refusal(struct error *err)
{
	char scope[8], status[2048];

	file_peek("/proc/sys/kernel/yama/ptrace_scope", scope, sizeof(scope));
	file_peek("/proc/self/status", status, sizeof(status));
	if (strstr(status, "TracerPid:") && !strstr(status, "TracerPid:\t0"))
		return error_advise(
			error_format(err, "ptrace is taken by a program that traces lull"),
			"run lull outside strace or the debugger");
	if (scope[0] >= '2')
		return error_advise(
			error_format(err, "Yama's ptrace_scope of %c forbids ptrace", scope[0]),
			"set kernel.yama.ptrace_scope to 1%s",
			scope[0] == '2' ? "" : ", and reboot");
	return error_advise(error_format(err, "ptrace is refused"),
			    "allow it in the seccomp, SELinux or AppArmor policy, in Docker with "
			    "--cap-add SYS_PTRACE");
}

int trace_check(struct error *err)
{
	struct call_info info;
	pid_t child = fork();
	int status = 0;

	/* The child asks first, since a seccomp filter may kill whoever does. */
	if (child == 0)
		_exit(trace(PTRACE_TRACEME, 0, 0, 0) < 0 || raise(SIGSTOP));
	if (child < 0)
		return error_advise(error_format(err, "no process can be started to trace"),
				    "raise `ulimit -u`");
	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		continue;
	if (!WIFSTOPPED(status))
		return explain_refusal(err);
	bool tells_calls = trace(GET_CALL_INFO, child, sizeof(info), (uintptr_t)&info) >= 0;

	kill(child, SIGKILL);
	while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
		continue;
	return tells_calls
		       ? 0
		       : error_advise(
				 error_format(err,
					      "this kernel's ptrace lacks PTRACE_GET_SYSCALL_INFO"),
				 "use Linux 5.3 or later");
}
