/* Finding directives, and what they put into a plan. */
#include "planning.h"

#include "script/directive.h"
#include "script/expand.h"
#include "script/parse.h"
#include "script/setting.h"

#include <stdio.h>

#define STEP "// MEASURE: m\n// EXPECT: x < 1\n"
#define STEP_OUTLINE "measure m [x < 1]"

TEST(lit_directives)
{
	static const struct example examples[] = {
		{"RUN: a\ntext RUN:b  \nRUN:", "a|b|"},
		{"RUN: echo RUN: XFAIL: *", "echo RUN: XFAIL: *"},
		{"RUN: a\\\nRUN:b \\  \ncode\nXFAIL: *\nRUN:  c", "ab   c|xfail"},
		{"RUN: a\nEND. not yet\nRUN: b\n// THE END.  \nRUN: c", "a|b"},
		{"RUN: a %(line) \\\nRUN: %(line+2) %(line - 3) %(line )", "a 1  4 -1 %(line )"},
		{"RUN: a\nALLOW_RETRIES: 2", "a|retries 2"},
		{"RUN: a\nALLOW_RETRIES: 2\nALLOW_RETRIES: 3",
		 "!a.c:3: ALLOW_RETRIES: is given twice"},
		{"RUN: a\nALLOW_RETRIES: many", "!a.c:2: ALLOW_RETRIES: 'many' is not a number"},
		{"", "!a.c:1: Test has no 'RUN:' line"},
		{"REQUIRES: absent", "!no 'RUN:' line"},
		{"\nRUN: a \\", "!a.c:2: unterminated 'RUN:'"},
		{"RUN: a \\\nDEFINE: %{x} = 1\nRUN: b", "!a.c:1: unterminated 'RUN:'"},
		{"RUN: a\nREQUIRES: linux && \\", "!a.c:2: unterminated 'REQUIRES:'"},
	};
	struct plan_context context = plain_context();

	assert_examples(&context, examples);
	context.python_config = true;
	assert_examples(&context, examples);
}

TEST(steps_and_their_settings)
{
	static const struct example examples[] = {
		{"RUN: a\nMEASURE: %t\nEXPECT: x < 1\nRUN: b\nEXPECT: y > 2\nREPEAT: 5\n" STEP,
		 "a|measure /out/dir/Output/a.c.tmp [x < 1] [y > 2] x5|b|" STEP_OUTLINE},
		{"MEASURE: a \\\nMEASURE: %(line)\nBASELINE: b\\\nBASELINE:%s\nEXPECT: x < "
		 "baseline",
		 "measure a  2 [x < baseline] against b/src/dir/a.c"},
		{"# SNIPPET: add %rax, %s\n# SNIPPET:\n# SNIPPET: nop\n# EXPECT: x < 1",
		 "snippet add %rax, %s\n\nnop [x < 1]"},
		{"LULL-MEASURE: m\nLULL-EXPECT: x < 1\nLULL-RUN: a", STEP_OUTLINE "|a"},
		{"MEASURE: echo RUN: END.\nEXPECT: x < 1", "measure echo RUN: END. [x < 1]"},
		{"DEFINE: %{n} = 7\nMEASURE: m\nEXPECT: x == %{n}ms +- 5%\nREPEAT: %{n}",
		 "measure m [x == 7ms +- 5%] x7"},
		{"RUN: a\nTIMING-SENSITIVE.\nCPUS: all\nLOCK: p, q\nLOCK: p",
		 "a|sensitive|cpus -1|lock p|lock q"},
		{STEP "END.\nEXPECT: y < 1\nExpect: y < 1", STEP_OUTLINE},
		{"\nMEASURE: m\n" STEP, "!a.c:2: the step has no EXPECT:"},
		{"SNIPPET: a\n\nSNIPPET: b\nEXPECT: x < 1", "!a.c:1: the step has no EXPECT:"},
		{"RUN: a\nEXPECT: x < 1", "!a.c:2: EXPECT: has no step"},
		{"REPEAT: 5\n" STEP, "!a.c:1: REPEAT: has no step"},
		{"MEASURE:\nEXPECT: x < 1", "!a.c:1: MEASURE: there is nothing to measure"},
		{STEP "EXPECT: x < 1,5ms", "!a.c:3: EXPECT: 'x < 1,5ms'"},
		{STEP "TRIM: none\nTRIM: low", "!a.c:4: TRIM: is given twice in one step"},
		{STEP "CPUS: 0", "!a.c:3: CPUS: '0' is not 'all' or a number"},
		{"SNIPPET: nop\nEXPECT: x < 1\nSAMPLES: google-benchmark", "!its own samples"},
		{"REQUIRES: pmu\n" STEP "EXPECT: x <", "!a.c:4: EXPECT"},
		{"REQUIRES: pmu\nMEASURE: m\nEXPECT: x < %{pmu-limit}", "unsupported: pmu"},
	};
	struct plan_context context = plain_context();

	assert_examples(&context, examples);
}

TEST(every_comment_style)
{
	static const char *const styles[][2] = {
		{"", ""},
		{"// ", ""},
		{"//", ""},
		{"\t///<\t", ""},
		{"# ", ""},
		{";; ", ""},
		{"! ", ""},
		{"!$ ", ""},
		{"C     ", ""},
		{"c ", ""},
		{"* ", ""},
		{"-- ", ""},
		{"% ", ""},
		{"@ ", ""},
		{"dnl ", ""},
		{"' ", ""},
		{".. ", ""},
		{":: ", ""},
		{"\"\"\"", ""},
		{"REM ", ""},
		{"/* ", " */"},
		{"/**", "*/"},
		{"<!-- ", " -->"},
		{"(* ", " *)"},
		{"{- ", " -}"},
		{"//\u00a0", ""},
		{"f(\"//\"); // ", ""},
		{"x = 1  # ", ""},
		{"nop ; ", ""},
		{"int x; /* ", " */"},
		{"#include <a.h> // ", ""},
	};
	static const char *const endings[] = {"\n", "\r\n", " \t\r\n", "\r"};
	static const char *const lines[] = {"RUN: a \\",   "RUN: b",        "XFAIL: *",
					    "MEASURE:\tm", "EXPECT: x < 1", "TIMING-SENSITIVE.",
					    "END.",        "RUN: c"};
	struct plan_context context = plain_context();

	for (size_t style = 0; style < COUNT_OF(styles); style++) {
		for (size_t form = 0; form < 2 * COUNT_OF(endings); form++) {
			struct buf script = {0};

			buf_add_text(&script, form % 2 ? "\ufeff" : "");
			for (size_t i = 0; i < COUNT_OF(lines); i++)
				buf_printf(&script, "%s%s%s%s", styles[style][0], lines[i],
					   styles[style][1], endings[form / 2]);
			assert_outline(&context, script.data,
				       "a  b|" STEP_OUTLINE "|xfail|sensitive");
			buf_clear(&script);
		}
	}
	assert_outline(&context, "/* caf\xe9\n * MEASURE: ls a/*/\n * EXPECT: x < 1 */",
		       "measure ls a/*/ [x < 1]");
}

TEST(keywords_elsewhere_in_a_line_are_text)
{
	static const struct example examples[] = {
		{"RUN: a\n// see EXPECT: x < 1\nputs(\"// MEASURE: m\");\nx = 1; LOCK: y", "a"},
		{"RUN: a\nCHECK: # MEASURE: m\n// like // EXPECT: x\n\"CPUS: 2\"\nCOM: LOCK: x",
		 "a"},
		{"RUN: echo # MEASURE: m", "echo # MEASURE: m"},
	};
	struct plan_context context = plain_context();

	assert_examples(&context, examples);
}

TEST(filecheck_prefixes_are_not_keywords)
{
	static const struct example examples[] = {
		{"RUN: f --check-prefix=EXPECT\nEXPECT: text \\", "f --check-prefix=EXPECT"},
		{"MEASURE: text\nLOCK: x\nRUN: f -check-prefixes 'LOCK',\\\nRUN:MEASURE",
		 "f -check-prefixes 'LOCK',MEASURE"},
		{"DEFINE: %{p} = CPUS\nRUN: f --check-prefix=%{p}\nCPUS: 2",
		 "f --check-prefix=CPUS"},
		{"RUN: f %if mac %{--check-prefix=TRIM%}\nTRIM: text", "f"},
		{"RUN: f --check-prefix=EXPECT\nMEASURE: m\nEXPECT: text\nLULL-EXPECT: x < 1",
		 "f --check-prefix=EXPECT|" STEP_OUTLINE},
		{"RUN: f --check-prefix=EXPECTED\nEXPECTED: text\n" STEP,
		 "f --check-prefix=EXPECTED|" STEP_OUTLINE},
		{"RUN: f --check-prefix=LOCK\nLOCK: RUN: g", "f --check-prefix=LOCK|g"},
		{"RUN: f --check-prefix=LULL-OUT\nLULL-OUT: text", "f --check-prefix=LULL-OUT"},
		{"RUN: f --check-prefix=EXPECT\n" STEP, "!write LULL-EXPECT:"},
		{"RUN: f --check-prefix=EXPECT-A\nEXPECT: text", "!has no step"},
	};
	struct plan_context context = plain_context();

	assert_examples(&context, examples);
}

TEST(files_written_for_lit_are_left_alone)
{
	static const struct example examples[] = {
		{"RUN: a\nEXPECT: text\nREPEAT:\nBASELINE: b \\\nVALIDATE: RUN: c", "a|c"},
		{"RUN: a\nLOCK:\nCPUS: as many as there are\nMeasure: m\nExpect: no crash", "a"},
		{"/* RUN: a */", "a */"},
		{"RUN: a\nCPUS: 2\nLOCK: gpu\nTIMING-SENSITIVE.", "a|sensitive|cpus 2|lock gpu"},
		{STEP, STEP_OUTLINE},
		{"RUN: a\nLULL-EXPECT: x < 1", "!has no step"},
		{"RUN: a\nMEASUER: m\nEXPECT: x < 1", "!a.c:2: 'MEASUER'"},
		{"RUN: a\nMEASUER: m\nEXPCET: x < 1", "!a.c:2: 'MEASUER'"},
		{"RUN: a\nTIME IT: m\nEXPECT: wall < 1s", "!a.c:3: EXPECT: has no step"},
		{"RUN: a\nEXPECT: x == 3\nPREPARE: to be surprised", "a"},
		{"RUN: a\nMEASURES: nothing\nEXPECTED: no crash", "a"},
		{"RUN: a\nLULL-CPUS: two", "!'two' is not"},
		{STEP "Expect: y < 1", "!not in capitals"},
	};
	struct plan_context context = plain_context();

	context.python_config = true;
	assert_examples(&context, examples);
}

TEST(near_misses_are_refused)
{
	static const struct example examples[] = {
		{STEP "// EXPECT : y < 1", "!a.c:3: 'EXPECT' has a space after it"},
		{STEP "// Expect: anything", "!a.c:3: 'Expect' is not in capitals"},
		{STEP "measure: other", "!write 'MEASURE:'"},
		{STEP "// EXPCT: anything", "!'EXPCT' is not a keyword, so this line"},
		{STEP "// EXPECTED: anything", "!write 'EXPECT:'"},
		{STEP "// expectation: y < 1", "!write 'EXPECT:'"},
		{STEP "// Prepare: rm -f out", "!write 'PREPARE:'"},
		{STEP "// for: n = 1 2", "!write 'FOR:'"},
		{STEP "// EXPECT y < 1", "!lacks its colon"},
		{STEP "// EXPECT; y < 1", "!lacks its colon"},
		{STEP "// EXPECT\uff1a y < 1", "!lacks its colon"},
		{STEP "int y; /* Warm-up: 3 */", "!write 'WARMUP:'"},
		{STEP "// RUN : a", "!write 'RUN:'"},
		{STEP "// REQUIRE: linux", "!write 'REQUIRES:'"},
		{STEP "// Define: %{x} = 1", "!write 'DEFINE:'"},
		{STEP "// LULL_EXPECT: y < 1", "!write 'EXPECT:'"},
		{"RUN: a\n// MESURE: m\n// EXPECT: x < 1", "!a.c:2: 'MESURE'"},
		{"RUN: a\n// Measure: m\n// Expect: x < 1", "!a.c:2: 'Measure'"},
		{"// Run: %t", "!write 'RUN:'"},
		{"RUN: a\n// TIMING-SENSITIVE", "!lacks its full stop"},
		{"RUN: a\n// TIMING-SENSITIVE: it sleeps", "!write 'TIMING-SENSITIVE.'"},
		{"RUN: a\n// TIMING_SENSITIVE.", "!write 'TIMING-SENSITIVE.'"},
		{"RUN: a\n// LULL-BUDGET: 5s", "!a.c:2: 'LULL-BUDGET' is not a keyword of lull"},
	};
	struct plan_context context = plain_context();

	assert_examples(&context, examples);
}

TEST(prose_and_code_are_not_near_misses)
{
	static const char *const lines[] = {
		"// Expected: about ten milliseconds",
		"// EXPECT lines come last",
		"// expect n > 0",
		"// Requires: a quiet machine",
		"// CLOCK: monotonic",
		"// EXAMPLES: see below",
		"// REPORT: to the list",
		"// FEATURE: sleeping",
		"// Timing-sensitive code follows",
		"repeat: n++;",
		"    samples: list[float] = []",
		"except: pass",
		"REPEAT=5",
		"EXPECT(n < 5);",
		"#define WARMUP 3",
		"lull-sample: x 5ms",
		"// lull-sample: %s %fms",
		"LULL_CPUS=2",
	};
	struct plan_context context = plain_context();

	for (size_t i = 0; i < COUNT_OF(lines); i++) {
		char script[100];

		snprintf(script, sizeof(script), STEP "%s", lines[i]);
		assert_outline(&context, script, STEP_OUTLINE);
	}
	assert_outline(&context, "RUN: a\n// Expect: no crash", "a");
}

TEST(defaults_and_preamble)
{
	struct plan_context context = plain_context();
	struct strlist defaults = {0}, preamble = {0};
	struct error err;

	strlist_split(&defaults, "repeat=7|Cpus=2|expect=y < 2|samples=google-benchmark", "|");
	context.defaults = &defaults;
	assert_outline(&context, STEP "REPEAT: 3\nSNIPPET: nop\nCPUS: 1",
		       "measure m [y < 2] [x < 1] x3|snippet nop [y < 2] x7|cpus 1");
	strlist_add(&preamble, "cd %S");
	context.preamble = &preamble;
	assert_outline(&context, "", "cd /src/dir|cpus 2");
	assert_int_equal(plan_check_default("trim", "both 20%", &err), 0);
	assert_int_equal(plan_check_default("timing-sensitive", "yes", &err), 0);
	assert_int_equal(plan_check_default("repeat", "often", &err), -1);
	assert_int_equal(plan_check_default("repaet", "5", &err), -1);
	assert_contains(err.text, "did you mean 'repeat'");
	strlist_clear(&defaults);
	strlist_clear(&preamble);
}

TEST(limits_and_bytes_that_are_not_text)
{
	static const char nul[] = "\0\nRUN: a\0b", utf16[] = "\xff\xfeR\0U\0N\0:\0";
	struct plan_context context = plain_context();
	struct buf script = {0};
	struct error err;
	struct plan plan;

	assert_int_equal(plan_parse(&plan, nul, sizeof(nul) - 1, &context, &err), -1);
	assert_contains(err.text, "a.c:2: RUN: the line holds a NUL");
	assert_int_equal(plan_parse(&plan, utf16, sizeof(utf16) - 1, &context, &err), -1);
	assert_contains(err.text, "save it as UTF-8");
	buf_printf(&script, "RUN: a%*sb", COMMAND_LIMIT, "");
	assert_outline(&context, script.data, "!limit of 256 KiB");
	buf_truncate(&script, 0);
	while (script.length < DIRECTIVE_TEXT_LIMIT + COMMAND_LIMIT)
		buf_printf(&script, "RUN: a%*sb\n", COMMAND_LIMIT / 2, "");
	assert_outline(&context, script.data, "!limit of 2 MiB in all");
	buf_truncate(&script, 0);
	for (int i = 0; i <= DIRECTIVE_LIMIT; i++)
		buf_add_text(&script, "RUN:\n");
	assert_outline(&context, script.data, "!limit of 20000 directives");
	buf_clear(&script);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lit_directives),
		cmocka_unit_test(steps_and_their_settings),
		cmocka_unit_test(every_comment_style),
		cmocka_unit_test(keywords_elsewhere_in_a_line_are_text),
		cmocka_unit_test(filecheck_prefixes_are_not_keywords),
		cmocka_unit_test(files_written_for_lit_are_left_alone),
		cmocka_unit_test(near_misses_are_refused),
		cmocka_unit_test(prose_and_code_are_not_near_misses),
		cmocka_unit_test(defaults_and_preamble),
		cmocka_unit_test(limits_and_bytes_that_are_not_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
