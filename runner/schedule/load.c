#include "schedule/load.h"

#include "schedule/cpus.h"

#include <math.h>

/* The share of a window above which a signal means load. */
#define NOISY_SHARE 0.25

static double share_of(const struct load_window *window, int64_t ns)
{
	return fmax(0, fmin(1, (double)ns / (double)(window->end.at_ns - window->start.at_ns)));
}

/* NAN when the kernel does not tell. Each counter may be a step off, so the time that was used and
 * the time that was not idle must both show it. Stolen time can pass for idle, and is added. */
static double busy_share(const struct load_window *window, unsigned cpu)
{
	const struct cpu_times *start = &window->start.times[cpu], *end = &window->end.times[cpu];

	if (!(start->busy_ns + start->idle_ns) || !(end->busy_ns + end->idle_ns))
		return NAN;
	double used = share_of(window, end->busy_ns - start->busy_ns);
	double not_idle = 1 - share_of(window, end->idle_ns - start->idle_ns);

	return fmin(1, fmin(used, not_idle) + share_of(window, end->steal_ns - start->steal_ns));
}

void load_estimate(const struct load_window *window, double *busy)
{
	for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		double share = busy_share(window, cpu);

		if (isnan(share) || CPU_ISSET(cpu, &window->reserved))
			continue;
		/* Load among our own tests may be theirs, and would leave with them. It ranks
		 * between idle and foreign, and what was known before fades. */
		if (CPU_ISSET(cpu, &window->shared))
			share = fmin(share, fmax(share / 2, busy[cpu] * 0.9));
		/* Traces of load must not scatter a reservation over the machine. */
		busy[cpu] = share < NOISY_SHARE / 2 ? 0 : share;
	}
}

static bool shows_load(const struct load_window *window, int64_t start_ns, int64_t end_ns)
{
	return start_ns >= 0 && share_of(window, end_ns - start_ns) > NOISY_SHARE;
}

bool load_is_quiet(const struct load_window *window, const cpu_set_t *cpus)
{
	const struct machine_reading *start = &window->start, *end = &window->end;
	cpu_set_t own = window->shared;
	bool seen = false;

	cpus_add(&own, &window->reserved);
	if (cpus_overlap(cpus, &own))
		return false;
	for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		double share = CPU_ISSET(cpu, cpus) ? busy_share(window, cpu) : NAN;

		if (share > NOISY_SHARE)
			return false;
		seen |= !isnan(share);
	}
	/* The other signals cannot tell our tests from foreign load, and pressure cannot tell
	 * these CPUs from the rest. */
	if (CPU_COUNT(&own))
		return true;
	return !shows_load(window, start->throttled_ns, end->throttled_ns) &&
	       (seen || !shows_load(window, start->pressure_ns, end->pressure_ns));
}

bool patience_waits(struct patience *patience, bool quiet, int64_t now_ns, int64_t deadline_ns)
{
	int64_t until_ns = now_ns + LOAD_WINDOW_NS;
	int64_t price_ns =
		until_ns - (patience->paid_until_ns > now_ns ? patience->paid_until_ns : now_ns);

	if (quiet)
		patience->in_vain_ns = 0;
	if (quiet || until_ns > deadline_ns || price_ns > patience->left_ns ||
	    patience->in_vain_ns >= LOAD_STEADY_NS)
		return false;
	patience->left_ns -= price_ns;
	patience->in_vain_ns += price_ns;
	patience->paid_until_ns = until_ns;
	return true;
}
