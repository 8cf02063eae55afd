#include "measure/probe.h"

#include "judge/constants.h"

#include <string.h>

enum {
	READS_IN_A_SPIN = 500, /* at most, under ptrace */
	TEAM_STALLS = 3,       /* how long a team spins under load is a matter of luck */
};

static int probe_side(struct sampler *sampler, bool baseline)
{
	struct traits *traits = &sampler->traits[baseline];
	bool is_paced = CPU_COUNT(&sampler->order.cpus) > 1 && !traits->refuses[LAUNCH_PACED];
	struct launch_order order = {.baseline = baseline,
				     .cpus = sampler->order.cpus,
				     .mode = is_paced ? LAUNCH_PACED : LAUNCH_CORRECTED,
				     .inspects = true};
	struct launch_report report;

	if (sampler_try(sampler, &order, &report) < 0)
		return -1;
	traits->refuses[order.mode] = !sampler_bore(&report);
	if (is_paced && traits->refuses[LAUNCH_PACED])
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

/* The least wall time and the least CPU time of one side's launches. */
static struct launch fastest_launch(const struct measurement *measurement, bool baseline)
{
	struct launch least = {.wall_s = INFINITY, .cpu_s = INFINITY};

	for (size_t i = 0; i < measurement->launch_count; i++) {
		const struct launch *launch = &measurement->launches[i];

		if (launch->baseline == baseline) {
			least.cpu_s = fmin(least.cpu_s, launch->cpu_s);
			least.wall_s = fmin(least.wall_s, launch->wall_s);
		}
	}
	return least;
}

/* ptrace shows a bypass's use of the kernel's clock, and may give it another. */
static int trace_bypass(struct sampler *sampler, struct launch_order order, struct traits *traits)
{
	struct launch_report report;

	order.seeks_deadline = true;
	if (sampler_try(sampler, &order, &report) < 0)
		return -1;
	traits->may_have_deadline = report.has_deadline;
	if (!report.has_deadline || order.baseline)
		return 0;
	order.seeks_deadline = false;
	order.mode = LAUNCH_TRACED;
	if (sampler_try(sampler, &order, &report) < 0)
		return -1;
	traits->can_be_traced = !report.status && !isnan(report.launch.private_s);
	sampler->order.padding_ns = order.padding_ns;
	return 0;
}

static int stall_side(struct sampler *sampler, bool baseline)
{
	struct traits *traits = &sampler->traits[baseline];
	struct launch least = fastest_launch(sampler->measurement, baseline);
	double usual_s = fmin(least.wall_s, LONG_ROUND_S);
	struct launch_order order = {.baseline = baseline,
				     .cpus = sampler->order.cpus,
				     .padding_ns = (int64_t)(usual_s * 1e9 / READS_IN_A_SPIN)};
	int tries = traits->several_tasks && CPU_COUNT(&order.cpus) > 1 ? TEAM_STALLS : 1;
	struct launch_report report;

	traits->stalled = true;
	if (traits->bypass && trace_bypass(sampler, order, traits) < 0)
		return -1;
	order.stall_ns = (int64_t)(usual_s * 1e9);
	do {
		if (sampler_try(sampler, &order, &report) < 0)
			return -1;
		traits->spins = report.launch.cpu_s < STALLED_CPU_PART * least.cpu_s;
	} while (traits->spins && !report.status && --tries);
	traits->spins |= report.status != 0;
	/* It never asked for the time, so a library of its must read the processor's counter. */
	if (traits->spins && !traits->may_have_deadline && !traits->bypass) {
		traits->bypass = BYPASS_COUNTER;
		strcpy(traits->bypass_name, "the command");
	}
	traits->may_have_deadline |= traits->spins;
	return 0;
}

int probe_by_stalling(struct sampler *sampler)
{
	return stall_side(sampler, false) < 0 ? -1
	       : sampler->step->baseline      ? stall_side(sampler, true)
					      : 0;
}
