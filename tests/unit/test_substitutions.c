/* Standard and suite substitutions, DEFINE, %if, and Python's patterns. */
#include "planning.h"

#include "script/condition.h"
#include "script/python_regex.h"

#include <stdlib.h>

TEST(standard_substitutions)
{
	static const struct example examples[] = {
		{"RUN: %s %S %p", "/src/dir/a.c /src/dir /src/dir"},
		{"RUN: %t.o %T/x", "/out/dir/Output/a.c.tmp.o /out/dir/Output/x"},
		{"RUN: %/s %:S %/et", "/src/dir/a.c src/dir /out/dir/Output/a.c.tmp"},
		{"RUN: %basename_t %{t:stem} %{s:basename}", "a.c a.c a.c"},
		{"RUN: %{pathsep}%{fs-sep}%{fs-src-root}%{fs-tmp-root}", ":///"},
		{"RUN: %{S:real} %{/T:real}", "/src/dir /out/dir/Output"},
		{"RUN: %%s %%%S 5% %d %{readfile:%S}", "%s %/src/dir 5% %d %{readfile:/src/dir}"},
	};
	struct plan_context context = plain_context();

	assert_examples(&context, examples);
	context.source = "/a@b/c";
	assert_outline(&context, "RUN: %{/S:regex_replacement}", "'/a\\@b'");
}

TEST(paths_stay_one_literal_word)
{
	struct substitution include = {"%inc", "/my lib", .is_path = true};
	struct plan_context context = plain_context();

	context.substitutions = &include;
	context.substitution_count = 1;
	context.source = "/a b/100%tea";
	assert_outline(&context, "RUN: %s \"%s\" '%S' \\\"%S/* -I%inc",
		       "'/a b/100%tea' \"/a b/100%tea\" '/a b' \\\"'/a b'/* -I'/my lib'");
	context.source = "/it's/$x";
	assert_outline(&context, "RUN: \"%S\" '%S' \"%{s:basename}\"",
		       "\"/it's\" '''/it'\"'\"'s''' \"\"'$x'\"\"");
	context.recursion_limit = 3;
	context.source = "/%t/a";
	assert_outline(&context, "RUN: %S", "/%t");
}

TEST(branches)
{
	static const struct example examples[] = {
		{"RUN: a %if linux %{b%} c %if mac %{d%} e", "a b c  e"},
		{"RUN: %if mac || !linux %{a%}  %else  %{b %S%}", "b /src/dir"},
		{"RUN: %if linux %{%if mac %{a%} %else %{b%}%} %else %{c%}", "b"},
		{"RUN: %if linux %{a\\\nRUN: %} %%if x %} %iffy", "a  %if x %} %iffy"},
		{"\nRUN: %if linux", "!a.c:2: RUN: '%{' is missing after %if"},
		{"RUN: %if linux %{a", "!'%}' is missing"},
		{"RUN: %if linux %{a%} %else b", "!'%{' is missing after %else"},
		{"RUN: %if mac %{%if a b %{%}%}", "!bad condition 'a b'"},
	};
	struct plan_context context = plain_context();
	struct buf deep = {0};

	assert_examples(&context, examples);
	buf_add_text(&deep, "RUN:");
	for (int i = 0; i <= NESTING_LIMIT; i++)
		buf_add_text(&deep, "%if a %{");
	assert_outline(&context, deep.data, "!deeper than the limit");
	buf_clear(&deep);
}

TEST(definitions)
{
	static const struct example examples[] = {
		{"DEFINE: %{a} = 1\nDEFINE: %{b}=%{a} %cc=\\1\nRUN: %{b}\nREDEFINE: %{a} =\nRUN: "
		 "%{b}",
		 "1 cc /src/dir=\\1|cc /src/dir=\\1"},
		{"DEFINE: %{a} = %{b}\nDEFINE: %{b} = 1\nREDEFINE: %{a} = %{b}\nRUN: %{a}", "%{b}"},
		{"DEFINE: %{a} = x   \\\nDEFINE:   %(line) %%s\nRUN: %{a}", "x 2 %s"},
		{"RUN: %{opt}\nREDEFINE: %{opt} = -O0\nRUN: %{opt}", "-O2|-O0"},
		{"DEFINE: \\\nDEFINE: %{a} \\\nDEFINE: = 1\nRUN: %{a}", "1"},
		{"RUN: a\nDEFINE: %{opt} = 1", "!a.c:2: DEFINE: %{opt} is already defined"},
		{"RUN: a\nREDEFINE: %{b} = 1", "!%{b} is not defined yet"},
		{"RUN: a\nDEFINE: %{part} = 1", "!part of the suite's substitution"},
		{"RUN: a\nDEFINE: %{pathsep} = 1", "!standard substitution"},
		{"RUN: a\nDEFINE: %{1} = 1", "!is not a name"},
		{"RUN: a\nDEFINE: %{a}", "!'=' is missing"},
		{"RUN: a\nDEFINE: %{a} = \\\nDEFINE:", "!a.c:3: DEFINE: the line before"},
	};
	struct substitution suite[] = {
		{.pattern = "%{opt}", .replacement = "-O2", .is_regex = true},
		{.pattern = "%cc", .replacement = "cc %S"},
		{.pattern = "<%{part}>", .replacement = ""},
	};
	struct plan_context context = plain_context();

	context.substitutions = suite;
	context.substitution_count = COUNT_OF(suite);
	assert_examples(&context, examples);
}

TEST(recursion_and_growth_are_bounded)
{
	const char *chain = "DEFINE: %{a} = %{b}\nDEFINE: %{b} = %%s\nRUN: %{a}";
	struct plan_context context = plain_context();
	struct buf doubling = {0};

	buf_add_text(&doubling, "DEFINE: %{a0} = ................................\n");
	for (int i = 1; i <= 40; i++)
		buf_printf(&doubling, "DEFINE: %%{a%d} = %%{a%d}%%{a%d}\n", i, i - 1, i - 1);

	size_t defined = doubling.length;

	buf_add_text(&doubling, "RUN: %{a40}");
	assert_outline(&context, doubling.data, "!longer than the limit of 256 KiB");
	buf_truncate(&doubling, defined);
	for (int i = 0; i < 70; i++)
		buf_add_text(&doubling, "RUN: %{a12}\n");
	assert_outline(&context, doubling.data, "!limit of 8 MiB in all");
	buf_clear(&doubling);
	context.recursion_limit = 2;
	assert_outline(&context, chain, "%s");
	context.recursion_limit = 1;
	assert_outline(&context, chain, "!recursion limit of 1");
	context.recursion_limit = 0;
	assert_outline(&context, "RUN: a", "a");
}

TEST(patterns_and_templates_are_pythons)
{
	static const char *const cases[][4] = {
		{"(?<!-)\\bopt\\b(?![-.])", "/bin/opt", "opt -opt opt.ll", "/bin/opt -opt opt.ll"},
		{" clang ", " cc ", "clang x", "cc x"},
		{"\\bnot\\b", "-", "\u00e9not not", "\u00e9not -"},
		{"^a", "b", "a", "a"},
		{"ab{,2}c", "-", "ac abbc abbbc", "- - abbbc"},
		{"a{x}{}", "-", "a{x}{}", "-"},
		{"a\\Z", "-", "a a", "a -"},
		{"\\u00e9+\\x41", "-", "\u00e9\u00e9A", "-"},
		{"a\\vb", "-", "a\fb a\vb", "a\fb -"},
		{"[[:digit:]]", "-", "1 d]", "1 -"},
		{"(?i)abc", "-", "ABC", "-"},
		{"long|b", "-", "b", "-"},
		{"(?<=a)x*", "-", "axb ab", "a-b a-b"},
		{"%f\\((\\w+)(,)?(?P<n>\\d)?\\)", "\\g<n>\\1\\2\\g<1>0", "%f(a,1) %f(b)",
		 "1a,a0 bb0"},
		{"x", "\\t\\\\\\&\\101\\g<0>", "a x", "a \t\\\\&Ax"},
		{"x", "\\1", "x", "!unknown group"},
		{"x", "\\q", "x", "!bad escape"},
		{"x(", "", "x", "!bad regular expression"},
		{"(a+)+$", "", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab", "!too much work"},
	};
	struct plan_context context = plain_context();

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct substitution rule = {(char *)cases[i][0], (char *)cases[i][1], true, true,
					    false};
		char *script = xasprintf("RUN:%s", cases[i][2]);

		context.substitutions = &rule;
		context.substitution_count = 1;
		assert_outline(&context, script, cases[i][3]);
		free(script);
	}
}

TEST(a_pattern_is_compiled_only_when_it_may_match)
{
	struct python_regex *entry = python_regex_get("(?<!\\.)\\bllvm\\-as\\b");
	struct error err;

	assert_int_equal(python_regex_search(entry, "llvm-dis", 8, 0, &err), 0);
	assert_null(entry->regex.code);
	assert_int_equal(python_regex_search(entry, "llvm-as", 7, 0, &err), 1);
	assert_ptr_equal(python_regex_get(entry->pattern), entry);
}

TEST(skipping_a_pattern_never_loses_a_match)
{
	static const char *const pieces[] = {"a", "b", "ab", "\\.", ".", "*",   "+",    "?",
					     "|", "(", ")",  "(?!", "{", "{2}", "[a(]", "\\b"};
	uint64_t seed = 1;
	struct error err;
	int matches = 0;

	for (int i = 0; i < 5000; i++) {
		struct buf pattern = {0};
		struct regex plain;
		char text[8];

		for (uint32_t count = 1 + random_below(&seed, 5); count--;)
			buf_add_text(&pattern, pieces[random_below(&seed, COUNT_OF(pieces))]);
		for (size_t at = 0; at < sizeof(text); at++)
			text[at] = "aab.{"[random_below(&seed, 5)];
		if (python_regex_compile(&plain, pattern.data, 0, &err) == 0) {
			int found = regex_search(&plain, text, sizeof(text), 0, &err);

			if (python_regex_search(python_regex_get(pattern.data), text, sizeof(text),
						0, &err) != found)
				fail_msg("%s on %.8s", pattern.data, text);
			matches += found;
		}
		regex_clear(&plain);
		buf_clear(&pattern);
	}
	assert_true(matches > 500);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(standard_substitutions),
		cmocka_unit_test(paths_stay_one_literal_word),
		cmocka_unit_test(branches),
		cmocka_unit_test(definitions),
		cmocka_unit_test(recursion_and_growth_are_bounded),
		cmocka_unit_test(patterns_and_templates_are_pythons),
		cmocka_unit_test(a_pattern_is_compiled_only_when_it_may_match),
		cmocka_unit_test(skipping_a_pattern_never_loses_a_match),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
