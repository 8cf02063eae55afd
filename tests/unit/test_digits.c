#include "base/digits.h"
#include "testing.h"

TEST(a_near_miss_gets_the_digits_that_show_it)
{
	assert_string_equal(digits_beside(0.0100004, 0.01, DIMENSION_TIME).text, "10.0004 ms");
	assert_string_equal(digits_beside(0.01, 0.0100004, DIMENSION_TIME).text, "10 ms");
	assert_string_equal(digits_beside(0.0123456, 0.01, DIMENSION_TIME).text, "12.35 ms");
	assert_string_equal(digits_beside(0.99999, 1, DIMENSION_TIME).text, "0.99999 s");
	assert_string_equal(digits_beside(2000.25, 2000, DIMENSION_COUNT).text, "2000.2");
	assert_string_equal(digits_beside(0x1p20 + 1, 0x1p20, DIMENSION_BYTES).text,
			    "1.000001 MiB");
	assert_string_equal(digits_beside(0.1 + 0.2, 0.3, DIMENSION_COUNT).text, "0.3");
	assert_string_equal(digits_beside(-0.0, INFINITY, DIMENSION_COUNT).text, "0");
}

TEST(two_values_read_in_their_true_order)
{
	uint64_t seed = 1;

	for (int round = 0; round < 5000; round++) {
		enum dimension dimension = random_below(&seed, 4);
		double low = round % 2 ? pow(10, random_below(&seed, 15) - 9.0)
				       : pow(10, 15 * random_fraction(&seed) - 9);
		double high = low * (1 + pow(10, -10 * random_fraction(&seed)));
		struct quantity a, b;
		struct error err;

		assert_false(quantity_parse(digits_beside(low, high, dimension).text, &a, &err));
		assert_false(quantity_parse(digits_beside(high, low, dimension).text, &b, &err));
		if (!(a.value < b.value))
			fail_msg("%.17g and %.17g read as %g and %g", low, high, a.value, b.value);
	}
}

TEST(no_percentage_is_minus_zero)
{
	assert_string_equal(digits_change(-0.0001).text, "0.0%");
	assert_string_equal(digits_change(0.1).text, "+10.0%");
	assert_string_equal(digits_percent(-0.0516).text, "5.2%");
	assert_string_equal(digits_percent(-0.00004).text, "0.004%");
	assert_string_equal(digits_percent(-0.0).text, "0.0%");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_near_miss_gets_the_digits_that_show_it),
		cmocka_unit_test(two_values_read_in_their_true_order),
		cmocka_unit_test(no_percentage_is_minus_zero),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
