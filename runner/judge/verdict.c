#include "judge/verdict.h"

#include "judge/constants.h"
#include "judge/stats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum figure {
	FIGURE_RAW,
	FIGURE_LOW,
	FIGURE_LIKELY,
	FIGURE_HIGH,
};

/* The samples that count on one side of a ratio, or in a plain figure. */
struct side {
	const struct series *series;
	struct bracket *brackets; /* for each item of the series, as are the fates */
	uint8_t *fates;
	bool baseline, is_exact;
	size_t count; /* of the rest */
	uint32_t *items, *launches;
	double *values;
	bool *flags;
};

struct look {
	const struct question *question;
	const struct expectation *expectation;
	const struct evidence *evidence;
	struct estimator how;
	struct side top, bottom;
	struct widths widths;
	struct verdict verdict;
};

static enum code code_of(const struct expectation *expectation, struct estimate estimate)
{
	bool low_inside = expectation_admits(expectation, estimate.low);
	bool high_inside = expectation_admits(expectation, estimate.high);

	if (low_inside && high_inside)
		return CODE_PASS;
	if ((!low_inside && estimate.low >= expectation->high) ||
	    (!high_inside && estimate.high <= expectation->low))
		return CODE_FAIL;
	return CODE_INCONCLUSIVE;
}

static struct side choose(struct look *look, const struct series *series, bool baseline)
{
	size_t room = series->count;
	struct side side = {series,
			    xcalloc(room, sizeof(struct bracket)),
			    xcalloc(room, 1),
			    baseline,
			    .is_exact = true,
			    .items = xcalloc(room, sizeof(uint32_t)),
			    .launches = xcalloc(room, sizeof(uint32_t)),
			    .values = xcalloc(room, sizeof(double)),
			    .flags = xcalloc(room, sizeof(bool))};
	struct evidence all = *look->evidence;

	all.own_cores_only = false;
	bracket_samples(side.brackets, series, look->evidence, baseline, look->expectation,
			&look->widths);
	for (size_t i = 0; i < room; i++) {
		side.is_exact &= !side.brackets[i].low && !side.brackets[i].high;
		if (!evidence_covers(look->evidence, series->items[i].launch, baseline)) {
			side.fates[i] = evidence_covers(&all, series->items[i].launch, baseline)
						? FATE_LEFT_OUT
						: FATE_SUPERSEDED;
		} else if (series->items[i].invalid) {
			side.fates[i] = FATE_INVALID;
			look->verdict.invalid++;
		} else {
			side.items[side.count++] = (uint32_t)i;
		}
	}
	look->verdict.valid += side.count;
	return side;
}

static void side_clear(struct side *side)
{
	free(side->brackets);
	free(side->fates);
	free(side->items);
	free(side->launches);
	free(side->values);
	free(side->flags);
}

static double figure_of(const struct side *side, size_t item, enum figure figure)
{
	const struct bracket *bracket = &side->brackets[item];
	double value = side->series->items[item].value;
	float shifts[] = {0, bracket->low, bracket->likely, bracket->high};

	/* Rounding must not take a time below nothing. */
	return fmax(value + shifts[figure], fmin(value, 0));
}

/* Valid until the next call on the same side. */
static struct sample_set figures(struct side *side, enum figure figure)
{
	for (size_t i = 0; i < side->count; i++) {
		side->launches[i] = side->series->items[side->items[i]].launch;
		side->values[i] = figure_of(side, side->items[i], figure);
	}
	return (struct sample_set){side->values, side->launches, side->count};
}

static bool only_slows(const struct series *series)
{
	return series->dimension == DIMENSION_TIME && series->kind != METRIC_EXACT;
}

/* Returns whether enough processes have been seen to be sure of what was dropped. */
static bool drop_second_cluster(struct look *look, struct side *side)
{
	/* Load makes slow processes too, but evidence accounts for those. */
	struct sample_set set = figures(side, FIGURE_HIGH);
	struct cluster cluster = cluster_find(&set, side->flags);
	size_t kept = 0;

	if (!cluster.far)
		return true;
	look->verdict.cluster = cluster;
	/* Under a one-sided bound, slow processes are as real as any. */
	look->verdict.cluster_is_dropped =
		(look->expectation->relation == RELATION_EQUAL || look->question->step->snippet) &&
		cluster.small && look->how.trim.percent > 0 &&
		look->expectation->statistic == STAT_MEAN &&
		!(only_slows(side->series) && cluster.unusual < cluster.usual);
	if (!look->verdict.cluster_is_dropped)
		return true;
	for (size_t i = 0; i < side->count; i++) {
		if (side->flags[i])
			side->fates[side->items[i]] = FATE_LEFT_OUT;
		else
			side->items[kept++] = side->items[i];
	}
	side->count = kept;
	return cluster.surely_small;
}

static struct estimate estimate_figure(struct look *look, enum figure figure)
{
	static const enum figure opposites[] = {FIGURE_RAW, FIGURE_HIGH, FIGURE_LIKELY, FIGURE_LOW};
	struct sample_set top = figures(&look->top, figure);
	struct estimate estimate;

	if (look->expectation->relative) {
		/* What the corrected clock leaves in doubt, both sides bore alike. */
		bool is_alike = !isnan(look->evidence->launches[top.launches[0]].private_s);
		struct sample_set bottom =
			figures(&look->bottom, is_alike ? figure : opposites[figure]);

		estimate = estimate_ratio(&top, &bottom, &look->how);
	} else {
		estimate = estimate_statistic(&top, &look->how, NULL);
	}
	if (look->question->step->repeat_max < INTERVAL_LAUNCHES)
		estimate.low = estimate.high = estimate.value;
	return estimate;
}

static bool is_exact(const struct look *look)
{
	return look->top.is_exact && (!look->expectation->relative || look->bottom.is_exact);
}

/* The least that the undisturbed statistic can be, and the most. */
static void estimate_ends(struct look *look, struct estimate *least, struct estimate *most)
{
	double squares = 0;

	*most = estimate_figure(look, FIGURE_HIGH);
	if (look->expectation->statistic != STAT_STDDEV || look->expectation->relative) {
		*least = is_exact(look) ? *most : estimate_figure(look, FIGURE_LOW);
		return;
	}
	/* The undisturbed spread may differ from any seen by the brackets' typical width. */
	for (size_t i = 0; i < look->top.count; i++) {
		const struct bracket *bracket = &look->top.brackets[look->top.items[i]];

		squares += pow(bracket->high - bracket->low, 2);
	}
	double width = sqrt(squares / (double)look->top.count);

	*least = (struct estimate){fmax(most->value - width, 0), fmax(most->low - width, 0),
				   most->high};
}

static struct estimate span(struct estimate least, struct estimate most)
{
	return (struct estimate){most.value, fmin(least.low, most.low),
				 fmax(least.high, most.high)};
}

/* An interval knows nothing of slow launches that trimming hid, or that have not come up. Returns
 * how many launches it takes to rule out a share of them that would break the bound; 0 for none. */
static double launches_for_outliers(struct look *look, double usual)
{
	const struct expectation *expectation = look->expectation;
	const struct step *step = look->question->step;
	struct sample_set set = figures(&look->top, FIGURE_HIGH);
	double slow = usual * HIDDEN_SLOWDOWN, trimmed = look->how.trim.percent / 100;
	size_t launches = look->verdict.launches, misses = 0;

	if (launches < step->repeat_min) {
		/* The fewer the launches, the larger the share that they can have missed. */
		double share = HIDDEN_SHARE * step->repeat_min / (double)launches;
		double factor = expectation->statistic == STAT_MEAN && share < 1
					? 1 + (HIDDEN_SLOWDOWN - 1) * fmax(share - trimmed, 0) /
							  (1 - trimmed)
					: HIDDEN_SLOWDOWN;

		if (code_of(expectation,
			    (struct estimate){usual, usual / factor, usual * factor}) != CODE_PASS)
			return step->repeat_min;
	}
	if (expectation->statistic != STAT_MEAN || expectation->relative ||
	    look->widths.never_varies || trimmed >= HIDDEN_SHARE)
		return 0;
	for (size_t first = 0, end; first < set.count; first = end) {
		end = sample_set_process_end(&set, first);
		double median = stats_select_median(look->top.values + first, end - first);

		misses += median > expectation->high;
		slow = fmax(slow, median);
	}
	if (misses > stats_share(launches, look->how.trim.percent) ||
	    usual + (slow - usual) * (HIDDEN_SHARE - trimmed) / (1 - trimmed) <= expectation->high)
		return 0;
	while (stats_binomial_cdf(misses, launches, HIDDEN_SHARE) > look->how.error_rate)
		launches++;
	return (double)launches;
}

/* For an interval that is open: an order statistic needs values beyond it. */
static double launches_for_interval(const struct look *look)
{
	const struct expectation *expectation = look->expectation;
	double part =
		expectation->statistic == STAT_PERCENTILE ? expectation->percentile / 100 : 0.5;
	double samples = log(ERROR_RATE / 2) / log(fmax(part, 1 - part));

	return fmax(ceil(samples * (double)look->verdict.launches / (double)look->top.count),
		    (double)look->verdict.launches + 1);
}

static void find_doubt(struct look *look, struct estimate least, struct estimate most)
{
	const struct expectation *expectation = look->expectation;
	struct verdict *verdict = &look->verdict;
	struct estimate points = {0, fmin(least.value, most.value), fmax(least.value, most.value)};
	struct estimate whole = span(least, most);
	double distance = INFINITY, shrinkage = 0;

	for (int upper = 0; upper <= 1; upper++) {
		double bound = upper ? expectation->high : expectation->low;
		double gap = fmax(fmax(points.low - bound, bound - points.high), 0);
		double margin =
			bound < points.low ? points.low - whole.low : whole.high - points.high;

		distance = fmin(distance, gap);
		if (isfinite(bound))
			shrinkage = fmax(shrinkage, gap > 0 ? margin / gap : INFINITY);
	}
	/* Twice what would just do, since the distance is itself an estimate. */
	verdict->launches_needed = 2 * (double)verdict->launches * shrinkage * shrinkage;
	verdict->is_outside = !expectation_admits(expectation, whole.value);
	verdict->is_precise = whole.high - whole.low < 2 * NOTABLE_PART * fabs(whole.value);
	double sliver =
		isfinite(whole.high - whole.low) ? SLIVER_PART * (whole.high - whole.low) : 0;

	verdict->doubt =
		points.high - points.low > fmax(distance, sliver) ? DOUBT_NOISE : DOUBT_SPREAD;
	if (distance > 0 && (isinf(whole.low) || isinf(whole.high))) {
		verdict->doubt = DOUBT_TOO_FEW;
		verdict->launches_needed = launches_for_interval(look);
	}
}

static struct estimate weigh(struct look *look)
{
	const struct question *question = look->question;
	struct verdict *verdict = &look->verdict;
	struct sample_set set = figures(&look->top, FIGURE_RAW);
	struct estimate least, most;

	verdict->launches = sample_set_processes(&set);
	bool is_sure = drop_second_cluster(look, &look->top);

	if (look->expectation->relative)
		is_sure &= drop_second_cluster(look, &look->bottom);
	estimate_ends(look, &least, &most);
	verdict->code = code_of(look->expectation, span(least, most));
	if (verdict->code == CODE_FAIL && question->family > 1) {
		look->how.error_rate /= question->family;
		estimate_ends(look, &least, &most);
		verdict->code = code_of(look->expectation, span(least, most));
	}
	if (verdict->code == CODE_INCONCLUSIVE) {
		find_doubt(look, least, most);
	} else if (verdict->code == CODE_PASS && expectation_has_bounds(look->expectation)) {
		double needed = is_sure ? launches_for_outliers(look, most.value)
					: (double)verdict->launches * LOOK_GROWTH;

		/* A test that asks for fewer launches has accepted that. */
		verdict->launches_needed = question->step->repeat_max < DEFAULT_REPEAT_MAX
						   ? fmin(needed, question->step->repeat_max)
						   : needed;
		if (verdict->launches_needed > (double)verdict->launches) {
			verdict->code = CODE_INCONCLUSIVE;
			verdict->doubt = DOUBT_OUTLIERS;
		}
	}
	return span(least, most);
}

/* Sets the fates of trimmed samples and returns the raw statistic. */
static struct estimate mark_trimmed(struct look *look, struct side *side)
{
	struct sample_set set = figures(side, FIGURE_RAW);
	struct estimate raw = estimate_statistic(&set, &look->how, side->flags);

	/* What the figure left out are the worst once they are corrected. */
	if (!side->is_exact && look->expectation->statistic == STAT_MEAN) {
		set = figures(side, FIGURE_LIKELY);
		estimate_statistic(&set, &look->how, side->flags);
	}
	for (size_t i = 0; i < side->count; i++)
		if (side->flags[i])
			side->fates[side->items[i]] = FATE_TRIMMED;
	return raw;
}

static void add_figures(struct look *look, struct estimate whole, struct finding *finding)
{
	const struct launch *last =
		&look->evidence->launches[look->top.launches[look->top.count - 1]];
	struct estimate raw = is_exact(look) ? whole : estimate_figure(look, FIGURE_RAW);

	finding->measured = true;
	finding->corrected = whole;
	if (!is_exact(look))
		finding->corrected.value = estimate_figure(look, FIGURE_LIKELY).value;
	finding->raw = mark_trimmed(look, &look->top);
	if (look->expectation->relative) {
		finding->baseline = mark_trimmed(look, &look->bottom).value;
		finding->ratio = raw;
	} else {
		finding->raw = raw;
	}
	/* An interval may reach below zero, but no time or size does. */
	if (finding->raw.value >= 0 && look->top.series->dimension != DIMENSION_COUNT) {
		finding->corrected.low = fmax(finding->corrected.low, 0);
		finding->raw.low = fmax(finding->raw.low, 0);
		finding->ratio.low = finding->ratio.low < 0 ? 0 : finding->ratio.low;
	}
	finding->rests_on_correction =
		finding->code != CODE_INCONCLUSIVE &&
		(finding->code != code_of(look->expectation, raw) ||
		 (!isnan(last->private_s) && look->top.series->kind != METRIC_WALL));
}

static void add_samples(const struct look *look, struct finding *finding)
{
	const struct series *series = look->question->series;
	size_t width = look->question->step->validation_count;
	size_t stride = (series->count + FINDING_SAMPLE_LIMIT - 1) / FINDING_SAMPLE_LIMIT;

	finding->samples = xcalloc(stride ? series->count / stride + 1 : 0, sizeof(struct sample));
	for (size_t i = 0; i < series->count; i += stride) {
		const struct observation *item = &series->items[i];
		bool is_bottom =
			look->evidence->launches[item->launch].baseline && look->bottom.baseline;
		const struct side *side = is_bottom ? &look->bottom : &look->top;
		struct sample *sample = &finding->samples[finding->sample_count++];

		*sample = (struct sample){.launch = item->launch,
					  .fate = side->fates[i],
					  .value = item->value,
					  .low = figure_of(side, i, FIGURE_LOW),
					  .high = figure_of(side, i, FIGURE_HIGH),
					  .corrected = figure_of(side, i, FIGURE_LIKELY)};
		sample->disturbed =
			sample->value - sample->low > NOTABLE_PART * fabs(sample->value);
		if (width && look->question->checks)
			sample->checks =
				memcpy(xcalloc(width, sizeof(double)),
				       look->question->checks + i * width, width * sizeof(double));
	}
}

static void sum_up_noise(const struct widths *widths, struct verdict *verdict)
{
	for (enum noise noise = 0; noise < NOISE_COUNT; noise++)
		if (widths->of[noise] > widths->of[verdict->noise])
			verdict->noise = noise;
	if (!(widths->total > 0))
		return;
	verdict->wait_part = (widths->of[NOISE_WAITS] + widths->of[NOISE_OUTSIDE]) / widths->total;
	verdict->core_part = widths->of[NOISE_CORE] / widths->total;
}

static struct verdict judge(const struct question *question, const struct evidence *evidence,
			    double error_rate, struct finding *finding)
{
	const struct expectation *expectation = question->expectation;
	struct look look = {question, expectation, evidence,
			    .how = {expectation, question->step->trim, error_rate},
			    .verdict.code = CODE_INCONCLUSIVE};
	struct estimate whole = {0};

	/* Noise only adds time, so a time that is too short is the program's fault. */
	if (look.how.trim.side == TRIM_WORST && only_slows(question->series))
		look.how.trim.side = TRIM_HIGH;
	look.top = choose(&look, question->series, false);
	if (expectation->relative)
		look.bottom =
			choose(&look, question->against ?: question->series, !question->against);
	bool has_figure = look.top.count && (look.bottom.count || !expectation->relative);

	if (has_figure)
		whole = weigh(&look);
	sum_up_noise(&look.widths, &look.verdict);
	/* The few valid samples may be the fast ones, so they give no estimate. */
	has_figure &= look.verdict.invalid <= look.verdict.valid;
	if (!has_figure) {
		look.verdict.code = CODE_INCONCLUSIVE;
		look.verdict.doubt = DOUBT_INVALID;
	}
	if (finding) {
		finding_start(finding, expectation, look.verdict.code);
		finding->dimension = question->series->dimension;
		if (has_figure)
			add_figures(&look, whole, finding);
		add_samples(&look, finding);
	}
	side_clear(&look.top);
	side_clear(&look.bottom);
	return look.verdict;
}

static size_t count_launches(const struct evidence *evidence)
{
	size_t count = 0;

	for (size_t i = 0; i < evidence->launch_count; i++)
		count += evidence_covers(evidence, i, false);
	return count;
}

/* The witness knows nothing of a launch's value, so choosing by it favours no launch. */
struct verdict verdict_reach(const struct question *question, const struct evidence *evidence,
			     double error_rate, struct finding *finding)
{
	struct verdict verdict = judge(question, evidence, error_rate, finding);
	struct evidence unshared = *evidence;

	unshared.own_cores_only = true;
	size_t count = count_launches(&unshared);

	if (verdict.code != CODE_INCONCLUSIVE || verdict.doubt == DOUBT_INVALID ||
	    !(verdict.core_part > 0) || count < INTERVAL_LAUNCHES)
		return verdict;
	if (finding)
		finding_clear(finding);
	verdict = judge(question, &unshared, error_rate, finding);
	verdict.shared_launches = count_launches(evidence) - count;
	return verdict;
}
