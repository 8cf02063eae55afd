#include "script/expand.h"

#include "base/text.h"
#include "script/branch.h"
#include "script/paths.h"
#include "script/python_regex.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Stands for a percent sign that no substitution may see. It is a control character that no text
 * uses; a command that holds it is refused. */
#define HIDDEN_PERCENT '\x1a'

/* In lit a command follows a label, so ^ never matches and ' clang ' matches a first word. The
 * first byte here is that label: patterns may look back at it but cannot replace it. */
#define LEAD_IN ") "

struct rule {
	struct substitution what;    /* its strings are the suite's, or point into `definition` */
	struct python_regex *python; /* NULL for a literal pattern */
	char *definition;            /* owned, or NULL */
};

static void load_rules(struct expander *expander)
{
	const struct plan_context *context = expander->context;

	for (size_t i = expander->rule_count ? 0 : context->substitution_count; i--;) {
		const struct substitution *what = &context->substitutions[i];

		*APPEND(expander->rules, expander->rule_count) = (struct rule){
			.what = *what,
			.python = what->is_regex ? python_regex_get(what->pattern) : NULL,
		};
	}
}

/* The length of the %{name} at the start of text, or 0. */
static size_t defined_name_length(const char *text)
{
	const char *at = text_after(text, "%{");

	if (!at || !(isalpha((unsigned char)*at) || *at == '_'))
		return 0;
	while (isalnum((unsigned char)*at) || (*at && strchr("-_:", *at)))
		at++;
	return *at == '}' ? (size_t)(at + 1 - text) : 0;
}

int definition_check(const char *definition, struct error *err)
{
	size_t length = defined_name_length(definition);

	if (!strchr(definition, '='))
		return error_set(err, "'=' is missing; write '%%{name} = value'");
	if (!length || *text_skip_space(definition + length) != '=')
		return error_set(err,
				 "'%.*s' is not a name; write %%{name}, with a letter or _ first "
				 "and then letters, digits, -, _ or :",
				 (int)strcspn(definition, "="), definition);
	return 0;
}

/* Finds the rule that a REDEFINE replaces, and refuses a name that could be taken for another. */
static int check_name(struct expander *expander, const char *name, bool redefine,
		      struct rule **found, struct error *err)
{
	if (path_name_length(name))
		return error_set(err, "%s is a standard substitution; choose another name", name);
	for (size_t i = 0; i < expander->rule_count; i++) {
		const char *pattern = expander->rules[i].what.pattern;

		if (!strstr(pattern, name))
			continue;
		if (strcmp(pattern, name) != 0)
			return error_set(err,
					 "%s is part of the suite's substitution '%s'; choose "
					 "another name",
					 name, pattern);
		if (!redefine)
			return error_set(err, "%s is already defined; use REDEFINE:", name);
		if (*found)
			return error_set(err, "the suite defines %s more than once", name);
		*found = &expander->rules[i];
	}
	if (redefine && !*found)
		return error_set(err, "%s is not defined yet; use DEFINE:", name);
	if (!redefine &&
	    expander->rule_count - expander->context->substitution_count == DEFINITION_LIMIT)
		return error_set(err, "over the limit of %d in one test", DEFINITION_LIMIT);
	return 0;
}

int expander_define(struct expander *expander, const char *definition, bool redefine,
		    struct error *err)
{
	struct rule *rule = NULL;

	if (definition_check(definition, err) < 0)
		return -1;
	load_rules(expander);

	char *name = xstrdup(definition);
	char *value = (char *)text_skip_space(name + strcspn(name, "=") + 1);

	name[defined_name_length(name)] = '\0';
	if (check_name(expander, name, redefine, &rule, err) < 0) {
		free(name);
		return -1;
	}
	if (!rule)
		rule = APPEND(expander->rules, expander->rule_count);
	free(rule->definition);
	*rule = (struct rule){.what = {.pattern = name, .replacement = value}, .definition = name};
	return 0;
}

int expander_check_variable(struct expander *expander, const char *variable, struct error *err)
{
	char *name = xasprintf("%%{%s}", variable);
	struct rule *rule = NULL;

	load_rules(expander);
	int rc = check_name(expander, name, false, &rule, err);

	if (rc < 0)
		error_format(err, "%s is a substitution already; choose another name", name);
	free(name);
	return rc;
}

static void hide_double_percents(struct buf *line)
{
	char *to = strstr(line->data, "%%");

	if (!to)
		return;
	for (const char *from = to; *from; from++, to++) {
		bool twice = from[0] == '%' && from[1] == '%';

		*to = twice ? HIDDEN_PERCENT : *from;
		from += twice;
	}
	buf_truncate(line, to - line->data);
}

static void replace_bytes(char *text, char old, char new)
{
	while ((text = strchr(text, old)))
		*text++ = new;
}

static void add_path(struct buf *out, struct quoting *quoting, const char *path)
{
	size_t start = out->length;

	path_add_to_command(out, quoting, path);
	replace_bytes(out->data + start, '%', HIDDEN_PERCENT);
}

/* Makes `next` the line, unless rc is an error or `next` is too long. Leaves `next` empty. */
static int replace_line(struct buf *line, struct buf *next, int rc, struct error *err)
{
	if (rc == 0 && next->length > COMMAND_LIMIT + strlen(LEAD_IN))
		rc = error_set(err,
			       "substitution makes the command longer than the limit of %d KiB",
			       COMMAND_LIMIT >> 10);
	if (rc < 0) {
		buf_clear(next);
		return -1;
	}
	buf_clear(line);
	*line = *next;
	*next = (struct buf){0};
	return 0;
}

static int find_match(const struct rule *rule, const struct buf *line, size_t from, size_t *start,
		      size_t *end, struct error *err)
{
	if (from > line->length)
		return 0;
	if (rule->python && (!rule->python->is_literal || rule->what.has_groups)) {
		int found = python_regex_search(rule->python, line->data, line->length, from, err);

		return found <= 0 ? found : regex_group(&rule->python->regex, 0, start, end);
	}

	const char *needle = rule->python ? buf_text(&rule->python->needle) : rule->what.pattern;
	const char *at = *needle ? strstr(line->data + from, needle) : NULL;

	if (!at)
		return 0;
	*start = at - line->data;
	*end = *start + strlen(needle);
	return 1;
}

static int apply_rule(const struct rule *rule, struct buf *line, struct error *err)
{
	const struct substitution *what = &rule->what;
	struct quoting quoting = {0};
	struct buf next = {0};
	size_t copied = 0, start = 0, end = 0;
	int rc = find_match(rule, line, 1, &start, &end, err);

	if (rc == 0)
		return 0;
	while (rc > 0) {
		buf_add(&next, line->data + copied, start - copied);
		copied = end;
		if (what->is_path)
			add_path(&next, &quoting, what->replacement);
		else if (!what->has_groups || !rule->python)
			buf_add_text(&next, what->replacement);
		else if (python_regex_fill(&rule->python->regex, line->data, what->replacement,
					   2 * COMMAND_LIMIT, &next, err) < 0)
			rc = -1;
		if (rc > 0)
			rc = next.length > 2 * COMMAND_LIMIT
				     ? 0
				     : find_match(rule, line, end + (start == end), &start, &end,
						  err);
	}
	buf_add_text(&next, line->data + copied);
	if (replace_line(line, &next, rc, err) < 0)
		return error_wrap(err, "substituting '%.200s'", what->pattern);
	hide_double_percents(line);
	return 0;
}

static int apply_standard(const struct plan_context *context, struct buf *line, struct error *err)
{
	struct quoting quoting = {0};
	struct buf next = {0};

	buf_reserve(&next, line->length);
	for (const char *at = line->data; *at && next.length <= 2 * COMMAND_LIMIT;) {
		size_t length = *at == '%' ? path_name_length(at) : 0;

		if (length) {
			char *path = path_value(at, context);

			add_path(&next, &quoting, path);
			free(path);
		} else {
			length = 1 + strcspn(at + 1, "%");
			buf_add(&next, at, length);
		}
		at += length;
	}
	return replace_line(line, &next, 0, err);
}

static int apply_once(const struct expander *expander, struct buf *line, struct error *err)
{
	hide_double_percents(line);
	if (strstr(line->data, "%if ")) {
		struct buf next = {0};
		int rc = branches_choose(line->data, expander->context->features, &next, err);

		if (replace_line(line, &next, rc, err) < 0)
			return -1;
		hide_double_percents(line);
	}
	for (size_t i = expander->rule_count; i--;)
		if (apply_rule(&expander->rules[i], line, err) < 0)
			return -1;
	if (expander->scan && scan_is_used_in(expander->scan, line->data)) {
		char *filled = scan_fill(expander->scan, expander->point, line->data);
		struct buf next = {0};

		buf_add_text(&next, filled);
		free(filled);
		if (replace_line(line, &next, 0, err) < 0)
			return -1;
	}
	return strchr(line->data, '%') ? apply_standard(expander->context, line, err) : 0;
}

/* The limit counts the passes that change the line. */
static int apply_until_stable(const struct expander *expander, struct buf *line, struct error *err)
{
	long limit = expander->context->recursion_limit;

	for (long pass = 0; pass <= limit; pass++) {
		char *before = xstrdup(buf_text(line));
		int rc = apply_once(expander, line, err);
		bool stable = strcmp(before, buf_text(line)) == 0;

		free(before);
		if (rc < 0 || stable)
			return rc;
	}
	return error_set(err,
			 "substitution is not finished within the suite's recursion limit of %ld; "
			 "raise it, or look for a substitution that contains itself",
			 limit);
}

int expander_apply(struct expander *expander, const char *text, char **out, struct error *err)
{
	struct buf line = {0};

	*out = NULL;
	if (strchr(text, HIDDEN_PERCENT))
		return error_set(err, "the command holds the control character Ctrl-Z; remove it");
	load_rules(expander);
	buf_add_text(&line, LEAD_IN);
	buf_add_text(&line, text);

	int rc = expander->context->recursion_limit < 0 ? apply_once(expander, &line, err)
							: apply_until_stable(expander, &line, err);

	expander->produced += line.length;
	if (rc == 0 && expander->produced > EXPANSION_LIMIT)
		rc = error_set(err,
			       "the test's commands are longer than the limit of %d MiB in all",
			       EXPANSION_LIMIT >> 20);
	if (rc == 0) {
		replace_bytes(line.data, HIDDEN_PERCENT, '%');
		*out = text_trimmed(line.data + 1, line.length - 1);
	}
	buf_clear(&line);
	return rc;
}

void expander_clear(struct expander *expander)
{
	for (size_t i = 0; i < expander->rule_count; i++)
		free(expander->rules[i].definition);
	free(expander->rules);
	*expander = (struct expander){.context = expander->context};
}
