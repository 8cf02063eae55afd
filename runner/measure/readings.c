#include "measure/readings.h"

#include "measure/reader.h"

#include <stdlib.h>
#include <string.h>

static void copy_text(struct reader *reader, const char *text, size_t length)
{
	size_t from = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;

	reader->rest = reader->text = xcalloc(length + 1, 1);
	for (size_t i = from; i < length; i++)
		if (text[i] != '\r' || i + 1 == length || text[i + 1] != '\n')
			reader->text[reader->length++] = text[i] ? text[i] : '?';
}

static int read_source(struct reader *reader, const struct source *source, struct error *err)
{
	switch (source->kind) {
	case SOURCE_PATTERN:
		return read_pattern(reader, source, err);
	case SOURCE_GOOGLE_BENCHMARK:
		return read_google_benchmark(reader, err);
	case SOURCE_BRANCH_STACKS:
		return read_branch_stacks(reader, source->argument, err);
	default:
		return read_lines(reader, err);
	}
}

int readings_parse(struct readings *out, const struct source *source, const char *text,
		   size_t length, struct error *err)
{
	struct reader reader = {.out = out};

	*out = (struct readings){0};
	if (!hcreate_r(2 * METRIC_NAME_LIMIT, &reader.indexes))
		return error_errno(err, "cannot read samples");
	copy_text(&reader, text, length);

	int rc = read_source(&reader, source, err);

	hdestroy_r(&reader.indexes);
	free(reader.offers);
	free(reader.text);
	if (rc < 0)
		readings_clear(out);
	return rc;
}

void readings_clear(struct readings *readings)
{
	strlist_clear(&readings->names);
	free(readings->items);
	free(readings->first_broken);
	*readings = (struct readings){0};
}
