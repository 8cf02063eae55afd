#include "testing.h"

#include "snippet/snippet_source.h"

static struct snippet_source translated(const char *text)
{
	struct snippet_source source = {0};
	struct error err;
	unsigned line = 10;

	if (snippet_translate(&source, text, &line, &err) < 0)
		fail_msg("%s", err.text);
	return source;
}

static void check_refused(const char *text, unsigned at_fault, const char *cause)
{
	struct snippet_source source = {0};
	struct error err;
	unsigned line = 10;

	assert_int_equal(snippet_translate(&source, text, &line, &err), -1);
	assert_contains(err.text, cause);
	assert_int_equal(line, at_fault);
	snippet_source_clear(&source);
}

TEST(lines_keep_their_numbers)
{
	struct snippet_source source =
		translated("Setup: inc %rax\n# llvm-exegesis-defreg RAX 0x180\n\tadd %rax, %rbx ");

	assert_string_equal(buf_text(&source.body), "\n\nadd %rax, %rbx\n");
	assert_contains(buf_text(&source.setup), " inc %rax\nmov 9999f(%rip), %rax;");
	assert_contains(buf_text(&source.setup), ".byte 128,1,0,");
	snippet_source_clear(&source);
}

TEST(a_longer_snippet_gets_fewer_copies)
{
	static const char *const cases[][2] = {
		{"nop", "LOOP_COPIES, 100\n"},
		{".intel_syntax\n# a; comment\nnop; nop\n\n.byte 0x90\nnop", "LOOP_COPIES, 25\n"},
		{".rept 1000\nnop\n.endr", "LOOP_COPIES, 1\n"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct snippet_source source = translated(cases[i][0]);

		assert_contains(buf_text(&source.data), cases[i][1]);
		snippet_source_clear(&source);
	}
}

TEST(mistakes_are_refused_at_their_line)
{
	check_refused("# only a comment\nsetup: nop", 10, "no instruction");
	check_refused("nop\n# LLVM-EXEGESIS-DEFREG RAX", 11, "REGISTER HEX-VALUE");
	check_refused("nop\n# LLVM-EXEGESIS-DEFREG RAX -1", 11, "not a hexadecimal");
	check_refused("nop\n# LLVM-EXEGESIS-DEFREG EAX 100000000", 11, "32 bits of eax");
	check_refused("nop\n# LLVM-EXEGESIS-DEFREG RSP 0", 11, "cannot set 'rsp'");
	check_refused("nop\n# LLVM-EXEGESIS-SNIPPET-ADDRESS 1000", 11, "no annotation");
	check_refused("nop # LLVM-EXEGESIS-DEFREG RAX 1", 10, "line of its own");
	check_refused("# LLVM-EXEGESIS-MEM-DEF m 0 00", 10, "decimal size");
	check_refused("# LLVM-EXEGESIS-MEM-MAP m 1048576", 10, "no MEM-DEF");
	check_refused("# LLVM-EXEGESIS-MEM-DEF m 8 00\n# LLVM-EXEGESIS-MEM-MAP m 100", 11,
		      "starts a page");
}

TEST(the_line_limit)
{
	struct buf text = {0};

	buf_add_text(&text, "nop");
	for (int i = 1; i < SNIPPET_LINE_LIMIT; i++)
		buf_add_text(&text, "\nnop");

	struct snippet_source source = translated(text.data);

	snippet_source_clear(&source);
	buf_add_text(&text, "\nnop");
	check_refused(text.data, 10 + SNIPPET_LINE_LIMIT, "may have 10000 lines");
	buf_clear(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_keep_their_numbers),
		cmocka_unit_test(a_longer_snippet_gets_fewer_copies),
		cmocka_unit_test(mistakes_are_refused_at_their_line),
		cmocka_unit_test(the_line_limit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
