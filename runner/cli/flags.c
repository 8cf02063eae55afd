#include "cli/flags.h"

#include "base/seconds.h"
#include "base/text.h"
#include "cli/commands.h"
#include "script/expectation.h"
#include "suite/paths.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	NAME_SIZE = 48,
	HELP_COLUMN = 30,
	HELP_WIDTH = 100,
};

/* One name of one flag. */
struct spelling {
	char name[NAME_SIZE];
	const struct flag *flag;
	void *target;
};

struct parser {
	struct spelling *spellings;
	size_t count;
	char **next, **end; /* the words not yet read */
	bool help;
};

int flag_on(const struct flag_use *use, struct error *err __attribute__((unused)))
{
	*(bool *)use->field = true;
	return 0;
}

int flag_off(const struct flag_use *use, struct error *err __attribute__((unused)))
{
	*(bool *)use->field = false;
	return 0;
}

int flag_text(const struct flag_use *use, struct error *err)
{
	*(const char **)use->field = use->value;
	return use->value[0] ? 0 : error_set(err, "the value is empty");
}

int flag_append(const struct flag_use *use, struct error *err __attribute__((unused)))
{
	strlist_add(use->field, use->value);
	return 0;
}

int flag_count(const struct flag_use *use, struct error *err)
{
	long count;

	if (!text_to_long(use->value, 1, INT_MAX, &count))
		return error_set(err, "expected a whole number above 0, not '%s'", use->value);
	*(unsigned *)use->field = (unsigned)count;
	return 0;
}

int flag_seconds(const struct flag_use *use, struct error *err)
{
	return seconds_parse(use->value, use->field, err);
}

int flag_slowdown(const struct flag_use *use, struct error *err)
{
	double percent;

	if (percentage_parse(use->value, &percent, err) < 0)
		return -1;
	*(double *)use->field = percent / 100;
	return 0;
}

int flag_folder(const struct flag_use *use, struct error *err __attribute__((unused)))
{
	char **folder = use->field;

	free(*folder);
	*folder = path_absolute(NULL, use->value);
	return 0;
}

int flag_choose(const struct flag_use *use, const char *const *choices, size_t count,
		struct error *err)
{
	struct buf listed = {0};

	for (size_t i = 0; i < count; i++)
		if (strcmp(use->value, choices[i]) == 0)
			return (int)i;
	for (size_t i = 0; i < count; i++)
		buf_printf(&listed, "%s%s", !i ? "" : i + 1 < count ? ", " : " or ", choices[i]);
	error_format(err, "expected %s, not '%s'", buf_text(&listed), use->value);
	buf_clear(&listed);
	return -1;
}

static const struct flag help_flag = {"-h, --help", NULL, flag_on, 0, "show this help"};

static void add_spellings(struct parser *parser, const struct flag *flag, void *target)
{
	for (const char *name = flag->names; *name; name += strspn(name, ", ")) {
		struct spelling *spelling = APPEND(parser->spellings, parser->count);
		size_t length = strcspn(name, ",");

		memcpy(spelling->name, name, length < NAME_SIZE ? length : NAME_SIZE - 1);
		spelling->flag = flag;
		spelling->target = target;
		name += length;
	}
}

static const struct spelling *find_exact(const struct parser *parser, const char *name)
{
	for (size_t i = 0; i < parser->count; i++)
		if (strcmp(parser->spellings[i].name, name) == 0)
			return &parser->spellings[i];
	return NULL;
}

static int refuse_unknown(const struct parser *parser, const char *name, struct error *err)
{
	const char **names = xcalloc(parser->count, sizeof(char *));

	for (size_t i = 0; i < parser->count; i++)
		names[i] = parser->spellings[i].name;

	const char *near = strlen(name) > 3 ? text_suggest(name, names, parser->count) : NULL;

	free(names);
	if (near)
		return error_set(err, "unknown flag %s; did you mean %s?", name, near);
	return error_set(err, "unknown flag %s; --help lists the flags", name);
}

static const struct spelling *find_long(const struct parser *parser, const char *name,
					struct error *err)
{
	const struct spelling *found = find_exact(parser, name);

	if (found)
		return found;
	for (size_t i = 0; i < parser->count; i++) {
		const struct spelling *other = &parser->spellings[i];

		if (!text_after(other->name, name))
			continue;
		if (found && found->flag != other->flag) {
			error_format(err, "%s is ambiguous: it starts both %s and %s", name,
				     found->name, other->name);
			return NULL;
		}
		found = other;
	}
	if (!found)
		(void)refuse_unknown(parser, name, err);
	return found;
}

/* A word such as -v is taken for the next flag, so that a forgotten value is noticed. */
static bool is_flag(const char *word)
{
	return word[0] == '-' && word[1] && !strchr("0123456789.", word[1]) &&
	       word[strcspn(word, "= ")] != ' ';
}

/* `value` is what the flag's own word gave, or NULL. */
static int apply(struct parser *parser, const struct spelling *spelling, const char *value,
		 struct error *err)
{
	const struct flag *flag = spelling->flag;
	const char *name = spelling->name;

	if (!flag->value && value)
		return error_set(err, "%s takes no value", name);
	if (flag->value && !value) {
		if (parser->next == parser->end || is_flag(*parser->next))
			return error_set(err, "%s needs a value: %s=%s", name, name, flag->value);
		value = *parser->next++;
	}
	struct flag_use use = {(char *)spelling->target + flag->offset, name, value};

	return flag->set(&use, err) < 0 ? error_wrap(err, "%s", name) : 0;
}

static int read_long(struct parser *parser, const char *word, struct error *err)
{
	const char *equals = strchrnul(word, '=');
	char *name = xstrndup(word, (size_t)(equals - word));
	const struct spelling *spelling = find_long(parser, name, err);

	free(name);
	return spelling ? apply(parser, spelling, *equals ? equals + 1 : NULL, err) : -1;
}

static int read_letters(struct parser *parser, const char *word, struct error *err)
{
	for (const char *letter = word + 1; *letter; letter++) {
		const struct spelling *spelling = find_exact(parser, (char[]){'-', *letter, '\0'});

		if (!spelling)
			return refuse_unknown(parser, word, err);
		if (spelling->flag->value && letter[1])
			return apply(parser, spelling, letter + 1 + (letter[1] == '='), err);
		if (apply(parser, spelling, NULL, err) < 0)
			return -1;
	}
	return 0;
}

enum flags_result flags_read(const struct syntax *syntax, int argc, char **argv,
			     struct strlist *operands, struct error *err)
{
	struct parser parser = {.next = argv + 1, .end = argv + argc};
	bool flags_ended = false;
	int rc = 0;

	add_spellings(&parser, &help_flag, &parser.help);
	for (size_t g = 0; g < syntax->group_count; g++)
		for (size_t i = 0; i < syntax->groups[g].count; i++)
			add_spellings(&parser, &syntax->groups[g].flags[i],
				      syntax->groups[g].target);

	while (rc == 0 && !parser.help && parser.next < parser.end) {
		const char *word = *parser.next++;

		if (flags_ended || word[0] != '-' || !word[1]) {
			strlist_add(operands, word);
			flags_ended |= syntax->command_follows;
		} else if (strcmp(word, "--") == 0) {
			flags_ended = true;
		} else {
			rc = (word[1] == '-' ? read_long : read_letters)(&parser, word, err);
		}
	}
	free(parser.spellings);
	return rc < 0 ? FLAGS_BAD : parser.help ? FLAGS_HELP : FLAGS_READ;
}

static void print_flag(const struct flag *flag)
{
	if (!flag->help)
		return;
	int column = printf("  %s%s%s", flag->names, flag->value ? " " : "",
			    flag->value ? flag->value : "");

	if (column > HELP_COLUMN - 2)
		column = HELP_WIDTH;
	for (const char *word = flag->help; *word; word = text_skip_space(word)) {
		int length = (int)strcspn(word, " ");

		if (column + 1 + length > HELP_WIDTH) {
			putchar('\n');
			column = 0;
		}
		column += printf("%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "",
				 length, word);
		word += length;
	}
	putchar('\n');
}

static void print_help(const struct syntax *syntax)
{
	printf("%s\n\n", syntax->usage);
	print_flag(&help_flag);
	for (size_t g = 0; g < syntax->group_count; g++) {
		printf("\n%s:\n", syntax->groups[g].title);
		for (size_t i = 0; i < syntax->groups[g].count; i++)
			print_flag(&syntax->groups[g].flags[i]);
	}
}

bool flags_parse(const struct syntax *syntax, int argc, char **argv, struct strlist *operands,
		 int *status)
{
	struct error err;
	enum flags_result result = flags_read(syntax, argc, argv, operands, &err);

	if (result == FLAGS_HELP)
		print_help(syntax);
	*status = result == FLAGS_BAD ? complain("%s", err.text) : STATUS_OK;
	return result == FLAGS_READ;
}
