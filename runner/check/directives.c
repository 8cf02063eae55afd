#include "check/directives.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *const suffixes[] = {
	[CHECK_NEXT] = "NEXT",   [CHECK_SAME] = "SAME", [CHECK_EMPTY] = "EMPTY",
	[CHECK_LABEL] = "LABEL", [CHECK_DAG] = "DAG",   [CHECK_NOT] = "NOT",
};

struct reader {
	const struct source *file;
	const struct check_options *options;
	struct checks *out;
	const char *at, *end;
	bool *prefix_used;
	bool any_ordered;
	struct error *err;
};

bool check_is_ordered(const struct check *check)
{
	return check->kind != CHECK_DAG && check->kind != CHECK_NOT;
}

static bool in_word(char c)
{
	return isalnum((unsigned char)c) || c == '-' || c == '_';
}

/* The length of the longest prefix that stands at `at`, or 0. */
static size_t longest_prefix(const struct strlist *prefixes, const char *at, size_t *index)
{
	size_t longest = 0;

	for (size_t i = 0; i < prefixes->count; i++) {
		const char *rest =
			*at == *prefixes->items[i] ? text_after(at, prefixes->items[i]) : NULL;

		if (rest && (size_t)(rest - at) > longest) {
			longest = rest - at;
			*index = i;
		}
	}
	return longest;
}

/* Steps over ":" or "{LITERAL}:". */
static bool take_colon(const char **at, bool *literal)
{
	*literal = text_take(at, "{");
	if (!*literal)
		return text_take(at, ":");
	do {
		if (!text_take_token(at, "LITERAL"))
			return false;
	} while (text_take_token(at, ","));
	return text_take(at, "}:");
}

static bool combines_with_not(const char *at)
{
	bool not_first = text_take(&at, "NOT-");

	for (enum check_kind kind = CHECK_NEXT; kind <= CHECK_DAG; kind++)
		if (kind != CHECK_LABEL && text_take(&at, suffixes[kind]))
			return text_after(at, not_first ? ":" : "-NOT:");
	return false;
}

/* Reads from the end of a prefix through the colon. Returns 1, or 0 when it is no directive. */
static int read_suffix(const char **at, struct check *check, bool *literal, struct error *err)
{
	char separator = **at;

	if (separator != '-' && separator != '_')
		return take_colon(at, literal);
	if (combines_with_not(++*at))
		return error_set(err, "-NOT cannot be combined with another suffix");
	if (text_take(at, "COUNT-")) {
		char *end = NULL;

		check->count = isdigit((unsigned char)**at) ? strtol(*at, &end, 10) : 0;
		if (check->count < 1 || check->count > INT32_MAX || (*end != ':' && *end != '{'))
			return error_set(err, "-COUNT- needs a number from 1 up, then a colon");
		*at = end;
	} else {
		for (check->kind = CHECK_NEXT; !text_take(at, suffixes[check->kind]); check->kind++)
			if (check->kind == CHECK_NOT)
				return 0;
	}
	if (!take_colon(at, literal))
		return 0;
	return separator == '-' ? 1 : error_set(err, "misspelled directive: write - for the _");
}

static bool has_variable(const struct pattern *pattern)
{
	for (size_t i = 0; i < pattern->piece_count; i++) {
		const struct piece *piece = &pattern->pieces[i];

		if ((piece->kind != PIECE_TEXT && piece->kind != PIECE_REGEX) ||
		    (piece->defines && piece->defines->is_string))
			return true;
	}
	return false;
}

static bool keeps_margins(const struct check_options *options)
{
	return options->strict_whitespace && options->full_lines;
}

static int read_pattern(struct reader *r, struct check *check, const char *text, size_t length,
			bool literal)
{
	struct pattern_rules rules = {
		.options = r->options,
		.variables = &r->out->variables,
		.line = check->implicit ? 0 : source_line_at(r->file, check->offset),
		.literal = literal,
		.full_lines = r->options->full_lines && check->kind != CHECK_NOT,
	};

	while (!keeps_margins(r->options) && length && isblank((unsigned char)text[length - 1]))
		length--;
	if (length && check->kind == CHECK_EMPTY)
		return error_set(r->err, "%s: takes no pattern", check->name);
	if (!length && check->kind != CHECK_EMPTY)
		return error_set(r->err, "%s: the pattern is empty; -EMPTY matches an empty line",
				 check->name);
	if (pattern_parse(&check->pattern, text, length, &rules, r->err) < 0)
		return error_wrap(r->err, "%s", check->name);
	if (check->kind == CHECK_LABEL && has_variable(&check->pattern))
		return error_set(r->err, "%s: cannot define or use a variable", check->name);
	if (!r->any_ordered && check->kind >= CHECK_NEXT && check->kind <= CHECK_EMPTY)
		return error_set(r->err, "%s: needs an earlier match to follow", check->name);
	r->any_ordered |= check_is_ordered(check);
	return 0;
}

static const char *line_end(const struct reader *r)
{
	const char *at = r->at;

	while (at < r->end && *at != '\n' && *at != '\r')
		at++;
	return at;
}

/* Reads the directive or comment that the word at r->at starts. Returns 0 when it starts none. */
static int read_word(struct reader *r)
{
	size_t index = 0, ignored;
	size_t comment = longest_prefix(&r->options->comment_prefixes, r->at, &ignored);
	size_t prefix = longest_prefix(&r->options->prefixes, r->at, &index);
	const char *rest = r->at + prefix;
	struct check check = {.count = 1};
	bool literal = false;

	if (comment > prefix && r->at[comment] == ':') {
		r->at = line_end(r);
		return 1;
	}
	int rc = prefix > comment ? read_suffix(&rest, &check, &literal, r->err) : 0;

	if (rc <= 0)
		return rc;
	r->prefix_used[index] = true;
	check.name = xstrndup(r->at, rest - 1 - r->at);
	if (!keeps_margins(r->options))
		rest += strspn(rest, " \t");
	r->at = rest;
	check.offset = rest - r->file->text.data;

	const char *end = line_end(r);

	rc = read_pattern(r, &check, rest, end - rest, literal);
	*APPEND(r->out->items, r->out->count) = check;
	if (rc < 0)
		return -1;
	r->at = end;
	return 1;
}

static int read_file(struct reader *r, size_t *error_offset)
{
	while (r->at < r->end) {
		if (!in_word(*r->at)) {
			r->at++;
			continue;
		}
		if (read_word(r) < 0) {
			*error_offset = r->at - r->file->text.data;
			return -1;
		}
		while (in_word(*r->at))
			r->at++;
	}
	return 0;
}

static int read_command_line(struct reader *r)
{
	const struct strlist *definitions = &r->options->definitions;
	const struct strlist *nots = &r->options->implicit_nots;

	for (size_t i = 0; i < definitions->count; i++)
		if (pattern_predefine(&r->out->variables, definitions->items[i], r->err) < 0)
			return error_wrap(r->err, "-D%.200s", definitions->items[i]);
	for (size_t i = 0; i < nots->count; i++) {
		struct check *check = APPEND(r->out->implicit_nots, r->out->implicit_count);

		*check = (struct check){.kind = CHECK_NOT,
					.count = 1,
					.name = xstrdup("--implicit-check-not"),
					.implicit = true};
		if (read_pattern(r, check, nots->items[i], strlen(nots->items[i]), false) < 0)
			return -1;
	}
	return 0;
}

static int require_prefixes(const struct reader *r)
{
	const struct check_options *options = r->options;

	if ((options->default_prefix && options->implicit_nots.count) ||
	    (options->allow_unused_prefixes && r->out->count))
		return 0;
	for (size_t i = 0; i < options->prefixes.count; i++)
		if (!r->prefix_used[i])
			return error_set(r->err, "no check strings found with prefix '%s:' in %s%s",
					 options->prefixes.items[i], r->file->name,
					 r->out->count ? "; see --allow-unused-prefixes" : "");
	return 0;
}

int checks_parse(struct checks *out, const struct source *file, const struct check_options *options,
		 size_t *error_offset, struct error *err)
{
	bool *prefix_used = xcalloc(options->prefixes.count, sizeof(bool));
	struct reader r = {
		.file = file,
		.options = options,
		.out = out,
		.at = file->text.data,
		.end = file->text.data + file->text.length,
		.prefix_used = prefix_used,
		.err = err,
	};

	*out = (struct checks){0};
	*error_offset = SIZE_MAX;

	bool failed = read_command_line(&r) < 0 || read_file(&r, error_offset) < 0 ||
		      require_prefixes(&r) < 0;

	free(prefix_used);
	return failed ? -1 : 0;
}

static void free_checks(struct check *checks, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		free(checks[i].name);
		pattern_clear(&checks[i].pattern);
	}
	free(checks);
}

void checks_clear(struct checks *checks)
{
	free_checks(checks->items, checks->count);
	free_checks(checks->implicit_nots, checks->implicit_count);
	variables_clear(&checks->variables);
	*checks = (struct checks){0};
}
