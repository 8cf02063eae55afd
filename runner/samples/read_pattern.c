/* SAMPLES: /pattern/. Each match is a record, and each named group in it a value. */
#include "samples/reader.h"

#include "base/regex.h"
#include "samples/figure.h"
#include "samples/near_record.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct span {
	size_t start, end;
};

struct pattern {
	struct regex regex;
	struct quantity unit;
	/* PCRE2's table: each entry is a big-endian group number of two bytes, then the name. */
	const unsigned char *names;
	uint32_t name_count, entry_size;

	struct model_record *models; /* for each of those, from its first value */
	struct span *gaps;           /* runs of whole lines that no match touches */
	size_t gap_count;
};

/* A named group that took part in the last match. */
struct group {
	const char *name;
	uint32_t number;
	size_t start, end;
};

static bool is_digit(char c)
{
	return isdigit((unsigned char)c);
}

static bool find_group(const struct pattern *pattern, size_t index, struct group *group)
{
	const unsigned char *entry = pattern->names + index * pattern->entry_size;

	group->name = (const char *)entry + 2;
	group->number = entry[0] << 8 | entry[1];
	return regex_group(&pattern->regex, group->number, &group->start, &group->end);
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
	       (strchr(".,'eEm", last) && is_digit(before));
}

/* Whether `after`, which follows a digit, is more of the number or an unknown unit. */
static bool number_goes_on(const char *after)
{
	struct quantity unit;

	return is_digit(after[0]) || (after[0] && strchr(".,'", after[0]) && is_digit(after[1])) ||
	       (isalpha((unsigned char)after[0]) && !figure_unit_length(after, &unit));
}

/* Where the pattern says nothing of a number's neighbours, they show whether it was all read. */
static int check_edges(struct reader *reader, struct span match, const struct group *group)
{
	const char *text = reader->text;

	if ((group->start == match.start && number_begins_earlier(text, group->start)) ||
	    (group->end == match.end && is_digit(text[group->end - 1]) &&
	     number_goes_on(text + group->end)))
		return error_set(
			&reader->why,
			"the group '%s' takes only a part of the figure; if that is right, "
			"let the pattern match the rest",
			group->name);
	return reader_check_ending(reader, group->name, text + group->end);
}

static int keep_group(struct reader *reader, const struct pattern *pattern, struct span match,
		      const struct group *group, struct model_record *model)
{
	const char *text = reader->text;
	struct quantity printed, quantity;
	size_t unit_length = group->end > group->start && is_digit(text[group->end - 1])
				     ? figure_unit_length(text + group->end, &printed)
				     : 0;
	/* A tool that changes its unit with the size of the figure is believed. */
	bool overrides = unit_length && printed.dimension == pattern->unit.dimension;

	if (figure_parse(text + group->start, group->end - group->start,
			 overrides ? printed : pattern->unit, &quantity, &reader->why) < 0 ||
	    check_edges(reader, match, group) < 0)
		return reader_refuse(reader, group->name);
	if (!model->match)
		*model = (struct model_record){.match = text + match.start,
					       .match_end = text + match.end,
					       .figure = text + group->start,
					       .figure_end = text + group->end + unit_length,
					       .group = group->number};
	return reader_keep(reader, group->name, (struct origin){"the group", group->name}, quantity,
			   NULL);
}

/* A word that the pattern itself goes on to match, as in "5 total: 7", is no splice. */
static bool is_spliced(const struct reader *reader, const struct pattern *pattern,
		       struct span match)
{
	struct group group;

	for (size_t i = 0; i < pattern->name_count; i++) {
		if (!find_group(pattern, i, &group) || group.end == group.start)
			continue;
		const char *last = reader->text + group.end - 1;

		if ((*last == ':' || (group.end == match.end && isalpha((unsigned char)last[1]))) &&
		    figure_is_spliced(reader->text + group.start))
			return true;
	}
	return false;
}

static int read_match(struct reader *reader, struct pattern *pattern, struct span match)
{
	bool spliced = is_spliced(reader, pattern, match);
	struct group group;

	reader_begin(reader, reader->text + match.start);
	if (spliced) {
		error_format(&reader->why, "other text is spliced into the record");
		reader_note(reader);
	}
	for (size_t i = 0; i < pattern->name_count; i++) {
		if (!find_group(pattern, i, &group))
			continue;
		reader_tally(reader, group.name, spliced);
		if (!spliced && keep_group(reader, pattern, match, &group, &pattern->models[i]) < 0)
			return -1;
	}
	return 0;
}

/* Notes the whole lines between two offsets. */
static void add_gap(const struct reader *reader, struct pattern *pattern, size_t start, size_t end)
{
	while (start && start < end && reader->text[start - 1] != '\n')
		start++;
	while (end < reader->length && end > start && reader->text[end - 1] != '\n')
		end--;
	if (start < end)
		*APPEND(pattern->gaps, pattern->gap_count) = (struct span){start, end};
}

static int read_matches(struct reader *reader, struct pattern *pattern)
{
	struct span match = {0};
	size_t read_to = 0;

	for (size_t from = 0; from < reader->length; from = MAX(match.end, from + 1)) {
		int found = regex_search(&pattern->regex, reader->text, reader->length, from,
					 &reader->why);

		if (found < 0)
			return -1;
		if (!found)
			break;
		regex_group(&pattern->regex, 0, &match.start, &match.end);
		if (match.end <= match.start)
			continue;
		add_gap(reader, pattern, read_to, match.start);
		read_to = match.end;
		if (read_match(reader, pattern, match) < 0)
			return -1;
	}
	add_gap(reader, pattern, read_to, reader->length);
	return 0;
}

static int check_gaps(struct reader *reader, const struct pattern *pattern, size_t index)
{
	const char *name = (const char *)pattern->names + index * pattern->entry_size + 2;

	if (!pattern->models[index].match || usage_of(reader->step, name) == USAGE_NONE)
		return 0;
	for (size_t i = 0; i < pattern->gap_count; i++) {
		const char *line = near_record_find(&pattern->regex, &pattern->models[index],
						    reader->text + pattern->gaps[i].start,
						    reader->text + pattern->gaps[i].end);

		if (!line)
			continue;
		reader_begin(reader, line);
		error_format(&reader->why,
			     "the pattern misses this value of '%s' only for how its figure is "
			     "written; let the group take any figure with its unit",
			     name);
		return reader_fault(reader);
	}
	return 0;
}

int read_pattern(struct reader *reader, const struct sample_source *source)
{
	struct pattern pattern = {.unit = source->unit};
	int rc;

	if (regex_compile(&pattern.regex, source->argument, strlen(source->argument),
			  PCRE2_MULTILINE | PCRE2_DUPNAMES | PCRE2_AUTO_CALLOUT, &reader->why) < 0)
		return -1;
	pcre2_pattern_info(pattern.regex.code, PCRE2_INFO_NAMECOUNT, &pattern.name_count);
	pcre2_pattern_info(pattern.regex.code, PCRE2_INFO_NAMEENTRYSIZE, &pattern.entry_size);
	pcre2_pattern_info(pattern.regex.code, PCRE2_INFO_NAMETABLE, &pattern.names);
	pattern.models = xcalloc(pattern.name_count, sizeof(*pattern.models));
	if (pattern.name_count == 0)
		rc = error_set(&reader->why,
			       "the pattern names no metric; write (?<NAME>...) around a number");
	else
		rc = read_matches(reader, &pattern);
	for (size_t i = 0; rc == 0 && i < pattern.name_count; i++)
		rc = check_gaps(reader, &pattern, i);
	free(pattern.gaps);
	free(pattern.models);
	regex_clear(&pattern.regex);
	return rc;
}
