#include "judge/rerun.h"

#include "judge/constants.h"

#include <sys/param.h>

static bool is_corrected(const struct attempt_record *attempt)
{
	return attempt->mode.clock >= ATTEMPT_STRICT;
}

const struct attempt_record *rerun_find_unfit(const struct attempt_record *attempts, size_t count)
{
	for (const struct attempt_record *attempt = attempts; attempt < attempts + count; attempt++)
		if (is_corrected(attempt) &&
		    (attempt->clock.bypass || attempt->clock.totals.spoilt ||
		     (attempt->end == ATTEMPT_TIMED_OUT && !attempt->mode.paced)))
			return attempt;
	return NULL;
}

static bool pacing_harmed(const struct attempt_record *attempt)
{
	return attempt->mode.paced &&
	       (attempt->clock.totals.interrupted || attempt->end >= ATTEMPT_CRASHED);
}

struct summary {
	unsigned real, convictions;
	bool is_team, pacing_harms;
	int64_t strict_ns[2]; /* the shortest strict run, unpaced and paced; 0 without one */
};

static struct summary sum_up(const struct attempt_record *attempts, size_t count)
{
	struct summary sum = {0};

	for (const struct attempt_record *attempt = attempts; attempt < attempts + count;
	     attempt++) {
		const struct clock_totals *totals = &attempt->clock.totals;
		int64_t *strict_ns = &sum.strict_ns[attempt->mode.paced];

		sum.real += attempt->mode.clock == ATTEMPT_REAL;
		sum.pacing_harms |= pacing_harmed(attempt);
		sum.is_team |= (double)totals->doubt_ns > NOTABLE_PART * (double)totals->elapsed_ns;
		sum.convictions += attempt->mode.clock == ATTEMPT_GENEROUS &&
				   attempt->end == ATTEMPT_FAILED && !attempt->disturbed &&
				   !pacing_harmed(attempt);
		if (attempt->mode.clock == ATTEMPT_STRICT)
			*strict_ns = MIN(*strict_ns ? *strict_ns : INT64_MAX,
					 MAX(totals->elapsed_ns, 1));
	}
	return sum;
}

/* Only pacing brings a team's generous clock near the truth. Its strict clock is the shorter one.
 */
static struct attempt_mode next_corrected(const struct attempt_record *last,
					  const struct summary *sum)
{
	bool may_pace = sum->is_team && !sum->pacing_harms;
	bool has_strict = sum->strict_ns[may_pace];

	if (is_corrected(last) && last->end == ATTEMPT_FAILED && has_strict)
		return (struct attempt_mode){ATTEMPT_GENEROUS, .paced = may_pace};
	return (struct attempt_mode){ATTEMPT_STRICT,
				     .paced = may_pace && sum->strict_ns[1] < sum->strict_ns[0]};
}

struct rerun rerun_choose(const struct attempt_record *attempts, size_t count, bool may_correct)
{
	const struct attempt_record *last = &attempts[count - 1];
	bool corrects = may_correct && !rerun_find_unfit(attempts, count);
	struct summary sum = sum_up(attempts, count);

	if (is_corrected(last)
		    ? (last->end == ATTEMPT_PASSED && last->mode.clock == ATTEMPT_STRICT) ||
			      (last->end == ATTEMPT_CRASHED && !last->mode.paced) ||
			      (corrects && sum.convictions == FAILURES_NEEDED)
		    : last->end != ATTEMPT_FAILED || !last->disturbed)
		return (struct rerun){.action = RERUN_STANDS};
	if (count == ATTEMPT_LIMIT || sum.real == REAL_ATTEMPTS)
		return (struct rerun){.action = RERUN_UNDECIDED};
	if (!corrects || last->mode.clock == ATTEMPT_PARALLEL)
		return (struct rerun){RERUN_AGAIN, {.clock = ATTEMPT_REAL}};
	struct attempt_mode mode = next_corrected(last, &sum);

	/* The last attempts cannot be disturbed, so a wrong answer always comes to FAIL. */
	mode.assumes_sibling = count + FAILURES_NEEDED >= ATTEMPT_LIMIT;
	return (struct rerun){RERUN_AGAIN, mode};
}
