#include "measure/sampler.h"

#include "base/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* A program that needs less than this part of its CPU time after a stall was spinning. */
#define STALLED_CPU_PART 0.65
/* On a private clock, at most. */
#define READS_IN_A_SPIN 500
#define TEAM_STALLS 3

static int note_ending(struct sampler *sampler, enum ending ending)
{
	sampler->failure.ending = ending;
	sampler->failure.line = sampler->step->line;
	return ending == ENDING_EXIT ? 0 : -1;
}

int sampler_open(struct sampler *sampler, const char *command)
{
	struct shell shell = *sampler->shell;

	shell.env = (struct strlist){0};
	strlist_add_all(&shell.env, &sampler->shell->env);
	sampler->supervisor = (struct supervisor)SUPERVISOR_INIT;
	sampler->supervisor.baseline_shell = sampler->surroundings.baseline_shell;
	metric_set_init(&sampler->metrics, sampler->step, &sampler->order.cpus, &shell.env);
	sampler->harvest = (struct harvest){.supervisor = &sampler->supervisor,
					    .metrics = &sampler->metrics,
					    .measurement = sampler->measurement};
	sampler->order.events = sampler->metrics.events;
	shell.sheds_footprint = metric_set_find(&sampler->metrics, "max-rss");
	enum ending ending = supervisor_start(&sampler->supervisor, &shell, command,
					      sampler->step->baseline, &sampler->failure.note);

	strlist_clear(&shell.env);
	return note_ending(sampler, ending);
}

void sampler_move(struct sampler *sampler, const cpu_set_t *cpus)
{
	sampler->order.cpus = *cpus;
	/* Each kind of core has its own encodings. */
	for (size_t i = 0; i < sampler->metrics.count; i++) {
		const struct metric *metric = &sampler->metrics.items[i];

		if (metric->event >= 0)
			event_encode(metric->name, cpus,
				     &sampler->order.events.items[metric->event]);
	}
}

static void log_stream(const struct sampler *sampler, enum stream stream)
{
	struct buf text = {0};

	supervisor_excerpt(&sampler->supervisor, stream, &text);
	if (text.length)
		buf_printf(sampler->shell->log, "# its %s:\n%s%s",
			   stream == STREAM_OUTPUT ? "stdout" : "stderr", text.data,
			   text.data[text.length - 1] == '\n' ? "" : "\n");
	buf_clear(&text);
}

static int log_failure(const struct sampler *sampler)
{
	log_stream(sampler, STREAM_OUTPUT);
	log_stream(sampler, STREAM_ERROR);
	return -1;
}

/* Every run of a command goes through here. With `use`, it is a probe of the clock. */
static int launch(struct sampler *sampler, const struct launch_order *order,
		  struct launch_report *report, enum clock_use *use)
{
	const struct surroundings *around = &sampler->surroundings;
	struct outcome *failure = &sampler->failure, later;

	if (surroundings_call(around, around->before, order->baseline, failure) < 0)
		return -1;
	int64_t deadline_ns = sampler->shell->deadline_ns;
	int rc = note_ending(sampler, use ? supervisor_probe(&sampler->supervisor, order,
							     deadline_ns, use, &failure->note)
					  : supervisor_launch(&sampler->supervisor, order,
							      deadline_ns, report, &failure->note));

	if (surroundings_call(around, around->after, order->baseline, rc < 0 ? &later : failure) <
	    0)
		return -1;
	return rc;
}

static int start(struct sampler *sampler, const struct launch_order *order,
		 struct launch_report *report)
{
	struct outcome *failure = &sampler->failure;
	const char *what = order->baseline ? "the baseline" : "the measured command";

	if (launch(sampler, order, report, NULL) < 0)
		return log_failure(sampler);
	if (report->survivor[0] && !sampler->survivor)
		sampler->survivor =
			xasprintf("killed %s, which outlived %s", report->survivor, what);
	if (!report->status)
		return 0;
	if (WIFSIGNALED(report->status)) {
		failure->ending = ENDING_SIGNAL;
		failure->status = WTERMSIG(report->status);
		error_format(&failure->note, "%s was killed by signal %d (%s)",
			     sampler->step->snippet ? "the snippet" : what, failure->status,
			     strsignal(failure->status));
	} else {
		failure->status = WEXITSTATUS(report->status);
		error_format(&failure->note, "%s exited with status %d", what, failure->status);
	}
	return log_failure(sampler);
}

int sampler_warm_up(struct sampler *sampler, bool baseline)
{
	struct launch_order order = {.baseline = baseline, .cpus = sampler->order.cpus};
	struct launch_report report;

	return start(sampler, &order, &report);
}

enum taken sampler_take(struct sampler *sampler, unsigned round, bool baseline)
{
	struct measurement *measurement = sampler->measurement;
	struct launch_report report;

	sampler->order.baseline = baseline;
	if (start(sampler, &sampler->order, &report) < 0)
		return TAKEN_FAILED;
	if (!report.started)
		return TAKEN_NOTHING;
	sampler->large |= report.max_rss_bytes > LARGE_PROGRAM_BYTES;
	report.launch.round = round;
	report.launch.start_s = seconds_of(report.start_ns - sampler->epoch_ns);
	*APPEND(measurement->launches, measurement->launch_count) = report.launch;
	if (sampler->order.events.count && !report.counted && !sampler->lost_counts)
		sampler->lost_counts = xstrdup(report.note.text);

	int valid = harvest_launch(&sampler->harvest, &report, &sampler->failure);

	if (valid >= 0)
		return valid ? TAKEN_VALID : TAKEN_INVALID;
	log_failure(sampler);
	return TAKEN_FAILED;
}

/* The least wall time and the least CPU time of the command's or the baseline's launches, and
 * whether any was a team on several CPUs. */
static struct launch fastest_launch(const struct measurement *measurement, bool baseline)
{
	struct launch least = {.wall_s = INFINITY, .cpu_s = INFINITY};

	for (size_t i = 0; i < measurement->launch_count; i++) {
		const struct launch *launch = &measurement->launches[i];

		if (launch->baseline == baseline) {
			least.cpu_s = fmin(least.cpu_s, launch->cpu_s);
			least.wall_s = fmin(least.wall_s, launch->wall_s);
			least.several_tasks |= launch->several_tasks && launch->cpus > 1;
		}
	}
	return least;
}

int sampler_probe_clock(struct sampler *sampler, bool baseline, enum clock_use *use)
{
	struct launch least = fastest_launch(sampler->measurement, baseline);
	struct launch_order order = {.baseline = baseline,
				     .cpus = sampler->order.cpus,
				     .stall_ns = (int64_t)(fmin(least.wall_s, 10) * 1e9),
				     .padding_ns = (int64_t)(least.wall_s * 1e9 / READS_IN_A_SPIN)};
	struct launch_report report;

	if (launch(sampler, &order, &report, use) < 0)
		return -1;
	/* The processor's own clock is read without the kernel's help, which no trace can see. */
	order.watch = *use == CLOCK_USE_NONE ? WATCH_STALL : WATCH_PRIVATE_CLOCK;
	/* How long a team spins under load is a matter of luck, so it gets more than one try. */
	int tries = least.several_tasks && order.watch == WATCH_STALL ? TEAM_STALLS : 1;
	bool needs_less;

	do {
		if (launch(sampler, &order, &report, NULL) < 0)
			return -1;
		needs_less = report.launch.cpu_s < STALLED_CPU_PART * least.cpu_s;
	} while (needs_less && !report.status && --tries);
	/* Nor can a program that does not survive being stopped be paced. */
	if (report.status || needs_less)
		*use = CLOCK_USE_DEADLINE;
	sampler->takes_private_clock = !report.status && !isnan(report.launch.private_s);
	sampler->order.padding_ns = order.padding_ns;
	return 0;
}

bool sampler_is_full(const struct sampler *sampler)
{
	return sampler->metrics.bounded_samples >= SAMPLE_LIMIT;
}

void sampler_close(struct sampler *sampler)
{
	supervisor_stop(&sampler->supervisor);
	metric_set_clear(&sampler->metrics);
	harvest_clear(&sampler->harvest);
	free(sampler->lost_counts);
	free(sampler->survivor);
}
