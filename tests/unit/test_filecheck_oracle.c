/* Compares the built-in FileCheck with LLVM 22's on generated cases: the exit status and, after
 * a pass, where each directive matched. ORACLE_CASES and ORACLE_SEED choose other cases. */
#include "filecheck_case.h"
#include "testing.h"

#include "base/file.h"
#include "base/text.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define ORACLE "/usr/lib/llvm-22/bin/FileCheck"
#define PICK(c, table) ((table)[random_below(&(c)->seed, COUNT_OF(table))])

enum {
	MOST_LINES = 7,
	MOST_WORDS = 4,
};

struct generated {
	uint64_t seed;
	struct buf flags, checks, input;
	const char *prefix;
	bool has_lone_cr;
};

/* A word of the input, and patterns that match it or nearly do. */
static const struct word {
	const char *text, *patterns[7];
} words[] = {
	{"a", {"{{a|ab}}", "[[S:a|ab]]", "[[S]]", "{{[a-c]}}", "A", "{{^a}}", "[[$G:.]]"}},
	{"ab", {"{{a|ab}}", "[[S:a|ab]][[T:b?]]", "[[T]]", "{{(a|b)+}}", "[[$G]]", "a", "{{b$}}"}},
	{"abab",
	 {"[[S:.+]][[S]]", "[[T:[ab]*]]b", "{{(ab){2} ?}}", "{{.*}}", "[[S]]", "ba", "[[S:]]"}},
	{"Foo",
	 {"foo", "{{[[:upper:]]o*}}", "[[S:[^ ]+]]", "{{\\F.o}}", "{{[^f]oo}}", "[[D]]",
	  "{{Fo{1,2}o}}"}},
	{"7",
	 {"[[#N:]]", "[[#N]]", "[[#N-1]]", "[[#M:N+0]]", "[[#]]", "[[#div(15,2)]]", "[[#@LINE]]"}},
	{"8",
	 {"[[#N+1]]", "[[#N:]]", "[[#M]]", "[[#010]]", "[[#max(N, 0x8)]]", "[[@LINE+5]]",
	  "[[#$K:]]"}},
	{"-3",
	 {"[[#%d,I:]]", "[[#%d,N-10]]", "[[#I]]", "[[#-3]]", "-[[#N:]]", "[[#%d,mul(I,-1)-6]]",
	  "[[#$K-(N+4)]]"}},
	{"0x1f",
	 {"[[#%#x,H:]]", "[[#H]]", "0x[[#%x,31]]", "[[#%#X,]]", "[[#H+N]]", "{{0x[[:xdigit:]]+}}",
	  "[[#%#.2x, == 31]]"}},
	{"007",
	 {"[[#%.3u,P:]]", "[[#%.3,7]]", "[[#P]]", "[[#%.2u,]]", "[[#N:]]", "[[#%.4d,7]]",
	  "0{{0*}}7"}},
	{"[x]",
	 {"[[[S:x]]]", "{{\\[x]}}", "{{[][x]+}}", "[[[S]]]", "{{[\\x]}}", "{{[[:<:]]x[[:>:]]}}",
	  "x]"}},
	{"a.c",
	 {"{{a\\.c}}", "[[S:a.c]]", "{{a[.-]c}}", "c{{[[:space:]]+}}", "{{.*}}c{{$}}",
	  "{{(.|[[:space:]])*}}", "{{c?}}"}},
};

static const char *const flags[] = {
	"--strict-whitespace",
	"--match-full-lines",
	"-ignore-case",
	"--enable-var-scope",
	"--allow-empty",
	"--allow-deprecated-dag-overlap",
	"--allow-unused-prefixes",
	"--implicit-check-not=Foo",
	"--implicit-check-not={{[0-9]x}}",
	"-DD=Foo",
	"-DD=a",
	"-DS=ab",
	"-D#N=7",
	"-D#%d,I=1-4",
	"-D$G=ab",
	"-D#$K=8",
	"--comment-prefixes=NOTE",
};

static const char *const suffixes[] = {
	"",       "",      "",      "",         "",         "",          "-NEXT",
	"-NEXT",  "-NEXT", "-DAG",  "-DAG",     "-DAG",     "-DAG",      "-LABEL",
	"-LABEL", "-NOT",  "-SAME", "-COUNT-2", "-COUNT-1", "{LITERAL}", "-DAG{LITERAL}",
};

/* Scraps of syntax, to be put together at random: mostly for what both must refuse. */
static const char *const scraps[] = {
	"{{", "}}",  "[[",  "]]", "[[#", "(",     ")",   "[", "]",   "|", "*", "+",
	"?",  "{2}", "{1,", "}",  "^",   "$",     "-",   ",", ":",   " ", "a", "S",
	"N",  "7",   "%x",  "%",  "==",  "@LINE", "\\a", ".", "add", "#",
};

static const char *const odd_lines[] = {
	"COM: %s: none",
	"RUN: %s: none",
	"NOTE: %s: none",
	"X%s: none",
	"%s : none",
	"%s-FOO: none",
	"%s_NEXT: a",
	"%s-NOT-DAG: a",
	"%s-COUNT-0: a",
	"%s-COUNT-1x: a",
	"%s:",
	"%s-EMPTY: a",
	"%s{LITERAL, LITERAL}: a",
	"%s{LIT}: none",
	"COM-NEXT: %s: a",
	"%s-LABEL-NOT: a",
	"%s-EMPTY:",
};

static bool one_in(struct generated *c, uint32_t odds)
{
	return random_below(&c->seed, odds) == 0;
}

static void add_scraps(struct generated *c)
{
	static const char *const frames[][2] = {
		{"{{", "}}"}, {"[[#", "]]"}, {"[[S:", "]]"}, {"", ""}};
	const char *const *frame = PICK(c, frames);

	buf_add_text(&c->checks, frame[0]);
	do
		buf_add_text(&c->checks, PICK(c, scraps));
	while (!one_in(c, 3));
	buf_add_text(&c->checks, frame[1]);
}

/* A line of input, and usually a directive or two made from its words. */
static void add_line(struct generated *c)
{
	size_t count = one_in(c, 10) ? 0 : 1 + random_below(&c->seed, MOST_WORDS);
	bool checked = !one_in(c, 4);
	const char *suffix = c->checks.length ? PICK(c, suffixes) : "";

	if (checked)
		buf_printf(&c->checks, "// %s%s:", c->prefix, count ? suffix : "-EMPTY");
	for (size_t i = 0; i < count; i++) {
		const struct word *word = &PICK(c, words);

		buf_printf(&c->input, "%s%s", one_in(c, 12) ? " \t" : i ? " " : "", word->text);
		if (!checked)
			continue;
		if (i && one_in(c, 6))
			buf_printf(&c->checks, "\n%s%s:", c->prefix,
				   one_in(c, 2) ? "-SAME" : "-DAG");
		if (i || one_in(c, 2))
			buf_add_char(&c->checks, ' ');
		if (one_in(c, 50))
			add_scraps(c);
		else
			buf_add_text(&c->checks,
				     one_in(c, 3) ? PICK(c, word->patterns) : word->text);
	}
	/* A long line changes how the built-in one searches. */
	if (one_in(c, 30))
		buf_printf(&c->input, " %0600d", 0);
	buf_add_text(&c->input, one_in(c, 15) ? "\r\n" : one_in(c, 40) ? "\r" : "\n");
	c->has_lone_cr |= text_ends_with(c->input.data, "\r");
	if (one_in(c, 8))
		buf_printf(&c->checks, "\n%s-NOT: %s", c->prefix, PICK(c, words).text);
	if (one_in(c, 25)) {
		buf_add_char(&c->checks, '\n');
		buf_printf(&c->checks, PICK(c, odd_lines), c->prefix);
	}
	if (c->checks.length)
		buf_add_text(&c->checks, one_in(c, 15) ? " \r\n" : "\n");
}

static void generate(struct generated *c)
{
	bool two_prefixes = one_in(c, 6);

	buf_add_text(&c->flags, "-v --dump-input=never");
	if (two_prefixes)
		buf_add_text(&c->flags, " --check-prefixes=A,A-B");
	for (size_t i = 0; i < COUNT_OF(flags); i++)
		if (one_in(c, flags[i][1] == 'D' ? 2 : 10))
			buf_printf(&c->flags, " %s", flags[i]);
	for (uint32_t lines = 1 + random_below(&c->seed, MOST_LINES); lines--;) {
		c->prefix = !two_prefixes ? "CHECK" : lines % 2 ? "A" : "A-B";
		add_line(c);
	}
	if (one_in(c, 8))
		buf_truncate(&c->input, c->input.length - 1);
}

static int memory_file(const struct buf *content)
{
	int fd = memfd_create("case", 0);

	assert_int_equal(pwrite(fd, buf_text(content), content->length, 0), content->length);
	return fd;
}

static int run_oracle(const struct generated *c, struct buf *messages)
{
	int checks = memory_file(&c->checks), input = memory_file(&c->input);
	int output = memory_file(messages), status;
	posix_spawn_file_actions_t actions;
	struct strlist argv = {0};
	pid_t pid;

	strlist_add(&argv, ORACLE);
	strlist_adopt(&argv, xasprintf("/proc/self/fd/%d", checks));
	strlist_split(&argv, c->flags.data, " ");
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
	assert_int_equal(posix_spawn(&pid, ORACLE, &actions, NULL, argv.items, (char *[]){NULL}),
			 0);
	assert_int_equal(waitpid(pid, &status, 0), pid);
	lseek(output, 0, SEEK_SET);
	assert_int_equal(fd_read_all(output, SIZE_MAX - 1, messages), 0);
	posix_spawn_file_actions_destroy(&actions);
	strlist_clear(&argv);
	close(checks);
	close(input);
	close(output);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/* The places in the input that carry this note, sorted, once each. */
static char *places_noted(const struct buf *messages, const char *note)
{
	struct strlist lines = {0};
	struct buf places = {0};

	strlist_split(&lines, buf_text(messages), "\n");
	strlist_sort(&lines);
	for (size_t i = 0; i < lines.count; i++)
		if (text_ends_with(lines.items[i], note) &&
		    (!i || strcmp(lines.items[i], lines.items[i - 1]) != 0))
			buf_add(&places, lines.items[i], strcspn(lines.items[i], " ") + 1);
	strlist_clear(&lines);
	return buf_detach(&places);
}

/* Counts the status in `tally`, and prints the case if the two disagree. */
static bool agree(uint64_t seed, long *tally)
{
	struct generated c = {.seed = seed * 0x9e3779b97f4a7c15U};
	struct buf ours = {0}, theirs = {0};

	generate(&c);

	int status = filecheck_case(c.flags.data, buf_text(&c.checks), buf_text(&c.input),
				    c.input.length, &ours);
	int expected = run_oracle(&c, &theirs);
	char *places = places_noted(&ours, "note: expected string found in input");
	char *expected_places = places_noted(&theirs, "note: found here");

	/* This is the one fault of a check file for which LLVM's exits with 1. */
	if (strstr(buf_text(&theirs), "missing closing \"]\""))
		expected = FILECHECK_INVALID;

	/* After a lone CR, LLVM's counts columns from 1 again. */
	bool same = status == expected &&
		    (status || c.has_lone_cr || strcmp(places, expected_places) == 0);

	if (!same)
		printf("=== seed %lu: %s\n%s--- input\n%s--- ours: %d\n%s--- LLVM's: %d\n%s", seed,
		       c.flags.data, buf_text(&c.checks), buf_text(&c.input), status,
		       buf_text(&ours), expected, buf_text(&theirs));
	tally[status]++;
	free(places);
	free(expected_places);
	buf_clear(&ours);
	buf_clear(&theirs);
	buf_clear(&c.flags);
	buf_clear(&c.checks);
	buf_clear(&c.input);
	return same;
}

static long setting(const char *name, long value)
{
	const char *text = getenv(name);

	if (text)
		assert_true(text_to_long(text, 0, INT32_MAX, &value));
	return value;
}

TEST(agrees_with_llvm)
{
	long first = setting("ORACLE_SEED", 1), count = setting("ORACLE_CASES", 200);
	long tally[FILECHECK_INVALID + 1] = {0}, differences = 0;

	if (access(ORACLE, X_OK) < 0) {
		print_message("needs " ORACLE ", from llvm-22-tools\n");
		skip();
	}
	for (long seed = first; seed < first + count; seed++)
		differences += !agree(seed, tally);
	print_message("%ld matched, %ld mismatched, %ld invalid; %ld differences\n", tally[0],
		      tally[1], tally[2], differences);
	assert_int_equal(differences, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_llvm)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
