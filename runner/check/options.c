#include "check/options.h"

#include "base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
	DEFAULT_DUMP_CONTEXT = 5
};

enum flag_kind {
	FLAG_SWITCH,
	FLAG_LIST,
	FLAG_COMMA_LIST,
	FLAG_INPUT,
	FLAG_DUMP,
	FLAG_DUMP_FILTER,
	FLAG_DUMP_CONTEXT,
};

#define FIELD(name) offsetof(struct check_options, name)

static const struct flag {
	const char *name, *value;
	enum flag_kind kind;
	size_t field;
} flags[] = {
	{"check-prefix", "PREFIX", FLAG_LIST, FIELD(prefixes)},
	{"check-prefixes", "PREFIX,...", FLAG_COMMA_LIST, FIELD(prefixes)},
	{"comment-prefixes", "PREFIX,...", FLAG_COMMA_LIST, FIELD(comment_prefixes)},
	{"implicit-check-not", "PATTERN", FLAG_LIST, FIELD(implicit_nots)},
	{"input-file", "FILE", FLAG_INPUT, 0},
	{"allow-deprecated-dag-overlap", "", FLAG_SWITCH, FIELD(allow_dag_overlap)},
	{"allow-empty", "", FLAG_SWITCH, FIELD(allow_empty)},
	{"allow-unused-prefixes", "", FLAG_SWITCH, FIELD(allow_unused_prefixes)},
	{"enable-var-scope", "", FLAG_SWITCH, FIELD(scope_variables)},
	{"ignore-case", "", FLAG_SWITCH, FIELD(ignore_case)},
	{"match-full-lines", "", FLAG_SWITCH, FIELD(full_lines)},
	{"strict-whitespace", "", FLAG_SWITCH, FIELD(strict_whitespace)},
	{"dump-input", "never|fail|always", FLAG_DUMP, 0},
	{"dump-input-filter", "error|annotation|annotation-full|all", FLAG_DUMP_FILTER, 0},
	{"dump-input-context", "LINES", FLAG_DUMP_CONTEXT, 0},
	{"color", "", FLAG_SWITCH, FIELD(color)},
	{"v", "", FLAG_SWITCH, FIELD(verbose)},
	{"vv", "", FLAG_SWITCH, FIELD(very_verbose)},
	{"h", "", FLAG_SWITCH, FIELD(help)},
	{"help", "", FLAG_SWITCH, FIELD(help)},
	{"version", "", FLAG_SWITCH, FIELD(version)},
};

/* The place of `value` among the choices, counting from 1; 0 when it is none of them. */
static unsigned choice_number(const char *choices, const char *value)
{
	for (unsigned number = 1; *choices; number++) {
		size_t length = strcspn(choices, "|");

		if (length == strlen(value) && strncmp(choices, value, length) == 0)
			return number;
		choices += length + (choices[length] == '|');
	}
	return 0;
}

/* Empty items are kept, to be refused as prefixes. */
static void add_comma_separated(struct strlist *list, const char *value)
{
	do {
		size_t length = strcspn(value, ",");

		strlist_adopt(list, xstrndup(value, length));
		value += length;
	} while (*value++);
}

static bool apply_flag(struct check_options *options, const struct flag *flag, const char *value)
{
	void *field = (char *)options + flag->field;
	long number = 0;

	switch (flag->kind) {
	case FLAG_SWITCH:
		*(bool *)field = !*value || choice_number("1|true|True|TRUE", value);
		return *(bool *)field || choice_number("0|false|False|FALSE", value);
	case FLAG_LIST:
		strlist_add(field, value);
		return true;
	case FLAG_COMMA_LIST:
		add_comma_separated(field, value);
		return true;
	case FLAG_INPUT:
		options->input_path = value;
		return true;
	case FLAG_DUMP:
		number = choice_number(flag->value, value);
		options->dump = MAX(options->dump, number);
		return number;
	case FLAG_DUMP_FILTER:
		number = choice_number(flag->value, value);
		options->dump_filter = MAX(options->dump_filter, number);
		return number;
	case FLAG_DUMP_CONTEXT:
		if (!text_to_long(value, 0, UINT_MAX, &number))
			return false;
		options->dump_context = MAX(options->dump_context, number);
		return true;
	}
	return false;
}

static const struct flag *find_flag(const char *word, struct error *err)
{
	const char *start = word + 1 + (word[1] == '-'), *names[COUNT_OF(flags)];
	char *name = xstrndup(start, strcspn(start, "="));
	const struct flag *found = NULL;

	for (size_t i = 0; i < COUNT_OF(flags); i++) {
		names[i] = flags[i].name;
		if (strcmp(name, names[i]) == 0)
			found = &flags[i];
	}
	if (!found) {
		const char *near = text_suggest(name, names, COUNT_OF(names));

		error_format(err, "lull's built-in FileCheck has no option '%s'; try --%s", word,
			     near ? near : "help");
	}
	free(name);
	return found;
}

/* Reads the option at *at, and moves *at to its value when that is a word of its own. */
static int parse_option(struct check_options *options, char ***at, struct error *err)
{
	const char *word = **at, *definition = text_after(word + 1 + (word[1] == '-'), "D");

	if (definition) {
		strlist_add(&options->definitions, definition);
		return 0;
	}
	const struct flag *flag = find_flag(word, err);
	const char *equals = strchr(word, '='), *value = equals ? equals + 1 : "";

	if (!flag)
		return -1;
	if (!equals && *flag->value)
		value = *++*at;
	if (!value)
		return error_set(err, "%s needs a value: %s", word, flag->value);
	if (!apply_flag(options, flag, value))
		return error_set(err, "--%s takes %s, not '%s'", flag->name,
				 *flag->value ? flag->value : "true|false", value);
	return 0;
}

static int validate_prefixes(const struct strlist *prefixes, struct strlist *seen,
			     struct error *err)
{
	static const char allowed[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";

	for (size_t i = 0; i < prefixes->count; i++) {
		const char *prefix = prefixes->items[i];

		if (!*prefix || prefix[strspn(prefix, allowed)])
			return error_set(err, "the prefix '%s' must be letters, digits, - and _",
					 prefix);
		if (strlist_has(seen, prefix))
			return error_set(err, "'%s' is twice among the check and comment prefixes",
					 prefix);
		strlist_add(seen, prefix);
	}
	return 0;
}

static void fill_defaults(struct check_options *options)
{
	options->default_prefix = !options->prefixes.count;
	if (options->default_prefix)
		strlist_add(&options->prefixes, "CHECK");
	if (!options->comment_prefixes.count)
		add_comma_separated(&options->comment_prefixes, "COM,RUN");
	options->verbose |= options->very_verbose;
	if (!options->dump)
		options->dump = CHECK_DUMP_FAIL;
	if (!options->dump_filter)
		options->dump_filter =
			options->dump == CHECK_DUMP_ALWAYS ? CHECK_FILTER_ALL : CHECK_FILTER_ERROR;
	if (options->dump_context < 0)
		options->dump_context = DEFAULT_DUMP_CONTEXT;
}

int check_options_parse(struct check_options *options, const struct strlist *words,
			struct error *err)
{
	bool only_files = false;

	*options = (struct check_options){.input_path = "-", .dump_context = -1};
	for (char **at = words->items; at && *at; at++) {
		if (only_files || (*at)[0] != '-' || !(*at)[1]) {
			if (options->check_path)
				return error_set(err,
						 "two check files, '%s' and '%s'; name the input "
						 "with --input-file",
						 options->check_path, *at);
			options->check_path = *at;
		} else if (strcmp(*at, "--") == 0) {
			only_files = true;
		} else if (parse_option(options, &at, err) < 0) {
			return -1;
		}
	}
	if (!options->check_path && !options->help && !options->version)
		return error_set(err, "no check file was named; a test usually passes %%s");
	fill_defaults(options);

	struct strlist seen = {0};
	int rc = validate_prefixes(&options->prefixes, &seen, err);

	if (rc == 0)
		rc = validate_prefixes(&options->comment_prefixes, &seen, err);
	strlist_clear(&seen);
	return rc;
}

void check_options_clear(struct check_options *options)
{
	strlist_clear(&options->prefixes);
	strlist_clear(&options->comment_prefixes);
	strlist_clear(&options->definitions);
	strlist_clear(&options->implicit_nots);
}

char *check_options_usage(void)
{
	struct buf text = {0};

	buf_add_text(&text, "usage: FileCheck [options] CHECK-FILE < INPUT\n\n"
			    "  -DNAME=TEXT\n  -D#[%FORMAT,]NAME=EXPRESSION\n");
	for (const struct flag *flag = flags; flag < flags + COUNT_OF(flags); flag++)
		buf_printf(&text, "  %s%s%s%s\n", strlen(flag->name) > 2 ? "--" : "-", flag->name,
			   *flag->value ? "=" : "", flag->value);
	return buf_detach(&text);
}
