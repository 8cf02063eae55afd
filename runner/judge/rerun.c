#include "judge/rerun.h"

#include "judge/constants.h"

#include <sys/param.h>

static bool is_corrected(const struct try_record *try)
{
	return try->mode.clock >= TRY_STRICT;
}

const struct try_record *rerun_find_unfit(const struct try_record *tries, size_t count)
{
	for (const struct try_record *try = tries; try < tries + count; try++)
		if (is_corrected(try) && (try->clock.stranger || try->clock.totals.spoilt ||
					  (try->end == TRY_TIMED_OUT && !try->mode.paced)))
			return try;
	return NULL;
}

static bool pacing_harmed(const struct try_record *try)
{
	return try->mode.paced && (try->clock.totals.interrupted || try->end >= TRY_CRASHED);
}

struct summary {
	unsigned real, convictions;
	bool is_team, pacing_harms;
	int64_t strict_ns[2]; /* the shortest strict run, unpaced and paced; 0 without one */
};

static struct summary sum_up(const struct try_record *tries, size_t count)
{
	struct summary sum = {0};

	for (const struct try_record *try = tries; try < tries + count; try++) {
		const struct clock_totals *totals = &try->clock.totals;
		int64_t *strict_ns = &sum.strict_ns[try->mode.paced];

		sum.real += try->mode.clock == TRY_REAL;
		sum.pacing_harms |= pacing_harmed(try);
		sum.is_team |= (double)totals->doubt_ns > NOTABLE_PART * (double)totals->elapsed_ns;
		sum.convictions += try->mode.clock == TRY_GENEROUS && try->end == TRY_FAILED &&
				   !try->disturbed && !pacing_harmed(try);
		if (try->mode.clock == TRY_STRICT)
			*strict_ns = MIN(*strict_ns ? *strict_ns : INT64_MAX,
					 MAX(totals->elapsed_ns, 1));
	}
	return sum;
}

/* Only pacing brings a team's generous clock near the truth. Its strict clock is the shorter one.
 */
static struct try_mode next_corrected(const struct try_record *last, const struct summary *sum)
{
	bool may_pace = sum->is_team && !sum->pacing_harms;
	bool has_strict = sum->strict_ns[may_pace];

	if (is_corrected(last) && last->end == TRY_FAILED && has_strict)
		return (struct try_mode){TRY_GENEROUS, .paced = may_pace};
	return (struct try_mode){TRY_STRICT,
				 .paced = may_pace && sum->strict_ns[1] < sum->strict_ns[0]};
}

struct rerun rerun_choose(const struct try_record *tries, size_t count, bool may_correct)
{
	const struct try_record *last = &tries[count - 1];
	bool corrects = may_correct && !rerun_find_unfit(tries, count);
	struct summary sum = sum_up(tries, count);

	if (is_corrected(last) ? (last->end == TRY_PASSED && last->mode.clock == TRY_STRICT) ||
					 (last->end == TRY_CRASHED && !last->mode.paced) ||
					 (corrects && sum.convictions == FAILURES_NEEDED)
			       : last->end != TRY_FAILED || !last->disturbed)
		return (struct rerun){.action = RERUN_STANDS};
	if (count == TRY_LIMIT || sum.real == REAL_TRIES)
		return (struct rerun){.action = RERUN_UNDECIDED};
	if (!corrects || last->mode.clock == TRY_PARALLEL)
		return (struct rerun){RERUN_AGAIN, {.clock = TRY_REAL}};
	struct try_mode mode = next_corrected(last, &sum);

	/* The last tries cannot be disturbed, so a wrong answer always comes to FAIL. */
	mode.assumes_sibling = count + FAILURES_NEEDED >= TRY_LIMIT;
	return (struct rerun){RERUN_AGAIN, mode};
}
