#include "pool/checkup.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "counters/counters.h"
#include "counters/events.h"
#include "judge/stats.h"
#include "kernel/machine.h"
#include "kernel/task.h"
#include "schedule/topology.h"
#include "supervisor/witness.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define TIME(seconds) quantity_text(seconds, DIMENSION_TIME).text

enum {
	SLEEPS = 200, /* of a millisecond each */
	FEW_SLEEPS = 15,
};

/* Where the findings go. Either may be NULL. */
struct checkup {
	struct buf *table;
	struct strlist *warnings;
};

/* `remedy` is NULL when there is nothing to mend. */
PRINTF_LIKE(4)
static void note(struct checkup *checkup, const char *topic, const char *remedy, const char *format,
		 ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (checkup->table)
		buf_printf(checkup->table, "%-9s %-4s %s\n", topic, remedy ? "WARN" : "ok", text);
	if (checkup->table && remedy)
		buf_printf(checkup->table, "%14s remedy: %s\n", "", remedy);
	if (checkup->warnings && remedy)
		strlist_adopt(checkup->warnings, xasprintf("%s: %s; %s", topic, text, remedy));
}

static bool peek_word(const char *path, char *word, size_t size)
{
	bool found = file_peek(path, word, size);

	word[strcspn(word, "\n")] = '\0';
	return found;
}

static void examine_clock(struct checkup *checkup)
{
	struct timespec resolution = {0};
	double least_s = INFINITY;
	char source[64];

	peek_word("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
		  sizeof(source));
	clock_getres(CLOCK_MONOTONIC, &resolution);
	for (int batch = 0; batch < 20; batch++) {
		int64_t start_ns = clock_now_ns();

		for (int i = 0; i < 99; i++)
			clock_now_ns();
		least_s = fmin(least_s, seconds_of(clock_now_ns() - start_ns) / 100);
	}
	note(checkup, "clock",
	     resolution.tv_nsec > NS_PER_US || least_s > 300e-9
		     ? "time only regions far longer than that, or boot with clocksource=tsc"
		     : NULL,
	     "%s, resolution %s, %s a reading", source[0] ? source : "unknown source",
	     TIME(seconds_of(resolution.tv_nsec)), TIME(least_s));
}

/* The witness is consulted after each sleep, so that both cover the same time. */
static struct core_readings examine_sleep(struct checkup *checkup, int sleeps)
{
	struct core_readings cores = {0};
	double late_s[SLEEPS];
	struct witness witness = {0};

	witness_calibrate(&witness);
	for (int i = 0; i < sleeps; i++) {
		int64_t start_ns = clock_now_ns();

		clock_sleep_ns(NS_PER_MS);
		late_s[i] = seconds_of(clock_now_ns() - start_ns - NS_PER_MS);
		witness_read_core(&witness, &cores);
	}
	stats_sort(late_s, sleeps);
	double usual_s = stats_median(late_s, sleeps);

	note(checkup, "sleep",
	     usual_s > 250e-6 ? "allow at least that much in a bound on a sleep: no repeating "
				"removes a steady overshoot"
			      : NULL,
	     "1 ms sleeps overshoot by %s (median), %s (p90), %s (worst of %d)", TIME(usual_s),
	     TIME(stats_percentile(late_s, sleeps, 90)), TIME(late_s[sleeps - 1]), sleeps);
	return cores;
}

static struct core_readings examine_noise(struct checkup *checkup, const cpu_set_t *cpus)
{
	static const struct quota no_quota;
	struct machine_reading start, end;

	machine_read(&start, &no_quota);
	struct core_readings cores = examine_sleep(checkup, SLEEPS);

	machine_read(&end, &no_quota);
	struct cpu_times before = machine_sum(&start, cpus), after = machine_sum(&end, cpus);
	double window_ns = (double)(end.at_ns - start.at_ns), all_ns = window_ns * CPU_COUNT(cpus);
	double busy = fmax(1 - (double)(after.idle_ns - before.idle_ns) / all_ns, 0);
	double steal = (double)(after.steal_ns - before.steal_ns) / all_ns;

	if (after.idle_ns || after.busy_ns)
		note(checkup, "load",
		     busy > 0.2 ? "run timing tests apart from builds, or on CPUs kept for them "
				  "(taskset); verdicts hold under load, but take longer"
				: NULL,
		     "the CPUs are %.0f%% busy, %.0f%% taken by the hypervisor", 100 * busy,
		     100 * steal);
	else
		note(checkup, "load", "mount /proc", "unknown, without /proc/stat");
	if (start.pressure_ns >= 0)
		note(checkup, "pressure", NULL, "some task waited for a CPU %.0f%% of the time",
		     100 * (double)(end.pressure_ns - start.pressure_ns) / window_ns);
	return cores;
}

static void examine_siblings(struct checkup *checkup, struct core_readings cores)
{
	double shared = 1 - cores.own / fmax(cores.count, 1);

	if (cores.count)
		note(checkup, "siblings",
		     shared > 0.2
			     ? "compare CPU-bound work with a BASELINE:, or use dedicated cores"
			     : NULL,
		     "another hardware thread was using this core %.0f%% of the time",
		     100 * shared);
}

static void examine_cpus(struct checkup *checkup, const cpu_set_t *cpus)
{
	struct topology topology;
	struct quota quota;

	topology_load(&topology, cpus);
	quota_find(&quota);
	note(checkup, "cpus",
	     topology.core_count < 2 ? "tests with CPUS: 2 need another core" : NULL,
	     "%d usable, on %u cores of %u kind%s; the default is -j%u", CPU_COUNT(cpus),
	     topology.core_count, topology.kind_count, topology.kind_count == 1 ? "" : "s",
	     topology_default_jobs(cpus, quota.cpus));
	topology_clear(&topology);
	if (quota.cpus)
		note(checkup, "quota",
		     quota.cpus < CPU_COUNT(cpus) ? "limit the container by CPU set "
						    "(--cpuset-cpus), which never pauses it"
						  : NULL,
		     "%g CPUs in each %s", quota.cpus, TIME(seconds_of(quota.period_ns)));
	else
		note(checkup, "quota", NULL, "none");
}

static void examine_settings(struct checkup *checkup)
{
	int nice = task_best_nice();
	char governor[64];
	struct error why;

	note(checkup, "priority",
	     nice < 0 ? NULL
		      : "allow less with `USER - nice -20` in /etc/security/limits.conf, "
			"or `--cap-add SYS_NICE` in a container",
	     "measured commands run at nice %d", nice);
	if (machine_check_schedstat(&why) == 0)
		note(checkup, "evidence", NULL, "the kernel records each thread's wait for a CPU");
	else
		note(checkup, "evidence", error_remedy(&why),
		     "%.*s, so load makes more tests INCONCLUSIVE", (int)why.cause_length,
		     why.text);
	if (peek_word("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", governor,
		      sizeof(governor)))
		note(checkup, "governor",
		     strcmp(governor, "performance") != 0
			     ? "steady the clock with `cpupower frequency-set -g performance`"
			     : NULL,
		     "%s", governor);
	else
		note(checkup, "governor", NULL, "none: the frequency is not this kernel's to set");
}

static void note_events(struct checkup *checkup, const char *topic, const struct strlist *names,
			const struct error *refusal)
{
	struct buf list = {0};

	for (size_t i = 0; i < names->count; i++)
		buf_printf(&list, "%s%s", i ? ", " : "", names->items[i]);
	char *cause = refusal && !names->count ? error_cause(refusal) : NULL;

	note(checkup, topic, cause ? error_remedy(refusal) : NULL, "%s",
	     list.length ? list.data : cause ?: "none");
	free(cause);
	buf_clear(&list);
}

static void examine_counters(struct checkup *checkup, const cpu_set_t *cpus)
{
	struct event_survey survey;

	events_survey(&survey, cpus);
	note_events(checkup, "hardware", &survey.hardware, survey.hardware_refusal);
	note_events(checkup, "software", &survey.software, survey.software_refusal);
	note_events(checkup, "libpfm4", &survey.tables, survey.tables_refusal);
	note(checkup, "always", NULL,
	     "wall, user, sys, cpu, max-rss, context-switches, page-faults, minor-faults, "
	     "major-faults");
	event_survey_clear(&survey);
}

void checkup_table(struct buf *table, const cpu_set_t *cpus)
{
	struct checkup checkup = {.table = table};

	examine_clock(&checkup);
	examine_siblings(&checkup, examine_noise(&checkup, cpus));
	examine_cpus(&checkup, cpus);
	examine_settings(&checkup);
	examine_counters(&checkup, cpus);
}

void checkup_warnings(struct strlist *warnings, const cpu_set_t *cpus)
{
	struct checkup checkup = {.warnings = warnings};

	examine_clock(&checkup);
	examine_siblings(&checkup, examine_sleep(&checkup, FEW_SLEEPS));
	examine_cpus(&checkup, cpus);
	examine_settings(&checkup);
}
