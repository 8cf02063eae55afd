#include "measure/probe.h"

#include "judge/constants.h"
#include "judge/deadline.h"
#include "judge/escalation.h"

#include <string.h>

enum {
	STALL_TRIES = 3, /* one short launch may be luck */
	STOPS = 8,       /* all through a program whose use of the time is unknown */
	FEW_STOPS = 2,   /* for one that has been seen not to ask for the time */
};

static int probe_side(struct sampler *sampler, bool baseline)
{
	struct traits *traits = &sampler->traits[baseline];
	unsigned cpus = CPU_COUNT(&sampler->order.cpus);
	struct launch_order order = {.baseline = baseline,
				     .cpus = sampler->order.cpus,
				     .mode = escalation_probe_mode(traits, cpus),
				     .inspects = true};
	struct launch_report report;

	if (sampler_try(sampler, &order, &report) < 0)
		return -1;
	traits->refuses[order.mode] = !sampler_ran_cleanly(&report);
	if (order.mode == LAUNCH_PACED && traits->refuses[LAUNCH_PACED])
		return 0;
	traits->probed = true;
	traits->several_tasks = report.launch.several_tasks;
	traits->bypass = report.clock.bypass;
	memcpy(traits->bypass_name, report.clock.bypass_name, sizeof(traits->bypass_name));
	traits->may_have_deadline =
		report.clock.totals.was_read || traits->bypass || traits->refuses[order.mode];
	traits->waits_outside = !traits->bypass &&
				report.launch.outside_s >
					fmax(WIDE_PART * report.launch.private_s, NOTABLE_DELAY_S);
	return 0;
}

int probe_on_clock(struct sampler *sampler)
{
	for (int baseline = 0; baseline <= !!sampler->step->baseline; baseline++)
		while (!sampler->traits[baseline].probed)
			if (probe_side(sampler, baseline) < 0)
				return -1;
	return 0;
}

/* The machine may have become faster since the launches that a stopped one is held against. */
static int renew_usual(struct sampler *sampler, struct launch_order order,
		       struct usual_times *usual)
{
	struct launch_report report;

	order.stall = (struct stall_plan){0};
	if (sampler_try(sampler, &order, &report) < 0)
		return -1;
	if (!report.status)
		usual->cpu_s = fmin(usual->cpu_s, report.launch.cpu_s);
	return 0;
}

static int stall_side(struct sampler *sampler, bool baseline)
{
	const struct measurement *so_far = sampler->measurement;
	struct traits *traits = &sampler->traits[baseline];
	struct usual_times usual =
		deadline_usual_times(so_far->launches, so_far->launch_count, baseline);
	bool is_unknown = traits->bypass || traits->refuses[LAUNCH_CORRECTED];
	struct launch_order order = {
		.baseline = baseline,
		.cpus = sampler->order.cpus,
		.stall = {is_unknown ? STOPS : FEW_STOPS,
			  (int64_t)(fmin(usual.wall_s, LONG_ROUND_S) / 2 * 1e9),
			  (int64_t)(fmin(usual.cpu_s, LONG_ROUND_S) / (STOPS + 1) * 1e9)}};
	enum deadline found = DEADLINE_POSSIBLE;
	struct launch_report report = {0};

	traits->stalled = true;
	for (int tries = 0; tries < STALL_TRIES && found != DEADLINE_NONE && !report.status;
	     tries++) {
		if ((found == DEADLINE_SPINS && !is_unknown &&
		     renew_usual(sampler, order, &usual) < 0) ||
		    sampler_try(sampler, &order, &report) < 0)
			return -1;
		found = report.status ? DEADLINE_SPINS
				      : deadline_find(&usual, &report.launch, report.stopped_s,
						      report.stops, is_unknown ? STOPS : 0);
	}
	traits->spins = found == DEADLINE_SPINS;
	/* It never asked for the time, so a library of its may read the processor's counter. */
	if (traits->spins && !traits->may_have_deadline) {
		traits->bypass = BYPASS_SEEMING;
		strcpy(traits->bypass_name, "the command");
	}
	traits->may_have_deadline =
		is_unknown ? found != DEADLINE_NONE : traits->may_have_deadline || traits->spins;
	return 0;
}

int probe_by_stalling(struct sampler *sampler)
{
	return stall_side(sampler, false) < 0 ? -1
	       : sampler->step->baseline      ? stall_side(sampler, true)
					      : 0;
}
