#include "measure/probe.h"

#include "judge/constants.h"

#include <string.h>

enum {
	READS_IN_A_SPIN = 500, /* at most, under ptrace */
	TEAM_STALLS = 3,       /* how long a team spins under load is a matter of luck */
};

static int probe_side(struct sampler *sampler, bool baseline)
{
	struct habits *habits = &sampler->habits[baseline];
	bool is_paced = CPU_COUNT(&sampler->order.cpus) > 1 && !habits->refuses[LAUNCH_PACED];
	struct launch_order order = {.baseline = baseline,
				     .cpus = sampler->order.cpus,
				     .mode = is_paced ? LAUNCH_PACED : LAUNCH_CORRECTED,
				     .inspects = true};
	struct launch_report report;

	if (sampler_try(sampler, &order, &report) < 0)
		return -1;
	habits->refuses[order.mode] = !sampler_bore(&report);
	if (is_paced && habits->refuses[LAUNCH_PACED])
		return 0;
	habits->probed = true;
	habits->several_tasks = report.launch.several_tasks;
	habits->stranger = report.clock.stranger;
	memcpy(habits->stranger_name, report.clock.stranger_name, sizeof(habits->stranger_name));
	habits->may_have_deadline =
		report.clock.totals.was_read || habits->stranger || habits->refuses[order.mode];
	habits->waits_outside = !habits->stranger &&
				report.launch.outside_s >
					fmax(WIDE_PART * report.launch.private_s, NOTABLE_DELAY_S);
	return 0;
}

int probe_on_clock(struct sampler *sampler)
{
	for (int baseline = 0; baseline <= !!sampler->step->baseline; baseline++)
		while (!sampler->habits[baseline].probed)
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

/* ptrace shows a stranger's use of the kernel's clock, and may give it another. */
static int trace_stranger(struct sampler *sampler, struct launch_order order, struct habits *habits)
{
	struct launch_report report;

	order.seeks_deadline = true;
	if (sampler_try(sampler, &order, &report) < 0)
		return -1;
	habits->may_have_deadline = report.has_deadline;
	if (!report.has_deadline || order.baseline)
		return 0;
	order.seeks_deadline = false;
	order.mode = LAUNCH_TRACED;
	if (sampler_try(sampler, &order, &report) < 0)
		return -1;
	habits->can_be_traced = !report.status && !isnan(report.launch.private_s);
	sampler->order.padding_ns = order.padding_ns;
	return 0;
}

static int stall_side(struct sampler *sampler, bool baseline)
{
	struct habits *habits = &sampler->habits[baseline];
	struct launch least = fastest_launch(sampler->measurement, baseline);
	double usual_s = fmin(least.wall_s, LONG_ROUND_S);
	struct launch_order order = {.baseline = baseline,
				     .cpus = sampler->order.cpus,
				     .padding_ns = (int64_t)(usual_s * 1e9 / READS_IN_A_SPIN)};
	int tries = habits->several_tasks && CPU_COUNT(&order.cpus) > 1 ? TEAM_STALLS : 1;
	struct launch_report report;

	habits->stalled = true;
	if (habits->stranger && trace_stranger(sampler, order, habits) < 0)
		return -1;
	order.stall_ns = (int64_t)(usual_s * 1e9);
	do {
		if (sampler_try(sampler, &order, &report) < 0)
			return -1;
		habits->spins = report.launch.cpu_s < STALLED_CPU_PART * least.cpu_s;
	} while (habits->spins && !report.status && --tries);
	habits->spins |= report.status != 0;
	/* It never asked for the time, so a library of its must read the processor's counter. */
	if (habits->spins && !habits->may_have_deadline && !habits->stranger) {
		habits->stranger = STRANGER_COUNTER;
		strcpy(habits->stranger_name, "the command");
	}
	habits->may_have_deadline |= habits->spins;
	return 0;
}

int probe_by_stalling(struct sampler *sampler)
{
	return stall_side(sampler, false) < 0 ? -1
	       : sampler->step->baseline      ? stall_side(sampler, true)
					      : 0;
}
