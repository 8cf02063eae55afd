/* Lines: a suite's pattern, its template, then definitions and commands. */
#include "script/expand.h"
#include "script/python_regex.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void expand_lines(const struct strlist *lines, long recursion_limit)
{
	struct substitution rule = {lines->items[0], lines->items[1], true, true, false};
	struct plan_context context = {
		.source = "/it's/a \"b\".test",
		.tmp_base = "/100%/Output/b.test",
		.substitutions = &rule,
		.substitution_count = 1,
		.recursion_limit = recursion_limit,
	};
	struct expander expander = {.context = &context};
	struct error err;

	for (size_t i = 2; i < lines->count; i++) {
		char *command = NULL;

		if (expander_define(&expander, lines->items[i], i % 2, &err) < 0)
			expander_apply(&expander, lines->items[i], &command, &err);
		free(command);
	}
	expander_clear(&expander);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = xstrndup((const char *)data, size);
	struct strlist lines = {0};

	strlist_split(&lines, text, "\n");
	if (lines.count > 2) {
		expand_lines(&lines, size % 2 ? 2 : -1);
		/* Compiled patterns are kept for the life of the process, which is long here. */
		regex_clear(&python_regex_get(lines.items[0])->regex);
	}
	strlist_clear(&lines);
	free(text);
	return 0;
}
