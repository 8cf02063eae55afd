#include "testing.h"

#include "schedule/kinds.h"

enum {
	MOST_CORES = 64
};

/* `expected` has a digit for each core. */
static void assert_kinds(const struct core_traits *traits, const char *expected)
{
	unsigned kinds[MOST_CORES], count = strlen(expected);
	char found[MOST_CORES + 1] = "";

	kinds_assign(traits, count, kinds);
	for (unsigned i = 0; i < count; i++)
		found[i] = (char)('0' + kinds[i]);
	assert_string_equal(found, expected);
}

TEST(cores_of_one_design_are_one_kind)
{
	const struct core_traits grace[] = {{0, 1007, 3366}, {0, 1010, 3375}, {0, 1024, 3420}};
	const struct core_traits threadripper[] = {{0, 0, 5352}, {0, 0, 6482}, {0, 0, 5517},
						   {0, 0, 6321}, {0, 0, 5677}, {0, 0, 6161},
						   {0, 0, 5837}, {0, 0, 6001}, {0, 0, 5352}};

	assert_kinds(grace, "000");
	assert_kinds(threadripper, "000000000");
	assert_kinds((struct core_traits[3]){{0}}, "000");
	assert_kinds((struct core_traits[]){{0, 1024, 3000}, {0, 0, 0}}, "00");
}

TEST(hybrid_cores_are_told_apart_with_the_fastest_first)
{
	const struct core_traits three_designs[] = {
		{10, 1024, 2500}, {4, 1024, 4800}, {10, 1024, 3800}, {4, 1024, 4500}};

	assert_kinds(three_designs, "2010");
	assert_kinds((struct core_traits[]){{10, 0, 4600}, {4, 0, 4700}, {10, 0, 4600}}, "101");
	assert_kinds((struct core_traits[]){{10, 0, 0}, {4, 0, 0}}, "10");
	assert_kinds((struct core_traits[]){{0, 0, 3300}, {0, 0, 5100}}, "10");
	assert_kinds((struct core_traits[]){{0, 414, 2000}, {0, 1024, 1900}}, "10");
}

TEST(a_kind_has_one_pmu_and_holds_every_core_near_its_own)
{
	uint64_t seed = 1;

	for (int round = 0; round < 300; round++) {
		unsigned count = 1 + random_below(&seed, 12), kinds[MOST_CORES];
		struct core_traits traits[MOST_CORES];

		for (unsigned i = 0; i < count; i++)
			traits[i] = (struct core_traits){random_below(&seed, 2), 0,
							 1000 + random_below(&seed, 4000)};
		kinds_assign(traits, count, kinds);
		for (unsigned a = 0; a < count; a++) {
			for (unsigned b = 0; b < count; b++) {
				double ratio = traits[a].max_khz / traits[b].max_khz;

				if (traits[a].pmu != traits[b].pmu)
					assert_int_not_equal(kinds[a], kinds[b]);
				else if (ratio >= 1)
					assert_true(ratio < 1.15 ? kinds[a] == kinds[b]
								 : kinds[a] <= kinds[b]);
			}
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cores_of_one_design_are_one_kind),
		cmocka_unit_test(hybrid_cores_are_told_apart_with_the_fastest_first),
		cmocka_unit_test(a_kind_has_one_pmu_and_holds_every_core_near_its_own),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
