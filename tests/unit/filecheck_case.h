/* Runs the built-in FileCheck on texts in memory, for its unit tests and its fuzzer. */
#ifndef TESTS_FILECHECK_CASE_H
#define TESTS_FILECHECK_CASE_H

#include "check/filecheck.h"

#include <string.h>

/* `flags` are separated by blanks. The check file is called "checks". */
static inline int filecheck_case(const char *flags, const char *checks, const char *input,
				 size_t input_length, struct buf *messages)
{
	struct source file = {.name = "checks"}, subject = {.name = "<stdin>"};
	struct check_options options;
	struct strlist words = {0};
	struct error err;
	int status = FILECHECK_INVALID;

	strlist_add(&words, file.name);
	strlist_split(&words, flags, " ");
	buf_add_text(&file.text, checks);
	buf_add(&subject.text, input, input_length);
	if (check_options_parse(&options, &words, &err) < 0)
		buf_add_text(messages, err.text);
	else
		status = filecheck_run(&options, &file, &subject, messages);
	check_options_clear(&options);
	strlist_clear(&words);
	source_clear(&file);
	source_clear(&subject);
	return status;
}

#endif
