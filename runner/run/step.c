#include "run/step.h"

#include "base/clock.h"
#include "judge/constants.h"
#include "judge/loss.h"
#include "kernel/machine.h"
#include "measure/criteria.h"
#include "measure/probe.h"
#include "measure/suspects.h"
#include "snippet/snippet.h"

#include <stdlib.h>
#include <string.h>

/* The longest waits for other load to pass: at first, and before another round. */
#define FIRST_QUIET_NS (200 * NS_PER_MS)
#define LATER_QUIET_NS (2 * NS_PER_S)

struct sampling {
	struct context *context;
	struct need need;
	struct sampler sampler;
	struct sequence sequence;
	struct situation situation;
	struct question *questions;
	int64_t start_ns;
	struct error no_record; /* as in struct evidence; empty for none */
};

static unsigned default_cpus(const struct context *context, const struct step *step)
{
	static const char name[] = "OMP_NUM_THREADS";
	const char *own = step->command ? strstr(step->command, name) : NULL;
	const char *threads = own && own[strlen(name)] == '='
				      ? own + sizeof(name) + strspn(own + sizeof(name), "\"'")
				      : env_get(&context->shell.env, name);
	long count = threads && !step->snippet ? strtol(threads, NULL, 10) : 1;

	return count >= 1 && count <= CPU_SETSIZE ? (unsigned)count : 1;
}

/* Whether an expectation can be judged, together with the validations that it depends on. */
static enum code check_criterion(const struct sampler *sampler,
				 const struct expectation *expectation, unsigned *line,
				 struct error *why)
{
	enum code code = metric_set_check(&sampler->metrics, expectation, why);

	*line = expectation->line;
	for (size_t i = 0; i < sampler->step->validation_count && code != CODE_UNRESOLVED; i++) {
		const struct expectation *validation = &sampler->step->validations[i];
		struct error own_why;
		enum code own = metric_set_check(&sampler->metrics, validation, &own_why);

		if (own != code_combine(code, own) || own == code)
			continue;
		code = own;
		*why = own_why;
		*line = validation->line;
	}
	return code;
}

static void update_situation(struct sampling *sampling)
{
	const struct sampler *sampler = &sampling->sampler;
	const struct metric_set *metrics = &sampler->metrics;
	struct situation *now = &sampling->situation;
	int64_t deadline_ns = sampler->shell->deadline_ns;
	unsigned family = criteria_family(metrics), line;
	struct error why;

	sampling->questions =
		xrealloc(sampling->questions, metrics->criterion_count, sizeof(struct question));
	for (size_t i = 0; i < metrics->criterion_count; i++) {
		const struct criterion *criterion = metrics->criteria[i];

		sampling->questions[i] = (struct question){
			.step = sampler->step,
			.expectation = &criterion->expectation,
			.series = &criterion->metric->series,
			.against = criterion->against ? &criterion->against->series : NULL,
			.checks = criterion->metric->checks,
			.readiness = sampler->launches
					     ? check_criterion(sampler, &criterion->expectation,
							       &line, &why)
					     : CODE_PASS,
			.family = family};
	}
	now->questions = sampling->questions;
	now->question_count = metrics->criterion_count;
	now->evidence = (struct evidence){
		.launches = sampler->measurement->launches,
		.launch_count = sampler->measurement->launch_count,
		.traits = {sampler->traits[0], sampler->traits[1]},
		.no_correction =
			sampling->context->options->no_correction || sampling->no_record.text[0],
		.no_record = sampling->no_record.text[0] ? sampling->no_record.text : NULL};
	now->launches = sampler->launches;
	now->invalid_launches = sampler->invalid_launches;
	now->core_wait_s = sampler->core_wait_s;
	now->can_leave_out = suspects_can_be_chosen(metrics, &sampler->env);
	now->samples = metrics->bounded_samples;
	now->elapsed_s = seconds_of(clock_now_ns() - sampling->start_ns);
	now->left_s =
		deadline_ns == NO_DEADLINE ? INFINITY : seconds_of(deadline_ns - clock_now_ns());
}

/* Other tests share caches with it, so a later round runs alone, unless other programs do so
 * anyway. Waiting is not the step's time. */
static int rest(struct sampling *sampling, double seconds)
{
	struct context *context = sampling->context;
	int64_t from_ns = clock_now_ns();

	sampling->need.alone = !sampling->situation.busy;
	sampling->need.rest_ns = (int64_t)(seconds * 1e9);
	sampling->need.quiet_ns = sampling->sequence.escalated ? 0 : LATER_QUIET_NS;
	if (context_reserve(context, &sampling->need) < 0)
		return -1;
	sampling->start_ns += clock_now_ns() - from_ns;
	sampler_move(&sampling->sampler, &context->grant.cpus);
	return 0;
}

static int choose_suspects(struct sampling *sampling)
{
	struct metric_set *metrics = &sampling->sampler.metrics;

	for (size_t i = 0; i < metrics->all_count; i++)
		metrics->all[i]->left_out = true;
	for (size_t i = 0; i < metrics->criterion_count; i++)
		if (sequence_needs(&sampling->sequence, &sampling->situation, i))
			metrics->criteria[i]->metric->left_out = false;
	return sampler_narrow(&sampling->sampler);
}

static int sample(struct sampling *sampling, const struct step_action *action)
{
	struct sampler *sampler = &sampling->sampler;
	int64_t from_ns = clock_now_ns();

	if (action->kind == ACTION_PROBE)
		return probe_on_clock(sampler);
	if (action->kind == ACTION_STALL)
		return probe_by_stalling(sampler);
	if (sampling->situation.can_leave_out && sampler->launches && choose_suspects(sampling) < 0)
		return -1;
	int rc = sampler_take(sampler, action);

	/* A slow launch is forgotten by halves. */
	sampling->situation.launch_s =
		fmax(seconds_of(clock_now_ns() - from_ns), sampling->situation.launch_s / 2);
	context_tell_progress(sampling->context, sampler->launches, "a clear verdict");
	return rc;
}

static int obey(struct sampling *sampling)
{
	for (;;) {
		update_situation(sampling);
		struct step_action action =
			sequence_next(&sampling->sequence, &sampling->situation);

		if (action.kind == ACTION_FINISH)
			return 0;
		if (action.kind == ACTION_REST && rest(sampling, action.rest_s) < 0)
			return -1;
		if (action.kind != ACTION_REST && sample(sampling, &action) < 0)
			return context_conclude_outcome(sampling->context,
							&sampling->sampler.failure);
	}
}

static void make_finding(const struct sampling *sampling, size_t index, struct finding *finding)
{
	const struct expectation *expectation = sampling->questions[index].expectation;
	struct error why;
	unsigned line;
	enum code check = check_criterion(&sampling->sampler, expectation, &line, &why);

	if (check == CODE_PASS) {
		sequence_finding(&sampling->sequence, &sampling->situation, index, finding);
		return;
	}
	finding_start(finding, expectation, check);
	finding->line = line;
	finding->cause = error_cause(&why);
	finding->remedy = error_remedy(&why) ? xstrdup(error_remedy(&why)) : NULL;
}

/* A step that ran out of time keeps what it had measured, with no verdict. */
static void add_findings(struct sampling *sampling, bool cut_short)
{
	struct measurement *measurement = sampling->sampler.measurement;

	update_situation(sampling);
	for (size_t i = 0; i < sampling->situation.question_count; i++) {
		if (cut_short && sampling->questions[i].readiness != CODE_PASS)
			continue;
		struct finding *finding = APPEND(measurement->findings, measurement->finding_count);

		make_finding(sampling, i, finding);
		if (!cut_short)
			continue;
		free(finding->cause);
		free(finding->remedy);
		finding->code = CODE_INCONCLUSIVE;
		finding->cause =
			xasprintf("the step ended after %zu launches", sampling->sampler.launches);
		finding->remedy = NULL;
	}
	if (!cut_short)
		criteria_list_gone(&sampling->sampler.metrics, measurement);
}

static void blame_load(const struct sampling *sampling)
{
	struct evidence evidence = sampling->situation.evidence;
	struct result *result = sampling->context->result;

	evidence.round = sampling->sampler.measurement->rounds;
	double load = fmax(loss_disturbance(&evidence), loss_load(&evidence));

	if (load > WIDE_PART || (!evidence.launch_count && sampling->situation.busy)) {
		char *reason =
			evidence.launch_count
				? xasprintf("%s under load: other programs took %.0f%% of the time",
					    result->reason, 100 * load)
				: xasprintf("%s under load: other programs were using its CPUs",
					    result->reason);

		free(result->reason);
		result->reason = reason;
	}
}

static struct measurement *start_measurement(struct context *context, const struct step *step)
{
	struct result *result = context->result;
	struct measurement *measurement = APPEND(result->measurements, result->measurement_count);

	measurement->line = step->line;
	measurement->command = xstrdup(step->snippet ? step->snippet : step->command);
	measurement->baseline = step->baseline ? xstrdup(step->baseline) : NULL;
	for (size_t i = 0; i < step->validation_count; i++)
		strlist_add(&measurement->validations, step->validations[i].text);
	if (context->source)
		buf_printf(context->shell.log, "# %s: at line %u\n%s\n",
			   step->snippet ? "SNIPPET" : "MEASURE", step->line, measurement->command);
	return measurement;
}

static int measure(struct context *context, struct stage *stage, const struct step *step,
		   struct measurement *measurement, const char *command)
{
	unsigned cpus = step->cpus ?: context->plan->cpus;
	struct need need = {.cpus = cpus ? cpus : default_cpus(context, step),
			    .quiet_ns = step->snippet ? 0 : FIRST_QUIET_NS};

	if (context_reserve(context, &need) < 0)
		return -1;
	struct sampling sampling = {context, need,
				    .sampler = {step, &context->shell, measurement,
						context->options->epoch_ns, stage,
						.order.cpus = context->grant.cpus},
				    .situation = {step, .cpus = CPU_COUNT(&context->grant.cpus),
						  .patient = !context->options->impatient,
						  .busy = !context->grant.quiet},
				    .start_ns = clock_now_ns()};
	struct sampler *sampler = &sampling.sampler;

	machine_check_schedstat(&sampling.no_record);
	int rc = sampler_open(sampler, command) < 0
			 ? context_conclude_outcome(context, &sampler->failure)
			 : obey(&sampling);
	enum code code = context->result->code;

	context_release(context);
	if (sampler->lost_counts)
		strlist_add(&measurement->notes, sampler->lost_counts);
	if (sampler->survivor)
		context_warn(context, sampler->survivor);
	if (rc == 0 || (sampler->launches && (code == CODE_TIMEOUT || code == CODE_SKIPPED)))
		add_findings(&sampling, rc < 0);
	if (code == CODE_TIMEOUT)
		blame_load(&sampling);
	sampler_close(sampler);
	sequence_clear(&sampling.sequence);
	free(sampling.questions);
	return rc;
}

int step_run(struct context *context, struct stage *stage, const struct step *step)
{
	struct measurement *measurement = start_measurement(context, step);
	char *built = NULL;
	struct error err;

	if (step->snippet && snippet_build(step, context->source ? context->source : "--snippet",
					   &context->shell, &built, &measurement->notes, &err) < 0)
		return context_conclude(context, CODE_UNRESOLVED, 0, "%s", err.text);
	int rc = measure(context, stage, step, measurement, built ? built : step->command);

	free(built);
	return rc;
}
