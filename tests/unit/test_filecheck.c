#include "filecheck_case.h"
#include "testing.h"

#include <stdlib.h>

static void expect_bytes(int status, const char *flags, const char *checks, const char *input,
			 size_t length, const char *message)
{
	struct buf said = {0};
	int got = filecheck_case(flags, checks, input, length, &said);

	if (got != status || (message ? !strstr(buf_text(&said), message) : said.length > 0))
		fail_msg("%s\n%.300s\ngave %d, not %d with '%s':\n%s", flags, checks, got, status,
			 message ? message : "", buf_text(&said));
	buf_clear(&said);
}

/* A pass is silent unless `message` is given. */
static void expect(int status, const char *flags, const char *checks, const char *input,
		   const char *message)
{
	expect_bytes(status, flags, checks, input, strlen(input), message);
}

static void passes(const char *flags, const char *checks, const char *input)
{
	expect(FILECHECK_MATCHED, flags, checks, input, NULL);
}

static void fails(const char *flags, const char *checks, const char *input, const char *message)
{
	expect(FILECHECK_MISMATCHED, flags, checks, input, message);
}

static void refused(const char *flags, const char *checks, const char *message)
{
	expect(FILECHECK_INVALID, flags, checks, "input\n", message);
}

/* Appends `part` that many times, and returns all the text so far. */
static const char *repeat(struct buf *text, const char *part, size_t times)
{
	while (times--)
		buf_add_text(text, part);
	return buf_text(text);
}

TEST(order_and_lines)
{
	passes("", "CHECK: a\nCHECK: b", "a b");
	fails("", "CHECK: b\nCHECK: a", "a b", "checks:2:8: error: CHECK: expected string not");
	passes("", "CHECK: a\nCHECK-SAME: b\nCHECK-NEXT: c\nCHECK-EMPTY:", "a b\nc\n\nd\n");
	fails("", "CHECK: a\nCHECK-NEXT: b", "a b\nb\n", "is on the same line");
	fails("", "CHECK: a\nCHECK-NEXT: b", "a\n\nb\n", "is not on the line after");
	fails("", "CHECK: a\nCHECK-SAME: b", "a\nb\n", "is not on the same line");
	fails("", "CHECK: a\nCHECK-EMPTY:", "a\n \n\n", "is not on the line after");
	passes("", "CHECK-COUNT-3: a\nCHECK-NOT: a", "a a\na\n");
	fails("", "CHECK-COUNT-3: a", "a a\n", "(3 out of 3)");
	passes("", "CHECK-COUNT-2147483647: {{a*}}", "b\n");
}

TEST(not_covers_the_gap_between_matches)
{
	passes("", "CHECK: a\nCHECK-NOT: x\nCHECK: b", "x a b x");
	fails("", "CHECK: a\nCHECK-NOT: x\nCHECK: b", "a x b", "excluded string found");
	fails("", "CHECK: a\nCHECK-NOT: x", "a\n\nx", "<stdin>:3:1: note: found here");
	passes("--implicit-check-not=warning", "CHECK: warning: a", "warning: a\n");
	fails("--implicit-check-not warning", "CHECK: warning: a", "warning: a\nwarning: b\n",
	      "--implicit-check-not: excluded");
	passes("--implicit-check-not=x", "no directive", "a\n");
}

TEST(dags_match_in_any_order_without_overlap)
{
	passes("", "CHECK-DAG: b\nCHECK-DAG: a\nCHECK: c", "a b c");
	fails("", "CHECK-DAG: b\nCHECK-DAG: a\nCHECK: c", "a c b", "checks:3:8: error");
	passes("", "CHECK-DAG: ab\nCHECK-DAG: b", "ab b");
	fails("", "CHECK-DAG: ab\nCHECK-DAG: b", "ab", "checks:2:12: error");
	passes("--allow-deprecated-dag-overlap", "CHECK-DAG: ab\nCHECK-DAG: b", "ab");
	fails("", "CHECK-DAG: a\nCHECK-NOT: x\nCHECK-DAG: b", "b a", "checks:3:12: error");
	fails("", "CHECK-DAG: a\nCHECK-NOT: x\nCHECK-DAG: b", "a x b", "excluded");
}

TEST(labels_divide_the_input)
{
	const char *checks = "CHECK-LABEL: f:\nCHECK: one\nCHECK-LABEL: g:\nCHECK: two";

	passes("", checks, "f: one\ng: two\n");
	fails("", checks, "f: two\ng: one\n", "checks:2:8: error");
	fails("", checks, "f: two\ng: one\n", "checks:4:8: error");
	checks = "CHECK: [[A:.]][[$B:.]]\nCHECK-LABEL: f\nCHECK: [[$B]]\nCHECK: [[A]]";
	passes("", checks, "12 f 2 1");
	fails("--enable-var-scope", checks, "12 f 2 1", "4:8: error: CHECK: undefined variable: A");
}

TEST(regexes_are_posix)
{
	fails("", "CHECK: {{a|ab}}\nCHECK-SAME: b", "ab", "checks:2");
	passes("", "CHECK: [[X:a|ab]][[Y:b?]]\nCHECK: <[[X]]><[[Y]]>", "ab <ab><>");
	passes("", "CHECK: [[X:.*]],[[Y:.*]]\nCHECK: <[[X]]>", "a,b,c\n<a,b>");
	passes("", "CHECK: {{\\d[\\n]}}", "d\\");
	fails("", "CHECK: {{\\d}}", "1", "not found");
	fails("", "CHECK: a{{[^x]}}b", "a\nb", "not found");
	passes("", "CHECK: a{{[[:space:]]}}b", "a\nb");
	passes("", "CHECK: a\nCHECK-SAME: {{^}}b{{$}}", "ab\n");
	passes("", "CHECK: {{[]a-c-]+(x{2,3})y{,1}z}}", "]b-xxy{,1}z");
	passes("", "CHECK{LITERAL}: [[a]] {{b}}", "[[a]] {{b}}");
}

TEST(string_variables)
{
	passes("", "CHECK: [[R:r[0-9]+]] = [[R]]", "r1 = r2\nr12 = r12\n");
	fails("", "CHECK: [[R:r[0-9]+]] = [[R]]", "r1 = r2\n", "not found");
	passes("", "CHECK: [[A:.+]]{{.*}}-[[A]]!", "abc-ab!");
	fails("", "CHECK: [[X:a.c]]\nCHECK: [[X]]", "a.c abc", "with [[X]] equal to \"a.c\"");
	passes("-DX=1 -DX=2", "CHECK: [[[X]]]", "[1]");
	fails("", "CHECK-NOT: [[X]]", "a", "undefined variable: X");
	fails("-D#X=1", "CHECK: [[X]]", "1", "write [[#X]]");
}

TEST(numeric_variables)
{
	passes("", "CHECK: r[[#N:]]\nCHECK: r[[#N+1]] [[#mul(N, 2) - (1 - 3)]]", "r9 r10 20");
	passes("", "CHECK: [[#%#.4x,A:]]\nCHECK: [[#A+1]] [[#%X,A]]", "0x00ff 0x0100 FF");
	passes("", "CHECK: [[#%d,N:]]\nCHECK: [[#div(N,2)]] [[#min(N,0b11)]]", "-7 -3 -7");
	passes("", "CHECK: [[#N:]]\nCHECK: [[#N+N]]", "18446744073709551615 36893488147419103230");
	passes("", "\nCHECK: [[@LINE]] [[@LINE+010]] [[#@LINE+010]]", "2 12 10");
	passes("-D#%x,A=15 -D#B=A+1", "CHECK: [[#B]]", "10");
	fails("", "CHECK: [[#1-2]]", "-1", "use %d");
	fails("", "CHECK: [[#div(1,0)]]", "1", "division by zero");
	fails("", "CHECK: [[#N:]]", "1701411834604692317316873037158841057280", "128 bits");
	refused("", "CHECK: [[#N:]] [[#N]]", "cannot be used where it is defined");
	refused("-D#%x,A=1 -D#B=1", "CHECK: [[#A+B]]", "differ in format");
}

TEST(white_space_and_case)
{
	passes("",
	       "\xef\xbb\xbf"
	       "CHECK:\ta \t b\r\nCHECK-NEXT: c{{$}}\r\n",
	       "a\tb\r\nc\r\n");
	fails("--strict-whitespace", "CHECK: a b", "a  b", "not found");
	passes("--match-full-lines", "CHECK: a", "ab\n a \n");
	fails("--match-full-lines", "CHECK: a", "ab\n", "not found");
	passes("--match-full-lines --strict-whitespace", "CHECK: a", " a\n");
	fails("--match-full-lines --strict-whitespace", "CHECK: a", "a\n", "not found");
	passes("--ignore-case", "CHECK: a{{[b]}}", "AB");
	fails("--ignore-case=false", "CHECK: a", "A", "not found");
	expect_bytes(FILECHECK_MATCHED, "", "CHECK: [[X:<.*>]]\nCHECK: [[X]]",
		     "<\0\xff> <\0\xff\n<\0\xff>", 13, NULL);
}

TEST(prefixes_and_comments)
{
	passes("--check-prefixes=A,B", "A: a\nCHECK: none\nNOT-A: none\nB-NEXT: b", "a\nb");
	passes("", "COM: CHECK: none\nRUN: CHECK: none\nCHECK: a", "a");
	passes("--comment-prefixes=NOTE", "NOTE: CHECK: none\nCOM: CHECK: a", "a");
	refused("--check-prefixes=A,B", "A: input", "prefix 'B:'");
	passes("--check-prefixes=A,B --allow-unused-prefixes", "A: a", "a");
	refused("--check-prefixes=A,B --allow-unused-prefixes", "C: input", "prefix 'A:'");
	refused("--check-prefix=RUN", "RUN: input", "twice");
	refused("--check-prefixes=A,", "A: input", "the prefix ''");
}

TEST(bad_check_files_name_the_place)
{
	refused("", "\nCHECK-NEXT: a", "checks:2:13: error: CHECK-NEXT: needs an earlier match");
	refused("", "CHECK:", "the pattern is empty");
	refused("", "CHECK: a\nCHECK_NEXT: b", "checks:2:1: error: misspelled");
	refused("", "CHECK-DAG-NOT: a", "cannot be combined");
	refused("", "CHECK-COUNT-0: a", "needs a number");
	refused("", "CHECK-LABEL: [[X:a]]", "cannot define or use");
	refused("", "CHECK: {{a", "no matching }}");
	refused("", "CHECK: {{a**}}", "nothing to repeat");
	refused("", "CHECK: {{a{2}}}", "write (x{2})");
	refused("", "CHECK: [[a b]]", "{LITERAL}");
	refused("", "CHECK: [[#pow(1,2)]]", "no function 'pow'");
}

TEST(what_is_unsupported_is_refused)
{
	refused("", "CHECK: {{(a)\\1}}", "\\1 is not supported");
	refused("", "CHECK: {{[[.hyphen.]]}}", "not supported");
	refused("--stats", "CHECK: input", "has no option '--stats'");
	refused("--check-prefx=A", "A: input", "try --check-prefix");
	refused("--dump-input=help", "CHECK: input", "takes never|fail|always");
	refused("--input-file", "CHECK: input", "needs a value");
	refused("-DX", "CHECK: input", "expected -DNAME=TEXT");
	refused("other", "CHECK: input", "two check files");
	expect(FILECHECK_INVALID, "", "CHECK-NOT: a", "", "--allow-empty");
	passes("--allow-empty", "CHECK-NOT: a", "");
}

TEST(a_failure_shows_the_pattern_and_the_nearest_input)
{
	const char *checks = "CHECK: start\nCHECK: total {{[0-9]+}} ms";
	const char *input = "1\nstart\n3\n4\n5\n6\ntotal 25 us\n8\n9\n";

	fails("--dump-input-context=1", checks, input,
	      "checks:2:8: error: CHECK: expected string not found in input\n"
	      "CHECK: total {{[0-9]+}} ms\n"
	      "       ^\n"
	      "<stdin>:3:1: note: scanning from here\n"
	      "3\n"
	      "^\n"
	      "<stdin>:7:1: note: possible intended match here\n"
	      "total 25 us\n"
	      "^~~~~~~~~~~\n"
	      "\nInput was:\n"
	      "   ...\n"
	      "     2: start\n"
	      "     3: 3\n"
	      "        ^ CHECK of line 2: scanning from here\n"
	      "     4: 4\n"
	      "   ...\n"
	      "     6: 6\n"
	      "     7: total 25 us\n"
	      "        ^ CHECK of line 2: possible intended match here\n"
	      "     8: 8\n"
	      "   ...\n");
	fails("--dump-input-context=0 --dump-input-filter=all", checks, input, "     9: 9\n");
	fails("--color", checks, input, "\033[1;31merror:");
	fails("", "CHECK: a", "\033[2J", "\n?[2J\n");
	expect(FILECHECK_MATCHED, "--dump-input=always", "CHECK: start", input, "     9: 9\n");
	expect(FILECHECK_MATCHED, "-v", "CHECK: start", input, "<stdin>:2:1: note: expected");
	expect(FILECHECK_MATCHED, "-vv", "CHECK-NOT: x", input, "excluded string not found");
}

/* Each of these would run for minutes or for ever if starts or splits were tried one by one. */
TEST(hard_patterns_take_linear_work)
{
	struct buf checks = {0}, input = {0};

	repeat(&input, "a", 200000);
	fails("", "CHECK: {{(a|aa)+}}b", input.data, "not found");
	passes("", "CHECK: {{a+}}b\nCHECK-SAME: c", repeat(&input, " abc", 1));
	buf_clear(&input);
	repeat(&checks, "CHECK: ", 1);
	repeat(&checks, "{{.*}},", 40);
	passes("", repeat(&checks, "[[X:.*]]\nCHECK-NEXT: <[[X]]>", 1),
	       (repeat(&input, "x,", 40), repeat(&input, "y\n<y>", 1)));
	buf_clear(&checks);
	buf_clear(&input);
}

TEST(limits_are_refused_by_name)
{
	static const char *const cases[][4] = {
		{"CHECK: {{", "(", "}}", "limit of 100"},
		{"CHECK: [[#", "(", "]]", "limit of 100"},
		{"CHECK: ", "{{a}}", "", "limit of 2000"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct buf checks = {0};

		repeat(&checks, cases[i][0], 1);
		repeat(&checks, cases[i][1], 100000);
		refused("", repeat(&checks, cases[i][2], 1), cases[i][3]);
		buf_clear(&checks);
	}
	refused("", "CHECK: {{a{256}b}}", "at most 255");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(order_and_lines),
		cmocka_unit_test(not_covers_the_gap_between_matches),
		cmocka_unit_test(dags_match_in_any_order_without_overlap),
		cmocka_unit_test(labels_divide_the_input),
		cmocka_unit_test(regexes_are_posix),
		cmocka_unit_test(string_variables),
		cmocka_unit_test(numeric_variables),
		cmocka_unit_test(white_space_and_case),
		cmocka_unit_test(prefixes_and_comments),
		cmocka_unit_test(bad_check_files_name_the_place),
		cmocka_unit_test(what_is_unsupported_is_refused),
		cmocka_unit_test(a_failure_shows_the_pattern_and_the_nearest_input),
		cmocka_unit_test(hard_patterns_take_linear_work),
		cmocka_unit_test(limits_are_refused_by_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
