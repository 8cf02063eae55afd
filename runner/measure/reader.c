#include "measure/reader.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct offer *reader_offer(struct reader *reader, char *name, struct quantity quantity)
{
	struct offer *offer = APPEND(reader->offers, reader->offer_count);

	offer->name = name;
	offer->quantity = quantity;
	return offer;
}

static void forget_offers(struct reader *reader)
{
	while (reader->offer_count)
		free(reader->offers[--reader->offer_count].name);
}

static ENTRY *find_name(struct reader *reader, const char *name)
{
	ENTRY *entry = NULL;

	hsearch_r((ENTRY){.key = (char *)name}, FIND, &entry, &reader->indexes);
	return entry;
}

bool reader_has_seen(struct reader *reader, const char *name)
{
	return find_name(reader, name) != NULL;
}

static int keep_offer(struct reader *reader, const struct offer *offer, struct error *err)
{
	struct readings *out = reader->out;
	ENTRY *entry = find_name(reader, offer->name);

	if (out->count == READING_LIMIT)
		return error_set(err,
				 "one process reported more than %d values; report fewer, or sums "
				 "of several",
				 READING_LIMIT);
	if (!entry) {
		size_t index = out->names.count;

		if (index == METRIC_NAME_LIMIT)
			return error_set(err,
					 "one process reported more than %d different metrics; "
					 "give the samples of one metric the same name",
					 METRIC_NAME_LIMIT);
		strlist_add(&out->names, offer->name);
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): the table holds only pointers */
		hsearch_r((ENTRY){out->names.items[index], (void *)index}, ENTER, &entry,
			  &reader->indexes);
	}
	*APPEND(out->items, out->count) = (struct reading){
		.name = (uintptr_t)entry->data,
		.record = reader->record,
		.quantity = offer->quantity,
		.evidence = offer->evidence,
	};
	return 0;
}

int reader_keep(struct reader *reader, struct error *err)
{
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < reader->offer_count; i++)
		rc = keep_offer(reader, &reader->offers[i], err);
	forget_offers(reader);
	reader->record++;
	return rc;
}

void reader_drop(struct reader *reader, const char *start)
{
	size_t line = reader->lines_cut ? reader->lines_cut : 1;

	forget_offers(reader);
	if (reader->out->broken++)
		return;
	for (const char *c = reader->text; c < start; c++)
		line += *c == '\n';
	reader->out->first_broken = xasprintf("line %zu of the output: %s", line, reader->why.text);
}

int reader_quantity(struct reader *reader, const char *text, struct quantity unit,
		    struct quantity *out)
{
	if (quantity_parse(text, out, &reader->why) < 0)
		return -1;
	if (fabs(strtod(text, NULL)) >= 0x1p63)
		return error_set(&reader->why, "'%.40s' has overflowed", text_skip_space(text));
	if (out->dimension == DIMENSION_COUNT)
		*out = quantity_of(out->value, unit);
	return 0;
}

char *reader_next_line(struct reader *reader)
{
	if (!reader->rest || !*reader->rest)
		return NULL;
	reader->lines_cut++;
	return strsep(&reader->rest, "\n");
}

bool reader_stops_in_number(const struct reader *reader, const char *end)
{
	return end == reader->text + reader->length && reader->length &&
	       (isdigit((unsigned char)end[-1]) || end[-1] == '.');
}

bool is_metric_character(char c)
{
	return isalnum((unsigned char)c) || (c && strchr("_-.:/=", c));
}
