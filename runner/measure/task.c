#include "measure/task.h"

#include "base/file.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool peek(pid_t thread, const char *name, char *text, size_t size)
{
	char path[80];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", thread, thread, name);
	return file_peek(path, text, size) && text[0];
}

char task_state(pid_t thread)
{
	char text[96];
	const char *name_end = peek(thread, "stat", text, sizeof(text)) ? strrchr(text, ')') : NULL;

	return name_end && name_end[1] ? name_end[2] : '\0';
}

bool call_awaits_time(long call, uint64_t fourth_argument)
{
	if (call == SYS_futex)
		return fourth_argument > 0xffff; /* the address of a timeout */
	switch (call) {
#ifdef SYS_poll
	case SYS_poll:
	case SYS_select:
	case SYS_epoll_wait:
	case SYS_pause:
#endif
	case SYS_nanosleep:
	case SYS_clock_nanosleep:
	case SYS_ppoll:
	case SYS_pselect6:
	case SYS_epoll_pwait:
	case SYS_rt_sigtimedwait:
	case SYS_restart_syscall:
	case SYS_fsync:
	case SYS_fdatasync:
		return true;
	default:
		return false;
	}
}

bool task_awaits_time(pid_t thread)
{
	char text[256], *at = text;
	unsigned long long argument = 0;

	if (!peek(thread, "syscall", text, sizeof(text)))
		return task_state(thread) == 'T';
	long call = strtol(at, &at, 10);

	for (int i = 0; i < 4; i++)
		argument = strtoull(at, &at, 16);
	return call_awaits_time(call, argument);
}

void task_set_slice(pid_t thread, int64_t slice_ns)
{
	/* The kernel's struct sched_attr, which glibc 2.36 does not declare. */
	struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice;
		uint32_t priority;
		uint64_t runtime_ns, deadline_ns, period_ns;
	} wanted = {.size = sizeof(wanted),
		    .policy = SCHED_OTHER,
		    .nice = getpriority(PRIO_PROCESS, thread),
		    .runtime_ns = slice_ns};

	syscall(SYS_sched_setattr, thread, &wanted, 0);
}

void task_pin(pid_t thread, int cpu)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	sched_setaffinity(thread, sizeof(one), &one);
}

int task_best_nice(void)
{
	int usual = getpriority(PRIO_PROCESS, 0), best = PRIO_MIN;

	while (best < usual && setpriority(PRIO_PROCESS, 0, best) < 0)
		best++;
	setpriority(PRIO_PROCESS, 0, usual);
	return best;
}
