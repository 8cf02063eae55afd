#include "judge/standing.h"

#include <stdlib.h>
#include <sys/param.h>

/* How many rounds may end in each doubt. Interference passes; a wide spread mostly does not. */
static const unsigned doubts_allowed[] = {
	[DOUBT_INVALID] = 1,      [DOUBT_TOO_FEW] = 1,     [DOUBT_SPREAD] = 2,
	[DOUBT_INTERFERENCE] = 2, [DOUBT_SHARED_CORE] = 4, [DOUBT_SHARED_MEMORY] = 2,
};

void standing_add_round(struct standing *standing, unsigned round, enum code code, enum doubt doubt)
{
	standing->passes += code == CODE_PASS;
	standing->fails += code == CODE_FAIL;
	standing->doubts += code == CODE_INCONCLUSIVE;
	standing->doubt = doubt;
	if (code != CODE_INCONCLUSIVE || !(standing->passes + standing->fails)) {
		standing->round = round;
		standing->code = code;
		standing->pooled_from = standing->shared_since;
	}
	if (doubt != DOUBT_SHARED_CORE)
		standing->shared_since = 0;
	else if (!standing->shared_since)
		standing->shared_since = round;
}

enum code standing_code(const struct standing *standing)
{
	if (standing->fails >= 2)
		return CODE_FAIL;
	return standing->passes > standing->fails ? CODE_PASS : CODE_INCONCLUSIVE;
}

bool standing_is_open(const struct standing *standing, bool patient)
{
	if (standing_code(standing) != CODE_INCONCLUSIVE)
		return false;
	return standing->doubt == DOUBT_NONE ||
	       (patient && standing->doubts < doubts_allowed[standing->doubt] + standing->fails);
}

void standing_amend(const struct standing *standing, struct finding *finding)
{
	enum code code = standing_code(standing);

	if (standing->fails && code == CODE_PASS)
		strlist_add(&finding->notes, "one round failed, and two later ones passed");
	if (code == CODE_INCONCLUSIVE && finding->code != CODE_INCONCLUSIVE) {
		free(finding->cause);
		finding->cause =
			xasprintf("one round put %s outside its bound, and %s", finding->left,
				  standing->passes ? "another inside" : "none confirmed that");
		finding->remedy = xstrdup("rerun on a quieter machine, or with a longer timeout");
	} else if (code == CODE_FAIL && !finding->cause) {
		finding->cause = xasprintf("%s was outside its bound in two rounds", finding->left);
	}
	finding->code = code;
}

unsigned standing_next_look(const struct step *step, unsigned last)
{
	unsigned next = last ? last + (last + 1) / 2 : MAX(step->repeat_min, INTERVAL_PROCESSES);

	return MIN(next, step->repeat_max);
}
