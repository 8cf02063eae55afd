#include "pool/monitor.h"

#include "base/clock.h"
#include "pool/checkup.h"
#include "pool/printer.h"
#include "schedule/topology.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MARK_EVERY_S 1.0
#define SCANS_SHARE 0.005 /* the most of one CPU that the regular scans of /proc take */
#define PERIOD_LIMIT 300  /* in the record of the load over time */
#define SHOW_EVERY_NS (250 * NS_PER_MS)
#define LONG_TEST_NS NS_PER_S

static double run_time_s(const struct monitor *monitor)
{
	return seconds_of(clock_now_ns() - monitor->recorder->options->test.epoch_ns);
}

static void add_mark(struct monitor *monitor, bool with_processes)
{
	struct usage_mark *mark = APPEND(monitor->marks, monitor->mark_count);
	int64_t start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
	struct usage_table table = {0};

	usage_read(mark, with_processes ? &table : NULL, &monitor->cpus, &monitor->quota);
	mark->at_s -= seconds_of(monitor->recorder->options->test.epoch_ns);
	if (mark > monitor->marks) {
		/* A child that is reaped during the scan is missed. */
		mark->own_s = fmax(mark->own_s, mark[-1].own_s);
		usage_blame(mark, &monitor->table, &table, mark->at_s - mark[-1].at_s);
	}
	free(monitor->table.items);
	monitor->table = table;
	monitor->scan_s = seconds_of(clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns);
}

void monitor_open(struct monitor *monitor, const struct recorder *recorder,
		  const struct worker_set *worker_set)
{
	monitor->recorder = recorder;
	monitor->worker_set = worker_set;
	cpus_usable(&monitor->cpus);
	quota_find(&monitor->quota);
	add_mark(monitor, false);
}

static struct activity activity_of(const struct monitor *monitor, const struct worker *worker)
{
	const struct activities *activities = &monitor->recorder->options->test.activities;

	if (!worker->pid || worker->test >= activities->count)
		return (struct activity){0};
	return activities->items[worker->test];
}

/* Otherwise a scan of /proc would take its time from a measurement. */
static bool has_spare_cpu(const struct monitor *monitor)
{
	unsigned held = 0;

	for (unsigned i = 0; i < monitor->worker_set->count; i++)
		held += activity_of(monitor, &monitor->worker_set->workers[i]).cpus;
	return held < (unsigned)CPU_COUNT(&monitor->cpus);
}

static double mark_age_s(const struct monitor *monitor)
{
	return run_time_s(monitor) - monitor->marks[monitor->mark_count - 1].at_s;
}

/* Of the tests that have taken long, one that is measuring, or else the oldest. */
static const struct worker *worker_to_show(const struct monitor *monitor, int64_t now_ns)
{
	const struct worker *best = NULL;
	bool best_measures = false;

	for (unsigned i = 0; i < monitor->worker_set->count; i++) {
		const struct worker *worker = &monitor->worker_set->workers[i];
		bool measures = activity_of(monitor, worker).cpus;

		if (!worker->pid || worker->test == NO_TEST ||
		    now_ns - worker->since_ns < LONG_TEST_NS)
			continue;
		if (!best || measures > best_measures ||
		    (measures == best_measures && worker->since_ns < best->since_ns)) {
			best = worker;
			best_measures = measures;
		}
	}
	return best;
}

static void show_progress(struct monitor *monitor, int64_t now_ns)
{
	const struct recorder *recorder = monitor->recorder;
	const struct worker *worker = worker_to_show(monitor, now_ns);
	struct buf state = {0};

	if (worker) {
		struct activity activity = activity_of(monitor, worker);

		buf_printf(&state, "%.0f s", floor(seconds_of(now_ns - worker->since_ns)));
		if (activity.launches)
			buf_printf(&state, ", %u launch%s", activity.launches,
				   activity.launches == 1 ? "" : "es");
		if (activity.awaited[0])
			buf_printf(&state, ", waiting for %s", activity.awaited);
	}
	console_activity(recorder->console, recorder->shown,
			 worker ? recorder->tests[worker->test].path : NULL, buf_text(&state));
	monitor->shown_ns = now_ns;
	buf_clear(&state);
}

int64_t monitor_update(struct monitor *monitor)
{
	double every_s = fmax(MARK_EVERY_S, monitor->scan_s / SCANS_SHARE);
	int64_t now_ns = clock_now_ns();

	if (mark_age_s(monitor) >= every_s && has_spare_cpu(monitor))
		add_mark(monitor, true);
	if (console_is_live(monitor->recorder->console)) {
		if (now_ns - monitor->shown_ns >= SHOW_EVERY_NS)
			show_progress(monitor, now_ns);
		return monitor->shown_ns + SHOW_EVERY_NS;
	}
	double left_s = every_s - mark_age_s(monitor);

	return now_ns + (int64_t)(1e9 * (left_s > 0 ? left_s : every_s));
}

int64_t monitor_note_wait(struct monitor *monitor, const char *awaited, size_t test)
{
	const struct recorder *recorder = monitor->recorder;

	if (awaited != monitor->awaited)
		monitor->note_due_ns = clock_now_ns() + SILENT_WAIT_NS;
	monitor->awaited = awaited;
	if (!awaited)
		return NO_DEADLINE;
	if (clock_now_ns() < monitor->note_due_ns)
		return monitor->note_due_ns;
	char *text = test == NO_TEST ? xasprintf("lull: note: waiting for %s", awaited)
				     : xasprintf("lull: note: %s is waiting for %s",
						 recorder->tests[test].path, awaited);

	console_remark(recorder->console, recorder->shown, text);
	free(text);
	monitor->note_due_ns = NO_DEADLINE;
	return 0; /* so that it is written out */
}

static struct cpu_use use_between(const struct monitor *monitor, double start_s, double end_s)
{
	return usage_between(monitor->marks, monitor->mark_count,
			     (unsigned)CPU_COUNT(&monitor->cpus), start_s, end_s);
}

void monitor_describe(struct monitor *monitor, struct result *result)
{
	if (result->code != CODE_FLAKYPASS && result->code != CODE_INCONCLUSIVE &&
	    !code_is_failure(result->code) && !result_was_stopped(result))
		return;
	/* Failures may come by the thousand, and then share their marks. */
	if (monitor->mark_count == 1 ||
	    mark_age_s(monitor) >= fmax(USAGE_LEAST_SPAN_S, 20 * monitor->scan_s))
		add_mark(monitor, true);
	result->load = use_between(monitor, result->start_s, result->start_s + result->elapsed_s);
}

void monitor_mark_stopped(struct result *result, const char *cause)
{
	const struct wait *wait =
		result->wait_count ? &result->waits[result->wait_count - 1] : NULL;
	const struct span *span =
		result->span_count ? &result->spans[result->span_count - 1] : NULL;
	bool granted = wait && span && span->start_s >= wait->start_s;
	bool waiting = wait && !granted && result->start_s + result->elapsed_s - wait->end_s < 0.05;

	free(result->reason);
	result->code = CODE_SKIPPED;
	result->reason = xasprintf("stopped after %s, while it was %s%s: %s",
				   quantity_text(result->elapsed_s, DIMENSION_TIME).text,
				   waiting ? "waiting for " : "running",
				   waiting ? wait->awaited : "", cause);
}

static void record_periods(const struct monitor *monitor, struct host *host)
{
	const struct usage_mark *marks = monitor->marks, *from = marks;
	double least_s = fmax(2 * USAGE_LEAST_SPAN_S, host->load.span_s / PERIOD_LIMIT);

	for (const struct usage_mark *to = marks + 1; to < marks + monitor->mark_count; to++) {
		if (to->at_s - from->at_s < least_s)
			continue;
		struct cpu_use use =
			usage_between(from, to - from + 1, host->load.cpus, 0, INFINITY);

		*APPEND(host->periods, host->period_count) =
			(struct load_period){from->at_s, to->at_s, use.foreign_cpus, use.own_cpus};
		strlist_clear(&use.busiest);
		from = to;
	}
}

void monitor_close(struct monitor *monitor)
{
	struct run_record *run = monitor->recorder->run;
	struct host *host = APPEND(run->hosts, run->host_count);
	bool timing = false;

	add_mark(monitor, monitor->table.count || machine_runnable_tasks() > 1);
	host->load = use_between(monitor, 0, INFINITY);
	record_periods(monitor, host);
	for (size_t i = 0; i < run->count; i++)
		timing |= run->results[i].timing && run->results[i].span_count;
	if (timing)
		checkup_warnings(&host->warnings, &monitor->cpus);
	free(monitor->table.items);
	free(monitor->marks);
	*monitor = (struct monitor){0};
}
