#include "samples/reader.h"

#include "base/text.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
	QUOTED_BYTES = 200
};

/* What is known of one name. */
struct entry {
	char *name;
	enum usage usage;
	size_t whole, damaged; /* records */
	char *first_damage;

	/* From its first value on. */
	const char *origin_kind;
	char *origin_name;
	uint32_t index; /* in the readings' names */
	enum dimension dimension;
};

void reader_open(struct reader *reader, const struct step *step, const char *output, size_t length,
		 struct readings *out)
{
	size_t from = length >= 3 && memcmp(output, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0, to = 0;
	char *text = xcalloc(length + 1, 1);

	for (size_t i = from; i < length; i++)
		if (output[i] != '\r' || i + 1 == length || output[i + 1] != '\n')
			text[to++] = output[i] ? output[i] : '?';
	*reader = (struct reader){.step = step,
				  .output = output + from,
				  .output_length = length - from,
				  .text = text,
				  .length = to,
				  .rest = text,
				  .record_start = text,
				  .out = out,
				  .indexes = json_object()};
}

void reader_close(struct reader *reader)
{
	for (size_t i = 0; i < reader->entry_count; i++) {
		free(reader->entries[i].name);
		free(reader->entries[i].first_damage);
		free(reader->entries[i].origin_name);
	}
	free(reader->entries);
	json_decref(reader->indexes);
	free(reader->text);
}

/* Valid until the next call. NULL for a name past the limit. */
static struct entry *entry_of(struct reader *reader, const char *name)
{
	const json_t *index = json_object_get(reader->indexes, name);

	if (index)
		return &reader->entries[json_integer_value(index)];
	enum usage usage = usage_of(reader->step, name);

	if (reader->entry_count >= METRIC_NAME_LIMIT && usage != USAGE_NAMED)
		return NULL;
	json_object_set_new_nocheck(reader->indexes, name,
				    json_integer((json_int_t)reader->entry_count));
	struct entry *entry = APPEND(reader->entries, reader->entry_count);

	*entry = (struct entry){.name = xstrdup(name), .usage = usage};
	return entry;
}

void reader_begin(struct reader *reader, const char *start)
{
	reader->record_start = start;
	reader->record++;
}

char *reader_next_line(struct reader *reader)
{
	if (!reader->rest || !*reader->rest)
		return NULL;
	reader->lines_cut++;
	reader_begin(reader, reader->rest);
	return strsep(&reader->rest, "\n");
}

/* Goes on from the last call, or a launch with many flaws would take quadratic time. */
static void find_record(struct reader *reader)
{
	struct place *place = &reader->described;
	const char *end = reader->output + reader->output_length;

	if (!place->number || reader->record_start < place->in_text)
		*place = (struct place){1, reader->text, reader->output};
	size_t number = MAX(reader->lines_cut, place->number);

	for (; !reader->lines_cut && place->in_text < reader->record_start; place->in_text++)
		number += *place->in_text == '\n';
	for (; place->number < number && place->line < end; place->line++)
		place->number += *place->line == '\n';
}

/* The reason in `why`, after the record's line as it was printed. */
static char *describe(struct reader *reader)
{
	find_record(reader);
	const char *line = reader->described.line, *end = reader->output + reader->output_length;
	size_t number = reader->described.number, length = 0;

	while (line + length < end && line[length] && line[length] != '\n' && length < QUOTED_BYTES)
		length++;
	char *quoted = text_trimmed(line, length);
	/* A row of JSON starts with a line that tells nothing. */
	char *text = strlen(quoted) > 1
			     ? xasprintf("line %zu of the output, '%s': %s", number, quoted,
					 reader->why.text)
			     : xasprintf("line %zu of the output: %s", number, reader->why.text);

	free(quoted);
	return text;
}

int reader_fault(struct reader *reader)
{
	char *text = describe(reader);

	error_format(&reader->why, "%s", text);
	free(text);
	return -1;
}

void reader_note(struct reader *reader)
{
	if (!reader->out->broken++)
		reader->out->first_broken = describe(reader);
}

int reader_refuse(struct reader *reader, const char *name)
{
	if (usage_of(reader->step, name) != USAGE_NONE)
		return reader_fault(reader);
	reader_note(reader);
	return 0;
}

static int pass_limit(struct reader *reader, const char *name, bool of_names)
{
	if (reader->has_left_out && usage_of(reader->step, name) == USAGE_NONE)
		return 0;
	reader->has_left_out = true;
	if (of_names)
		error_format(&reader->why,
			     "one process reported more than %d different metrics; give the "
			     "samples of one metric the same name",
			     METRIC_NAME_LIMIT);
	else
		error_format(&reader->why,
			     "one process reported more than %d values; report fewer, or sums of "
			     "several",
			     READING_LIMIT);
	return reader_refuse(reader, name);
}

static int check_alike(struct reader *reader, const struct entry *entry, struct origin origin,
		       enum dimension dimension)
{
	if (strcmp(entry->origin_kind, origin.kind) != 0 ||
	    strcmp(entry->origin_name, origin.name) != 0)
		return error_set(
			&reader->why,
			"'%.200s' could mean %s '%.200s' or %s '%.200s'; use the full name, "
			"or rename one",
			entry->name, entry->origin_kind, entry->origin_name, origin.kind,
			origin.name);
	if (dimension == entry->dimension)
		return 0;
	if (dimension == DIMENSION_COUNT || entry->dimension == DIMENSION_COUNT)
		return error_set(
			&reader->why,
			"'%.200s' is reported both with a unit and without; print it always",
			entry->name);
	return error_set(&reader->why, "'%.200s' is reported both in %s and in %s; print it in one",
			 entry->name, dimension_name(entry->dimension), dimension_name(dimension));
}

int reader_keep(struct reader *reader, const char *name, struct origin origin,
		struct quantity quantity, const struct region *evidence)
{
	struct readings *out = reader->out;
	struct entry *entry = entry_of(reader, name);

	if (!entry || (entry->usage ? reader->used_count : out->count) >= READING_LIMIT)
		return pass_limit(reader, name, !entry);
	if (!entry->origin_kind) {
		entry->origin_kind = origin.kind;
		entry->origin_name = xstrdup(origin.name);
		entry->dimension = quantity.dimension;
		entry->index = (uint32_t)out->names.count;
		strlist_add(&out->names, name);
	} else if (check_alike(reader, entry, origin, quantity.dimension) < 0) {
		return reader_refuse(reader, name);
	}
	reader->used_count += entry->usage != USAGE_NONE;
	*APPEND(out->items, out->count) = (struct reading){
		entry->index, reader->record, quantity, evidence ? *evidence : (struct region){0}};
	return 0;
}

void reader_tally(struct reader *reader, const char *name, bool damaged)
{
	struct entry *entry = entry_of(reader, name);

	if (entry && !damaged)
		entry->whole++;
	else if (entry && !entry->damaged++ && usage_of_family(reader->step, name) != USAGE_NONE)
		entry->first_damage = describe(reader);
}

int reader_check_damage(struct reader *reader)
{
	for (size_t i = 0; i < reader->entry_count; i++) {
		const struct entry *entry = &reader->entries[i];

		if (entry->first_damage && entry->damaged > entry->whole)
			return error_set(&reader->why,
					 "%zu of %zu records of '%.200s' are broken: %s",
					 entry->damaged, entry->damaged + entry->whole, entry->name,
					 entry->first_damage);
	}
	return 0;
}

int reader_check_ending(struct reader *reader, const char *name, const char *end)
{
	if (end != reader->text + reader->length || !reader->length ||
	    !(isdigit((unsigned char)end[-1]) || end[-1] == '.'))
		return 0;
	const struct entry *entry = entry_of(reader, name);

	if (entry && entry->origin_kind)
		return error_set(
			&reader->why,
			"the last value may be cut; end it with a newline, and flush stdout");
	return 0;
}
