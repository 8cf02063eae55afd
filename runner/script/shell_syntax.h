/* The syntax of lit's internal shell: a RUN line, turned into pipelines. No I/O.
 *
 * There are no variables, comments or groups, and && || ; have one precedence, left to right. */
#ifndef SCRIPT_SHELL_SYNTAX_H
#define SCRIPT_SHELL_SYNTAX_H

#include "base/buf.h"
#include "base/error.h"

#include <stdbool.h>

enum {
	SHELL_PIPELINE_LIMIT = 128, /* commands in one pipeline */
	SHELL_REDIRECTION_LIMIT = 32,
};

#define READFILE_OPENING "%{readfile:"

struct shell_word {
	char *text;      /* without its quotes */
	char *pattern;   /* for glob(3), when the word has a bare * or ?; else NULL */
	bool reads_file; /* it has a %{readfile:PATH} that no quote interrupts */
};

enum redirection_kind {
	REDIRECT_READ,
	REDIRECT_WRITE,
	REDIRECT_APPEND,
	REDIRECT_BOTH,        /* &> FILE or >& FILE */
	REDIRECT_DUPLICATE,   /* the target is 0, 1 or 2 */
	REDIRECT_UNSUPPORTED, /* an error only once its command is reached */
};

struct shell_redirection {
	enum redirection_kind kind;
	int fd;         /* 0 to 2, unless it is unsupported */
	char *spelling; /* the operator as written, such as 2>> */
	struct shell_word target;
};

struct shell_command {
	struct shell_word *words; /* at least one */
	struct shell_redirection *redirections;
	size_t word_count, redirection_count;
};

/* What stands before a pipeline. The first has JOIN_ALWAYS. */
enum joiner {
	JOIN_ALWAYS,
	JOIN_AND,
	JOIN_OR,
};

struct shell_pipeline {
	enum joiner joiner;
	struct shell_command *commands; /* at least one */
	size_t command_count;
};

/* A blank line has no pipelines. Everything is owned. */
struct shell_list {
	struct shell_pipeline *pipelines;
	size_t pipeline_count;
	bool has_background; /* a lone &, which is an error only once the line is reached */
};

/* Clear the list either way. */
int shell_list_parse(struct shell_list *list, const char *text, struct error *err);
void shell_list_clear(struct shell_list *list);

/* Appends text so that glob(3) takes it literally. */
void shell_add_unglobbed(struct buf *pattern, const char *text, size_t length);

/* Appends *text to out up to its next %{readfile:PATH}, moves *text past that and returns PATH,
 * which the caller frees. When there is none it appends the rest and returns NULL. */
char *shell_next_readfile(const char **text, struct buf *out);

#endif
