#include "testing.h"

#include "judge/excuse.h"
#include "judge/standing.h"

/* One letter for each round: Pass, Fail, or a doubt from Spread or Interference. */
static struct standing after(const char *rounds)
{
	struct standing standing = {0};

	for (unsigned i = 0; rounds[i]; i++) {
		if (rounds[i] == 'P' || rounds[i] == 'F')
			standing_add_round(&standing, i + 1,
					   rounds[i] == 'P' ? CODE_PASS : CODE_FAIL, DOUBT_NONE);
		else
			standing_add_round(&standing, i + 1, CODE_INCONCLUSIVE,
					   rounds[i] == 'S' ? DOUBT_SPREAD : DOUBT_INTERFERENCE);
	}
	return standing;
}

TEST(a_failure_needs_two_rounds_and_outweighs_one_pass)
{
	const struct {
		const char *rounds;
		enum code code;
		bool open;
	} cases[] = {
		{"P", CODE_PASS, false},        {"F", CODE_INCONCLUSIVE, true},
		{"FF", CODE_FAIL, false},       {"FP", CODE_INCONCLUSIVE, true},
		{"FPP", CODE_PASS, false},      {"FPF", CODE_FAIL, false},
		{"I", CODE_INCONCLUSIVE, true}, {"II", CODE_INCONCLUSIVE, false},
		{"SP", CODE_PASS, false},       {"FII", CODE_INCONCLUSIVE, true},
		{"FIIF", CODE_FAIL, false},     {"FIII", CODE_INCONCLUSIVE, false},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct standing standing = after(cases[i].rounds);

		assert_int_equal(standing_code(&standing), cases[i].code);
		assert_int_equal(standing_is_open(&standing, true), cases[i].open);
	}
}

TEST(without_patience_only_a_failure_earns_another_round)
{
	struct standing doubted = after("I"), failed = after("F");

	assert_false(standing_is_open(&doubted, false));
	assert_true(standing_is_open(&failed, false));
}

TEST(a_round_that_gave_a_code_is_never_pooled_with_the_next)
{
	struct standing standing = {0};

	standing_add_round(&standing, 1, CODE_INCONCLUSIVE, DOUBT_SHARED_CORE);
	standing_add_round(&standing, 2, CODE_INCONCLUSIVE, DOUBT_SHARED_CORE);
	standing_add_round(&standing, 3, CODE_FAIL, DOUBT_NONE);
	assert_int_equal(standing.pooled_from, 1);
	assert_int_equal(standing.shared_since, 0);
}

TEST(looks_are_few_and_end_at_the_most_repeats)
{
	const unsigned expected[] = {10, 15, 23, 35, 53, 80, 100};
	struct step step = {.repeat_min = 10, .repeat_max = 100};
	unsigned look = 0;

	for (size_t i = 0; i < COUNT_OF(expected); i++) {
		look = standing_next_look(&step, look);
		assert_int_equal(look, expected[i]);
	}
	assert_int_equal(standing_next_look(&(struct step){.repeat_min = 3, .repeat_max = 3}, 0),
			 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_failure_needs_two_rounds_and_outweighs_one_pass),
		cmocka_unit_test(without_patience_only_a_failure_earns_another_round),
		cmocka_unit_test(a_round_that_gave_a_code_is_never_pooled_with_the_next),
		cmocka_unit_test(looks_are_few_and_end_at_the_most_repeats),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
