#include "schedule/admission.h"

static bool needs_solitude(const struct need *need)
{
	return need->alone || need->cpus == CPUS_ALL;
}

struct census admission_census(const struct snapshot *snapshot)
{
	struct census census = {0};

	for (unsigned i = 0; i < snapshot->seat_count; i++) {
		const struct seat *seat = &snapshot->seats[i];

		if (seat->stalled)
			continue;
		census.active += seat->phase >= PHASE_ORDINARY;
		census.ordinary += seat->phase == PHASE_ORDINARY;
		if (seat->phase < PHASE_SETTLING)
			continue;
		census.alone |= needs_solitude(&seat->need);
		cpus_add(&census.held.cpus, &seat->held.cpus);
		cpus_add(&census.held.whole, &seat->held.whole);
	}
	return census;
}

cpu_set_t admission_shared_cpus(const struct snapshot *snapshot, const struct census *census)
{
	unsigned reserved = (unsigned)CPU_COUNT(&census->held.cpus);
	cpu_set_t ours = snapshot->usable;

	cpus_remove(&ours, &census->held.whole);
	cpu_set_t shared = ours;

	cpus_remove(&shared, &snapshot->foreign);
	if (!CPU_COUNT(&shared))
		shared = ours;
	/* Ordinary tests that used up the quota would get the measured ones throttled too. */
	if (snapshot->quota_cpus && reserved)
		cpus_keep(&shared,
			  snapshot->quota_cpus > reserved ? snapshot->quota_cpus - reserved : 0);
	return shared;
}

static bool comes_before(const struct seat *a, const struct seat *b)
{
	return a->ready_ns != b->ready_ns ? a->ready_ns < b->ready_ns : a < b;
}

static bool share_a_lock(const struct seat *a, const struct seat *b)
{
	for (size_t i = 0; i < a->lock_count; i++)
		for (size_t j = 0; j < b->lock_count; j++)
			if (a->locks[i] == b->locks[j])
				return true;
	return false;
}

/* Whether nobody holds, or asked earlier for, one of the locks that the seat wants. */
static bool locks_are_free(const struct snapshot *snapshot, const struct seat *seat)
{
	for (unsigned i = 0; i < snapshot->seat_count; i++) {
		const struct seat *other = &snapshot->seats[i];

		if (other != seat && share_a_lock(seat, other) &&
		    (other->phase != PHASE_WANTS_LOCKS || comes_before(other, seat)))
			return false;
	}
	return true;
}

/* The first seat in the phase that waits for nothing but room to run, or NULL. */
static const struct seat *first_in(const struct snapshot *snapshot, enum phase phase)
{
	const struct seat *first = NULL;

	for (unsigned i = 0; i < snapshot->seat_count; i++) {
		const struct seat *seat = &snapshot->seats[i];

		if (seat->phase != phase || seat->ready_ns > snapshot->now_ns ||
		    (first && comes_before(first, seat)))
			continue;
		if (phase == PHASE_WANTS_CORES ||
		    (seat->retry_ns <= snapshot->now_ns && locks_are_free(snapshot, seat)))
			first = seat;
	}
	return first;
}

static bool place(const struct snapshot *snapshot, const struct need *need, const cpu_set_t *taken,
		  struct reservation *out)
{
	if (need->cpus != CPUS_ALL)
		return placement_choose(&snapshot->topology, snapshot->busy, taken, need->cpus,
					out);
	*out = (struct reservation){.cpus = snapshot->usable};
	for (unsigned i = 0; i < snapshot->topology.core_count; i++)
		cpus_add(&out->whole, &snapshot->topology.cores[i].siblings);
	return !cpus_overlap(&out->whole, taken);
}

/* Whether the tests that are running could go on beside the new reservation. */
static bool leaves_room(const struct snapshot *snapshot, const struct census *census,
			const struct reservation *cores)
{
	int wanted = CPU_COUNT(&census->held.cpus) + CPU_COUNT(&cores->cpus) + !!census->ordinary;
	cpu_set_t left = snapshot->usable;

	if (census->active && snapshot->quota_cpus && (unsigned)wanted > snapshot->quota_cpus)
		return false;
	cpus_remove(&left, &census->held.whole);
	cpus_remove(&left, &cores->whole);
	cpus_remove(&left, &snapshot->foreign);
	return !census->ordinary || CPU_COUNT(&left);
}

static enum move consider_cores(const struct snapshot *snapshot, const struct census *census,
				const struct need *need, struct reservation *cores)
{
	cpu_set_t taken = census->held.whole;

	if (needs_solitude(need) && census->active)
		return MOVE_HOLD;
	/* Until its cores are given back, ordinary tests can use the others. */
	if (!place(snapshot, need, &taken, cores))
		return need->cpus < snapshot->topology.core_count ? MOVE_START : MOVE_HOLD;
	if (census->active >= snapshot->jobs)
		return MOVE_HOLD;
	cpus_add(&taken, &snapshot->foreign);
	if (cpus_overlap(&cores->whole, &taken) && !place(snapshot, need, &taken, cores))
		return MOVE_DEFER;
	return leaves_room(snapshot, census, cores) ? MOVE_SERVE : MOVE_HOLD;
}

struct decision admission_decide(const struct snapshot *snapshot)
{
	const struct seat *for_cores = first_in(snapshot, PHASE_WANTS_CORES);
	const struct seat *for_locks = first_in(snapshot, PHASE_WANTS_LOCKS);
	struct census census = admission_census(snapshot);
	struct decision decision = {.move = MOVE_HOLD};

	if (census.alone)
		return decision;
	if (for_cores && (!for_locks || comes_before(for_cores, for_locks))) {
		decision.seat = (unsigned)(for_cores - snapshot->seats);
		decision.move =
			consider_cores(snapshot, &census, &for_cores->need, &decision.cores);
		if (decision.move != MOVE_START)
			return decision;
	}
	cpu_set_t shared = admission_shared_cpus(snapshot, &census);

	if (!CPU_COUNT(&shared) || (for_locks && census.active >= snapshot->jobs))
		return (struct decision){.move = MOVE_HOLD};
	if (!for_locks)
		return (struct decision){.move = MOVE_START};
	return (struct decision){.move = MOVE_SERVE,
				 .seat = (unsigned)(for_locks - snapshot->seats)};
}

struct reservation admission_reconsider(const struct snapshot *snapshot, unsigned seat)
{
	const struct seat *settling = &snapshot->seats[seat];
	cpu_set_t taken = admission_census(snapshot).held.whole;
	struct reservation better;

	cpus_remove(&taken, &settling->held.whole);
	cpus_add(&taken, &snapshot->foreign);
	return place(snapshot, &settling->need, &taken, &better) ? better : settling->held;
}
