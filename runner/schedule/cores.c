#include "schedule/cores.h"

#include <stdlib.h>

/* The CPUs of the tests that are being measured, here or in another lull. */
static cpu_set_t measured_cpus(const struct outlook *outlook)
{
	cpu_set_t cpus = outlook->foreign;

	for (unsigned i = 0; i < outlook->seat_count; i++)
		if (outlook->seats[i].phase == PHASE_RESERVED)
			cpus_add(&cpus, &outlook->seats[i].held.whole);
	return cpus;
}

static void move_own_process(struct floor *floor)
{
	cpu_set_t room = floor->outlook.usable, measured = measured_cpus(&floor->outlook);

	cpus_remove(&room, &measured);
	if (cpus_overlap(&room, &floor->shared))
		CPU_AND(&room, &room, &floor->shared);
	confine_worker(&floor->own_process, 0, CPU_COUNT(&room) ? &room : &floor->outlook.usable);
}

static void move_test(struct floor *floor, unsigned seat)
{
	struct occupant *occupant = &floor->occupants[seat];

	if (CPU_COUNT(&floor->shared) && !CPU_EQUAL(&occupant->confinement.cpus, &floor->shared) &&
	    !peers_nested_in(&floor->peers, occupant->worker))
		confine_tree(&occupant->confinement, occupant->worker, &floor->shared);
}

void cores_rearrange(struct floor *floor)
{
	struct census census = admission_census(&floor->outlook);

	floor->shared = admission_shared_cpus(&floor->outlook, &census);
	for (unsigned i = 0; i < floor->outlook.seat_count; i++)
		if (floor->outlook.seats[i].phase == PHASE_ORDINARY)
			move_test(floor, i);
	move_own_process(floor);
}

static bool trade(struct floor *floor, unsigned seat, const struct reservation *cores)
{
	struct reservation *held = &floor->outlook.seats[seat].held;

	if (!CPU_EQUAL(&held->whole, &cores->whole) &&
	    !peers_trade_cores(&floor->peers, floor->occupants[seat].worker, &held->whole,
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

void cores_give_up(struct floor *floor, unsigned seat)
{
	trade(floor, seat, &(struct reservation){0});
	close_window(&floor->occupants[seat]);
}

void cores_share(struct floor *floor, unsigned seat)
{
	struct occupant *occupant = &floor->occupants[seat];

	cores_give_up(floor, seat);
	floor->outlook.seats[seat].phase = PHASE_ORDINARY;
	floor->outlook.seats[seat].stalled = false;
	struct census census = admission_census(&floor->outlook);
	cpu_set_t shared = admission_shared_cpus(&floor->outlook, &census);

	confine_worker(&occupant->confinement, occupant->worker, &shared);
	cores_note_own_load(floor);
}

void cores_note_own_load(struct floor *floor)
{
	cpu_set_t shared = {0}, measured = measured_cpus(&floor->outlook);

	for (unsigned i = 0; i < floor->outlook.seat_count; i++)
		if (floor->outlook.seats[i].phase == PHASE_ORDINARY)
			cpus_add(&shared, &floor->occupants[i].confinement.cpus);
	for (unsigned i = 0; i < floor->outlook.seat_count; i++) {
		struct load_window *window = floor->occupants[i].window;

		if (!window)
			continue;
		cpus_add(&window->shared, &shared);
		cpus_add(&window->reserved, &measured);
	}
}

static void open_window(struct floor *floor, struct occupant *occupant, int64_t length_ns)
{
	if (!occupant->window)
		occupant->window = xcalloc(1, sizeof(*occupant->window));
	CPU_ZERO(&occupant->window->shared);
	CPU_ZERO(&occupant->window->reserved);
	cores_note_own_load(floor);
	load_read(&occupant->window->start, &floor->quota);
	occupant->window_end_ns = occupant->window->start.at_ns + length_ns;
}

bool cores_take(struct floor *floor, unsigned seat, const struct reservation *cores)
{
	struct occupant *occupant = &floor->occupants[seat];

	if (!trade(floor, seat, cores))
		return false;
	floor->outlook.seats[seat].phase = PHASE_SETTLING;
	cores_rearrange(floor);
	move_test(floor, seat); /* what its earlier RUN lines left running */
	open_window(floor, occupant, LOAD_FIRST_WINDOW_NS);
	occupant->quiet_deadline_ns =
		occupant->window_end_ns + floor->outlook.seats[seat].need.quiet_ns;
	return true;
}

bool cores_settle(struct floor *floor, unsigned seat, struct grant *grant)
{
	struct occupant *occupant = &floor->occupants[seat];
	struct load_window *window = occupant->window;
	const struct reservation *held = &floor->outlook.seats[seat].held;

	load_read(&window->end, &floor->quota);
	load_estimate(window, floor->outlook.busy);
	if (!load_is_quiet(window, &held->whole)) {
		struct reservation better = admission_reconsider(&floor->outlook, seat);

		trade(floor, seat, &better);
	}
	*grant = (struct grant){.cpus = held->cpus, .quiet = load_is_quiet(window, &held->whole)};
	if (patience_waits(&floor->patience, grant->quiet, window->end.at_ns,
			   occupant->quiet_deadline_ns)) {
		cores_rearrange(floor);
		open_window(floor, occupant, LOAD_WINDOW_NS);
		return false;
	}
	close_window(occupant);
	floor->outlook.seats[seat].phase = PHASE_RESERVED;
	cores_rearrange(floor);
	confine_worker(&occupant->confinement, occupant->worker, &grant->cpus);
	return true;
}
