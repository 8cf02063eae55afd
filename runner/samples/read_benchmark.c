/* SAMPLES: google-benchmark. Each row of "benchmarks" is a record and is parsed by itself, so that
 * what a benchmark prints between or into the rows costs only the rows that it touches. */
#include "samples/reader.h"

#include "base/text.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define ROWS_KEY "\"benchmarks\""
#define NAME_KEY "\"name\": \""

enum {
	PLAIN_NAME_BYTES = 256
};

/* Numbers of a row that are not the benchmark's own counters. */
static const char *const bookkeeping[] = {
	"family_index", "per_family_instance_index",
	"repetitions",  "repetition_index",
	"threads",      "real_time",
	"cpu_time",
};

struct rows {
	struct reader *reader;
	json_t *firsts;    /* of this report: the first row of each name */
	char *first_error; /* of a benchmark that the step does not use, or NULL */
	size_t single_runs;
};

/* The library writes NaN and Infinity bare, which is not JSON. Each becomes an empty array. */
static void hide_non_finite(char *text)
{
	while ((text = strstr(text, "\":"))) {
		text += 2 + strspn(text + 2, " ");

		const char *word = text + (*text == '-');
		const char *end = text_after(word, "NaN");

		if (end || (end = text_after(word, "Infinity"))) {
			memset(text, ' ', end - text);
			text[0] = '[';
			text[1] = ']';
		}
	}
}

/* BENCHMARK or BENCHMARK.PART with _ for each unusual character: a line may name it so too. */
static char *plain_name(const char *benchmark, const char *part)
{
	char *name = xasprintf("%.*s%s%.*s", PLAIN_NAME_BYTES, benchmark, part ? "." : "",
			       PLAIN_NAME_BYTES, part ? part : "");

	for (char *c = name; *c; c++)
		if (!isalnum((unsigned char)*c) && !strchr("_-.:/=", *c))
			*c = '_';
	return name;
}

static enum usage usage_of_benchmark(const struct step *step, const char *benchmark)
{
	char *plain = plain_name(benchmark, NULL);
	bool named = usage_of_family(step, plain) == USAGE_NAMED;

	free(plain);
	return named ? USAGE_NAMED : usage_of_family(step, benchmark);
}

static const char *text_of(const json_t *row, const char *key)
{
	const char *text = json_string_value(json_object_get(row, key));

	return text ? text : "";
}

/* Keeps the number at `key` as BENCHMARK or BENCHMARK.PART. */
static int keep_number(struct reader *reader, const json_t *row, const char *key, const char *part,
		       struct quantity unit)
{
	const char *benchmark = text_of(row, "name");
	const json_t *value = json_object_get(row, key);
	char *names[] = {part ? xasprintf("%s.%s", benchmark, part) : xstrdup(benchmark),
			 plain_name(benchmark, part)};
	bool has_alias =
		strcmp(names[0], names[1]) != 0 && usage_of(reader->step, names[1]) == USAGE_NAMED;
	bool usable = json_is_number(value) &&
		      (unit.dimension != DIMENSION_TIME || json_number_value(value) >= 0);
	struct origin origin = {!part         ? "the benchmark"
				: part == key ? "the counter"
					      : "the CPU time",
				names[0]};
	int rc = 0;

	for (int i = 0; rc == 0 && i <= has_alias; i++) {
		if (usable) {
			rc = reader_keep(reader, names[i], origin,
					 quantity_of(json_number_value(value), unit), NULL);
		} else {
			error_format(&reader->why,
				     "the %.60s of '%.200s' is negative or not finite", key,
				     benchmark);
			if (part && !usage_of_part(reader->step, names[i], unit.dimension))
				reader_note(reader);
			else
				rc = reader_refuse(reader, names[i]);
		}
	}
	free(names[0]);
	free(names[1]);
	return rc;
}

static bool is_counter(const char *key, const json_t *value)
{
	for (size_t i = 0; i < COUNT_OF(bookkeeping); i++)
		if (strcmp(key, bookkeeping[i]) == 0)
			return false;
	return json_is_number(value) || json_is_array(value) || json_is_null(value);
}

static struct quantity unit_of_counter(const char *key)
{
	if (strcmp(key, "bytes_per_second") == 0)
		return (struct quantity){1, DIMENSION_BYTE_RATE};
	if (strcmp(key, "items_per_second") == 0)
		return (struct quantity){1, DIMENSION_RATE};
	return (struct quantity){1, DIMENSION_COUNT};
}

/* The whole row is of no use, for the reason in `why`. That is a fault from `least` usage on. */
static int refuse_row(struct reader *reader, const char *name, enum usage least)
{
	if (usage_of_benchmark(reader->step, name) >= least)
		return reader_fault(reader);
	reader_note(reader);
	return 0;
}

static int note_error(struct rows *rows, const json_t *row)
{
	struct reader *reader = rows->reader;
	const char *name = text_of(row, "name");

	error_format(&reader->why, "the benchmark '%.200s' reported an error: %.500s", name,
		     text_of(row, "error_message"));
	reader->tool_failed = usage_of_benchmark(reader->step, name) != USAGE_NONE ||
			      usage_of_process(reader->step);
	if (reader->tool_failed)
		return -1;
	if (!rows->first_error)
		rows->first_error = xstrdup(reader->why.text);
	reader_note(reader);
	return 0;
}

/* Whether another benchmark of this report has the row's name. */
static bool has_namesake(struct rows *rows, json_t *row)
{
	static const char *const keys[] = {"family_index", "per_family_instance_index"};
	const json_t *first = json_object_get(rows->firsts, text_of(row, "name"));

	if (!first)
		json_object_set(rows->firsts, text_of(row, "name"), row);
	for (size_t i = 0; first && i < COUNT_OF(keys); i++)
		if (json_number_value(json_object_get(first, keys[i])) !=
		    json_number_value(json_object_get(row, keys[i])))
			return true;
	return false;
}

static int keep_row(struct rows *rows, json_t *row)
{
	struct reader *reader = rows->reader;
	const char *name = text_of(row, "name"), *key;
	struct quantity unit;
	json_t *value;

	if (json_is_true(json_object_get(row, "error_occurred")))
		return note_error(rows, row);
	if (json_is_true(json_object_get(row, "skipped"))) {
		error_format(&reader->why,
			     "'%.200s' was skipped: %.200s; say when with REQUIRES:", name,
			     text_of(row, "skip_message"));
		return refuse_row(reader, name, USAGE_NAMED);
	}
	if (has_namesake(rows, row)) {
		error_format(&reader->why, "two benchmarks are named '%.200s'; rename one", name);
		return refuse_row(reader, name, USAGE_MATCHED);
	}
	if (unit_parse(text_of(row, "time_unit"), &unit, &reader->why) < 0 ||
	    unit.dimension != DIMENSION_TIME) {
		error_format(&reader->why, "'%.200s' has no usable time_unit", name);
		return refuse_row(reader, name, USAGE_MATCHED);
	}
	reader_tally(reader, name, false);
	if (keep_number(reader, row, "real_time", NULL, unit) < 0 ||
	    keep_number(reader, row, "cpu_time", "cpu", unit) < 0)
		return -1;
	json_object_foreach(row, key, value)
	{
		if (is_counter(key, value) &&
		    keep_number(reader, row, key, key, unit_of_counter(key)) < 0)
			return -1;
	}
	return 0;
}

/* The name comes first in a row, so it is mostly whole. */
static void drop_row(struct reader *reader, const char *start)
{
	const char *name = text_after(text_skip_space(start + 1), NAME_KEY);
	char *copy = name ? xstrndup(name, strcspn(name, "\"\n")) : NULL;

	if (copy)
		reader_tally(reader, copy, true);
	reader_note(reader);
	free(copy);
}

/* Reads the row at *cursor and moves past it. */
static int read_row(struct rows *rows, const char **cursor)
{
	struct reader *reader = rows->reader;
	const char *start = *cursor;
	json_error_t problem;
	json_t *row = json_loadb(start, reader->text + reader->length - start,
				 JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL |
					 JSON_REJECT_DUPLICATES,
				 &problem);
	int rc = 0;

	reader_begin(reader, start);
	/* The last byte that was read may open the next row. */
	*cursor += MAX(problem.position - 1, 1);
	if (!row) {
		error_format(&reader->why, "a row is not JSON: %s", problem.text);
		drop_row(reader, start);
	} else if (!*text_of(row, "name")) {
		error_format(&reader->why, "a row has no name");
		reader_note(reader);
	} else if (!json_object_get(row, "aggregate_name") &&
		   strcmp(text_of(row, "run_type"), "aggregate") != 0) {
		rows->single_runs++;
		rc = keep_row(rows, row);
	}
	json_decref(row);
	return rc;
}

static int read_rows(struct rows *rows, const char *cursor)
{
	struct reader *reader = rows->reader;

	while (cursor && (cursor = strchr(cursor, '{'))) {
		if (text_after(text_skip_space(cursor + 1), "\"context\"")) {
			cursor = strstr(cursor, ROWS_KEY); /* a second program's report */
			json_object_clear(rows->firsts);
		} else if (read_row(rows, &cursor) < 0) {
			return -1;
		}
	}
	/* The step then judges the process, which did not do its work. */
	reader->tool_failed = rows->first_error && !reader->used_count;
	if (reader->tool_failed)
		return error_set(&reader->why, "%s", rows->first_error);
	if (!rows->single_runs && !reader->out->broken)
		return error_set(&reader->why,
				 "Google Benchmark reported no single runs; check "
				 "--benchmark_filter, and ask for more than aggregates");
	return 0;
}

int read_google_benchmark(struct reader *reader)
{
	const char *start = strstr(reader->text, ROWS_KEY);

	if (!start)
		return error_set(&reader->why, "the output is not Google Benchmark's JSON; add "
					       "--benchmark_format=json to the command");
	struct rows rows = {.reader = reader, .firsts = json_object()};

	hide_non_finite(reader->text);
	int rc = read_rows(&rows, start);

	json_decref(rows.firsts);
	free(rows.first_error);
	return rc;
}
