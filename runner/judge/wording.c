#include "judge/wording.h"

#include "judge/loss.h"
#include "judge/stats.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Below this, starting a process is a noticeable part of `wall`. */
#define PROCESS_START_S 0.002
/* Below this, so is reading the clock of a region. */
#define CLOCK_READING_S 500e-9

static struct quantity_text shown(const struct finding *finding, double value)
{
	struct quantity_text out;

	if (!finding->relative)
		return quantity_text(value, finding->dimension);
	snprintf(out.text, sizeof(out.text), "%.4g x baseline", value);
	return out;
}

void wording_note_cluster(struct finding *finding, const struct cluster *cluster, bool set_aside)
{
	strlist_adopt(&finding->notes,
		      xasprintf("second cluster: %zu of %zu processes read %s throughout, the rest "
				"%s; they were %s",
				cluster->far, cluster->processes,
				quantity_text(cluster->unusual, finding->dimension).text,
				quantity_text(cluster->usual, finding->dimension).text,
				set_aside ? "set aside" : "counted"));
}

void wording_note_own_cores(struct finding *finding, size_t own, size_t all)
{
	strlist_adopt(&finding->notes,
		      xasprintf("judged on the %zu of %zu processes whose cores and memory nobody "
				"else was using",
				own, all));
}

void wording_blame_invalid(struct finding *finding, const struct step *step)
{
	size_t most = 0;

	for (size_t v = 0; v < step->validation_count && finding->code == CODE_INCONCLUSIVE; v++) {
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
		free(finding->remedy);
		finding->remedy = xasprintf("%zu broke `%s`, the first with %s; see "
					    "--show-samples, and mend the test or that line",
					    breaking, validation->text,
					    quantity_text(example, validation->dimension).text);
	}
}

static void explain_failure(struct finding *finding)
{
	bool above = finding->corrected.low >= finding->bound_high;
	double raw = finding->relative ? finding->ratio.value : finding->raw.value;
	double value = fabs(finding->corrected.value - raw) > DISTURBED_FRACTION * fabs(raw)
			       ? finding->corrected.value
			       : raw;

	finding->cause = xasprintf(
		"%s is %s, where the bound is %s", finding->left, shown(finding, value).text,
		shown(finding, above ? finding->bound_high : finding->bound_low).text);
}

static const char *interference_remedy(const struct question *question,
				       const struct evidence *evidence)
{
	if (evidence->no_correction)
		return "rerun on a quieter machine, or without --no-noise-correction";
	if (evidence->obstacle)
		return evidence->obstacle;
	if (evidence->clock_use[0] == CLOCK_USE_DEADLINE)
		return "the program watches the clock, so its waiting cannot be subtracted; rerun "
		       "on a quieter machine";
	if (question->series->kind == METRIC_DURATION && !question->series->items[0].region.threads)
		return "time the region with lull.h, which records each sample's own delay, or "
		       "rerun on a quieter machine";
	return "rerun on a quieter machine or let lull raise its priority; `lull doctor` says how";
}

static void explain_doubt(struct finding *finding, const struct question *question,
			  const struct evidence *evidence, enum doubt doubt)
{
	struct quantity_text low = shown(finding, finding->corrected.low);
	struct quantity_text high = shown(finding, finding->corrected.high);
	const char *remedy;

	if (doubt == DOUBT_TOO_FEW) {
		finding->cause = xasprintf("too few samples to bound %s", finding->left);
		remedy =
			"raise REPEAT, or report more samples from each process: a median needs 7, "
			"p90 needs 44 and p99 needs 459";
	} else if (doubt == DOUBT_SPREAD) {
		finding->cause = xasprintf("%s lies between %s and %s, too near the bound to tell",
					   finding->left, low.text, high.text);
		remedy = "raise REPEAT, or move the bound away from the measured value";
	} else if (doubt == DOUBT_SHARED_CORE || doubt == DOUBT_SHARED_MEMORY) {
		finding->cause =
			xasprintf("other work shared its %s, which leaves %s between %s and %s",
				  doubt == DOUBT_SHARED_CORE ? "core" : "caches", finding->left,
				  low.text, high.text);
		remedy = "compare with a BASELINE:, which is slowed alike, or use a machine with "
			 "dedicated cores";
	} else if (loss_steal(evidence) > loss_disturbance(evidence)) {
		finding->cause = xasprintf(
			"the hypervisor took %.0f%% of the time, which leaves %s between %s and %s",
			100 * loss_steal(evidence), finding->left, low.text, high.text);
		remedy = "rerun when the host is quieter, or use a machine with dedicated cores";
	} else {
		finding->cause = xasprintf("other load took %.0f%% of the time, which leaves %s "
					   "between %s and %s",
					   100 * loss_disturbance(evidence), finding->left,
					   low.text, high.text);
		remedy = interference_remedy(question, evidence);
	}
	finding->remedy = xstrdup(remedy);
}

static void note_early_samples(struct finding *finding)
{
	size_t early = 0;

	for (size_t i = 0; i < finding->sample_count; i++) {
		const struct sample *sample = &finding->samples[i];

		early += sample->fate != FATE_KEPT && sample->fate != FATE_SUPERSEDED &&
			 sample->value < finding->bound_low;
	}
	if (early)
		strlist_adopt(
			&finding->notes,
			xasprintf("%zu dropped sample%s came too early, which load cannot cause",
				  early, early == 1 ? "" : "s"));
}

/* The distance between the levels that the values keep to, if they are few and far apart; else 0.
 */
static double coarse_step(const struct series *series, double bound)
{
	double *values = xcalloc(series->count, sizeof(double));
	double step = INFINITY;
	size_t count = 0, levels = 1;

	for (size_t i = 0; i < series->count; i++)
		if (!series->items[i].invalid)
			values[count++] = series->items[i].value;
	stats_sort(values, count);
	for (size_t i = 1; i < count; i++) {
		if (values[i] - values[i - 1] > bound / 1000) {
			step = fmin(step, values[i] - values[i - 1]);
			levels++;
		}
	}
	free(values);
	return levels > 1 && 3 * levels <= count && step >= bound / 10 ? step : 0;
}

static void note_resolution(struct finding *finding, const struct series *series)
{
	double bound = isfinite(finding->bound_high) ? finding->bound_high : finding->bound_low;
	double step = series->kind == METRIC_DURATION && bound > 0 ? coarse_step(series, bound) : 0;

	if (series->kind == METRIC_WALL && finding->bound_high < PROCESS_START_S)
		strlist_add(&finding->notes,
			    "the bound is near the cost of starting a process; time "
			    "the region inside it with lull.h");
	else if (series->items[0].region.threads && finding->bound_high < CLOCK_READING_S)
		strlist_add(&finding->notes,
			    "the bound is near the cost of reading the clock; time "
			    "many passes in one region");
	else if (step)
		strlist_adopt(
			&finding->notes,
			xasprintf("the bound is near the resolution of its clock, whose readings "
				  "step by %s; use a finer clock or a longer region",
				  shown(finding, step).text));
}

static void add_notes(struct finding *finding, const struct question *question)
{
	if (question->step->repeat_max < INTERVAL_PROCESSES)
		strlist_add(&finding->notes,
			    "judged on the point estimate: an interval needs REPEAT of 5 or more");
	if (finding->code == CODE_PASS && finding->rests_on_correction)
		strlist_add(&finding->notes,
			    "this pass rests on subtracting the time spent waiting for a CPU");
	if (finding->relative || finding->dimension != DIMENSION_TIME)
		return;
	if (finding->code == CODE_PASS)
		note_early_samples(finding);
	note_resolution(finding, question->series);
}

void wording_explain(struct finding *finding, const struct question *question,
		     const struct evidence *evidence, enum doubt doubt, size_t dropped,
		     size_t total)
{
	if (doubt == DOUBT_INVALID) {
		finding->cause =
			xasprintf("%zu of %zu samples were invalid or broken", dropped, total);
		finding->remedy = xstrdup(
			"the notes say why; mend the output, or count fewer events at once");
	} else if (doubt != DOUBT_NONE) {
		explain_doubt(finding, question, evidence, doubt);
	} else if (finding->code == CODE_FAIL) {
		explain_failure(finding);
	}
	if (finding->measured)
		add_notes(finding, question);
}
