#include "samples/parse.h"

#include "samples/reader.h"

#include <stdlib.h>

static int read_source(struct reader *reader, const struct sample_source *source)
{
	switch (source->kind) {
	case SOURCE_PATTERN:
		return read_pattern(reader, source);
	case SOURCE_GOOGLE_BENCHMARK:
		return read_google_benchmark(reader);
	case SOURCE_BRANCH_STACKS:
		return read_branch_stacks(reader, source->argument);
	default:
		return read_lines(reader);
	}
}

enum code readings_parse(struct readings *out, const struct step *step, const char *text,
			 size_t length, struct error *err)
{
	struct reader reader;

	*out = (struct readings){0};
	reader_open(&reader, step, text, length, out);
	bool sound = read_source(&reader, &step->source) == 0 && reader_check_damage(&reader) == 0;

	if (!sound) {
		*err = reader.why;
		readings_clear(out);
	}
	reader_close(&reader);
	return sound ? CODE_PASS : reader.tool_failed ? CODE_FAIL : CODE_UNRESOLVED;
}

void readings_clear(struct readings *readings)
{
	strlist_clear(&readings->names);
	free(readings->items);
	free(readings->first_broken);
	*readings = (struct readings){0};
}
