#include "measure/pmu.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <hwloc.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

enum {
	PMU_TYPE_SHIFT = 32 /* where a generic event's config names its PMU */
};

static bool peek_attribute(const char *folder, const char *pmu, const char *attribute, char *text,
			   size_t size)
{
	char *path = xasprintf("%s/%s/%s", folder, pmu, attribute);
	bool found = file_peek(path, text, size);

	free(path);
	if (found)
		text[strcspn(text, "\n")] = '\0';
	return found;
}

static int count_shared_cpus(const char *list, const cpu_set_t *cpus)
{
	hwloc_bitmap_t listed = hwloc_bitmap_alloc();
	int shared = 0;

	if (cpus && listed && hwloc_bitmap_list_sscanf(listed, list) == 0)
		for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++)
			shared += CPU_ISSET(cpu, cpus) && hwloc_bitmap_isset(listed, cpu);
	hwloc_bitmap_free(listed);
	return shared;
}

/* A core's PMU is called "cpu" or lists its `cpus`; the others have a `cpumask` or neither. */
struct core_pmus core_pmus_read(const char *folder, const cpu_set_t *cpus)
{
	struct core_pmus pmus = {0};
	DIR *entries = opendir(folder);
	int most_shared = -1;

	if (!entries)
		return pmus;
	for (const struct dirent *entry; (entry = readdir(entries));) {
		char list[4096] = "", type[32];

		if ((!peek_attribute(folder, entry->d_name, "cpus", list, sizeof(list)) &&
		     strcmp(entry->d_name, "cpu") != 0) ||
		    !peek_attribute(folder, entry->d_name, "type", type, sizeof(type)))
			continue;

		int shared = count_shared_cpus(list, cpus);

		pmus.count++;
		if (shared > most_shared) {
			most_shared = shared;
			pmus.type = strtoul(type, NULL, 10);
		}
	}
	closedir(entries);
	return pmus;
}

void event_bind(struct event *event, struct core_pmus pmus)
{
	if (pmus.count < 2)
		return;
	if (event->type == PERF_TYPE_HARDWARE || event->type == PERF_TYPE_HW_CACHE)
		event->config |= (uint64_t)pmus.type << PMU_TYPE_SHIFT;
	else if (event->type == PERF_TYPE_RAW)
		event->type = pmus.type;
}

bool event_is_hardware(const struct event *event)
{
	return event->type != PERF_TYPE_SOFTWARE && event->type != PERF_TYPE_TRACEPOINT;
}

static void explain_denial(const struct event *event, struct refusal refusal, struct error *err)
{
	long needed = event->exclude_kernel ? 2 : 1;

	if (refusal.code == EPERM)
		error_format(err,
			     "perf_event_open is blocked, most likely by a container's seccomp "
			     "profile; allow it there, in Docker with --cap-add PERFMON");
	else if (refusal.paranoid > needed)
		error_format(err,
			     "perf_event_paranoid is %ld, which forbids counting%s; run `sysctl "
			     "kernel.perf_event_paranoid=%ld` as root, or grant CAP_PERFMON",
			     refusal.paranoid, needed == 1 ? " in the kernel" : "", needed);
	else
		error_format(err,
			     "access is denied although perf_event_paranoid is %ld; allow "
			     "perf_event_open in the SELinux, AppArmor or seccomp policy",
			     refusal.paranoid);
}

static void explain_code(const struct event *event, struct refusal refusal, struct error *err)
{
	switch (refusal.code) {
	case EACCES:
	case EPERM:
		explain_denial(event, refusal, err);
		break;
	case ENOENT:
	case ENODEV:
	case EOPNOTSUPP:
	case EINVAL:
		error_format(err,
			     "this %s does not have the event; choose one that `lull doctor` lists",
			     event_is_hardware(event) ? "CPU" : "kernel");
		break;
	case ENOSYS:
	case E2BIG:
		error_format(err, "this kernel or sandbox has no usable perf_event_open; run on a "
				  "Linux kernel with CONFIG_PERF_EVENTS");
		break;
	case EBUSY:
		error_format(err, "another program holds the PMU for itself; stop that profiler");
		break;
	case EMFILE:
	case ENFILE:
		error_format(err, "there are too few file descriptors; raise `ulimit -n`");
		break;
	case ESRCH:
		error_format(err, "the process ended before counting began; run the test again");
		break;
	default:
		error_format(err, "perf_event_open failed (%s); see what `lull doctor` lists",
			     strerror(refusal.code));
	}
}

void refusal_explain(const struct event *event, struct refusal refusal, struct error *err)
{
	bool lacks_pmu = event_is_hardware(event) && !refusal.has_pmu;
	bool not_found = refusal.code == ENOENT || refusal.code == ENODEV ||
			 refusal.code == EOPNOTSUPP || refusal.code == EINVAL;

	if (refusal.opens_alone)
		error_format(err, "it does not fit into one group with the step's other events; "
				  "spread them over several steps");
	else if (lacks_pmu && not_found)
		error_format(err,
			     "this machine has no PMU (hardware counters); use bare metal or a "
			     "virtual machine with a virtual PMU");
	else
		explain_code(event, refusal, err);
	/* The kernel checks permission first, so a denial hides that the remedy would not help. */
	error_prefix(err, "cannot count '%s'%s", event->name,
		     lacks_pmu && !not_found ? " (this machine also shows no PMU)" : "");
}
