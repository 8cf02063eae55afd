/* Red or green: the part of record/result.h that the exit status and every report obey. */
#include "record/line_form.h"
#include "record/result.h"

/* What is known of an INCONCLUSIVE result. Those further down outweigh those above. */
enum leaning {
	LEANS_INSIDE,
	LEANS_NOWHERE,
	LEANS_OUTSIDE,
};

static bool has_estimate(const struct finding *finding)
{
	return finding->measured && !isnan(finding_figure(finding).value);
}

bool finding_estimate_holds(const struct finding *finding)
{
	double value = finding_figure(finding).value;

	if (!has_estimate(finding) || value < finding->bound_low || value > finding->bound_high)
		return false;
	return (value != finding->bound_low && value != finding->bound_high) ||
	       !line_form_read(finding->text).strict;
}

static enum leaning leaning_of(const struct result *result)
{
	bool judged = result_was_judged(result) && !result->attempt_count && !result->trial_count;
	enum leaning leaning = judged ? LEANS_INSIDE : LEANS_NOWHERE;

	for (size_t i = 0; i < result->measurement_count; i++) {
		for (size_t j = 0; j < result->measurements[i].finding_count; j++) {
			const struct finding *finding = &result->measurements[i].findings[j];

			if (finding->code != CODE_INCONCLUSIVE || finding_estimate_holds(finding))
				continue;
			if (has_estimate(finding))
				return LEANS_OUTSIDE;
			leaning = LEANS_NOWHERE;
		}
	}
	return leaning;
}

enum standing result_standing(const struct result *result, struct strictness strictness)
{
	if (code_is_failure(result->code) ||
	    (result->code == CODE_FLAKYPASS && strictness.flaky_fails))
		return STANDING_FAILED;
	if (result->code != CODE_INCONCLUSIVE)
		return result->code <= CODE_UNSUPPORTED ? STANDING_SKIPPED : STANDING_PASSED;
	if (strictness.inconclusive == UNDECIDED_PASSES)
		return STANDING_SKIPPED;
	return strictness.inconclusive == UNDECIDED_BY_ESTIMATE &&
			       leaning_of(result) == LEANS_INSIDE
		       ? STANDING_PASSED
		       : STANDING_FAILED;
}

const char *result_standing_reason(const struct result *result, struct strictness strictness)
{
	static const char *const by_estimate[] = {
		[LEANS_INSIDE] =
			"It counts as passed, since its best estimate is inside the bound.",
		[LEANS_NOWHERE] = "It counts as failed, since nothing shows that it is good.",
		[LEANS_OUTSIDE] =
			"It counts as failed, since its best estimate is outside the bound.",
	};

	if (result->code == CODE_FLAKYPASS && strictness.flaky_fails)
		return "It counts as failed, as --flaky=fail asks.";
	if (result->code != CODE_INCONCLUSIVE)
		return NULL;
	if (strictness.inconclusive == UNDECIDED_BY_ESTIMATE)
		return by_estimate[leaning_of(result)];
	return strictness.inconclusive == UNDECIDED_PASSES
		       ? "It counts as skipped, as --inconclusive=pass asks."
		       : "It counts as failed, as --inconclusive=fail asks.";
}

bool result_fails(const struct result *result, struct strictness strictness)
{
	return result_standing(result, strictness) == STANDING_FAILED;
}

bool run_record_fails(const struct run_record *run, struct strictness strictness)
{
	for (size_t i = 0; i < run->count; i++)
		if (result_fails(&run->results[i], strictness))
			return true;
	return run->cut_short != NULL;
}
