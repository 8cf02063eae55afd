#include "judge/verdict.h"

#include "judge/bracket.h"
#include "judge/cluster.h"
#include "judge/loss.h"
#include "judge/sharing.h"
#include "judge/wording.h"

#include <math.h>
#include <stdlib.h>

/* A number that the test reported is doubted from this much interference on. */
#define OPAQUE_DISTURBANCE 0.05

enum figure {
	FIGURE_RAW,
	FIGURE_LOW,
	FIGURE_HIGH,
};

/* The samples that count, from one command, and room to lay their figures out. */
struct chosen {
	struct sample **samples;
	double *values;
	uint32_t *launches;
	bool *flags;
	size_t count;
};

struct hearing {
	struct finding *finding;
	const struct question *question;
	const struct expectation *expectation;
	const struct evidence *evidence;
	struct chosen test, baseline;
	struct blur blur;
};

bool expectation_admits(const struct expectation *expectation, double value)
{
	if (expectation->relation == RELATION_LESS)
		return value < expectation->high;
	if (expectation->relation == RELATION_GREATER)
		return value > expectation->low;
	return value >= expectation->low && value <= expectation->high;
}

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

static struct chosen chosen_new(size_t room)
{
	return (struct chosen){.samples = xcalloc(room, sizeof(struct sample *)),
			       .values = xcalloc(room, sizeof(double)),
			       .launches = xcalloc(room, sizeof(uint32_t)),
			       .flags = xcalloc(room, sizeof(bool))};
}

static void chosen_clear(struct chosen *chosen)
{
	free(chosen->samples);
	free(chosen->values);
	free(chosen->launches);
	free(chosen->flags);
}

/* Valid until the next call on the same `chosen`. */
static struct sample_set figures(struct chosen *chosen, enum figure figure)
{
	for (size_t i = 0; i < chosen->count; i++) {
		const struct sample *sample = chosen->samples[i];

		chosen->launches[i] = sample->launch;
		chosen->values[i] = figure == FIGURE_RAW   ? sample->value
				    : figure == FIGURE_LOW ? sample->low
							   : sample->high;
	}
	return (struct sample_set){chosen->values, chosen->launches, chosen->count};
}

static size_t processes_in(struct chosen *chosen)
{
	struct sample_set set = figures(chosen, FIGURE_RAW);

	return sample_set_processes(&set);
}

/* Gives the flagged samples a fate, and stops counting them. */
static void remove_flagged(struct chosen *chosen, enum fate fate)
{
	size_t kept = 0;

	for (size_t i = 0; i < chosen->count; i++) {
		if (chosen->flags[i])
			chosen->samples[i]->fate = fate;
		else
			chosen->samples[kept++] = chosen->samples[i];
	}
	chosen->count = kept;
}

/* Makes the finding's samples, and chooses the valid ones of this round. Returns the invalid. */
static size_t gather(struct hearing *hearing)
{
	const struct series *series = hearing->question->series;
	struct finding *finding = hearing->finding;
	size_t invalid = 0;

	finding->samples = xcalloc(series->count, sizeof(struct sample));
	finding->sample_count = series->count;
	for (size_t i = 0; i < series->count; i++) {
		const struct observation *item = &series->items[i];
		const struct launch *launch = &hearing->evidence->launches[item->launch];
		struct chosen *side = launch->baseline ? &hearing->baseline : &hearing->test;
		struct sample *sample = &finding->samples[i];

		*sample = (struct sample){.launch = item->launch,
					  .value = item->value,
					  .low = item->value,
					  .high = item->value};
		if (!evidence_covers(hearing->evidence, launch)) {
			sample->fate = FATE_SUPERSEDED;
		} else if (item->invalid) {
			sample->fate = FATE_INVALID;
			invalid++;
		} else {
			side->samples[side->count++] = sample;
		}
	}
	return invalid;
}

/* Returns whether enough processes have been seen to be sure of what was set aside. */
static bool set_second_cluster_aside(struct hearing *hearing, struct chosen *chosen)
{
	/* Load makes slow processes too, but evidence accounts for those. */
	struct sample_set set = figures(chosen, FIGURE_HIGH);
	struct cluster cluster = cluster_find(&set, chosen->flags);
	bool set_aside = cluster.small && hearing->question->step->trim.percent > 0 &&
			 hearing->expectation->statistic == STAT_MEAN;

	if (!cluster.far)
		return true;
	wording_note_cluster(hearing->finding, &cluster, set_aside);
	if (set_aside)
		remove_flagged(chosen, FATE_SET_ASIDE);
	return !set_aside || cluster.surely_small;
}

static struct estimate estimate_figure(struct hearing *hearing, enum figure figure)
{
	const struct step *step = hearing->question->step;
	struct sample_set test = figures(&hearing->test, figure);
	struct estimate estimate;

	if (hearing->expectation->relative) {
		enum figure opposite = figure == FIGURE_RAW   ? FIGURE_RAW
				       : figure == FIGURE_LOW ? FIGURE_HIGH
							      : FIGURE_LOW;
		struct sample_set baseline = figures(&hearing->baseline, opposite);

		estimate = estimate_ratio(&test, &baseline, hearing->expectation, step->trim);
	} else {
		estimate = estimate_statistic(&test, hearing->expectation, step->trim, NULL);
	}
	if (step->repeat_max < INTERVAL_PROCESSES)
		estimate.low = estimate.high = estimate.value;
	return estimate;
}

/* The typical width of the brackets, by which the undisturbed spread may differ from any seen. */
static double bracket_spread(const struct chosen *chosen)
{
	double squares = 0;

	for (size_t i = 0; i < chosen->count; i++)
		squares += pow(chosen->samples[i]->high - chosen->samples[i]->low, 2);
	return sqrt(squares / (double)chosen->count);
}

/* From the least that the undisturbed statistic can be to the most. */
static struct estimate estimate_undisturbed(struct hearing *hearing)
{
	struct estimate least = estimate_figure(hearing, FIGURE_LOW);
	struct estimate most = estimate_figure(hearing, FIGURE_HIGH);
	struct estimate out = {most.value, fmin(least.low, most.low), fmax(least.high, most.high)};

	if (hearing->expectation->statistic == STAT_STDDEV && !hearing->expectation->relative)
		out = (struct estimate){
			most.value, fmax(most.low - bracket_spread(&hearing->test), 0), most.high};
	return out;
}

/* Whether the mean holds for the flagged launches too. The others may have missed every slow run,
 * the more so as a long run is likelier to meet a sibling. */
static bool shared_launches_agree(struct hearing *hearing)
{
	struct chosen *all = &hearing->test;
	struct sample_set set = figures(all, FIGURE_HIGH);

	if (hearing->expectation->statistic != STAT_MEAN)
		return true;
	sharing_project(all->values, all->samples, all->flags, all->count, hearing->evidence);
	struct estimate mean =
		estimate_statistic(&set, hearing->expectation, hearing->question->step->trim, NULL);

	return expectation_admits(hearing->expectation, mean.value);
}

/* Keeps only the launches that had their cores to themselves, if those give the wanted code. For a
 * failure they must have been watched throughout. */
static bool try_own_cores(struct hearing *hearing, enum code wanted)
{
	struct chosen all = hearing->test, own = chosen_new(all.count);

	for (size_t i = 0; i < all.count; i++) {
		const struct launch *launch = &hearing->evidence->launches[all.samples[i]->launch];

		all.flags[i] =
			!sharing_is_slight(launch) || (wanted == CODE_FAIL && !launch->watched);
		if (!all.flags[i])
			own.samples[own.count++] = all.samples[i];
	}
	hearing->test = own;
	bool decides = own.count < all.count && processes_in(&own) >= INTERVAL_PROCESSES &&
		       code_of(hearing->expectation, estimate_undisturbed(hearing)) == wanted;

	hearing->test = all;
	decides = decides && (wanted == CODE_FAIL || shared_launches_agree(hearing));
	if (decides) {
		wording_note_own_cores(hearing->finding, processes_in(&own), processes_in(&all));
		remove_flagged(&hearing->test, FATE_SET_ASIDE);
	}
	chosen_clear(&own);
	return decides;
}

/* The cache witness looks once for each launch. Where it often sees traffic, the launches in which
 * it saw none were not left alone either. */
static bool traffic_is_common(const struct hearing *hearing)
{
	size_t beside_traffic = 0;

	for (size_t i = 0; i < hearing->test.count; i++) {
		size_t launch = hearing->test.samples[i]->launch;

		beside_traffic += sharing_cache_speed(&hearing->evidence->launches[launch]) < 1;
	}
	return 4 * beside_traffic >= hearing->test.count;
}

/* Sets the fates of trimmed samples and returns the raw statistic. */
static struct estimate mark_trimmed(struct hearing *hearing, struct chosen *chosen)
{
	struct sample_set set = figures(chosen, FIGURE_RAW);
	struct estimate raw = estimate_statistic(&set, hearing->expectation,
						 hearing->question->step->trim, chosen->flags);

	for (size_t i = 0; i < chosen->count; i++)
		if (chosen->flags[i])
			chosen->samples[i]->fate = FATE_TRIMMED;
	return raw;
}

/* Whether trimming hides a launch that missed the bound for no recorded reason. One in ten may be
 * an accident, or the only sign so far that the test is slow one time in five. */
static bool trims_a_miss(const struct hearing *hearing)
{
	const struct expectation *expectation = hearing->expectation;
	const struct chosen *test = &hearing->test;

	for (size_t i = 0; i < test->count && !expectation->relative; i++) {
		const struct sample *sample = test->samples[i];

		if (sample->low > expectation->high || sample->high < expectation->low)
			return true;
	}
	return false;
}

/* Whether the values recur from launch to launch, as counts do and timings do not. */
static bool values_recur(const struct chosen *chosen)
{
	size_t recurring = 0, looked_at = chosen->count < 200 ? chosen->count : 200;

	for (size_t i = 0; i < looked_at; i++) {
		for (size_t j = 0; j < chosen->count; j++) {
			if (chosen->samples[j]->value == chosen->samples[i]->value &&
			    chosen->samples[j]->launch != chosen->samples[i]->launch) {
				recurring++;
				break;
			}
		}
	}
	return 2 * recurring > looked_at;
}

/* A rate or a score may have suffered from load in either direction, and by any amount up to the
 * square of the slowdown. */
static bool load_could_explain(struct hearing *hearing)
{
	double disturbance = loss_disturbance(hearing->evidence);
	double scale = fmax(pow(1 - disturbance, 2), 1e-6);
	struct estimate widened = hearing->finding->raw;

	if (hearing->question->series->kind != METRIC_OPAQUE || hearing->expectation->relative ||
	    disturbance < OPAQUE_DISTURBANCE || processes_in(&hearing->test) < 2 ||
	    values_recur(&hearing->test))
		return false;
	widened.low *= scale;
	widened.high /= scale;
	return code_of(hearing->expectation, widened) != CODE_FAIL;
}

/* Widens a failing time's interval if memory traffic could have caused the failure. */
static bool traffic_could_explain(struct hearing *hearing)
{
	const struct expectation *expectation = hearing->expectation;
	struct estimate widened = hearing->finding->corrected;

	if (!hearing->evidence->large || expectation->relative ||
	    hearing->finding->dimension != DIMENSION_TIME ||
	    (expectation->statistic != STAT_MEAN && expectation->statistic != STAT_MEDIAN))
		return false;
	widened.low = sharing_quietest(hearing->finding, widened.low);
	if (code_of(expectation, widened) == CODE_FAIL)
		return false;
	hearing->finding->corrected = widened;
	return true;
}

static enum doubt find_doubt(const struct hearing *hearing, struct estimate raw)
{
	struct estimate corrected = hearing->finding->corrected;
	struct blur blur = hearing->blur;
	double widest = fmax(blur.waits, fmax(blur.cores, blur.memory));

	if (isinf(raw.low) || isinf(raw.high))
		return DOUBT_TOO_FEW;
	if (widest <= 0.005 * blur.total ||
	    widest / blur.total < 0.2 * (corrected.high - corrected.low) / fabs(corrected.high))
		return DOUBT_SPREAD;
	if (widest == blur.waits)
		return DOUBT_INTERFERENCE;
	return widest == blur.cores ? DOUBT_SHARED_CORE : DOUBT_SHARED_MEMORY;
}

static struct verdict weigh(struct hearing *hearing)
{
	const struct expectation *expectation = hearing->expectation;
	struct finding *finding = hearing->finding;
	struct verdict verdict = {.settled = set_second_cluster_aside(hearing, &hearing->test)};
	size_t count = hearing->test.count;

	if (expectation->relative)
		verdict.settled &= set_second_cluster_aside(hearing, &hearing->baseline);
	else if (code_of(expectation, estimate_undisturbed(hearing)) == CODE_INCONCLUSIVE &&
		 !try_own_cores(hearing, CODE_PASS) && !traffic_is_common(hearing))
		try_own_cores(hearing, CODE_FAIL);

	struct estimate raw = estimate_figure(hearing, FIGURE_RAW);

	finding->measured = true;
	finding->corrected = estimate_undisturbed(hearing);
	finding->code = code_of(expectation, finding->corrected);
	finding->raw = mark_trimmed(hearing, &hearing->test);
	if (expectation->relative) {
		finding->baseline = mark_trimmed(hearing, &hearing->baseline).value;
		finding->ratio = raw;
	} else {
		finding->raw = raw;
	}
	if (finding->code == CODE_FAIL && load_could_explain(hearing)) {
		finding->code = CODE_INCONCLUSIVE;
		verdict.doubt = DOUBT_INTERFERENCE;
	} else if (finding->code == CODE_FAIL && traffic_could_explain(hearing)) {
		finding->code = CODE_INCONCLUSIVE;
		verdict.doubt = DOUBT_SHARED_MEMORY;
	} else if (finding->code == CODE_INCONCLUSIVE) {
		verdict.doubt = find_doubt(hearing, raw);
	}
	finding->rests_on_correction =
		finding->code != CODE_INCONCLUSIVE && finding->code != code_of(expectation, raw);
	if (finding->code == CODE_PASS && expectation->statistic == STAT_MEAN &&
	    count < 3 * (size_t)hearing->question->step->repeat_min &&
	    (hearing->test.count < count || trims_a_miss(hearing)))
		verdict.settled = false;
	verdict.settled &= finding->code != CODE_INCONCLUSIVE;
	return verdict;
}

struct verdict verdict_reach(struct finding *finding, const struct question *question,
			     const struct evidence *evidence)
{
	const struct expectation *expectation = question->expectation;
	struct hearing hearing = {.finding = finding,
				  .question = question,
				  .expectation = expectation,
				  .evidence = evidence,
				  .test = chosen_new(question->series->count),
				  .baseline = chosen_new(question->series->count)};
	struct verdict verdict = {.doubt = DOUBT_INVALID};

	finding_start(finding, expectation, CODE_INCONCLUSIVE);
	finding->dimension = question->series->dimension;
	size_t dropped = gather(&hearing);
	size_t valid = hearing.test.count + hearing.baseline.count;

	if (hearing.test.count && (hearing.baseline.count || !expectation->relative)) {
		hearing.blur =
			bracket_samples(finding->samples, question->series, evidence, expectation);
		verdict = weigh(&hearing);
	}
	if (dropped > valid) {
		finding->code = CODE_INCONCLUSIVE;
		verdict = (struct verdict){.doubt = DOUBT_INVALID};
	}
	wording_explain(finding, question, evidence, verdict.doubt, dropped, dropped + valid);
	chosen_clear(&hearing.test);
	chosen_clear(&hearing.baseline);
	return verdict;
}
