#include "counters/pmu.h"

#include "base/file.h"
#include "base/text.h"
#include "kernel/machine.h"

#include <dirent.h>
#include <errno.h>
#include <hwloc.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PMU_FOLDER "/sys/bus/event_source/devices"
#define CACHE_READ(cache, result)                                                                  \
	(PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_##result << 16)

/* The Arm architecture's event for a generic one, by its name in sysfs. */
static const struct {
	uint32_t type, config;
	const char *name;
} arm_events[] = {
	{PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, "cpu_cycles"},
	{PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, "inst_retired"},
	{PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, "l1d_cache"},
	{PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, "l1d_cache_refill"},
	{PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, "br_retired"},
	{PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, "br_mis_pred"},
	{PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES, "bus_cycles"},
	{PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, "stall_frontend"},
	{PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND, "stall_backend"},
	{PERF_TYPE_HW_CACHE, CACHE_READ(L1D, ACCESS), "l1d_cache"},
	{PERF_TYPE_HW_CACHE, CACHE_READ(L1D, MISS), "l1d_cache_refill"},
	{PERF_TYPE_HW_CACHE, CACHE_READ(L1I, ACCESS), "l1i_cache"},
	{PERF_TYPE_HW_CACHE, CACHE_READ(L1I, MISS), "l1i_cache_refill"},
	{PERF_TYPE_HW_CACHE, CACHE_READ(LL, ACCESS), "ll_cache_rd"},
	{PERF_TYPE_HW_CACHE, CACHE_READ(LL, MISS), "ll_cache_miss_rd"},
	{PERF_TYPE_HW_CACHE, CACHE_READ(DTLB, ACCESS), "l1d_tlb"},
	{PERF_TYPE_HW_CACHE, CACHE_READ(DTLB, MISS), "l1d_tlb_refill"},
	{PERF_TYPE_HW_CACHE, CACHE_READ(ITLB, ACCESS), "l1i_tlb"},
	{PERF_TYPE_HW_CACHE, CACHE_READ(ITLB, MISS), "l1i_tlb_refill"},
};

static bool peek_attribute(const char *pmu, const char *attribute, char *text, size_t size)
{
	char *path = xasprintf("%s" PMU_FOLDER "/%s/%s", machine_root(), pmu, attribute);
	bool found = file_peek(path, text, size);

	free(path);
	if (found)
		text[strcspn(text, "\n")] = '\0';
	return found;
}

static void read_cpu_list(const char *list, cpu_set_t *cpus)
{
	hwloc_bitmap_t listed = hwloc_bitmap_alloc();

	if (listed && hwloc_bitmap_list_sscanf(listed, list) == 0)
		for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++)
			if (hwloc_bitmap_isset(listed, cpu))
				CPU_SET(cpu, cpus);
	hwloc_bitmap_free(listed);
}

/* A core's PMU is called "cpu" or lists its `cpus`; the others have a `cpumask` or neither. */
void core_pmus_read(struct core_pmus *pmus)
{
	char *folder = xasprintf("%s" PMU_FOLDER, machine_root());
	DIR *entries = opendir(folder);

	free(folder);
	*pmus = (struct core_pmus){0};
	if (!entries)
		return;
	for (const struct dirent *entry;
	     pmus->count < CORE_PMU_LIMIT && (entry = readdir(entries));) {
		char list[4096] = "", type[32];

		if ((!peek_attribute(entry->d_name, "cpus", list, sizeof(list)) &&
		     strcmp(entry->d_name, "cpu") != 0) ||
		    !peek_attribute(entry->d_name, "type", type, sizeof(type)))
			continue;

		struct core_pmu *pmu = &pmus->items[pmus->count++];

		snprintf(pmu->name, sizeof(pmu->name), "%s", entry->d_name);
		pmu->type = strtoul(type, NULL, 10);
		read_cpu_list(list, &pmu->cpus);
	}
	closedir(entries);
}

const struct core_pmu *core_pmus_choose(const struct core_pmus *pmus, const cpu_set_t *cpus)
{
	const struct core_pmu *chosen = NULL;
	int most_shared = -1;

	for (unsigned i = 0; pmus->count > 1 && i < pmus->count; i++) {
		cpu_set_t shared = pmus->items[i].cpus;

		if (cpus)
			CPU_AND(&shared, &shared, cpus);
		if (CPU_COUNT(&shared) > most_shared) {
			most_shared = CPU_COUNT(&shared);
			chosen = &pmus->items[i];
		}
	}
	return chosen;
}

bool core_pmu_find_code(const struct core_pmu *pmu, const struct event *event, uint64_t *code)
{
	char text[64] = "";

	for (size_t i = 0; i < COUNT_OF(arm_events); i++) {
		if (arm_events[i].type != event->type || arm_events[i].config != event->config)
			continue;

		char *attribute = xasprintf("events/%s", arm_events[i].name);

		peek_attribute(pmu->name, attribute, text, sizeof(text));
		free(attribute);
	}

	const char *number = text_after(text, "event=");

	if (number)
		*code = strtoull(number, NULL, 0);
	return number != NULL;
}

bool event_is_hardware(const struct event *event)
{
	return event->type != PERF_TYPE_SOFTWARE && event->type != PERF_TYPE_TRACEPOINT;
}

static void explain_denial(const struct event *event, struct refusal refusal, struct error *err)
{
	long needed = event->exclude_kernel ? 2 : 1;
	/* Debian's and Ubuntu's own levels, which only CAP_SYS_ADMIN overrides. */
	bool forbids_all = refusal.paranoid > 2;

	if (refusal.code == EPERM)
		error_add_remedy(
			error_format(err, "perf_event_open is blocked, most likely by a "
					  "container's seccomp profile"),
			"allow it there, in Docker with --cap-add PERFMON%s",
			forbids_all ? ", and run `sysctl kernel.perf_event_paranoid=2` on the host"
				    : "");
	else if (refusal.paranoid > needed)
		error_add_remedy(
			error_format(err, "perf_event_paranoid is %ld, which forbids counting%s",
				     refusal.paranoid,
				     needed == 1 && !forbids_all ? " in the kernel" : ""),
			"run `sysctl kernel.perf_event_paranoid=%ld` as root%s", needed,
			forbids_all ? "" : ", or grant CAP_PERFMON");
	else
		error_add_remedy(
			error_format(err, "access is denied although perf_event_paranoid is %ld",
				     refusal.paranoid),
			"allow perf_event_open in the SELinux, AppArmor or seccomp policy");
}

void refusal_explain_no_perf(struct error *err)
{
	error_format(err, "this kernel or sandbox has no usable perf_event_open");
	error_add_remedy(err, "run on a Linux kernel with CONFIG_PERF_EVENTS");
}

static void explain_code(const struct event *event, struct refusal refusal, struct error *err)
{
	switch (refusal.code) {
	case EACCES:
	case EPERM:
		explain_denial(event, refusal, err);
		break;
	case ENOSYS:
	case E2BIG:
		refusal_explain_no_perf(err);
		break;
	case EBUSY:
		error_add_remedy(error_format(err, "another program holds the PMU for itself"),
				 "stop that profiler");
		break;
	case EMFILE:
	case ENFILE:
		error_add_remedy(error_format(err, "there are too few file descriptors"),
				 "raise `ulimit -n`");
		break;
	case ESRCH:
		error_add_remedy(error_format(err, "the process ended before counting began"),
				 "run the test again");
		break;
	default:
		error_add_remedy(
			error_format(err, "perf_event_open failed (%s)", strerror(refusal.code)),
			"see what `lull doctor` lists");
	}
}

void refusal_explain(const struct event *event, struct refusal refusal, struct error *err)
{
	bool lacks_pmu = event_is_hardware(event) && !refusal.has_pmu;
	bool not_found = refusal.code == ENOENT || refusal.code == ENODEV ||
			 refusal.code == EOPNOTSUPP || refusal.code == EINVAL;

	if (refusal.opens_alone)
		error_add_remedy(
			error_format(err,
				     "it does not fit into one group with the step's other events"),
			"spread them over several steps");
	else if (lacks_pmu && not_found)
		error_add_remedy(error_format(err, "this machine has no PMU (hardware counters)"),
				 "use bare metal or a virtual machine with a virtual PMU, or bound "
				 "sim-instructions, which valgrind counts");
	else if (not_found)
		error_add_remedy(error_format(err, "this %s does not have the event",
					      event_is_hardware(event) ? "CPU" : "kernel"),
				 "choose one that `lull doctor` lists");
	else
		explain_code(event, refusal, err);
	/* The kernel checks permission first, so a denial hides that the remedy would not help. */
	error_prefix(
		err, "cannot count '%s'%s", event->name,
		lacks_pmu && !not_found
			? " (this machine also shows no PMU, which sim-instructions does without)"
			: "");
}
