/* FileCheck's command line. Its strings point into the arguments unless they are in a strlist. */
#ifndef CHECK_OPTIONS_H
#define CHECK_OPTIONS_H

#include "base/error.h"
#include "base/strlist.h"

/* When a choice is given more than once, the one latest in its enum wins. */
enum check_dump {
	CHECK_DUMP_DEFAULT,
	CHECK_DUMP_NEVER,
	CHECK_DUMP_FAIL,
	CHECK_DUMP_ALWAYS,
};

enum check_filter {
	CHECK_FILTER_DEFAULT,
	CHECK_FILTER_ERROR,
	CHECK_FILTER_ANNOTATION,
	CHECK_FILTER_ANNOTATION_FULL,
	CHECK_FILTER_ALL,
};

struct check_options {
	const char *check_path, *input_path; /* "-" is standard input */
	struct strlist prefixes, comment_prefixes, definitions, implicit_nots;
	bool default_prefix; /* none was named, so `prefixes` holds CHECK */
	bool allow_empty, allow_unused_prefixes, allow_dag_overlap, scope_variables;
	bool ignore_case, full_lines, strict_whitespace;
	bool verbose, very_verbose, color, help, version;
	enum check_dump dump;
	enum check_filter dump_filter;
	long dump_context;
};

/* `words` lacks the program's name. Clear the options even after a failure. */
int check_options_parse(struct check_options *options, const struct strlist *words,
			struct error *err);
void check_options_clear(struct check_options *options);

/* The text of --help. */
char *check_options_usage(void);

#endif
