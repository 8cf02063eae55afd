/* The default source: `lull-sample:` lines, and the `lull-region/1` lines that lull.h prints. */
#include "measure/reader.h"

#include "base/text.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SAMPLE_MARK "lull-sample:"
#define REGION_MARK "lull-region/"

enum {
	NAME_LENGTH_LIMIT = 256,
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

/* Cuts the next word out of *rest. It is empty at the end of the line. */
static char *next_word(char **rest)
{
	char *word = *rest + strspn(*rest, " \t");
	char *end = word + strcspn(word, " \t");

	*rest = *end ? end + 1 : end;
	*end = '\0';
	return word;
}

static int check_name(struct reader *reader, const char *name)
{
	size_t length = 0;

	while (is_metric_character(name[length]))
		length++;
	if (length == 0 || name[length] || length > NAME_LENGTH_LIMIT)
		return error_set(
			&reader->why,
			"'%.40s' is not a name of up to %d letters, digits and _ - . : / =", name,
			NAME_LENGTH_LIMIT);
	return 0;
}

static int offer_sample(struct reader *reader, char *rest)
{
	const char *end = rest + strlen(rest);
	const char *name = next_word(&rest);
	struct quantity quantity;

	if (check_name(reader, name) < 0)
		return -1;
	if (!*text_skip_space(rest))
		return error_set(&reader->why,
				 "'%.40s' has no value; print '" SAMPLE_MARK " NAME VALUE[UNIT]'",
				 name);
	if (reader_quantity(reader, rest, (struct quantity){1, DIMENSION_COUNT}, &quantity) < 0)
		return -1;
	if (reader_stops_in_number(reader, end) && reader_has_seen(reader, name))
		return error_set(&reader->why, "'%.40s' may be cut: no newline follows it", rest);
	reader_offer(reader, xstrdup(name), quantity);
	return 0;
}

/* Splits KEY=COUNT, leaving KEY in `word`. */
static int split_field(struct reader *reader, char *word, double *count)
{
	char *equals = strrchr(word, '=');
	long value;

	if (!equals)
		return error_set(&reader->why, "the region's line is cut or spliced at '%.40s'",
				 word);
	*equals = '\0';
	if (strcmp(equals + 1, "-") == 0)
		return error_set(&reader->why, "the counter '%.60s' was multiplexed or not read",
				 word);
	if (!text_to_long(equals + 1, 0, LONG_MAX, &value))
		return error_set(&reader->why, "'%.40s' is not a count of '%.60s'", equals + 1,
				 word);
	*count = (double)value;
	return check_name(reader, word);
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
		if (strcmp(word, field_names[i]) != 0)
			return error_set(&reader->why, "the region has '%.40s' in place of '%s'",
					 word, field_names[i]);
	}
	if (fields[FIELD_THREADS] < 1 || fields[FIELD_THREADS] > UINT_MAX)
		return error_set(&reader->why, "a region cannot have %.0f threads",
				 fields[FIELD_THREADS]);
	return 0;
}

static int offer_region(struct reader *reader, char *rest)
{
	const char *name = next_word(&rest);
	double fields[FIELD_COUNT], count;

	if (check_name(reader, name) < 0 || read_fields(reader, &rest, fields) < 0)
		return -1;

	struct quantity wall = {fields[FIELD_WALL] / 1e9, DIMENSION_TIME};
	struct quantity cpu = {fields[FIELD_CPU] / 1e9, DIMENSION_TIME};

	reader_offer(reader, xstrdup(name), wall)->evidence = (struct region_evidence){
		.threads = (unsigned)fields[FIELD_THREADS],
		.cpu_s = cpu.value,
		.delay_s = fields[FIELD_DELAY] / 1e9,
		.voluntary_switches = fields[FIELD_VOLUNTARY],
		.involuntary_switches = fields[FIELD_INVOLUNTARY],
	};
	reader_offer(reader, xasprintf("%s.cpu", name), cpu);
	for (size_t events = 0; events <= REGION_EVENT_LIMIT; events++) {
		char *word = next_word(&rest);

		if (strcmp(word, "end") == 0 && !*text_skip_space(rest))
			return 0;
		if (split_field(reader, word, &count) < 0)
			return -1;
		reader_offer(reader, xasprintf("%s.%s", name, word),
			     (struct quantity){count, DIMENSION_COUNT});
	}
	return error_set(&reader->why, "the region has more than %d counters", REGION_EVENT_LIMIT);
}

static int read_region(struct reader *reader, char *line, char *rest, struct error *err)
{
	const char *version = next_word(&rest);
	long number;

	if (!text_to_long(version, 0, LONG_MAX, &number))
		error_format(&reader->why, "the region's line is cut or spliced in its version");
	else if (number != 1)
		return error_set(err,
				 "the test prints regions of version %ld, and this lull reads "
				 "version 1; build it with this lull's lull.h",
				 number);
	else if (offer_region(reader, rest) == 0)
		return reader_keep(reader, err);
	reader_drop(reader, line);
	return 0;
}

static int read_line(struct reader *reader, char *line, struct error *err)
{
	char *sample = strstr(line, SAMPLE_MARK), *region = strstr(line, REGION_MARK);

	/* A region's line proves itself whole, so it may follow the test's own unfinished line. */
	if (region && (!sample || region < sample))
		return read_region(reader, line, region + strlen(REGION_MARK), err);
	if (!sample)
		return 0;
	if (sample != text_skip_space(line))
		error_format(&reader->why, "'" SAMPLE_MARK "' does not start its line");
	else if (offer_sample(reader, sample + strlen(SAMPLE_MARK)) == 0)
		return reader_keep(reader, err);
	reader_drop(reader, line);
	return 0;
}

/* A bare number among a metric's values with units was cut before its own unit. */
static void drop_bare_numbers(struct readings *out)
{
	bool has_unit[METRIC_NAME_LIMIT] = {false};
	size_t kept = 0;

	for (size_t i = 0; i < out->count; i++)
		has_unit[out->items[i].name] |= out->items[i].quantity.dimension != DIMENSION_COUNT;
	for (size_t i = 0; i < out->count; i++) {
		struct reading reading = out->items[i];
		bool alone = (i == 0 || out->items[i - 1].record != reading.record) &&
			     (i + 1 == out->count || out->items[i + 1].record != reading.record);

		if (!alone || !has_unit[reading.name] ||
		    reading.quantity.dimension != DIMENSION_COUNT)
			out->items[kept++] = reading;
		else if (out->broken++ == 0)
			out->first_broken =
				xasprintf("'%s %g' lacks the unit that its other values have",
					  out->names.items[reading.name], reading.quantity.value);
	}
	out->count = kept;
}

int read_lines(struct reader *reader, struct error *err)
{
	char *line;

	while ((line = reader_next_line(reader)))
		if (read_line(reader, line, err) < 0)
			return -1;
	drop_bare_numbers(reader->out);
	return 0;
}
