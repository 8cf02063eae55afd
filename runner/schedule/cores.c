#include "schedule/cores.h"

#include <stdlib.h>

/* The CPUs of the tests that are being measured, here or in another lull. */
static cpu_set_t measured_cpus(const struct snapshot *snapshot)
{
	cpu_set_t cpus = snapshot->foreign;

	for (unsigned i = 0; i < snapshot->seat_count; i++)
		if (snapshot->seats[i].phase == PHASE_RESERVED)
			cpus_add(&cpus, &snapshot->seats[i].held.whole);
	return cpus;
}

static void move_own_process(struct allocator *allocator)
{
	cpu_set_t room = allocator->snapshot.usable, measured = measured_cpus(&allocator->snapshot);

	cpus_remove(&room, &measured);
	if (cpus_overlap(&room, &allocator->shared))
		CPU_AND(&room, &room, &allocator->shared);
	confine_worker(&allocator->own_process, 0,
		       CPU_COUNT(&room) ? &room : &allocator->snapshot.usable);
}

static void move_test(struct allocator *allocator, unsigned seat)
{
	struct occupant *occupant = &allocator->occupants[seat];

	if (CPU_COUNT(&allocator->shared) &&
	    !CPU_EQUAL(&occupant->confinement.cpus, &allocator->shared) &&
	    !peers_nested_in(&allocator->peers, occupant->worker))
		confine_tree(&occupant->confinement, occupant->worker, &allocator->shared);
}

void cores_rearrange(struct allocator *allocator)
{
	struct census census = admission_census(&allocator->snapshot);

	allocator->shared = admission_shared_cpus(&allocator->snapshot, &census);
	for (unsigned i = 0; i < allocator->snapshot.seat_count; i++)
		if (allocator->snapshot.seats[i].phase == PHASE_ORDINARY)
			move_test(allocator, i);
	move_own_process(allocator);
}

static bool trade(struct allocator *allocator, unsigned seat, const struct reservation *cores)
{
	struct reservation *held = &allocator->snapshot.seats[seat].held;

	if (!CPU_EQUAL(&held->whole, &cores->whole) &&
	    !peers_trade_cores(&allocator->peers, allocator->occupants[seat].worker, &held->whole,
			       &cores->whole))
		return false;
	*held = *cores;
	return true;
}

static void close_window(struct occupant *occupant)
{
	free(occupant->window);
	occupant->window = NULL;
}

void cores_give_up(struct allocator *allocator, unsigned seat)
{
	trade(allocator, seat, &(struct reservation){0});
	close_window(&allocator->occupants[seat]);
}

void cores_share(struct allocator *allocator, unsigned seat)
{
	struct occupant *occupant = &allocator->occupants[seat];

	cores_give_up(allocator, seat);
	allocator->snapshot.seats[seat].phase = PHASE_ORDINARY;
	allocator->snapshot.seats[seat].stalled = false;
	struct census census = admission_census(&allocator->snapshot);
	cpu_set_t shared = admission_shared_cpus(&allocator->snapshot, &census);

	confine_worker(&occupant->confinement, occupant->worker, &shared);
	cores_note_own_load(allocator);
}

void cores_note_own_load(struct allocator *allocator)
{
	cpu_set_t shared = {0}, measured = measured_cpus(&allocator->snapshot);

	for (unsigned i = 0; i < allocator->snapshot.seat_count; i++)
		if (allocator->snapshot.seats[i].phase == PHASE_ORDINARY)
			cpus_add(&shared, &allocator->occupants[i].confinement.cpus);
	for (unsigned i = 0; i < allocator->snapshot.seat_count; i++) {
		struct load_window *window = allocator->occupants[i].window;

		if (!window)
			continue;
		cpus_add(&window->shared, &shared);
		cpus_add(&window->reserved, &measured);
	}
}

static void open_window(struct allocator *allocator, struct occupant *occupant, int64_t length_ns)
{
	if (!occupant->window)
		occupant->window = xcalloc(1, sizeof(*occupant->window));
	CPU_ZERO(&occupant->window->shared);
	CPU_ZERO(&occupant->window->reserved);
	cores_note_own_load(allocator);
	machine_read(&occupant->window->start, &allocator->quota);
	occupant->window_end_ns = occupant->window->start.at_ns + length_ns;
}

bool cores_take(struct allocator *allocator, unsigned seat, const struct reservation *cores)
{
	struct occupant *occupant = &allocator->occupants[seat];

	if (!trade(allocator, seat, cores))
		return false;
	allocator->snapshot.seats[seat].phase = PHASE_SETTLING;
	cores_rearrange(allocator);
	move_test(allocator, seat); /* what its earlier RUN lines left running */
	open_window(allocator, occupant, LOAD_FIRST_WINDOW_NS);
	occupant->quiet_deadline_ns =
		occupant->window_end_ns + allocator->snapshot.seats[seat].need.quiet_ns;
	return true;
}

bool cores_settle(struct allocator *allocator, unsigned seat, struct grant *grant)
{
	struct occupant *occupant = &allocator->occupants[seat];
	struct load_window *window = occupant->window;
	const struct reservation *held = &allocator->snapshot.seats[seat].held;

	machine_read(&window->end, &allocator->quota);
	load_estimate(window, allocator->snapshot.busy);
	if (!load_is_quiet(window, &held->whole)) {
		struct reservation better = admission_reconsider(&allocator->snapshot, seat);

		trade(allocator, seat, &better);
	}
	*grant = (struct grant){.cpus = held->cpus, .quiet = load_is_quiet(window, &held->whole)};
	if (patience_waits(&allocator->patience, grant->quiet, window->end.at_ns,
			   occupant->quiet_deadline_ns)) {
		cores_rearrange(allocator);
		open_window(allocator, occupant, LOAD_WINDOW_NS);
		return false;
	}
	close_window(occupant);
	allocator->snapshot.seats[seat].phase = PHASE_RESERVED;
	cores_rearrange(allocator);
	confine_worker(&occupant->confinement, occupant->worker, &grant->cpus);
	return true;
}
