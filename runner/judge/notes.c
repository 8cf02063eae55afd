#include "judge/notes.h"

#include "judge/constants.h"
#include "judge/stats.h"

#include <stdlib.h>

/* Below this, starting a process is a noticeable part of `wall`. */
#define PROCESS_START_S 0.002
/* Below this, so is reading the clock of a region. */
#define CLOCK_READING_S 500e-9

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

/* The step of a coarse clock: the kept samples repeat a few levels, all multiples of it. Else 0. */
static double coarse_step(const struct finding *finding, double bound)
{
	double *values = xcalloc(finding->sample_count, sizeof(double));
	double step = INFINITY;
	size_t count = 0, levels = 1;
	bool fits = true;

	for (size_t i = 0; i < finding->sample_count; i++)
		if (finding->samples[i].fate == FATE_KEPT)
			values[count++] = finding->samples[i].value;
	stats_sort(values, count);
	for (size_t i = 1; i < count; i++) {
		if (values[i] - values[i - 1] > bound / 1000) {
			step = fmin(step, values[i] - values[i - 1]);
			levels++;
		}
	}
	for (size_t i = 0; i < count; i++)
		fits &= fabs(remainder(values[i], step)) < step / 100;
	free(values);
	return fits && levels > 1 && 3 * levels <= count && step >= bound / 10 ? step : 0;
}

static void note_resolution(struct finding *finding, const struct series *series)
{
	double bound = isfinite(finding->bound_high) ? finding->bound_high : finding->bound_low;
	double step =
		series->kind == METRIC_DURATION && bound > 0 ? coarse_step(finding, bound) : 0;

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
				  quantity_text(step, DIMENSION_TIME).text));
}

void notes_add(struct finding *finding, const struct question *question,
	       const struct verdict *verdict)
{
	const struct cluster *cluster = &verdict->cluster;

	if (cluster->far)
		strlist_adopt(&finding->notes,
			      xasprintf("second cluster: %zu of %zu processes read %s throughout, "
					"the rest %s; they were %s",
					cluster->far, cluster->processes,
					quantity_text(cluster->unusual, finding->dimension).text,
					quantity_text(cluster->usual, finding->dimension).text,
					verdict->cluster_is_dropped ? "dropped" : "counted"));
	if (verdict->shared_launches)
		strlist_adopt(&finding->notes,
			      xasprintf("%zu launch%s dropped, since other work shared the core",
					verdict->shared_launches,
					verdict->shared_launches == 1 ? " was" : "es were"));
	if (finding->sample_count < question->series->count)
		strlist_adopt(
			&finding->notes,
			xasprintf("all %zu samples were judged; the reports hold and count %zu",
				  question->series->count, finding->sample_count));
	if (!expectation_has_bounds(question->expectation))
		return;
	if (question->step->repeat_max < INTERVAL_LAUNCHES)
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
