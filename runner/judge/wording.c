#include "judge/wording.h"

#include "base/digits.h"
#include "judge/constants.h"
#include "judge/loss.h"
#include "judge/notes.h"

#include <stdio.h>
#include <stdlib.h>

/* With the digits that tell it from `other`. */
static struct quantity_text shown(const struct finding *finding, double value, double other)
{
	struct quantity_text out;

	if (!finding->relative)
		return digits_beside(value, other, finding->dimension);
	snprintf(out.text, sizeof(out.text), "%.*g x %.20s",
		 digits_between(value, other, DIMENSION_COUNT), value,
		 finding->against ?: "baseline");
	return out;
}

static double nearest_bound(const struct finding *finding)
{
	double value = finding->corrected.value;

	return fabs(finding->bound_high - value) < fabs(finding->bound_low - value) ||
			       isinf(finding->bound_low)
		       ? finding->bound_high
		       : finding->bound_low;
}

static void blame_invalid(struct finding *finding, const struct step *step,
			  const struct verdict *verdict)
{
	size_t most = 0;

	finding->cause = xasprintf("%zu of %zu samples were invalid or broken", verdict->invalid,
				   verdict->invalid + verdict->valid);
	finding->remedy =
		xstrdup("the notes say why; mend the output, or count fewer events at once");
	for (size_t v = 0; v < step->validation_count; v++) {
		const struct expectation *validation = &step->validations[v];
		size_t breaking = 0;
		double example = 0;

		for (size_t i = 0; i < finding->sample_count; i++) {
			double value = finding->samples[i].checks[v];

			if (!isnan(value) && !expectation_admits(validation, value) && !breaking++)
				example = value;
		}
		if (breaking <= most)
			continue;
		most = breaking;
		finding->line = validation->line;
		free(finding->remedy);
		finding->remedy = xasprintf("%zu broke `%s`, the first with %s; see "
					    "--show-samples, and mend the test or that line",
					    breaking, validation->text,
					    quantity_text(example, validation->dimension).text);
	}
}

/* Whether its tasks mostly queued for one CPU. On the real clock, load would look the same. */
static bool was_confined(const struct evidence *evidence)
{
	bool is_quiet = loss_load(evidence) < WIDE_PART;
	long balance = 0;

	for (size_t i = 0; i < evidence->launch_count; i++) {
		const struct launch *launch = &evidence->launches[i];

		if (evidence_covers(evidence, i, false))
			balance += launch->crowded && launch->cpus == 1 &&
						   (is_quiet || !isnan(launch->private_s))
					   ? 1
					   : -1;
	}
	return balance > 0;
}

static bool blames_confinement(const struct finding *finding, const struct question *question,
			       const struct evidence *evidence)
{
	return finding->corrected.value > finding->bound_high && !finding->relative &&
	       question->series->kind <= METRIC_DURATION && was_confined(evidence);
}

static const char confinement_remedy[] = "its threads or children shared the one CPU that it was "
					 "given; give it more with CPUS: or --cpus";

static void explain_failure(struct finding *finding, const struct question *question,
			    const struct evidence *evidence)
{
	double value = finding->corrected.value, bound = nearest_bound(finding);

	finding->cause =
		xasprintf("%s is %s, where the bound is %s", finding->left,
			  shown(finding, value, bound).text, shown(finding, bound, value).text);
	if (blames_confinement(finding, question, evidence))
		finding->remedy = xstrdup(confinement_remedy);
}

static char *remedy_for_waits(const struct evidence *evidence)
{
	const struct traits *traits = &evidence->traits[!!evidence->traits[1].bypass];

	if (evidence->no_record)
		return xstrdup(evidence->no_record);
	if (evidence->no_correction)
		return xstrdup("rerun on a quieter machine, or without --no-noise-correction");
	if (traits->bypass)
		return xasprintf("its clock cannot be corrected, since '%s' %s; bound `cpu` "
				 "instead, or rerun on a quieter machine",
				 traits->bypass_name, corrected_bypass_phrase(traits->bypass));
	if (!traits->probed)
		return xstrdup(
			"raise the timeout, which left no time to run it on the corrected clock");
	if (traits->refuses[LAUNCH_CORRECTED] || traits->refuses[LAUNCH_PACED])
		return xasprintf("it does not work %s; rerun on a quieter machine",
				 traits->refuses[LAUNCH_CORRECTED] ? "on the corrected clock"
								   : "when paced");
	return xstrdup("rerun on a quieter machine or let lull raise its priority; `lull doctor` "
		       "says how");
}

static void explain_noise(struct finding *finding, const struct evidence *evidence,
			  enum noise noise, const char *range)
{
	double load = fmax(loss_disturbance(evidence), loss_load(evidence));

	if (noise == NOISE_CORE || noise == NOISE_CACHES) {
		finding->cause =
			xasprintf("other work shared its %s, which leaves %s %s",
				  noise == NOISE_CORE ? "core" : "caches", finding->left, range);
		finding->remedy =
			xstrdup("compare with a BASELINE:, which is slowed alike, or use a "
				"machine with dedicated cores");
	} else if (2 * loss_steal(evidence) > load) {
		finding->cause =
			xasprintf("the hypervisor took %.0f%% of the time, which leaves %s %s",
				  100 * loss_steal(evidence), finding->left, range);
		finding->remedy = xstrdup(
			"rerun when the host is quieter, or use a machine with dedicated cores");
	} else if (noise == NOISE_OUTSIDE && evidence->traits[0].probed) {
		finding->cause =
			xasprintf("it waits for a disk or another program, and other load took "
				  "%.0f%% of the time, which leaves %s %s",
				  100 * load, finding->left, range);
		finding->remedy =
			xstrdup("start that program from the test, or rerun on a quieter machine");
	} else {
		finding->cause = xasprintf("%s took %.0f%% of the time, which leaves %s %s",
					   2 * loss_load(evidence) < load ? "waiting for a CPU"
									  : "other load",
					   100 * load, finding->left, range);
		finding->remedy = remedy_for_waits(evidence);
	}
}

/* Upwards, to one digit. */
static double rounded_up(double value)
{
	double unit = pow(10, floor(log10(value)));

	return ceil(value / unit) * unit;
}

/* What would give a verdict without more launches. */
static char *other_remedy(const struct finding *finding, const struct verdict *verdict)
{
	double bound = nearest_bound(finding);
	double end =
		bound == finding->bound_high ? finding->corrected.high : finding->corrected.low;

	if (verdict->doubt == DOUBT_TOO_FEW)
		return xstrdup("report more samples from each process");
	if (verdict->doubt == DOUBT_OUTLIERS || !isfinite(end))
		return xstrdup("leave more room between the figure and its bound");
	return xasprintf("move the bound past %s%s", shown(finding, end, bound).text,
			 finding->relative && !finding->against ? ", or compare " SIMULATED_METRIC
								  ", which does not vary"
								: "");
}

static char *remedy_for_spread(const struct finding *finding, const struct step *step,
			       const struct grounds *grounds)
{
	const struct verdict *verdict = &grounds->verdict;
	double needed = ceil(fmax(verdict->launches_needed, step->repeat_min));
	bool needs_only_time = grounds->out_of_time && needed <= step->repeat_max;
	char *otherwise = other_remedy(finding, verdict), *remedy;

	if (!needs_only_time)
		needed = rounded_up(fmax(needed, step->repeat_max * LOOK_GROWTH));
	/* For two rounds, and as long again for the rest of the test. */
	double timeout_s =
		rounded_up(2 * FAILURES_NEEDED * (needed + step->warmup) * grounds->launch_s + 1);

	if (!(needed <= BEARABLE_LAUNCHES && timeout_s <= BEARABLE_S))
		return otherwise;
	if (needs_only_time)
		remedy =
			xasprintf("raise the timeout to %.0f seconds, or %s", timeout_s, otherwise);
	else
		remedy = xasprintf(
			"raise REPEAT to %.0f, with a timeout of %.0f seconds or more, or %s",
			needed, timeout_s, otherwise);
	free(otherwise);
	return remedy;
}

static void explain_doubt(struct finding *finding, const struct question *question,
			  const struct evidence *evidence, const struct grounds *grounds)
{
	const struct verdict *verdict = &grounds->verdict;
	double bound = nearest_bound(finding);
	char *range =
		xasprintf("between %s and %s", shown(finding, finding->corrected.low, bound).text,
			  shown(finding, finding->corrected.high, bound).text);

	if (verdict->doubt == DOUBT_NOISE) {
		explain_noise(finding, evidence, verdict->noise, range);
	} else {
		if (verdict->doubt == DOUBT_TOO_FEW)
			finding->cause = xasprintf("too few samples to bound %s", finding->left);
		else if (verdict->doubt == DOUBT_OUTLIERS)
			finding->cause =
				xasprintf("%s seems to lie %s, but %zu launches are too few to "
					  "rule out occasional slow ones",
					  finding->left, range, verdict->launches);
		else
			finding->cause = xasprintf("%s lies %s, too near the bound to tell",
						   finding->left, range);
		finding->remedy = remedy_for_spread(finding, question->step, grounds);
	}
	if (blames_confinement(finding, question, evidence)) {
		free(finding->remedy);
		finding->remedy = xstrdup(confinement_remedy);
	}
	free(range);
}

void wording_explain(struct finding *finding, const struct question *question,
		     const struct evidence *evidence, const struct grounds *grounds)
{
	if (finding->code == CODE_FAIL) {
		explain_failure(finding, question, evidence);
	} else if (finding->code == CODE_INCONCLUSIVE && grounds->verdict.doubt == DOUBT_INVALID) {
		blame_invalid(finding, question->step, &grounds->verdict);
	} else if (finding->code == CODE_INCONCLUSIVE && grounds->fails) {
		finding->cause =
			xasprintf("one round put %s outside its bound, and %s", finding->left,
				  grounds->passes ? "another inside" : "none confirmed that");
		finding->remedy = xstrdup("rerun on a quieter machine");
	} else if (finding->code == CODE_INCONCLUSIVE && grounds->verdict.doubt == DOUBT_NONE) {
		finding->cause = xasprintf("the step ended before %s was judged", finding->left);
	} else if (finding->code == CODE_INCONCLUSIVE) {
		explain_doubt(finding, question, evidence, grounds);
	}
	if (finding->code == CODE_PASS && grounds->fails)
		strlist_add(&finding->notes, "one round failed, and two later ones passed");
	if (finding->code == CODE_FAIL && grounds->fails < FAILURES_NEEDED)
		strlist_add(&finding->notes, "the timeout left no time for a second round");
	if (finding->measured)
		notes_add(finding, question, &grounds->verdict);
}
