#include "machines.h"

#include "schedule/admission.h"

enum {
	SEATS = 20,
	LONGEST_STAY = 6, /* ticks that a simulated test spends in one phase */
};

struct world {
	struct snapshot snapshot;
	struct seat seats[SEATS];
	uint32_t locks[SEATS][2];
	int64_t leaves_at[SEATS];
};

static struct world world;

static struct snapshot *begin(const char *description, const char *usable, unsigned jobs)
{
	world = (struct world){
		.snapshot = {.seats = world.seats, .seat_count = SEATS, .jobs = jobs}};
	world.snapshot.usable = cpus_of(usable);
	world.snapshot.now_ns = 100;
	machine_invent(&world.snapshot.topology, description, 0, &world.snapshot.usable);
	return &world.snapshot;
}

static int end(void **state)
{
	(void)state;
	topology_clear(&world.snapshot.topology);
	return 0;
}

static struct seat wanting(unsigned cpus, int64_t ready_ns)
{
	return (struct seat){.phase = PHASE_WANTS_CORES, .ready_ns = ready_ns, .need.cpus = cpus};
}

static struct seat holding(const char *cpus)
{
	return (struct seat){.phase = PHASE_RESERVED, .held = {cpus_of(cpus), cpus_of(cpus)}};
}

static cpu_set_t shared_cpus(const struct snapshot *snapshot)
{
	struct census census = admission_census(snapshot);

	return admission_shared_cpus(snapshot, &census);
}

TEST(the_last_core_waits_for_ordinary_tests_to_end)
{
	struct snapshot *snapshot = begin("core:2 pu:1", "0-1", 4);

	world.seats[0] = holding("1");
	world.seats[1].phase = PHASE_ORDINARY;
	assert_int_equal(admission_decide(snapshot).move, MOVE_START);
	world.seats[2] = wanting(1, 0);
	assert_int_equal(admission_decide(snapshot).move, MOVE_HOLD);
	world.seats[1].phase = PHASE_IDLE;
	assert_int_equal(admission_decide(snapshot).move, MOVE_SERVE);
	assert_true(cpus_are(admission_decide(snapshot).cores.cpus, "0"));
}

TEST(a_small_request_does_not_pass_a_large_one_but_ordinary_tests_do)
{
	struct snapshot *snapshot = begin("core:4 pu:1", "0-3", 8);

	world.seats[0] = holding("2-3");
	world.seats[1] = wanting(1, 2);
	world.seats[2] = wanting(3, 1);
	assert_int_equal(admission_decide(snapshot).move, MOVE_START);
	world.seats[2] = wanting(4, 1);
	assert_int_equal(admission_decide(snapshot).move, MOVE_HOLD);
}

TEST(a_resting_test_holds_nobody_up)
{
	struct snapshot *snapshot = begin("core:2 pu:2", "0-3", 2);

	world.seats[0] = wanting(CPUS_ALL, 101);
	assert_int_equal(admission_decide(snapshot).move, MOVE_START);
	snapshot->now_ns = 101;
	assert_true(cpus_are(admission_decide(snapshot).cores.cpus, "0-3"));
}

TEST(foreign_reservations_are_avoided_or_awaited)
{
	struct snapshot *snapshot = begin("core:2 pu:2", "0-3", 2);

	snapshot->foreign = cpus_of("2-3");
	assert_true(cpus_are(shared_cpus(snapshot), "0-1"));
	world.seats[0] = wanting(1, 0);
	assert_true(cpus_are(admission_decide(snapshot).cores.whole, "0-1"));
	snapshot->foreign = cpus_of("0-3");
	assert_int_equal(admission_decide(snapshot).move, MOVE_DEFER);
	assert_true(cpus_are(shared_cpus(snapshot), "0-3"));
}

TEST(ordinary_tests_leave_a_measured_one_its_part_of_the_quota)
{
	struct snapshot *snapshot = begin("core:16 pu:1", "0-15", 16);

	snapshot->quota_cpus = 3;
	assert_true(cpus_are(shared_cpus(snapshot), "0-15"));
	world.seats[0] = holding("15");
	assert_true(cpus_are(shared_cpus(snapshot), "0-1"));
	world.seats[1].phase = PHASE_ORDINARY;
	world.seats[2] = wanting(2, 0);
	assert_int_equal(admission_decide(snapshot).move, MOVE_HOLD);
}

TEST(a_settling_test_moves_to_a_quieter_free_core)
{
	struct snapshot *snapshot = begin("core:4 pu:1", "0-3", 4);

	world.seats[0] = holding("3");
	world.seats[0].need.cpus = 1;
	world.seats[1] = holding("2");
	snapshot->foreign = cpus_of("1");
	assert_true(cpus_are(admission_reconsider(snapshot, 0).cpus, "3"));
	snapshot->busy[3] = 1;
	assert_true(cpus_are(admission_reconsider(snapshot, 0).cpus, "0"));
}

static void enter(unsigned seat, enum phase phase, uint64_t *seed)
{
	world.seats[seat].phase = phase;
	world.leaves_at[seat] = world.snapshot.now_ns + 1 + random_below(seed, LONGEST_STAY);
}

/* A running test ends, or asks for something. */
static void act(unsigned number, uint64_t *seed)
{
	struct seat *seat = &world.seats[number];
	unsigned most = topology_largest_kind(&world.snapshot.topology);
	unsigned choice = random_below(seed, 8),
		 sizes[] = {1, 1 + random_below(seed, most), CPUS_ALL};

	seat->held = (struct reservation){0};
	seat->ready_ns = world.snapshot.now_ns;
	if (choice < 3) {
		seat->phase = PHASE_WANTS_CORES;
		seat->need =
			(struct need){.cpus = sizes[random_below(seed, 3) * random_below(seed, 2)],
				      .alone = !random_below(seed, 8)};
		seat->ready_ns += random_below(seed, 3);
	} else if (choice == 3 && !seat->lock_count) {
		seat->phase = PHASE_WANTS_LOCKS;
		seat->locks = world.locks[number];
		seat->lock_count = 1 + random_below(seed, 2);
		seat->locks[0] = random_below(seed, 3);
		seat->locks[1] = random_below(seed, 3);
	} else if (choice == 4) {
		enter(number, PHASE_ORDINARY, seed);
	} else {
		*seat = (struct seat){0};
	}
}

/* Serves requests, and fills the slots from an endless suite. Returns the number served. */
static unsigned admit(uint64_t *seed)
{
	struct decision decision;
	unsigned served = 0;

	for (; (decision = admission_decide(&world.snapshot)).move == MOVE_SERVE; served++) {
		struct seat *seat = &world.seats[decision.seat];

		assert_true(seat->ready_ns <= world.snapshot.now_ns);
		seat->held = decision.cores;
		enter(decision.seat,
		      seat->phase == PHASE_WANTS_LOCKS ? PHASE_ORDINARY : PHASE_RESERVED, seed);
	}
	for (unsigned i = 0; decision.move == MOVE_START && i < SEATS; i++)
		if (world.seats[i].phase == PHASE_IDLE &&
		    admission_census(&world.snapshot).active < world.snapshot.jobs)
			enter(i, PHASE_ORDINARY, seed);
	return served;
}

static void check_world(void)
{
	struct census census = admission_census(&world.snapshot);
	cpu_set_t shared = shared_cpus(&world.snapshot), held = {0};
	unsigned locks_held = 0;

	assert_in_range(census.active, 0, census.alone ? 1 : world.snapshot.jobs);
	assert_true(!census.ordinary || CPU_COUNT(&shared));
	for (const struct seat *seat = world.seats; seat < world.seats + SEATS; seat++) {
		unsigned locks = 0;

		assert_false(cpus_overlap(&held, &seat->held.whole));
		cpus_add(&held, &seat->held.whole);
		for (size_t i = 0; seat->phase != PHASE_WANTS_LOCKS && i < seat->lock_count; i++)
			locks |= 1U << seat->locks[i];
		assert_false(locks & locks_held);
		locks_held |= locks;
		/* At worst, every other seat is served first and runs alone. */
		if (seat->phase == PHASE_WANTS_CORES)
			assert_true(world.snapshot.now_ns - seat->ready_ns <
				    2 * SEATS * LONGEST_STAY);
		if (seat->phase == PHASE_WANTS_LOCKS)
			assert_true(world.snapshot.now_ns - seat->ready_ns <
				    10 * SEATS * LONGEST_STAY);
	}
	assert_false(cpus_overlap(&held, &shared));
}

TEST(nothing_overlaps_and_nobody_starves_on_any_machine)
{
	uint64_t seed = 2;

	for (int i = 0; i < 30; i++) {
		unsigned served = 0;

		end(NULL);
		world = (struct world){.snapshot = {.seats = world.seats, .seat_count = SEATS}};
		world.snapshot.jobs = 1 + random_below(&seed, 12);
		world.snapshot.quota_cpus = random_below(&seed, 2) * random_below(&seed, 5);
		machine_at_random(&world.snapshot.topology, &world.snapshot.usable, &seed);
		for (; world.snapshot.now_ns < 1500; world.snapshot.now_ns++) {
			for (unsigned seat = 0; seat < SEATS; seat++)
				if (world.seats[seat].phase >= PHASE_ORDINARY &&
				    world.leaves_at[seat] <= world.snapshot.now_ns)
					act(seat, &seed);
			served += admit(&seed);
			check_world();
		}
		assert_true(served > 100);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(the_last_core_waits_for_ordinary_tests_to_end, end),
		cmocka_unit_test_teardown(
			a_small_request_does_not_pass_a_large_one_but_ordinary_tests_do, end),
		cmocka_unit_test_teardown(a_resting_test_holds_nobody_up, end),
		cmocka_unit_test_teardown(foreign_reservations_are_avoided_or_awaited, end),
		cmocka_unit_test_teardown(ordinary_tests_leave_a_measured_one_its_part_of_the_quota,
					  end),
		cmocka_unit_test_teardown(a_settling_test_moves_to_a_quieter_free_core, end),
		cmocka_unit_test_teardown(nothing_overlaps_and_nobody_starves_on_any_machine, end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
