#include "kernel/machine.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/strlist.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* The columns of a "cpuN" line in /proc/stat. */
enum {
	USER,
	NICE,
	SYSTEM,
	IDLE,
	IOWAIT,
	IRQ,
	SOFTIRQ,
	STEAL,
	COLUMNS
};

const char *machine_root(void)
{
	const char *root = getenv("HWLOC_FSROOT");

	return root ? root : "";
}

int machine_check_schedstat(struct error *err)
{
	char path[64], text[96] = "";

	snprintf(path, sizeof(path), "/proc/%d/task/%d/schedstat", getpid(), getpid());

	int fd = open(path, O_RDONLY | O_CLOEXEC);
	int cause = fd < 0 || read(fd, text, sizeof(text) - 1) < 0 ? errno : 0;
	long long slices = 0;

	fd_close(&fd);
	if (sscanf(text, "%*s %*s %lld", &slices) == 1 && slices > 0)
		return 0;
	*strrchr(path, '/') = '\0';
	if (cause == ENOENT && access(path, F_OK) < 0)
		return error_advise(error_format(err, "/proc does not show lull's processes"),
				    "mount a /proc for this PID namespace");
	if (cause == ENOENT)
		return error_advise(
			error_format(err, "there is no /proc/PID/schedstat"),
			"use a kernel with CONFIG_SCHED_INFO, outside a sandbox such as gVisor");
	if (cause)
		return error_advise(
			error_format(err, "/proc/PID/schedstat cannot be read (%s)",
				     strerror(cause)),
			"allow that in the sandbox, or in the SELinux or AppArmor policy");
	return error_advise(
		error_format(err, "/proc/PID/schedstat holds no figures"),
		"boot with delayacct, or use a kernel with CONFIG_SCHEDSTATS, outside a sandbox");
}

static void read_cpu_times(struct cpu_times times[CPU_SETSIZE])
{
	FILE *file = fopen("/proc/stat", "re");
	int64_t tick_ns = NS_PER_S / sysconf(_SC_CLK_TCK);
	char line[512];

	memset(times, 0, CPU_SETSIZE * sizeof(*times));
	if (!file)
		return;
	while (fgets(line, sizeof(line), file) && text_after(line, "cpu")) {
		char *at = line + strlen("cpu");
		int64_t ns[COLUMNS];

		if (!isdigit((unsigned char)*at))
			continue;
		unsigned long cpu = strtoul(at, &at, 10);

		for (int i = 0; i < COLUMNS; i++)
			ns[i] = strtoll(at, &at, 10) * tick_ns;
		if (cpu >= CPU_SETSIZE)
			continue;
		times[cpu].busy_ns = ns[USER] + ns[NICE] + ns[SYSTEM] + ns[IRQ] + ns[SOFTIRQ];
		times[cpu].idle_ns = ns[IDLE] + ns[IOWAIT];
		times[cpu].steal_ns = ns[STEAL];
	}
	fclose(file);
}

int64_t machine_own_cpu_ns(void)
{
	struct rusage children;

	getrusage(RUSAGE_CHILDREN, &children);
	return clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) + timeval_ns(children.ru_utime) +
	       timeval_ns(children.ru_stime);
}

/* The integer after the first `label` in a small file, or -1. */
static int64_t number_after(const char *path, const char *label)
{
	char text[1024], *end;

	if (!file_peek(path, text, sizeof(text)))
		return -1;
	const char *at = strstr(text, label);

	if (!at)
		return -1;
	at += strlen(label);
	int64_t number = strtoll(at, &end, 10);

	return end == at ? -1 : number;
}

static int64_t read_pressure_ns(void)
{
	int64_t us = number_after("/proc/pressure/cpu", "total=");

	return us < 0 ? -1 : us * NS_PER_US;
}

int machine_runnable_tasks(void)
{
	char text[128];
	int tasks;

	if (!file_peek("/proc/loadavg", text, sizeof(text)) ||
	    sscanf(text, "%*s %*s %*s %d/", &tasks) != 1)
		return -1;
	return tasks;
}

static int64_t number_in(const char *folder, const char *name, const char *label)
{
	char *path = path_join(folder, name);
	int64_t number = number_after(path, label);

	free(path);
	return number;
}

static void consider_group(struct quota *quota, const char *folder)
{
	int64_t limit_us = number_in(folder, "cpu.max", "");
	int64_t period_us = number_in(folder, "cpu.max", " ");

	if (period_us < 0) {
		limit_us = number_in(folder, "cpu.cfs_quota_us", "");
		period_us = number_in(folder, "cpu.cfs_period_us", "");
	}
	if (limit_us <= 0 || period_us <= 0)
		return;
	double cpus = (double)limit_us / (double)period_us;

	if (quota->cpus && quota->cpus <= cpus)
		return;
	quota->cpus = cpus;
	quota->period_ns = period_us * NS_PER_US;
	snprintf(quota->stat_path, sizeof(quota->stat_path), "%s/cpu.stat", folder);
}

/* In a container the mount may start below the path that the kernel names; going up finds it. */
static void consider_ancestors(struct quota *quota, const char *mount, const char *group)
{
	char *folder = xasprintf("%s%s", mount, strcmp(group, "/") ? group : "");

	for (char *slash = folder; slash; slash = strrchr(folder + strlen(mount), '/')) {
		if (slash != folder)
			*slash = '\0';
		consider_group(quota, folder);
	}
	free(folder);
}

void quota_find_in(struct quota *quota, const char *membership, const char *root)
{
	struct strlist lines = {0};

	*quota = (struct quota){0};
	strlist_split(&lines, membership, "\n");
	for (size_t i = 0; i < lines.count; i++) {
		char *controllers = strchr(lines.items[i], ':');
		char *group = controllers ? strchr(++controllers, ':') : NULL;
		struct strlist names = {0};

		if (!group)
			continue;
		*group++ = '\0';
		strlist_split(&names, controllers, ",");
		if (!names.count || strlist_has(&names, "cpu")) {
			char *mount = path_join(root, names.count ? "cpu" : "");

			consider_ancestors(quota, mount, group);
			free(mount);
		}
		strlist_clear(&names);
	}
	strlist_clear(&lines);
}

void quota_find(struct quota *quota)
{
	char membership[8192];

	file_peek("/proc/self/cgroup", membership, sizeof(membership));
	quota_find_in(quota, membership, "/sys/fs/cgroup");
}

int64_t quota_throttled_ns(const struct quota *quota)
{
	if (!quota->cpus)
		return -1;
	int64_t us = number_after(quota->stat_path, "throttled_usec ");

	return us >= 0 ? us * NS_PER_US : number_after(quota->stat_path, "throttled_time ");
}

void machine_read(struct machine_reading *reading, const struct quota *quota)
{
	reading->pressure_ns = read_pressure_ns();
	reading->throttled_ns = quota_throttled_ns(quota);
	reading->own_cpu_ns = machine_own_cpu_ns();
	reading->at_ns = clock_now_ns();
	read_cpu_times(reading->times);
}

struct cpu_times machine_sum(const struct machine_reading *reading, const cpu_set_t *cpus)
{
	struct cpu_times sum = {0};

	for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET(cpu, cpus))
			continue;
		sum.busy_ns += reading->times[cpu].busy_ns;
		sum.idle_ns += reading->times[cpu].idle_ns;
		sum.steal_ns += reading->times[cpu].steal_ns;
	}
	return sum;
}
