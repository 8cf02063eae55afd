#include "suite/shard.h"

#include "base/mem.h"
#include "testing.h"

TEST(unknown_times_are_dealt_out_in_turn)
{
	const double seconds[] = {-1, -1, -1, -1, -1, -1, -1};
	const unsigned expected[] = {0, 1, 2, 0, 1, 2, 0};
	unsigned shards[COUNT_OF(seconds)];

	shard_assign(seconds, COUNT_OF(seconds), 3, shards);
	assert_memory_equal(shards, expected, sizeof(expected));
}

TEST(a_long_test_gets_a_shard_to_itself)
{
	const double seconds[] = {1, 1, 9, 2, -1}; /* the last counts as 3.25 */
	const unsigned expected[] = {1, 1, 0, 1, 1};
	unsigned shards[COUNT_OF(seconds)];

	shard_assign(seconds, COUNT_OF(seconds), 2, shards);
	assert_memory_equal(shards, expected, sizeof(expected));
}

TEST(more_shards_than_tests_leaves_the_last_empty)
{
	unsigned shards[2];

	shard_assign((double[]){0, 0}, 2, 2000000000, shards);
	assert_int_equal(shards[0], 0);
	assert_int_equal(shards[1], 1);
}

TEST(shards_differ_by_at_most_the_longest_test)
{
	uint64_t seed = 5;

	for (int trial = 0; trial < 300; trial++) {
		unsigned count = 1 + random_below(&seed, 200),
			 shard_count = 1 + random_below(&seed, 16);
		double seconds[200], totals[16] = {0}, longest = 0;
		unsigned shards[200];

		for (unsigned i = 0; i < count; i++) {
			seconds[i] = 0.01 / random_fraction(&seed);
			longest = fmax(longest, seconds[i]);
		}
		shard_assign(seconds, count, shard_count, shards);
		for (unsigned i = 0; i < count; i++) {
			assert_true(shards[i] < shard_count);
			totals[shards[i]] += seconds[i];
		}
		for (unsigned a = 0; a < shard_count; a++)
			for (unsigned b = 0; b < shard_count; b++)
				assert_true(totals[a] - totals[b] <= longest + 1e-3);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(unknown_times_are_dealt_out_in_turn),
		cmocka_unit_test(a_long_test_gets_a_shard_to_itself),
		cmocka_unit_test(more_shards_than_tests_leaves_the_last_empty),
		cmocka_unit_test(shards_differ_by_at_most_the_longest_test),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
