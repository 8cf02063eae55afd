#include "script/metric_name.h"

#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

/* Whether a wildcard stands at this place, within so many pairs of < and >. */
static bool is_star(const char *name, const char *at, int depth)
{
	return *at == '*' && (!depth || (at > name && at[-1] == '<' && at[1] == '>'));
}

enum name_kind name_kind(const char *name)
{
	enum name_kind kind = NAME_BARE;
	int depth = 0;

	for (const char *at = name; *at && depth >= 0; at++) {
		unsigned char c = *at;

		depth += (c == '<') - (c == '>');
		if (is_star(name, at, depth))
			kind = NAME_WILDCARD;
		else if (!depth && c != '>' && !isalnum(c) && c < 0x80 && !strchr("_-.:/=", c))
			return NAME_UNUSUAL;
	}
	return depth || text_ends_with(name, "=") ? NAME_UNUSUAL : kind;
}

char *name_written(const char *metric)
{
	/* A line that starts with :: would be a command to GitHub Actions. */
	bool bare = name_kind(metric) == NAME_BARE && *metric != ':';

	return xasprintf(bare ? "%s" : "\"%s\"", metric);
}

bool wildcard_matches(const char *pattern, const char *name)
{
	struct buf glob = {0};
	int depth = 0;

	for (const char *at = pattern; *at; at++) {
		depth += (*at == '<') - (*at == '>');
		if (strchr("*?[\\", *at) && !is_star(pattern, at, depth))
			buf_add_char(&glob, '\\');
		buf_add_char(&glob, *at);
	}
	bool matches = fnmatch(buf_text(&glob), name, 0) == 0;

	buf_clear(&glob);
	return matches;
}
