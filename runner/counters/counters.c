/* The perf group. Each sample opens a fresh one: a reset keeps the counts of exited children. */
#include "counters/counters.h"

#include "base/file.h"
#include "counters/pmu.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What reading the leader gives. */
struct group_reading {
	uint64_t count, enabled_ns, running_ns;
	uint64_t values[COUNTER_LIMIT];
};

/* The leader is not pinned: a descendant's pinned copy that lost the PMU would stop its clocks as
 * well, and the partial count would look whole. */
static int open_event(const struct event *event, pid_t process, int leader)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = event->type,
		.config = event->config,
		.config1 = event->config1,
		.config2 = event->config2,
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = leader < 0,
		/* Always: without it, Arm's check of a group's size leaves the leader out. */
		.enable_on_exec = leader < 0,
		.inherit = 1,
		.exclude_user = event->exclude_user,
		.exclude_kernel = event->exclude_kernel,
		.exclude_hv = 1,
		.exclude_guest = 1,
	};

	return (int)syscall(SYS_perf_event_open, &attr, process, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

static int explain_failure(const struct event *event, bool is_member, struct error *err)
{
	struct refusal refusal = {.code = errno};
	struct core_pmus pmus;
	char level[32];

	if (file_peek("/proc/sys/kernel/perf_event_paranoid", level, sizeof(level)))
		refusal.paranoid = strtol(level, NULL, 10);
	core_pmus_read(&pmus);
	refusal.has_pmu = pmus.count > 0;
	if (is_member && (refusal.code == EINVAL || refusal.code == ENOSPC)) {
		int alone = open_event(event, 0, -1);

		refusal.opens_alone = alone >= 0;
		fd_close(&alone);
	}
	refusal_explain(event, refusal, err);
	return -1;
}

int counters_attach(struct counters *counters, const struct event_list *events, pid_t child,
		    bool at_exec, struct error *err)
{
	int rc = 0;

	counters->count = 0;
	for (size_t i = 0; rc == 0 && i < events->count; i++) {
		int fd = open_event(&events->items[i], child, i ? counters->fds[0] : -1);

		if (fd < 0)
			rc = explain_failure(&events->items[i], i > 0, err);
		else
			counters->fds[counters->count++] = fd;
	}
	if (rc == 0 && counters->count && !at_exec &&
	    ioctl(counters->fds[0], PERF_EVENT_IOC_ENABLE, 0) < 0)
		rc = explain_failure(&events->items[0], false, err);
	if (rc < 0)
		counters_clear(counters);
	return rc;
}

int counters_read(const struct counters *counters, uint64_t *counts, struct error *err)
{
	struct group_reading reading;
	size_t values_size = counters->count * sizeof(*counts);

	if (counters->count == 0)
		return 0;

	ssize_t size = read(counters->fds[0], &reading, sizeof(reading));

	if (size < 0)
		return error_errno(err, "the counters could not be read");
	if ((size_t)size != offsetof(struct group_reading, values) + values_size ||
	    reading.count != counters->count)
		return error_set(err, "the kernel returned only a part of the counters");
	if (reading.enabled_ns == 0)
		return error_set(err, "the counters never started");
	if (reading.running_ns < reading.enabled_ns)
		return error_advise(
			error_format(err,
				     "the counters were multiplexed, and ran for %u%% of the time",
				     (unsigned)(100 * reading.running_ns / reading.enabled_ns)),
			"count fewer events in one step, stop other profilers, or free a counter "
			"with `sysctl kernel.nmi_watchdog=0`");
	memcpy(counts, reading.values, values_size);
	return 0;
}

void counters_clear(struct counters *counters)
{
	while (counters->count)
		fd_close(&counters->fds[--counters->count]);
}

/* No code can run without raising such an event. */
static bool always_counts(const struct event *event)
{
	uint32_t generic = (uint32_t)event->config;

	return event->type == PERF_TYPE_HARDWARE &&
	       (generic == PERF_COUNT_HW_CPU_CYCLES || generic == PERF_COUNT_HW_INSTRUCTIONS);
}

int events_probe(const struct event_list *events, struct error *err)
{
	uint64_t counts[COUNTER_LIMIT] = {0};
	struct counters counters;
	struct error ignored;

	if (counters_attach(&counters, events, 0, false, err) < 0)
		return -1;

	/* A read may fail here and work for the test, which can be on another kind of core. */
	bool was_read = counters_read(&counters, counts, &ignored) == 0;

	counters_clear(&counters);
	for (size_t i = 0; was_read && i < events->count; i++)
		if (always_counts(&events->items[i]) && counts[i] == 0)
			return error_advise(
				error_format(err,
					     "cannot count '%s': the PMU accepts it but stays at 0",
					     events->items[i].name),
				"turn on the hypervisor's virtual PMU");
	return 0;
}
