/* SAMPLES: google-benchmark. Each row of "benchmarks" is a record and is parsed by itself, so that
 * what a benchmark prints between or into the rows costs only the rows that it touches. */
#include "measure/reader.h"

#include "base/text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define ROWS_KEY "\"benchmarks\""

/* Numbers of a row that are not the benchmark's own counters. */
static const char *const bookkeeping[] = {
	"family_index", "per_family_instance_index",
	"repetitions",  "repetition_index",
	"threads",      "real_time",
	"cpu_time",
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

/* BENCHMARK or BENCHMARK.PART, with _ for each character that EXPECT would refuse. */
static char *metric_name(const char *benchmark, const char *part)
{
	char *name = part ? xasprintf("%.256s.%.256s", benchmark, part) : xstrndup(benchmark, 256);

	for (char *c = name; *c; c++)
		if (!is_metric_character(*c))
			*c = '_';
	return name;
}

static const char *text_of(const json_t *row, const char *key)
{
	const char *text = json_string_value(json_object_get(row, key));

	return text ? text : "";
}

static int offer_time(struct reader *reader, const json_t *row, const char *key, const char *part)
{
	const json_t *value = json_object_get(row, key);
	const char *name = text_of(row, "name");
	struct quantity time;

	if (!json_is_number(value) || json_number_value(value) < 0)
		return error_set(&reader->why, "'%.60s' has no usable %s", name, key);

	char *text = xasprintf("%.17g %s", json_number_value(value), text_of(row, "time_unit"));
	int rc = reader_quantity(reader, text, (struct quantity){1, DIMENSION_COUNT}, &time);

	free(text);
	if (rc < 0)
		return -1;
	if (time.dimension != DIMENSION_TIME)
		return error_set(&reader->why, "'%.60s' has no usable time_unit", name);
	reader_offer(reader, metric_name(name, part), time);
	return 0;
}

static bool is_bookkeeping(const char *key)
{
	for (size_t i = 0; i < COUNT_OF(bookkeeping); i++)
		if (strcmp(key, bookkeeping[i]) == 0)
			return true;
	return false;
}

static int offer_row(struct reader *reader, json_t *row)
{
	const char *name = text_of(row, "name"), *key;
	json_t *value;

	if (!*name)
		return error_set(&reader->why, "a row has no name");
	if (json_is_true(json_object_get(row, "error_occurred")))
		return error_set(&reader->why, "'%.60s' reported an error: %.200s", name,
				 text_of(row, "error_message"));
	if (json_is_true(json_object_get(row, "skipped")))
		return error_set(&reader->why, "'%.60s' was skipped: %.200s", name,
				 text_of(row, "skip_message"));
	if (offer_time(reader, row, "real_time", NULL) < 0 ||
	    offer_time(reader, row, "cpu_time", "cpu") < 0)
		return -1;
	json_object_foreach(row, key, value)
	{
		if (json_is_array(value) || json_is_null(value))
			return error_set(&reader->why, "'%.60s' of '%.60s' is not finite", key,
					 name);
		if (json_is_number(value) && !is_bookkeeping(key))
			reader_offer(reader, metric_name(name, key),
				     (struct quantity){json_number_value(value), DIMENSION_COUNT});
	}
	return 0;
}

/* Reads the row at *cursor and moves past it. */
static int read_row(struct reader *reader, const char **cursor, struct error *err)
{
	const char *start = *cursor;
	json_error_t problem;
	json_t *row = json_loadb(start, reader->text + reader->length - start,
				 JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL |
					 JSON_REJECT_DUPLICATES,
				 &problem);
	int rc = 0;

	/* The last byte that was read may open the next row. */
	*cursor += problem.position > 1 ? problem.position - 1 : 1;
	if (!row) {
		error_format(&reader->why, "a row is not JSON: %s", problem.text);
		reader_drop(reader, start);
	} else if (!json_object_get(row, "aggregate_name") &&
		   strcmp(text_of(row, "run_type"), "aggregate") != 0) {
		if (offer_row(reader, row) < 0)
			reader_drop(reader, start);
		else
			rc = reader_keep(reader, err);
	}
	json_decref(row);
	return rc;
}

int read_google_benchmark(struct reader *reader, struct error *err)
{
	const char *cursor = strstr(reader->text, ROWS_KEY);

	if (!cursor)
		return error_set(err, "the output is not Google Benchmark's JSON; add "
				      "--benchmark_format=json to the command");
	hide_non_finite(reader->text);
	while (cursor && (cursor = strchr(cursor, '{'))) {
		if (text_after(text_skip_space(cursor + 1), "\"context\""))
			cursor = strstr(cursor, ROWS_KEY); /* a second program's report */
		else if (read_row(reader, &cursor, err) < 0)
			return -1;
	}
	if (reader->out->count == 0 && reader->out->broken == 0)
		return error_set(err, "Google Benchmark reported no single runs; check "
				      "--benchmark_filter, and ask for more than aggregates");
	return 0;
}
