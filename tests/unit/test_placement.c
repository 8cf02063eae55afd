#include "machines.h"

#include "schedule/placement.h"

static const double idle[CPU_SETSIZE];
static const cpu_set_t nothing;

TEST(default_jobs_follow_affinity_and_quota)
{
	cpu_set_t usable = cpus_of("0-15");

	assert_int_equal(topology_default_jobs(&usable, 0), 16);
	assert_int_equal(topology_default_jobs(&usable, 3), 3);
	assert_int_equal(topology_default_jobs(&usable, 2.5), 3);
	assert_int_equal(topology_default_jobs(&usable, 0.1), 1);
	assert_int_equal(topology_default_jobs(&usable, 64), 16);
}

TEST(this_machine_has_a_core_for_every_usable_cpu)
{
	struct topology topology;
	cpu_set_t usable, covered = {0};

	cpus_usable(&usable);
	topology_load(&topology, &usable);
	for (unsigned i = 0; i < topology.core_count; i++) {
		assert_true(CPU_ISSET(topology.cores[i].cpu, &usable));
		assert_false(cpus_overlap(&covered, &topology.cores[i].siblings));
		cpus_add(&covered, &topology.cores[i].siblings);
	}
	assert_true(cpus_within(usable, &covered));
	topology_clear(&topology);
}

TEST(unknown_cpus_are_cores_of_their_own)
{
	cpu_set_t usable = cpus_of("1,7,9");
	struct topology topology;

	topology_read(&topology, NULL, NULL, &usable);
	assert_int_equal(topology_largest_kind(&topology), 3);
	topology_clear(&topology);
	machine_invent(&topology, "core:4 pu:2", 0, &usable);
	assert_int_equal(topology.core_count, 3);
	assert_int_equal(topology.cores[0].cpu, 1);
	assert_true(cpus_are(topology.cores[0].siblings, "0-1"));
	assert_true(cpus_are(topology.cores[2].siblings, "9"));
	topology_clear(&topology);
}

TEST(a_busy_sibling_spoils_a_core)
{
	cpu_set_t usable = cpus_of("0-7");
	double busy[CPU_SETSIZE] = {[7] = 1, [2] = 0.5};
	struct topology topology;
	struct reservation chosen;

	/* Numbered as Linux numbers them on x86: CPU 4 is the sibling of CPU 0. */
	machine_invent(&topology, "core:4 pu:2(indexes=0,4,1,5,2,6,3,7)", 0, &usable);
	assert_true(placement_choose(&topology, busy, &nothing, 2, &chosen));
	assert_true(cpus_are(chosen.cpus, "0-1"));
	assert_true(cpus_are(chosen.whole, "0-1,4-5"));
	assert_false(placement_choose(&topology, busy, &nothing, 5, &chosen));
	topology_clear(&topology);
}

TEST(a_hybrid_machine_gives_the_fastest_kind_that_is_large_enough)
{
	cpu_set_t usable = cpus_of("0-7"), fast = cpus_of("6-7");
	struct topology topology;
	struct reservation chosen;

	machine_invent(&topology, "core:8 pu:1", 2, &usable);
	assert_int_equal(topology_largest_kind(&topology), 6);
	assert_true(placement_choose(&topology, idle, &nothing, 2, &chosen));
	assert_true(cpus_are(chosen.cpus, "6-7"));
	assert_true(placement_choose(&topology, idle, &nothing, 3, &chosen));
	assert_true(cpus_are(chosen.cpus, "3-5"));
	assert_false(placement_choose(&topology, idle, &fast, 1, &chosen));
	assert_false(placement_choose(&topology, idle, &nothing, 7, &chosen));
	topology_clear(&topology);

	usable = cpus_of("0-3");
	machine_invent(&topology, "core:8 pu:1", 2, &usable);
	assert_int_equal(topology.kind_count, 1);
	topology_clear(&topology);
}

static void check_choice(const struct topology *topology, const double *busy,
			 const cpu_set_t *taken, const struct reservation *chosen)
{
	double worst_chosen = 0, best_left[2] = {INFINITY, INFINITY};
	cpu_set_t whole = {0};
	unsigned kinds = 0, cores = 0;

	for (unsigned i = 0; i < topology->core_count; i++) {
		const struct core *core = &topology->cores[i];
		double load = 0;

		for (unsigned cpu = 0; cpu < 256; cpu++)
			load += CPU_ISSET(cpu, &core->siblings) ? busy[cpu] : 0;
		if (CPU_ISSET(core->cpu, &chosen->cpus)) {
			cores++;
			kinds |= 1U << core->kind;
			cpus_add(&whole, &core->siblings);
			worst_chosen = fmax(worst_chosen, load);
		} else if (!cpus_overlap(&core->siblings, taken)) {
			best_left[core->kind] = fmin(best_left[core->kind], load);
		}
	}
	assert_int_equal(cores, CPU_COUNT(&chosen->cpus));
	assert_in_range(kinds, 1, 2);
	assert_true(CPU_EQUAL(&whole, &chosen->whole));
	assert_false(cpus_overlap(&whole, taken));
	assert_true(worst_chosen <= best_left[kinds == 2]);
}

TEST(choices_are_whole_free_cores_of_one_kind_and_the_least_busy)
{
	uint64_t seed = 1;

	for (int i = 0; i < 150; i++) {
		double busy[CPU_SETSIZE] = {0};
		cpu_set_t usable, taken = {0};
		struct topology topology;
		struct reservation chosen;

		machine_at_random(&topology, &usable, &seed);
		for (unsigned cpu = 0; cpu < 256; cpu++)
			busy[cpu] = random_below(&seed, 2) * random_fraction(&seed);
		unsigned count = 1 + random_below(&seed, topology_largest_kind(&topology));

		assert_true(placement_choose(&topology, busy, &taken, count, &chosen));
		do {
			assert_int_equal(CPU_COUNT(&chosen.cpus), count);
			assert_true(cpus_within(chosen.cpus, &usable));
			check_choice(&topology, busy, &taken, &chosen);
			cpus_add(&taken, &chosen.whole);
		} while (placement_choose(&topology, busy, &taken, count, &chosen));
		topology_clear(&topology);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(default_jobs_follow_affinity_and_quota),
		cmocka_unit_test(this_machine_has_a_core_for_every_usable_cpu),
		cmocka_unit_test(unknown_cpus_are_cores_of_their_own),
		cmocka_unit_test(a_busy_sibling_spoils_a_core),
		cmocka_unit_test(a_hybrid_machine_gives_the_fastest_kind_that_is_large_enough),
		cmocka_unit_test(choices_are_whole_free_cores_of_one_kind_and_the_least_busy),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
