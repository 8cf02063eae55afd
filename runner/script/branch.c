#include "script/branch.h"

#include "base/text.h"
#include "script/condition.h"

#include <stdlib.h>
#include <string.h>

struct chooser {
	const char *at;
	const struct strlist *features;
	struct buf *out;
	struct error *err;
};

static int read_if(struct chooser *chooser, unsigned depth, bool kept);

/* Reads to the end of the text or, inside a branch, past its %}. */
static int read_text(struct chooser *chooser, unsigned depth, bool kept)
{
	while (*chooser->at) {
		if (depth && text_take(&chooser->at, "%}"))
			return 0;
		if (text_take(&chooser->at, "%if ")) {
			if (read_if(chooser, depth + 1, kept) < 0)
				return -1;
			continue;
		}

		size_t length = 1 + strcspn(chooser->at + 1, "%");

		if (kept)
			buf_add(chooser->out, chooser->at, length);
		chooser->at += length;
	}
	return depth ? error_set(chooser->err, "'%%}' is missing after %%if or %%else") : 0;
}

static int read_if(struct chooser *chooser, unsigned depth, bool kept)
{
	const char *start = chooser->at, *open = strstr(start, "%{");

	if (depth > NESTING_LIMIT)
		return error_set(chooser->err, "%%if is nested deeper than the limit of %d",
				 NESTING_LIMIT);
	if (!open)
		return error_set(chooser->err, "'%%{' is missing after %%if and its condition");

	char *condition = text_trimmed(start, open - start);
	int holds = condition_evaluate(condition, chooser->features, chooser->err);

	free(condition);
	if (holds < 0)
		return error_wrap(chooser->err, "%%if");
	chooser->at = open + strlen("%{");
	if (read_text(chooser, depth, kept && holds) < 0)
		return -1;

	const char *otherwise = text_after(text_skip_space(chooser->at), "%else");

	if (!otherwise)
		return 0;
	chooser->at = text_after(text_skip_space(otherwise), "%{");
	if (!chooser->at)
		return error_set(chooser->err, "'%%{' is missing after %%else");
	return read_text(chooser, depth, kept && !holds);
}

int branches_choose(const char *text, const struct strlist *features, struct buf *out,
		    struct error *err)
{
	struct chooser chooser = {text, features, out, err};

	return read_text(&chooser, 0, true);
}
