#include "script/shell_syntax.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

struct parser {
	const char *at; /* never at white space between calls */
	struct shell_list *list;
	struct error *err;
	const char *unfinished; /* a quote or a backslash that the end of the line cut off */
};

struct word_draft {
	struct buf text, pattern;
	bool is_glob;
};

void shell_add_unglobbed(struct buf *pattern, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if (strchr("*?[]\\", text[i]))
			buf_add_char(pattern, '\\');
		buf_add_char(pattern, text[i]);
	}
}

char *shell_next_readfile(const char **text, struct buf *out)
{
	const char *start = strstr(*text, READFILE_OPENING);
	const char *end = start ? strchr(start, '}') : NULL;

	if (!end) {
		buf_add_text(out, *text);
		return NULL;
	}
	buf_add(out, *text, (size_t)(start - *text));
	*text = end + 1;
	start += strlen(READFILE_OPENING);
	return xstrndup(start, (size_t)(end - start));
}

static bool ends_word(char c)
{
	return !c || isspace((unsigned char)c) || strchr("|&;<>", c);
}

static bool take(struct parser *parser, const char *token)
{
	const char *rest = text_after(parser->at, token);

	if (rest)
		parser->at = text_skip_space(rest);
	return rest;
}

static int expected(const struct parser *parser, const char *what)
{
	if (!*parser->at)
		return error_set(parser->err, "expected %s at the end of the line", what);
	return error_set(parser->err, "expected %s before '%.20s'", what, parser->at);
}

static void add_literal(struct word_draft *draft, const char *c)
{
	buf_add_char(&draft->text, *c);
	shell_add_unglobbed(&draft->pattern, c, 1);
}

static void read_quoted(struct parser *parser, struct word_draft *draft)
{
	const char *opening = parser->at++;
	char quote = *opening;

	for (; *parser->at && *parser->at != quote; parser->at++) {
		if (quote == '"' && parser->at[0] == '\\' && parser->at[1] &&
		    strchr("\"\\$", parser->at[1]))
			parser->at++;
		add_literal(draft, parser->at);
	}
	if (*parser->at)
		parser->at++;
	else
		parser->unfinished = opening;
}

/* Returns false, with the word untouched, when an operator or the end comes next. */
static bool read_word(struct parser *parser, struct shell_word *word)
{
	const char *start = parser->at;
	struct word_draft draft = {0};

	if (ends_word(*parser->at))
		return false;
	/* As in lit, a backslash that starts a word is an ordinary character. */
	if (*parser->at == '\\')
		add_literal(&draft, parser->at++);
	while (!ends_word(*parser->at)) {
		char c = *parser->at;

		if (c == '\'' || c == '"') {
			read_quoted(parser, &draft);
		} else if (c == '\\') {
			if (*++parser->at)
				add_literal(&draft, parser->at++);
			else
				parser->unfinished = parser->at - 1;
		} else {
			draft.is_glob |= c == '*' || c == '?';
			buf_add_char(&draft.text, c);
			buf_add_char(&draft.pattern, c);
			parser->at++;
		}
	}
	word->reads_file = memmem(start, (size_t)(parser->at - start), READFILE_OPENING,
				  strlen(READFILE_OPENING));
	parser->at = text_skip_space(parser->at);
	/* Copies, since a buffer is far larger than most words. */
	word->text = xstrdup(buf_text(&draft.text));
	word->pattern = draft.is_glob ? xstrdup(buf_text(&draft.pattern)) : NULL;
	buf_clear(&draft.text);
	buf_clear(&draft.pattern);
	return true;
}

/* The length of the redirection operator at text, with its descriptor; 0 when there is none. */
static size_t operator_length(const char *text)
{
	size_t digits = strspn(text, DIGITS);
	const char *arrow = text + digits;

	if (text_after(text, "&>"))
		return 2;
	if (*arrow != '<' && *arrow != '>')
		return 0;
	return digits + (arrow[1] == '&' || arrow[1] == '>' ? 2 : 1);
}

static void classify(struct shell_redirection *redirection)
{
	static const struct {
		const char *spelling;
		enum redirection_kind kind;
		int fd;
	} known[] = {
		{"<", REDIRECT_READ, 0},        {"0<", REDIRECT_READ, 0},
		{">", REDIRECT_WRITE, 1},       {"1>", REDIRECT_WRITE, 1},
		{"2>", REDIRECT_WRITE, 2},      {">>", REDIRECT_APPEND, 1},
		{"1>>", REDIRECT_APPEND, 1},    {"2>>", REDIRECT_APPEND, 2},
		{">&", REDIRECT_DUPLICATE, 1},  {"1>&", REDIRECT_DUPLICATE, 1},
		{"2>&", REDIRECT_DUPLICATE, 2}, {">&", REDIRECT_BOTH, 1},
		{"&>", REDIRECT_BOTH, 1},
	};
	const char *target = redirection->target.text;
	bool names_descriptor = strchr("012", target[0]) && !target[1];

	redirection->kind = REDIRECT_UNSUPPORTED;
	for (size_t i = 0; i < COUNT_OF(known); i++) {
		if (strcmp(known[i].spelling, redirection->spelling) == 0 &&
		    (known[i].kind != REDIRECT_DUPLICATE || names_descriptor)) {
			redirection->kind = known[i].kind;
			redirection->fd = known[i].fd;
			return;
		}
	}
}

static int read_redirection(struct parser *parser, struct shell_command *command, size_t length)
{
	if (command->redirection_count == SHELL_REDIRECTION_LIMIT)
		return error_set(parser->err, "a command has more than %d redirections",
				 SHELL_REDIRECTION_LIMIT);
	struct shell_redirection *redirection =
		APPEND(command->redirections, command->redirection_count);

	redirection->spelling = xstrndup(parser->at, length);
	parser->at = text_skip_space(parser->at + length);
	if (!read_word(parser, &redirection->target))
		return expected(parser, "a file name");
	if (!redirection->target.text[0])
		return error_set(parser->err, "the file name after '%s' is empty",
				 redirection->spelling);
	classify(redirection);
	return 0;
}

static int read_command(struct parser *parser, struct shell_command *command)
{
	struct shell_word word;

	if (operator_length(parser->at) || !read_word(parser, &word))
		return expected(parser, "a command");
	*APPEND(command->words, command->word_count) = word;
	if (!word.text[0])
		return error_set(parser->err, "a command's name is empty");
	for (;;) {
		size_t length = operator_length(parser->at);

		if (length) {
			if (read_redirection(parser, command, length) < 0)
				return -1;
		} else if (read_word(parser, &word)) {
			*APPEND(command->words, command->word_count) = word;
		} else {
			return 0;
		}
	}
}

static int read_pipeline(struct parser *parser, struct shell_pipeline *pipeline)
{
	do {
		if (pipeline->command_count == SHELL_PIPELINE_LIMIT)
			return error_set(parser->err, "a pipeline has more than %d commands",
					 SHELL_PIPELINE_LIMIT);
		if (read_command(parser, APPEND(pipeline->commands, pipeline->command_count)) < 0)
			return -1;
	} while (!text_after(parser->at, "||") && take(parser, "|"));
	return 0;
}

static enum joiner read_joiner(struct parser *parser)
{
	if (take(parser, "&&"))
		return JOIN_AND;
	if (take(parser, "||"))
		return JOIN_OR;
	if (!take(parser, ";"))
		parser->list->has_background |= take(parser, "&");
	return JOIN_ALWAYS;
}

int shell_list_parse(struct shell_list *list, const char *text, struct error *err)
{
	struct parser parser = {.at = text_skip_space(text), .list = list, .err = err};

	*list = (struct shell_list){0};
	while (*parser.at) {
		enum joiner joiner = list->pipeline_count ? read_joiner(&parser) : JOIN_ALWAYS;
		struct shell_pipeline *pipeline = APPEND(list->pipelines, list->pipeline_count);

		pipeline->joiner = joiner;
		if (read_pipeline(&parser, pipeline) < 0)
			return -1;
	}
	if (!parser.unfinished)
		return 0;
	if (*parser.unfinished == '\\')
		return error_set(err, "the line ends in a backslash");
	return error_set(err, "a quote is not closed: %.20s", parser.unfinished);
}

static void clear_word(struct shell_word *word)
{
	free(word->text);
	free(word->pattern);
}

static void clear_command(struct shell_command *command)
{
	for (size_t i = 0; i < command->word_count; i++)
		clear_word(&command->words[i]);
	for (size_t i = 0; i < command->redirection_count; i++) {
		free(command->redirections[i].spelling);
		clear_word(&command->redirections[i].target);
	}
	free(command->words);
	free(command->redirections);
}

void shell_list_clear(struct shell_list *list)
{
	for (size_t i = 0; i < list->pipeline_count; i++) {
		for (size_t j = 0; j < list->pipelines[i].command_count; j++)
			clear_command(&list->pipelines[i].commands[j]);
		free(list->pipelines[i].commands);
	}
	free(list->pipelines);
	*list = (struct shell_list){0};
}
