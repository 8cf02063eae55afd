#include "testing.h"

#include "builtin/diff_lines.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
	LONGEST = 12
};

/* One line for each letter. */
static struct diff_side side_of(const char *name, const char *letters)
{
	static const char lines[] = "a\nb\nc\nd\ne\nf\ng\nh\n";
	struct diff_side side = {.name = name};

	for (; *letters; letters++)
		*APPEND(side.lines, side.count) =
			(struct diff_line){lines + 2 * (*letters - 'a'), 2};
	return side;
}

static char *diff_of(const char *left, const char *right, bool unified, size_t context)
{
	struct diff_side sides[2] = {side_of("L", left), side_of("R", right)};
	struct buf out = {0};

	assert_int_equal(diff_lines(sides, unified, context, &out), strcmp(left, right) != 0);
	free(sides[0].lines);
	free(sides[1].lines);
	return buf_detach(&out);
}

static void expect_diff(const char *left, const char *right, bool unified, size_t context,
			const char *wanted)
{
	char *text = diff_of(left, right, unified, context);

	assert_string_equal(text, wanted);
	free(text);
}

TEST(unified_form)
{
	expect_diff("abc", "abc", true, 3, "");
	expect_diff("", "a", true, 3, "--- L\n+++ R\n@@ -0,0 +1 @@\n+a\n");
	expect_diff("abcdef", "hbcde", true, 1,
		    "--- L\n+++ R\n@@ -1,2 +1,2 @@\n-a\n+h\n b\n@@ -5,2 +5 @@\n e\n-f\n");
}

TEST(context_form)
{
	expect_diff("abcd", "ahcde", false, 3,
		    "*** L\n--- R\n***************\n*** 1,4 ****\n  a\n! b\n  c\n  d\n"
		    "--- 1,5 ----\n  a\n! h\n  c\n  d\n+ e\n");
	expect_diff("ab", "a", false, 3,
		    "*** L\n--- R\n***************\n*** 1,2 ****\n  a\n- b\n--- 1 ----\n");
}

static size_t common_length(const char *a, const char *b)
{
	size_t table[LONGEST + 1][LONGEST + 1] = {{0}};

	for (size_t i = 0; a[i]; i++)
		for (size_t j = 0; b[j]; j++)
			table[i + 1][j + 1] = a[i] == b[j] ? table[i][j] + 1
							   : MAX(table[i][j + 1], table[i + 1][j]);
	return table[strlen(a)][strlen(b)];
}

/* Checks that a diff with full context holds both sides, and returns its unchanged lines. */
static size_t check_sides(const char *left, const char *right)
{
	char *text = diff_of(left, right, true, strlen(left));
	size_t unchanged = 0;

	for (const char *line = strstr(text, " @@\n") + 4; *line; line += 3) {
		if (*line != '+')
			assert_int_equal(line[1], *left++);
		if (*line != '-')
			assert_int_equal(line[1], *right++);
		unchanged += *line == ' ';
	}
	assert_false(*left || *right);
	free(text);
	return unchanged;
}

TEST(random_diffs_are_right_and_shortest)
{
	uint64_t seed = 7;

	for (int round = 0; round < 300; round++) {
		char sides[2][LONGEST + 1] = {{0}};

		for (int side = 0; side < 2; side++)
			for (uint32_t i = random_below(&seed, LONGEST + 1); i--;)
				sides[side][i] = (char)('a' + random_below(&seed, 3));
		if (strcmp(sides[0], sides[1]) != 0)
			assert_int_equal(check_sides(sides[0], sides[1]),
					 common_length(sides[0], sides[1]));
	}
}

TEST(a_huge_difference_is_one_replacement)
{
	char left[3000] = {0}, right[2000] = {0};

	memset(left, 'a', sizeof(left) - 1);
	memset(right, 'b', sizeof(right) - 1);
	left[0] = right[0] = left[sizeof(left) - 2] = right[sizeof(right) - 2] = 'c';
	assert_int_equal(check_sides(left, right), 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(unified_form),
		cmocka_unit_test(context_form),
		cmocka_unit_test(random_diffs_are_right_and_shortest),
		cmocka_unit_test(a_huge_difference_is_one_replacement),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
