/* SAMPLES: /pattern/. Each match is a record, and each named group in it a value. */
#include "measure/reader.h"

#include "base/regex.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
	UNIT_LENGTH_LIMIT = 16
};

struct pattern {
	struct regex regex;
	struct quantity unit;
	/* PCRE2's table: each entry is a big-endian group number of two bytes, then the name. */
	const unsigned char *names;
	uint32_t name_count, entry_size;
};

static bool is_digit(char c)
{
	return isdigit((unsigned char)c);
}

/* Whether the text before offset `at` belongs to the number that starts there. */
static bool number_begins_earlier(const char *text, size_t at)
{
	char last = at > 0 ? text[at - 1] : ' ', before = at > 1 ? text[at - 2] : ' ';

	if (!is_digit(text[at]))
		return false;
	if (last == '-' && !isalnum((unsigned char)before) && before != '-')
		return true;
	if (last == '-' || last == '+')
		return at > 2 && tolower((unsigned char)before) == 'e' && is_digit(text[at - 3]);
	return is_digit(last) || (last == '.' && before == ' ') ||
	       (strchr(".,eE", last) && is_digit(before));
}

/* Whether `after`, which follows a digit, is more of the number, another unit or spliced text. */
static bool number_goes_on(const char *after, struct quantity unit)
{
	char word[UNIT_LENGTH_LIMIT] = "";
	struct quantity written;
	struct error ignored;

	if (is_digit(after[0]) || ((after[0] == '.' || after[0] == ',') && is_digit(after[1])))
		return true;
	for (size_t i = 0; i + 1 < sizeof(word) && isalpha((unsigned char)after[i]); i++)
		word[i] = after[i];
	if (!word[0])
		return false;
	if (unit_parse(word, &written, &ignored) < 0)
		return true;
	return unit.dimension != DIMENSION_COUNT &&
	       (written.dimension != unit.dimension || written.value != unit.value);
}

/* Where the pattern says nothing of a number's neighbours, they show whether it was all read. */
static int check_edges(struct reader *reader, const struct pattern *pattern, const char *name,
		       size_t start, size_t end)
{
	const char *text = reader->text;
	size_t match_start, match_end;

	regex_group(&pattern->regex, 0, &match_start, &match_end);
	if ((start == match_start && number_begins_earlier(text, start)) ||
	    (end == match_end && is_digit(text[end - 1]) &&
	     number_goes_on(text + end, pattern->unit))) {
		size_t from = start, length = end - start;

		for (; from && start - from < 20 && !isspace((unsigned char)text[from - 1]); from--)
			length++;
		while (length < 60 && isgraph((unsigned char)text[from + length]))
			length++;
		return error_set(&reader->why,
				 "the group '%s' takes only a part of '%.*s'; if that is right, "
				 "let the pattern match the rest",
				 name, (int)length, text + from);
	}
	if (reader_stops_in_number(reader, text + end) && reader_has_seen(reader, name))
		return error_set(&reader->why, "'%.40s' may be cut: no newline follows it",
				 text + start);
	return 0;
}

static int offer_groups(struct reader *reader, const struct pattern *pattern)
{
	for (size_t i = 0; i < pattern->name_count; i++) {
		const unsigned char *entry = pattern->names + i * pattern->entry_size;
		const char *name = (const char *)entry + 2;
		struct quantity quantity;
		size_t start, end;

		if (!regex_group(&pattern->regex, entry[0] << 8 | entry[1], &start, &end))
			continue;

		char *number = xstrndup(reader->text + start, end - start);
		int rc = reader_quantity(reader, number, pattern->unit, &quantity);

		free(number);
		if (rc < 0 || check_edges(reader, pattern, name, start, end) < 0)
			return -1;
		reader_offer(reader, xstrdup(name), quantity);
	}
	return 0;
}

static int read_matches(struct reader *reader, const struct pattern *pattern, struct error *err)
{
	size_t start, end;

	for (size_t from = 0; from<reader->length; from = end> from ? end : from + 1) {
		int found = regex_search(&pattern->regex, reader->text, reader->length, from, err);

		if (found <= 0)
			return found;
		regex_group(&pattern->regex, 0, &start, &end);
		if (end <= start)
			continue;
		if (offer_groups(reader, pattern) < 0)
			reader_drop(reader, reader->text + start);
		else if (reader_keep(reader, err) < 0)
			return -1;
	}
	return 0;
}

int read_pattern(struct reader *reader, const struct source *source, struct error *err)
{
	struct pattern pattern = {.unit = source->unit};
	int rc;

	if (regex_compile(&pattern.regex, source->argument, strlen(source->argument),
			  PCRE2_MULTILINE | PCRE2_DUPNAMES | PCRE2_AUTO_CALLOUT, err) < 0)
		return -1;
	pcre2_pattern_info(pattern.regex.code, PCRE2_INFO_NAMECOUNT, &pattern.name_count);
	pcre2_pattern_info(pattern.regex.code, PCRE2_INFO_NAMEENTRYSIZE, &pattern.entry_size);
	pcre2_pattern_info(pattern.regex.code, PCRE2_INFO_NAMETABLE, &pattern.names);
	if (pattern.name_count == 0)
		rc = error_set(err,
			       "the pattern names no metric; write (?<NAME>...) around a number");
	else
		rc = read_matches(reader, &pattern, err);
	regex_clear(&pattern.regex);
	return rc;
}
