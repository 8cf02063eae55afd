/* `lull doctor`: what this machine can measure, how noisy it is, and how to improve it. */
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/complain.h"
#include "cli/flags.h"
#include "judge/stats.h"
#include "measure/counters.h"
#include "measure/machine.h"
#include "measure/task.h"
#include "measure/witness.h"
#include "schedule/topology.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define TIME(seconds) quantity_text(seconds, DIMENSION_TIME).text

enum {
	SLEEPS = 200 /* of a millisecond each */
};

/* One line, and below it the remedy when there is something to mend. */
PRINTF_LIKE(3) static void report(const char *topic, const char *remedy, const char *format, ...)
{
	va_list args;

	printf("%-9s %-4s ", topic, remedy ? "WARN" : "ok");
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
	if (remedy)
		printf("%14s remedy: %s\n", "", remedy);
}

static bool peek_word(const char *path, char *word, size_t size)
{
	bool found = file_peek(path, word, size);

	word[strcspn(word, "\n")] = '\0';
	return found;
}

static void examine_clock(void)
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
	report("clock",
	       resolution.tv_nsec > NS_PER_US || least_s > 300e-9
		       ? "time only regions far longer than that, or boot with clocksource=tsc"
		       : NULL,
	       "%s, resolution %s, %s a reading", source[0] ? source : "unknown source",
	       TIME(seconds_of(resolution.tv_nsec)), TIME(least_s));
}

/* The witness is consulted after each sleep, so that both cover the same stretch of time. */
static void examine_sleep(struct core_readings *cores)
{
	double late_s[SLEEPS];
	struct witness witness = {0};

	witness_calibrate(&witness);
	for (int i = 0; i < SLEEPS; i++) {
		int64_t start_ns = clock_now_ns();

		clock_sleep_ns(NS_PER_MS);
		late_s[i] = seconds_of(clock_now_ns() - start_ns - NS_PER_MS);
		witness_read_core(&witness, cores);
	}
	stats_sort(late_s, SLEEPS);
	double usual_s = stats_median(late_s, SLEEPS);

	report("sleep",
	       usual_s > 250e-6 ? "allow at least that much in a bound on a sleep: no repeating "
				  "removes a steady overshoot"
				: NULL,
	       "1 ms sleeps overshoot by %s (median), %s (p90), %s (worst of %d)", TIME(usual_s),
	       TIME(stats_percentile(late_s, SLEEPS, 90)), TIME(late_s[SLEEPS - 1]), SLEEPS);
}

static void examine_noise(const cpu_set_t *cpus)
{
	int64_t start_ns = clock_now_ns(), pressure_ns = machine_pressure_ns();
	struct cpu_times before, after;
	bool known = machine_cpu_total(cpus, &before);
	struct core_readings cores = {0};

	examine_sleep(&cores);
	machine_cpu_total(cpus, &after);
	double window_ns = (double)(clock_now_ns() - start_ns),
	       all_ns = window_ns * CPU_COUNT(cpus);
	double busy = fmax(1 - (double)(after.idle_ns - before.idle_ns) / all_ns, 0);
	double steal = (double)(after.steal_ns - before.steal_ns) / all_ns;

	if (known)
		report("load",
		       busy > 0.2 ? "run timing tests apart from builds, or on CPUs kept for them "
				    "(taskset); verdicts hold under load, but take longer"
				  : NULL,
		       "the CPUs are %.0f%% busy, %.0f%% taken by the hypervisor", 100 * busy,
		       100 * steal);
	else
		report("load", "mount /proc", "unknown, without /proc/stat");
	if (pressure_ns >= 0)
		report("pressure", NULL, "some task waited for a CPU %.0f%% of the time",
		       100 * (double)(machine_pressure_ns() - pressure_ns) / window_ns);
	double shared = 1 - cores.own / fmax(cores.count, 1);

	if (cores.count)
		report("siblings",
		       shared > 0.2
			       ? "compare CPU-bound work with a BASELINE:, or use dedicated cores"
			       : NULL,
		       "another hardware thread was using this core %.0f%% of the time",
		       100 * shared);
}

static void examine_cpus(const cpu_set_t *cpus)
{
	struct topology topology;
	struct quota quota;

	topology_load(&topology, cpus);
	quota_find(&quota);
	report("cpus", topology.core_count < 2 ? "tests with CPUS: 2 need another core" : NULL,
	       "%d usable, on %u cores of %u kind%s; the default is -j%u", CPU_COUNT(cpus),
	       topology.core_count, topology.kind_count, topology.kind_count == 1 ? "" : "s",
	       topology_default_jobs(cpus, quota.cpus));
	topology_clear(&topology);
	if (quota.cpus)
		report("quota",
		       quota.cpus < CPU_COUNT(cpus) ? "limit the container by CPU set "
						      "(--cpuset-cpus), which never pauses it"
						    : NULL,
		       "%g CPUs in each %s", quota.cpus, TIME(seconds_of(quota.period_ns)));
	else
		report("quota", NULL, "none");
}

static void examine_settings(void)
{
	int nice = task_best_nice();
	struct error why;
	char governor[64];

	report("priority",
	       nice < 0 ? NULL
			: "allow less with `USER - nice -20` in /etc/security/limits.conf, "
			  "or `--cap-add SYS_NICE` in a container",
	       "measured commands run at nice %d", nice);
	if (machine_check_schedstat(&why) == 0) {
		report("evidence", NULL, "the kernel records each thread's wait for a CPU");
	} else {
		const char *remedy = strstr(why.text, "; ");

		report("evidence", remedy + 2, "%.*s, so load makes more tests INCONCLUSIVE",
		       (int)(remedy - why.text), why.text);
	}
	if (peek_word("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", governor,
		      sizeof(governor)))
		report("governor",
		       strcmp(governor, "performance") != 0
			       ? "steady the clock with `cpupower frequency-set -g performance`"
			       : NULL,
		       "%s", governor);
	else
		report("governor", NULL, "none: the frequency is not this kernel's to set");
}

static void report_events(const char *topic, const struct strlist *names, char *refusal)
{
	char *remedy = refusal && !names->count ? strstr(refusal, "; ") : NULL;
	struct buf list = {0};

	for (size_t i = 0; i < names->count; i++)
		buf_printf(&list, "%s%s", i ? ", " : "", names->items[i]);
	if (remedy)
		*remedy = '\0';
	report(topic, remedy ? remedy + 2 : NULL, "%s",
	       list.length ? list.data
	       : refusal   ? refusal
			   : "none");
	buf_clear(&list);
}

static void examine_counters(const cpu_set_t *cpus)
{
	struct event_survey survey;

	events_survey(&survey, cpus);
	report_events("hardware", &survey.hardware, survey.hardware_refusal);
	report_events("software", &survey.software, survey.software_refusal);
	report_events("libpfm4", &survey.tables, survey.tables_refusal);
	report("always", NULL,
	       "wall, user, sys, cpu, max-rss, context-switches, page-faults, minor-faults, "
	       "major-faults");
	event_survey_clear(&survey);
}

int command_doctor(int argc, char **argv)
{
	struct syntax syntax = {
		.usage = "usage: lull doctor\n\nShows what this machine can measure, "
			 "how noisy it is, and how to improve it."};
	struct strlist operands = {0};
	cpu_set_t cpus;
	int status;
	bool parsed = flags_parse(&syntax, argc, argv, &operands, &status);

	if (parsed && operands.count)
		status = complain("lull doctor takes no argument, but got '%s'", operands.items[0]);
	parsed &= !operands.count;
	strlist_clear(&operands);
	if (!parsed)
		return status;
	cpus_usable(&cpus);
	examine_clock();
	examine_noise(&cpus);
	examine_cpus(&cpus);
	examine_settings();
	examine_counters(&cpus);
	return fflush(stdout) == 0 ? STATUS_OK : complain("cannot write the findings: %m");
}
