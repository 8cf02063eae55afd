#include "run/step.h"

#include "base/clock.h"
#include "judge/loss.h"
#include "judge/wording.h"
#include "measure/claims.h"
#include "measure/snippet.h"
#include "run/round.h"

#include <stdlib.h>
#include <string.h>

/* Before another round: longer when there was interference, which may then have passed. */
#define SHORT_REST_NS (50 * NS_PER_MS)
#define LONG_REST_NS (400 * NS_PER_MS)
#define FIRST_QUIET_NS (200 * NS_PER_MS)
#define LATER_QUIET_NS (2 * NS_PER_S)

static unsigned default_cpus(const struct context *context, const struct step *step)
{
	static const char name[] = "OMP_NUM_THREADS";
	const char *own = step->command ? strstr(step->command, name) : NULL;
	const char *threads = own && own[strlen(name)] == '=' ? own + sizeof(name)
							      : env_get(&context->shell.env, name);
	long count = threads && !step->snippet ? strtol(threads, NULL, 10) : 1;

	return count >= 1 && count <= CPU_SETSIZE ? (unsigned)count : 1;
}

/* Whether an expectation can be judged, together with the validations that it depends on. */
static enum code check_trial(const struct sampler *sampler, const struct expectation *expectation,
			     unsigned *line, struct error *why)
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

/* Closes the trials that need no further round, and returns whether the step does. */
static bool needs_round(struct rounds *rounds)
{
	const struct step *step = rounds->sampler.step;
	bool any_open = false;

	for (size_t i = 0; i < rounds->trial_count; i++) {
		struct trial *trial = &rounds->trials[i];
		struct error why;
		unsigned line;
		enum code check = check_trial(&rounds->sampler, trial->expectation, &line, &why);

		if (check == CODE_UNRESOLVED ||
		    (check == CODE_PASS && standing_code(&trial->standing) == CODE_FAIL))
			return false;
		trial->open = check == CODE_PASS && expectation_has_bounds(trial->expectation) &&
			      standing_is_open(&trial->standing, rounds->patient);
		any_open |= trial->open;
	}
	return any_open && round_has_time(rounds, step->repeat_min + step->warmup);
}

/* A failure is confirmed alone. Other tests also share caches, but they are kept off its cores. */
static bool needs_solitude(const struct rounds *rounds)
{
	for (size_t i = 0; i < rounds->trial_count; i++) {
		const struct standing *standing = &rounds->trials[i].standing;

		if (rounds->trials[i].open && (standing->fails || standing->doubt == DOUBT_SPREAD ||
					       standing->doubt == DOUBT_SHARED_MEMORY))
			return true;
	}
	return false;
}

static int run_rounds(struct context *context, struct rounds *rounds, struct need need)
{
	struct sampler *sampler = &rounds->sampler;

	for (;;) {
		if (round_run(rounds) < 0)
			return context_conclude_outcome(context, &sampler->failure);
		if (!needs_round(rounds))
			return 0;
		struct evidence last = round_evidence(rounds, sampler->measurement->rounds);

		need.alone |= needs_solitude(rounds);
		need.rest_ns = rounds->patient && loss_disturbance(&last) > 0.05 ? LONG_REST_NS
										 : SHORT_REST_NS;
		need.quiet_ns = LATER_QUIET_NS;
		if (context_reserve(context, &need) < 0)
			return -1;
		sampler_move(sampler, &context->grant.cpus);
	}
}

static void copy_checks(struct finding *finding, const struct metric *metric, size_t width)
{
	for (size_t i = 0; width && i < finding->sample_count; i++)
		finding->samples[i].checks =
			memcpy(xcalloc(width, sizeof(double)), metric->checks + i * width,
			       width * sizeof(double));
}

static void make_finding(const struct rounds *rounds, const struct trial *trial,
			 struct finding *finding)
{
	struct error why;
	unsigned line;
	enum code check = check_trial(&rounds->sampler, trial->expectation, &line, &why);

	if (check != CODE_PASS) {
		char *remedy = strstr(why.text, "; ");

		finding_start(finding, trial->expectation, check);
		finding->line = line;
		finding->cause = remedy ? xstrndup(why.text, remedy - why.text) : xstrdup(why.text);
		finding->remedy = remedy ? xstrdup(remedy + 2) : NULL;
		return;
	}
	round_judge(rounds, trial, trial->standing.round, trial->standing.pooled_from, finding);
	copy_checks(finding, trial->metric, rounds->sampler.step->validation_count);
	if (trial->standing.doubt == DOUBT_INVALID)
		wording_blame_invalid(finding, rounds->sampler.step);
	if (expectation_has_bounds(trial->expectation))
		standing_amend(&trial->standing, finding);
}

static void add_remarks(struct context *context, const struct rounds *rounds, bool by_default)
{
	const struct sampler *sampler = &rounds->sampler;
	struct measurement *measurement = sampler->measurement;
	struct evidence first = round_evidence(rounds, 1);
	size_t crowded = 0, launches = 0;

	if (sampler->lost_counts)
		strlist_add(&measurement->notes, sampler->lost_counts);
	if (sampler->survivor)
		context_warn(context, sampler->survivor);
	for (; launches < first.launch_count && first.launches[launches].round == 1; launches++)
		crowded += first.launches[launches].several_tasks &&
			   first.launches[launches].involuntary_switches >= 4 &&
			   first.launches[launches].delay_s > 0.2 * first.launches[launches].wall_s;
	if (by_default && 2 * crowded > launches && loss_disturbance(&first) < 0.1)
		context_warn(context,
			     "its threads or children took turns on the one CPU that a step "
			     "gets by default; give it more with CPUS: or --cpus");
}

static int conclude(struct context *context, const struct rounds *rounds)
{
	struct measurement *measurement = rounds->sampler.measurement;
	struct result *result = context->result;

	for (size_t i = 0; i < rounds->trial_count; i++) {
		struct finding *finding = APPEND(measurement->findings, measurement->finding_count);

		make_finding(rounds, &rounds->trials[i], finding);
		claims_excuse_figure(finding);
		if (code_combine(result->code, finding->code) != result->code)
			context_conclude(context, finding->code, finding->line, "%s%s%s",
					 finding->cause, finding->remedy ? "; " : "",
					 finding->remedy ? finding->remedy : "");
	}
	claims_list_gone(&rounds->sampler.metrics, measurement);
	return code_is_failure(result->code) ? -1 : 0;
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

static int measure(struct context *context, const struct step *step,
		   struct measurement *measurement, const char *command)
{
	unsigned cpus = step->cpus ?: context->plan->cpus;
	struct need need = {.cpus = cpus ? cpus : default_cpus(context, step),
			    .quiet_ns = step->snippet ? 0 : FIRST_QUIET_NS};

	if (context_reserve(context, &need) < 0)
		return -1;
	struct rounds rounds = {.sampler = {step, &context->shell, measurement,
					    context->options->epoch_ns, context->surroundings,
					    .order.cpus = context->grant.cpus},
				.no_correction = context->options->no_correction,
				.patient = !context->options->impatient};
	int rc = sampler_open(&rounds.sampler, command) < 0
			 ? context_conclude_outcome(context, &rounds.sampler.failure)
			 : run_rounds(context, &rounds, need);

	context_release(context);
	add_remarks(context, &rounds, !cpus && need.cpus == 1);
	if (rc == 0)
		rc = conclude(context, &rounds);
	sampler_close(&rounds.sampler);
	free(rounds.trials);
	return rc;
}

int step_run(struct context *context, const struct step *step)
{
	struct measurement *measurement = start_measurement(context, step);
	char *built = NULL;
	struct error err;

	if (step->snippet && snippet_build(step, context->source ? context->source : "--snippet",
					   &context->shell, &built, &measurement->notes, &err) < 0)
		return context_conclude(context, CODE_UNRESOLVED, 0, "%s", err.text);
	int rc = measure(context, step, measurement, built ? built : step->command);

	free(built);
	return rc;
}
