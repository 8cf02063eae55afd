/* The default source: `lull-sample:` lines, and the `lull-region/1` lines that lull.h prints. */
#include "samples/reader.h"

#include "base/text.h"
#include "samples/figure.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SAMPLE_MARK "lull-sample:"
#define REGION_MARK "lull-region/"
#define BLANKS " \t"

enum {
	REGION_EVENT_LIMIT = 64,
};

enum region_field {
	FIELD_WALL,
	FIELD_CPU,
	FIELD_DELAY,
	FIELD_THREADS,
	FIELD_VOLUNTARY,
	FIELD_INVOLUNTARY,
	FIELD_COUNT,
};

static const char *const field_names[] = {"wall", "cpu", "delay", "threads", "vol", "invol"};

struct region_line {
	const char *name;
	double fields[FIELD_COUNT];
	const char *events[REGION_EVENT_LIMIT];
	double counts[REGION_EVENT_LIMIT];
	size_t event_count;
};

/* Ends the word at `end`, and moves *rest past it. */
static char *cut_word(char *word, char *end, char **rest)
{
	*rest = *end ? end + 1 : end;
	*end = '\0';
	return word;
}

/* Cuts the next word out of *rest. It is empty at the end of the line. */
static char *next_word(char **rest)
{
	char *word = *rest + strspn(*rest, BLANKS);

	return cut_word(word, word + strcspn(word, BLANKS), rest);
}

/* The same for a name as EXPECT takes it, with blanks between < and > or in double quotes. */
static char *next_name(char **rest)
{
	char *name = *rest + strspn(*rest, BLANKS), *end = name;
	char *quote = *name == '"' ? strchr(name + 1, '"') : NULL;
	int depth = 0;

	if (quote)
		return cut_word(name + 1, quote, rest);
	for (; *end && (depth > 0 || (*end != ' ' && *end != '\t')); end++)
		depth += (*end == '<') - (*end == '>');
	return depth > 0 ? next_word(rest) : cut_word(name, end, rest);
}

static int drop(struct reader *reader, const char *name)
{
	reader_tally(reader, name, true);
	reader_note(reader);
	return 0;
}

static int read_sample(struct reader *reader, char *rest)
{
	const char *end = rest + strlen(rest);
	const char *name = next_name(&rest);
	struct quantity quantity = {NAN, DIMENSION_CYCLES};
	const char *excuse = reader->step->snippet ? text_after(rest, "unknown: ") : NULL;

	if (excuse) {
		error_format(&reader->why, "%s", excuse);
		reader_note(reader);
	} else if (!*text_skip_space(rest)) {
		error_format(&reader->why,
			     "'%.40s' has no value; print '" SAMPLE_MARK " NAME VALUE[UNIT]'",
			     name);
		return reader_refuse(reader, name);
	} else if (figure_parse(rest, (size_t)(end - rest), (struct quantity){1, DIMENSION_COUNT},
				&quantity, &reader->why) < 0 ||
		   reader_check_ending(reader, name, end) < 0) {
		if (!figure_is_spliced(text_skip_space(rest)))
			return reader_refuse(reader, name);
		error_format(&reader->why, "other text is spliced into the record");
		return drop(reader, name);
	}
	reader_tally(reader, name, false);
	return reader_keep(reader, name, (struct origin){"the sample", name}, quantity, NULL);
}

/* Splits KEY=COUNT, leaving KEY in `word`. A counter that was multiplexed or not read is NAN. */
static int split_field(struct reader *reader, char *word, double *count)
{
	char *equals = strrchr(word, '=');
	long value;

	if (!equals)
		return error_set(&reader->why, "the region's line is cut or spliced at '%.40s'",
				 word);
	*equals = '\0';
	if (strcmp(equals + 1, "-") == 0)
		*count = NAN;
	else if (text_to_long(equals + 1, 0, LONG_MAX, &value))
		*count = (double)value;
	else
		return error_set(&reader->why, "'%.40s' is not a count of '%.60s'", equals + 1,
				 word);
	return 0;
}

/* Reads the fields that every region has, in their order. */
static int read_fields(struct reader *reader, char **rest, double *fields)
{
	for (size_t i = 0; i < FIELD_COUNT; i++) {
		if (i == FIELD_DELAY && !text_after(*rest, "delay=")) {
			fields[i] = NAN;
			continue;
		}
		char *word = next_word(rest);

		if (split_field(reader, word, &fields[i]) < 0)
			return -1;
		if (strcmp(word, field_names[i]) != 0 || isnan(fields[i]))
			return error_set(&reader->why, "the region has '%.40s' in place of '%s'",
					 word, field_names[i]);
	}
	if (fields[FIELD_THREADS] < 1 || fields[FIELD_THREADS] > UINT_MAX)
		return error_set(&reader->why, "a region cannot have %.0f threads",
				 fields[FIELD_THREADS]);
	return 0;
}

static int read_events(struct reader *reader, char *rest, struct region_line *region)
{
	for (;; region->event_count++) {
		char *word = next_word(&rest);

		if (strcmp(word, "end") == 0 && !*text_skip_space(rest))
			return 0;
		if (region->event_count == REGION_EVENT_LIMIT)
			return error_set(&reader->why, "the region has more than %d counters",
					 REGION_EVENT_LIMIT);
		region->events[region->event_count] = word;
		if (split_field(reader, word, &region->counts[region->event_count]) < 0)
			return -1;
	}
}

static int keep_part(struct reader *reader, const char *region, const char *part,
		     struct quantity quantity)
{
	char *name = xasprintf("%s.%s", region, part);
	int rc = reader_keep(reader, name, (struct origin){"a part of the region", region},
			     quantity, NULL);

	if (rc == 0 && isnan(quantity.value)) {
		error_format(&reader->why, "the counter '%.60s' was multiplexed or not read", part);
		reader_note(reader);
	}
	free(name);
	return rc;
}

static int keep_region(struct reader *reader, const struct region_line *region)
{
	const double *fields = region->fields;
	struct quantity wall = {fields[FIELD_WALL] / 1e9, DIMENSION_TIME};
	struct quantity cpu = {fields[FIELD_CPU] / 1e9, DIMENSION_TIME};
	struct region evidence = {
		.threads = (unsigned)fields[FIELD_THREADS],
		.cpu_s = (float)cpu.value,
		.delay_s = (float)(fields[FIELD_DELAY] / 1e9),
		.voluntary_switches = (float)fields[FIELD_VOLUNTARY],
		.involuntary_switches = (float)fields[FIELD_INVOLUNTARY],
	};

	reader_tally(reader, region->name, false);
	if (reader_keep(reader, region->name, (struct origin){"the region", region->name}, wall,
			&evidence) < 0 ||
	    keep_part(reader, region->name, "cpu", cpu) < 0)
		return -1;
	for (size_t i = 0; i < region->event_count; i++)
		if (keep_part(reader, region->name, region->events[i],
			      (struct quantity){region->counts[i], DIMENSION_COUNT}) < 0)
			return -1;
	return 0;
}

static int read_region(struct reader *reader, char *rest)
{
	const char *version = next_word(&rest);
	char *fields = strstr(rest, " wall=");
	struct region_line region;
	long number;

	/* lull.h prints a name as it is given. */
	region.name = fields ? cut_word(rest, fields, &rest) : next_word(&rest);
	region.event_count = 0;
	if (!text_to_long(version, 0, LONG_MAX, &number)) {
		error_format(&reader->why, "the region's line is cut or spliced in its version");
	} else if (number != 1) {
		error_format(
			&reader->why,
			"the test prints regions of version %ld, and this lull reads version 1; "
			"build it with this lull's lull.h",
			number);
		if (usage_of_family(reader->step, region.name) != USAGE_NONE)
			return reader_fault(reader);
	} else if (read_fields(reader, &rest, region.fields) == 0 &&
		   read_events(reader, rest, &region) == 0) {
		return keep_region(reader, &region);
	}
	return drop(reader, region.name);
}

/* A record may follow other text, such as a row of dots or an MPI rank. */
static int read_line(struct reader *reader, char *line)
{
	char *sample = strstr(line, SAMPLE_MARK), *region = strstr(line, REGION_MARK);

	if (region && (!sample || region < sample))
		return read_region(reader, region + strlen(REGION_MARK));
	return sample ? read_sample(reader, sample + strlen(SAMPLE_MARK)) : 0;
}

static void remove_colours(char *line)
{
	char *to = strchr(line, '\x1b');

	if (!to)
		return;
	for (const char *from = to; *from;) {
		size_t escape = figure_escape_length(from);

		if (!escape)
			*to++ = *from;
		from += escape ? escape : 1;
	}
	*to = '\0';
}

int read_lines(struct reader *reader)
{
	for (char *line; (line = reader_next_line(reader));) {
		remove_colours(line);
		/* What follows a carriage return is a line of its own. */
		for (char *part; (part = strsep(&line, "\r")); reader_begin(reader, part))
			if (read_line(reader, part) < 0)
				return -1;
	}
	return 0;
}
