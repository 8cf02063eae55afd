#include "cli/arguments.h"
#include "cli/flags.h"

#include "base/buf.h"
#include "testing.h"

struct chosen {
	bool succinct, verbose;
	unsigned jobs;
	double timeout_s;
	struct strlist parameters, operands;
	struct error err;
};

static const struct flag flags[] = {
	{"-s, --succinct", NULL, flag_on, offsetof(struct chosen, succinct), "help"},
	{"-v, --verbose", NULL, flag_on, offsetof(struct chosen, verbose), "help"},
	{"--verbose-off", NULL, flag_off, offsetof(struct chosen, verbose), "help"},
	{"-j, --workers", "N", flag_count, offsetof(struct chosen, jobs), "help"},
	{"--timeout", "SECONDS", flag_seconds, offsetof(struct chosen, timeout_s), "help"},
	{"-D", "TEXT", flag_append, offsetof(struct chosen, parameters), "help"},
	{"--update", NULL, flag_on, offsetof(struct chosen, verbose), "help"},
	{"--upload", NULL, flag_on, offsetof(struct chosen, verbose), "help"},
};

static enum flags_result read_line(const char *line, bool command_follows, struct chosen *chosen)
{
	struct flag_group group = FLAG_GROUP("All", flags, chosen);
	struct syntax syntax = {"usage", &group, 1, command_follows};
	struct strlist words = {0};

	*chosen = (struct chosen){0};
	strlist_add(&words, "lull");
	assert_int_equal(arguments_split(&words, line, &chosen->err), 0);

	enum flags_result result =
		flags_read(&syntax, (int)words.count, words.items, &chosen->operands, &chosen->err);

	strlist_clear(&words);
	return result;
}

/* Empties the list. */
static void assert_items(struct strlist *list, const char *expected)
{
	struct buf joined = {0};

	for (size_t i = 0; i < list->count; i++)
		buf_printf(&joined, "<%s>", list->items[i]);
	assert_string_equal(buf_text(&joined), expected);
	buf_clear(&joined);
	strlist_clear(list);
}

TEST(every_form_of_a_value_means_the_same)
{
	const char *const lines[] = {
		"-svj4",           "-s -v -j 4",      "-vv -s -j=4", "-svj 4",
		"--workers=4 -sv", "--workers 4 -sv", "-j9 -svj4",   "--succ --verbose --work 4"};

	for (size_t i = 0; i < COUNT_OF(lines); i++) {
		struct chosen chosen;

		assert_int_equal(read_line(lines[i], false, &chosen), FLAGS_READ);
		assert_true(chosen.succinct && chosen.verbose);
		assert_int_equal(chosen.jobs, 4);
	}
}

TEST(a_whole_name_wins_over_a_longer_one_that_it_starts)
{
	struct chosen chosen;

	assert_int_equal(read_line("--verbose", false, &chosen), FLAGS_READ);
	assert_true(chosen.verbose);
	assert_int_equal(read_line("-v --verbose-", false, &chosen), FLAGS_READ);
	assert_false(chosen.verbose);
	assert_int_equal(read_line("--verb", false, &chosen), FLAGS_BAD);
}

TEST(operands_mix_with_flags_until_two_dashes)
{
	struct chosen chosen;

	assert_int_equal(read_line("a -Dx=1 - -D y --timeout 250ms -- -s", false, &chosen),
			 FLAGS_READ);
	assert_items(&chosen.operands, "<a><-><-s>");
	assert_items(&chosen.parameters, "<x=1><y>");
	assert_near(chosen.timeout_s, 0.25, 1e-12);
	assert_false(chosen.succinct);
}

TEST(a_command_keeps_its_own_flags)
{
	struct chosen chosen;

	assert_int_equal(read_line("-s ls -v --help", true, &chosen), FLAGS_READ);
	assert_items(&chosen.operands, "<ls><-v><--help>");
	assert_false(chosen.verbose);
	assert_int_equal(read_line("-sh --nonsense", true, &chosen), FLAGS_HELP);
}

TEST(mistakes_are_named)
{
	const char *const cases[][2] = {
		{"--wrokers=2", "unknown flag --wrokers; did you mean --workers?"},
		{"-sx", "unknown flag -sx"},
		{"--up", "ambiguous: it starts both --update and --upload"},
		{"-j", "-j needs a value"},
		{"--timeout -v", "--timeout needs a value"},
		{"-j0", "-j: expected a whole number above 0, not '0'"},
		{"--timeout -1", "expected seconds"},
		{"--timeout 3KiB", "expected seconds"},
		{"--verbose=yes", "--verbose takes no value"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct chosen chosen;

		assert_int_equal(read_line(cases[i][0], false, &chosen), FLAGS_BAD);
		assert_contains(chosen.err.text, cases[i][1]);
	}
}

TEST(words_are_split_as_a_shell_does)
{
	struct strlist words = {0};
	struct error err;

	assert_int_equal(arguments_split(&words, " a\\ b 'c \\d'\"e\\\"\\f\" '' $x\t*\n", &err), 0);
	assert_items(&words, "<a b><c \\de\"\\f><><$x><*>");
	assert_int_equal(arguments_split(&words, "'open", &err), -1);
	assert_contains(err.text, "quote");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_form_of_a_value_means_the_same),
		cmocka_unit_test(a_whole_name_wins_over_a_longer_one_that_it_starts),
		cmocka_unit_test(operands_mix_with_flags_until_two_dashes),
		cmocka_unit_test(a_command_keeps_its_own_flags),
		cmocka_unit_test(mistakes_are_named),
		cmocka_unit_test(words_are_split_as_a_shell_does),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
