#include "measure/sampler.h"

#include "base/clock.h"
#include "counters/events.h"
#include "measure/criteria.h"
#include "measure/suspects.h"
#include "samples/usage.h"
#include "supervisor/launch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>

static int note_ending(struct sampler *sampler, enum ending ending)
{
	sampler->failure.ending = ending;
	sampler->failure.line = sampler->step->line;
	return ending == ENDING_EXIT ? 0 : -1;
}

static int start_supervisor(struct sampler *sampler)
{
	const struct shell *baseline_shell = sampler->stage->sides[1].shell ?: sampler->shell;
	struct shell shell = *sampler->shell;

	shell.env = (struct strlist){0};
	strlist_add_all(&shell.env, &sampler->env);
	if (sampler->filter)
		env_set(&shell.env, FILTER_VARIABLE, sampler->filter);
	shell.sheds_footprint = metric_set_find(&sampler->metrics, "max-rss");
	enum ending ending =
		supervisor_start(&sampler->supervisor, &shell, sampler->command, baseline_shell,
				 sampler->step->baseline, &sampler->failure.note);

	strlist_clear(&shell.env);
	return note_ending(sampler, ending);
}

int sampler_open(struct sampler *sampler, const char *command)
{
	sampler->command = command;
	strlist_add_all(&sampler->env, &sampler->shell->env);
	metric_set_init(&sampler->metrics, sampler->step, &sampler->order.cpus, &sampler->env);
	criteria_start(&sampler->metrics);
	sampler->collector = (struct collector){.supervisor = &sampler->supervisor,
						.metrics = &sampler->metrics,
						.measurement = sampler->measurement};
	sampler->order.events = sampler->metrics.events;
	sampler->order.awaits_orphans =
		usage_of_process(sampler->step) || sampler->metrics.events.count;
	return start_supervisor(sampler);
}

int sampler_narrow(struct sampler *sampler)
{
	char *filter = suspects_filter(&sampler->metrics);
	bool is_same = strcmp(filter ?: "", sampler->filter ?: "") == 0;

	free(sampler->filter);
	sampler->filter = filter;
	if (is_same)
		return 0;
	supervisor_stop(&sampler->supervisor);
	return start_supervisor(sampler);
}

void sampler_move(struct sampler *sampler, const cpu_set_t *cpus)
{
	sampler->order.cpus = *cpus;
	/* Each kind of core has its own encodings. */
	for (size_t i = 0; i < sampler->metrics.named_count; i++) {
		const struct metric *metric = sampler->metrics.all[i];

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
		buf_printf(sampler->shell->log, "# its %s:\n%s",
			   stream == STREAM_OUTPUT ? "stdout" : "stderr", text.data);
	buf_clear(&text);
}

static int log_failure(const struct sampler *sampler)
{
	log_stream(sampler, STREAM_OUTPUT);
	log_stream(sampler, STREAM_ERROR);
	return -1;
}

int sampler_try(struct sampler *sampler, const struct launch_order *order,
		struct launch_report *report)
{
	struct outcome *failure = &sampler->failure, later;

	if (stage_before_launch(sampler->stage, order->baseline, failure) < 0)
		return -1;
	int rc = note_ending(sampler, supervisor_launch(&sampler->supervisor, order,
							sampler->shell->deadline_ns, report,
							&failure->note));

	if (stage_after_launch(sampler->stage, order->baseline, rc < 0 ? &later : failure) < 0)
		return -1;
	return rc;
}

bool sampler_ran_cleanly(const struct launch_report *report)
{
	return !report->status && !report->clock.totals.interrupted && !report->clock.totals.spoilt;
}

static int describe_failure(struct sampler *sampler, const char *what, int status)
{
	struct outcome *failure = &sampler->failure;

	if (WIFSIGNALED(status)) {
		failure->ending = ENDING_SIGNAL;
		failure->status = WTERMSIG(status);
		error_format(&failure->note, "%s was killed by signal %d (%s)",
			     sampler->step->snippet ? "the snippet" : what, failure->status,
			     strsignal(failure->status));
	} else {
		failure->status = WEXITSTATUS(status);
		error_format(&failure->note, "%s exited with status %d", what, failure->status);
	}
	return log_failure(sampler);
}

static int refuse_survivor(struct sampler *sampler, const char *what, const char *survivor)
{
	sampler->failure.ending = ENDING_ERROR;
	return error_set(&sampler->failure.note,
			 "%s left %s running for over %d s, so its work cannot be timed; have it "
			 "wait for that process, or start a server with SERVICE:",
			 what, survivor, ORPHAN_WAIT_S);
}

enum taken {
	TAKEN_FAILED = -1,
	TAKEN_NOTHING,
	TAKEN_INVALID,
	TAKEN_VALID,
};

static enum taken keep(struct sampler *sampler, unsigned round, struct launch_report *report)
{
	struct measurement *measurement = sampler->measurement;

	measurement->rounds = report->launch.round = round;
	report->launch.start_s = seconds_of(report->start_ns - sampler->epoch_ns);
	*APPEND(measurement->launches, measurement->launch_count) = report->launch;
	if (sampler->order.events.count && !report->counted && !sampler->lost_counts)
		sampler->lost_counts = xstrdup(report->note.text);

	int valid = collector_read(&sampler->collector, report, &sampler->failure);

	if (valid < 0)
		return log_failure(sampler);
	return valid ? TAKEN_VALID : TAKEN_INVALID;
}

/* One launch of one side. It is kept if it takes `counts_from_s` or longer. */
static enum taken take_one(struct sampler *sampler, const struct step_action *action, bool baseline,
			   double counts_from_s)
{
	const char *what = baseline ? "the baseline" : "the measured command";
	struct launch_order order = sampler->order;
	struct launch_report report;

	order.baseline = baseline;
	order.mode = action->mode;
	order.adopts_servers = sampler->traits[baseline].waits_outside;
	order.await_core_ns = (int64_t)(action->await_core_s * 1e9);
	if (sampler_try(sampler, &order, &report) < 0)
		return log_failure(sampler);
	sampler->core_wait_s += report.core_wait_s;
	if (report.survivor[0] && !sampler->survivor && !order.awaits_orphans)
		sampler->survivor =
			xasprintf("killed %s, which outlived %s", report.survivor, what);
	if (order.mode != LAUNCH_PLAIN && !sampler_ran_cleanly(&report)) {
		sampler->traits[baseline].refuses[order.mode] = true;
		return TAKEN_NOTHING;
	}
	if (report.status)
		return describe_failure(sampler, what, report.status);
	if (report.survivor[0] && order.awaits_orphans)
		return refuse_survivor(sampler, what, report.survivor);
	return report.launch.wall_s < counts_from_s ? TAKEN_NOTHING
						    : keep(sampler, action->round, &report);
}

int sampler_take(struct sampler *sampler, const struct step_action *action)
{
	bool warms_up = action->kind == ACTION_WARM_UP, has_baseline = sampler->step->baseline;
	enum taken taken = take_one(sampler, action, action->baseline_first,
				    warms_up ? action->counts_from_s / (1 + has_baseline) : 0);

	if (taken != TAKEN_FAILED && has_baseline) {
		enum taken second = take_one(sampler, action, !action->baseline_first,
					     taken == TAKEN_NOTHING ? INFINITY : 0);

		taken = second == TAKEN_NOTHING && taken != TAKEN_NOTHING ? TAKEN_INVALID
									  : MIN(taken, second);
	}
	sampler->launches += taken >= TAKEN_INVALID;
	sampler->invalid_launches += taken == TAKEN_INVALID;
	return taken == TAKEN_FAILED ? -1 : 0;
}

void sampler_close(struct sampler *sampler)
{
	supervisor_stop(&sampler->supervisor);
	criteria_clear(&sampler->metrics);
	metric_set_clear(&sampler->metrics);
	collector_clear(&sampler->collector);
	strlist_clear(&sampler->env);
	free(sampler->filter);
	free(sampler->lost_counts);
	free(sampler->survivor);
}
