/* REQUIRES, UNSUPPORTED and XFAIL. */
#include "planning.h"

#include "script/condition.h"
#include "script/requirements.h"

TEST(conditions_choose_the_outcome)
{
	static const struct example examples[] = {
		{"RUN: a\nREQUIRES: linux, true,, c++17", "a"},
		{"RUN: a\nREQUIRES: mac, linux\nREQUIRES: !linux", "unsupported: mac, !linux"},
		{"RUN: a\nREQUIRES: Linux", "unsupported: Linux"},
		{"RUN: a\nREQUIRES: mac || \\\nREQUIRES: lin\\\nREQUIRES: ux", "a"},
		{"RUN: a\nUNSUPPORTED: mac, linux && c++17", "unsupported: linux && c++17"},
		{"RUN: a\nUNSUPPORTED: target={{.*}}-pc", "unsupported: target={{.*}}-pc"},
		{"RUN: a\nUNSUPPORTED: {{lin}}, {{inux}}, c.{{.}}17", "a"},
		{"RUN: a\nREQUIRES: c++{{1|17|20}}", "a"},
		{"RUN: a\nXFAIL: mac", "a"},
		{"RUN: a\nXFAIL: mac, *", "a|xfail"},
		{"RUN: a\nREQUIRES: *", "!a.c:2: REQUIRES: bad condition '*'"},
		{"RUN: a\nXFAIL: linux || a b", "!expected '&&' or '||' before 'b'"},
		{"RUN: a\nXFAIL: (linux", "!or ')' at the end"},
		{"RUN: a\nXFAIL: linux & mac", "!before '& mac'"},
		{"RUN: a\nXFAIL: {{a{1,2}b}}", "!bad condition '{{a{1'"},
		{"RUN: a\nREQUIRES: mac\nXFAIL: {{(}}", "!a.c:3: XFAIL: bad condition"},
	};
	struct plan_context context = plain_context();

	assert_examples(&context, examples);
}

TEST(a_limited_run_takes_the_tests_that_need_the_features)
{
	struct plan_context context = plain_context();
	struct strlist limits = {0};

	strlist_add(&limits, "c++17");
	context.required_features = &limits;
	assert_outline(&context, "RUN: a\nREQUIRES: c++17", "a");
	assert_outline(&context, "RUN: a\nREQUIRES: c++17 || linux", "unsupported: c++17");
	assert_outline(&context, "RUN: a", "unsupported: c++17");
	strlist_clear(&limits);
}

/* Writes an operand, or operands that precedence alone has to group, and returns its value. */
static bool generate(struct buf *out, uint64_t *seed, int depth)
{
	bool any = false, all = true;

	for (uint32_t operands = 1 + random_below(seed, 4); operands--;) {
		bool negated = random_below(seed, 3) == 0, value = random_below(seed, 2);

		buf_add_text(out, negated ? "!" : "");
		if (depth && random_below(seed, 3) == 0) {
			buf_add_char(out, '(');
			value = generate(out, seed, depth - 1);
			buf_add_char(out, ')');
		} else {
			buf_add_text(out, value ? "linux" : "mac");
		}
		all = all && value != negated;
		if (operands && random_below(seed, 2)) {
			buf_add_text(out, "&&");
			continue;
		}
		buf_add_text(out, operands ? " || " : "");
		any = any || all;
		all = true;
	}
	return any;
}

TEST(generated_conditions_have_their_known_value)
{
	uint64_t seed = 1;
	struct error err;

	for (int i = 0; i < 2000; i++) {
		struct buf text = {0};
		bool value = generate(&text, &seed, 3);

		if (condition_evaluate(text.data, plain_context().features, &err) != value)
			fail_msg("%s is not %d", text.data, value);
		buf_clear(&text);
	}
}

TEST(nesting_is_limited)
{
	char text[NESTING_LIMIT + 2] = "";
	struct error err;

	memset(text, '(', NESTING_LIMIT + 1);
	assert_int_equal(condition_evaluate(text, NULL, &err), -1);
	assert_contains(err.text, "deeper than the limit");
}

TEST(used_features_are_listed_once)
{
	const char *script = "REQUIRES: a && !(b), a\nXFAIL: *, t={{x|y}}\nEND.\nXFAIL: late";
	struct strlist names = {0};

	plan_used_features(script, strlen(script), &names);
	assert_int_equal(names.count, 3);
	assert_true(strlist_has(&names, "a") && strlist_has(&names, "b"));
	assert_true(strlist_has(&names, "t={{x|y}}"));
	strlist_clear(&names);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(conditions_choose_the_outcome),
		cmocka_unit_test(a_limited_run_takes_the_tests_that_need_the_features),
		cmocka_unit_test(generated_conditions_have_their_known_value),
		cmocka_unit_test(nesting_is_limited),
		cmocka_unit_test(used_features_are_listed_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
