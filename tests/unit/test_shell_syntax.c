#include "testing.h"

#include "base/text.h"
#include "script/shell_syntax.h"

static void show_command(struct buf *out, const struct shell_command *command)
{
	static const char *const kinds[] = {"read", "write", "append",
					    "both", "dup",   "unsupported"};

	for (size_t i = 0; i < command->word_count; i++) {
		const struct shell_word *word = &command->words[i];

		buf_printf(out, word->pattern ? "{%s}" : "[%s]",
			   word->pattern ? word->pattern : word->text);
	}
	for (size_t i = 0; i < command->redirection_count; i++) {
		const struct shell_redirection *redirection = &command->redirections[i];

		buf_printf(out, " %d %s %s,", redirection->fd, kinds[redirection->kind],
			   redirection->target.text);
	}
}

static void expect_parse(const char *text, const char *wanted)
{
	static const char *const joiners[] = {";", "&&", "||"};
	struct shell_list list;
	struct error err;
	struct buf shown = {0};

	if (shell_list_parse(&list, text, &err) < 0)
		fail_msg("%s: %s", text, err.text);
	for (size_t i = 0; i < list.pipeline_count; i++) {
		buf_add_text(&shown, i ? joiners[list.pipelines[i].joiner] : "");
		for (size_t j = 0; j < list.pipelines[i].command_count; j++) {
			buf_add_text(&shown, j ? "|" : "");
			show_command(&shown, &list.pipelines[i].commands[j]);
		}
	}
	assert_string_equal(buf_text(&shown), wanted);
	buf_clear(&shown);
	shell_list_clear(&list);
}

static void expect_refusal(const char *text, const char *cause)
{
	struct shell_list list;
	struct error err;

	assert_int_equal(shell_list_parse(&list, text, &err), -1);
	assert_contains(err.text, cause);
	shell_list_clear(&list);
}

TEST(operators_need_no_spaces)
{
	expect_parse(" \t", "");
	expect_parse("a b|c&&d||e;f", "[a][b]|[c]&&[d]||[e];[f]");
	expect_parse("a $B `c` #d (e)", "[a][$B][`c`][#d][(e)]");
}

TEST(quotes_and_backslashes)
{
	expect_parse("a 'b \\c'\"d|\"e '' \"\"", "[a][b \\cd|e][][]");
	expect_parse("a \"\\\" \\\\ \\$ \\n\"", "[a][\" \\ $ \\n]");
	expect_parse("a b\\ c\\;d", "[a][b c;d]");
	expect_parse("a \\n \\a\\b", "[a][\\n][\\ab]");
}

TEST(only_bare_stars_glob)
{
	expect_parse("a *.c '*' b\\? [ab] [ab]?", "[a]{*.c}[*][b?][[ab]]{[ab]?}");
	expect_parse("a '/x [1]*'/*.c", "[a]{/x \\[1\\]\\*/*.c}");
}

TEST(redirections)
{
	expect_parse("a <i >o 2>>e b", "[a][b] 0 read i, 1 write o, 2 append e,");
	expect_parse("a 2>&1 >&2 1>&2", "[a] 2 dup 1, 1 dup 2, 1 dup 2,");
	expect_parse("a &>f >& g", "[a] 1 both f, 1 both g,");
	expect_parse("a b2>f 2 >g '2'>h", "[a][b2][2][2] 1 write f, 1 write g, 1 write h,");
	expect_parse("a 3>f 2>&- <&0", "[a] 0 unsupported f, 0 unsupported -, 0 unsupported 0,");
}

TEST(malformed_lines)
{
	expect_refusal("a |", "expected a command at the end");
	expect_refusal("a ;", "expected a command at the end");
	expect_refusal("a &", "expected a command at the end");
	expect_refusal("a && | b", "expected a command before '| b'");
	expect_refusal("2>f a", "expected a command before '2>f a'");
	expect_refusal("a > ; b", "expected a file name before '; b'");
	expect_refusal("a <<END", "expected a file name");
	expect_refusal("a 'b' \"c d", "not closed: \"c d");
	expect_refusal("a b\\", "ends in a backslash");
	expect_refusal("a > ''", "is empty");
	expect_refusal("'' a", "is empty");
}

static void expect_limit(const char *piece, size_t most, const char *cause)
{
	struct buf text = {0};
	struct shell_list list;
	struct error err;

	buf_add_text(&text, "a");
	for (size_t i = 0; i < most; i++)
		buf_add_text(&text, piece);
	assert_int_equal(shell_list_parse(&list, text.data, &err), 0);
	shell_list_clear(&list);
	buf_add_text(&text, piece);
	expect_refusal(text.data, cause);
	buf_clear(&text);
}

TEST(limits)
{
	expect_limit("|a", SHELL_PIPELINE_LIMIT - 1, "more than 128 commands");
	expect_limit(">f", SHELL_REDIRECTION_LIMIT, "more than 32 redirections");
}

TEST(any_quoted_word_reads_back)
{
	static const char alphabet[] = "a2 \t\n'\"\\|&;<>*?[$\xc3";
	uint64_t seed = 1;

	for (int round = 0; round < 2000; round++) {
		char word[12] = {0};
		struct buf line = {0}, wanted = {0};

		for (uint32_t i = 0, length = random_below(&seed, sizeof(word)); i < length; i++)
			word[i] = alphabet[random_below(&seed, sizeof(alphabet) - 1)];
		buf_add_text(&line, "a ");
		text_add_quoted(&line, word);
		buf_printf(&wanted, "[a][%s]", word);
		expect_parse(line.data, wanted.data);
		buf_clear(&line);
		buf_clear(&wanted);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(operators_need_no_spaces),
		cmocka_unit_test(quotes_and_backslashes),
		cmocka_unit_test(only_bare_stars_glob),
		cmocka_unit_test(redirections),
		cmocka_unit_test(malformed_lines),
		cmocka_unit_test(limits),
		cmocka_unit_test(any_quoted_word_reads_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
