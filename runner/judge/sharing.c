#include "judge/sharing.h"

#include "judge/constants.h"

#include <math.h>
#include <sys/param.h>

static double remembered(const struct sharing *sharing, double now_s)
{
	return exp(-fabs(now_s - sharing->last_s) / SHARING_MEMORY_S);
}

/* A reading stands for the time since the one before, unless a whole visit could hide in that. */
void sharing_add(struct sharing *sharing, double now_s, bool is_unshared, bool is_idle)
{
	double gap_s = now_s - sharing->last_s, kept = remembered(sharing, now_s);

	sharing->streak = is_unshared ? MIN(sharing->streak + 1, OWN_CORE_READINGS) : 0;
	is_unshared = sharing->streak == OWN_CORE_READINGS;
	bool counts = is_idle || is_unshared || sharing_is_steady(sharing, now_s);
	double weight_s = counts && gap_s > 0 && gap_s < AWAIT_CORE_S ? gap_s : 0;

	sharing->seen_s = sharing->seen_s * kept + weight_s;
	sharing->unshared_s = sharing->unshared_s * kept + is_unshared * weight_s;
	sharing->last_s = now_s;
}

bool sharing_is_steady(const struct sharing *sharing, double now_s)
{
	return sharing->seen_s * remembered(sharing, now_s) > DOUBTED_ROUNDS * AWAIT_CORE_S &&
	       sharing->unshared_s < WIDE_PART * sharing->seen_s;
}
