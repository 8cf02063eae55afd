#include "record/result.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A report does not mention a correction of less than this share of the figure. */
#define LEAST_CORRECTION 0.005

bool result_ran(const struct result *result)
{
	return result->code != CODE_SKIPPED && result->code != CODE_EXCLUDED;
}

bool result_was_stopped(const struct result *result)
{
	return result->code == CODE_SKIPPED && result->elapsed_s > 0;
}

bool result_was_judged(const struct result *result)
{
	if (result->code == CODE_SKIPPED || result->code == CODE_TIMEOUT)
		return false;
	for (size_t i = 0; i < result->measurement_count; i++)
		for (size_t j = 0; j < result->measurements[i].finding_count; j++)
			if (result->measurements[i].findings[j].code == result->code)
				return true;
	return false;
}

bool result_is_excused(const struct result *result)
{
	return result->code == CODE_FLAKYPASS && result->trial_count;
}

/* An experiment's first failure is both a trial and an attempt. */
size_t result_attempts(const struct result *result)
{
	return result->trial_count ? result->trial_count + MAX(result->attempt_count, 1) - 1
				   : result->attempt_count + 1;
}

const char *result_code_name(const struct result *result)
{
	bool stands = result->own_code && (result->code == CODE_PASS || result->code == CODE_FAIL);

	return stands ? result->own_code : code_name(result->code);
}

char *result_name(const struct result *result)
{
	return xasprintf("%s :: %s", result->suite, result->path);
}

int result_compare(const struct result *a, const struct result *b)
{
	int order = strcmp(a->suite, b->suite);

	return order ? order : strcmp(a->path, b->path);
}

/* Two suites may share a name, and so two tests. */
static int compare_entries(const void *left, const void *right)
{
	const struct result *a = *(const struct result *const *)left;
	const struct result *b = *(const struct result *const *)right;
	int order = result_compare(a, b);

	if (!order && a->file && b->file)
		order = strcmp(a->file, b->file);
	return order ? order : (a > b) - (a < b);
}

const struct result **run_record_sorted(const struct run_record *run)
{
	const struct result **sorted = xcalloc(run->count, sizeof(const struct result *));

	for (size_t i = 0; i < run->count; i++)
		sorted[i] = &run->results[i];
	qsort(sorted, run->count, sizeof(const struct result *), compare_entries);
	return sorted;
}

static void swap_texts(char **a, char **b)
{
	char *first = *a;

	*a = *b;
	*b = first;
}

bool result_is_worse(const struct result *result, const struct result *other)
{
	return result->code != other->code ? result->code > other->code
					   : result_fails(result, (struct strictness){0}) >
						     result_fails(other, (struct strictness){0});
}

void result_fold(struct result *into, struct result *next)
{
	struct tally tally = into->tally;
	double start_s = tally.runs ? into->start_s : next->start_s;
	double elapsed_s = into->elapsed_s + next->elapsed_s;

	tally.runs += result_ran(next);
	tally.failed += code_is_failure(next->code);
	tally.inconclusive += next->code == CODE_INCONCLUSIVE;
	tally.flaky += next->code == CODE_FLAKYPASS;
	if (result_is_worse(next, into)) {
		struct result earlier = *into;

		*into = *next;
		*next = earlier;
		if (next->suite) {
			swap_texts(&into->suite, &next->suite);
			swap_texts(&into->path, &next->path);
			swap_texts(&into->file, &next->file);
		}
	}
	into->tally = tally;
	into->start_s = start_s;
	into->elapsed_s = elapsed_s;
	result_clear(next);
}

struct estimate finding_figure(const struct finding *finding)
{
	return isfinite(finding->corrected.value) ? finding->corrected
						  : finding_raw_figure(finding);
}

struct estimate finding_raw_figure(const struct finding *finding)
{
	return finding->relative ? finding->ratio : finding->raw;
}

bool finding_is_corrected(const struct finding *finding)
{
	double corrected = finding_figure(finding).value, raw = finding_raw_figure(finding).value;

	return finding->measured &&
	       (finding->rests_on_correction ||
		fabs(corrected - raw) > LEAST_CORRECTION * fmin(fabs(corrected), fabs(raw)));
}

struct estimate finding_own_figure(const struct measurement *measurement,
				   const struct finding *finding)
{
	double raw = 0, corrected = 0;

	if (!finding->relative)
		return finding_figure(finding);
	for (size_t i = 0; i < finding->sample_count; i++) {
		const struct sample *sample = &finding->samples[i];

		if (sample->fate == FATE_KEPT && !measurement->launches[sample->launch].baseline) {
			raw += sample->value;
			corrected += sample_corrected(sample);
		}
	}
	double share = corrected > 0 && fabs(corrected / raw - 1) > LEAST_CORRECTION && raw > 0
			       ? corrected / raw
			       : 1;

	return (struct estimate){finding->raw.value * share, finding->raw.low * share,
				 finding->raw.high * share};
}

double finding_divisor(const struct measurement *measurement, const struct finding *finding)
{
	double own = finding_own_figure(measurement, finding).value;
	double divisor = own / finding_figure(finding).value;
	bool corrected = own != finding->raw.value || finding_is_corrected(finding);

	return corrected && isfinite(divisor) ? divisor : finding->baseline;
}

bool finding_has_bounds(const struct finding *finding)
{
	return isfinite(finding->bound_low) || isfinite(finding->bound_high);
}

bool finding_higher_is_better(const struct finding *finding)
{
	return dimension_is_rate(finding->dimension) ||
	       (finding->dimension == DIMENSION_COUNT && isfinite(finding->bound_low) &&
		!isfinite(finding->bound_high));
}

double sample_corrected(const struct sample *sample)
{
	if (isfinite(sample->corrected))
		return sample->corrected;
	double guess =
		sample->high < sample->value ? (sample->low + sample->high) / 2 : sample->low;

	return isfinite(guess) ? guess : sample->value;
}
