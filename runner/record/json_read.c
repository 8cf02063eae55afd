#include "record/json_read.h"

#include "record/fields.h"
#include "record/json_in.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NOT_OURS "this is not a result that `lull -o` wrote"

static int read_version(struct json_in *in, bool *seen)
{
	double version;

	*seen = true;
	if (json_in_number(in, &version) < 0)
		return -1;
	if (!(version >= 1 && version <= RESULT_VERSION))
		return error_set(in->err,
				 "the format has version %g, and this lull reads up to %d; use a "
				 "newer lull",
				 version, RESULT_VERSION);
	return 0;
}

/* The code that lit's readers see, which may be a format's own. */
struct shown {
	char *code;
};

#define RECORD struct shown
static const struct field shown_fields[] = {FIELD(code, TEXT)};
static const struct shape shown_shape = SHAPE(shown_fields);
#undef RECORD

/* A test's members and those of its `lull` object fill one record. */
struct test_reading {
	struct json_record fields;
	struct json_record shown;
	bool versioned, is_part;
	double log_bytes;
};

static int read_own_test_member(struct json_in *in, const char *key, void *context)
{
	struct test_reading *test = context;

	if (strcmp(key, "version") == 0)
		return read_version(in, &test->versioned);
	test->is_part |= strcmp(key, "is_part") == 0;
	if (strcmp(key, "log_bytes") == 0)
		return json_in_number(in, &test->log_bytes);
	return json_in_member(in, key, &test->fields);
}

/* A metric is kept as it was stored, since releases differ in how they derive it from the findings.
 * One that is no number came from a Python format, and is in `own_metrics` too. */
static int read_metric(struct json_in *in, const char *key, void *context)
{
	struct result *result = context;
	double value;

	if (!json_in_at_number(in))
		return json_in_skip(in, key, NULL);
	struct own_metric *metric = APPEND(result->stored_metrics, result->stored_metric_count);

	metric->name = xstrdup(key);
	int rc = json_in_number(in, &value);

	metric->json = xasprintf("%.17g", value);
	return rc;
}

static int read_test_member(struct json_in *in, const char *key, void *context)
{
	struct test_reading *test = context;

	if (strcmp(key, "lull") == 0)
		return json_in_object(in, read_own_test_member, test);
	if (strcmp(key, "metrics") == 0)
		return json_in_object(in, read_metric, test->fields.record);
	if (strcmp(key, "code") == 0)
		return json_in_member(in, key, &test->shown);
	return json_in_member(in, key, &test->fields);
}

/* Refuses numbers that would make a report index past the end of an array. */
static int check_measurement(const struct measurement *measurement, struct error *err)
{
	if (measurement->validations.count > VALIDATION_LIMIT)
		return error_set(err, "a step has over %d validations", VALIDATION_LIMIT);
	for (size_t i = 0; i < measurement->finding_count; i++) {
		const struct finding *finding = &measurement->findings[i];

		for (size_t j = 0; j < finding->sample_count; j++)
			if (finding->samples[j].launch >= measurement->launch_count)
				return error_set(err, "a sample names a launch that is not listed");
	}
	return 0;
}

/* Takes lit's `code`, unless the `lull` object has given one: bit 0 of `seen` is that field's. */
static int take_shown_code(struct test_reading *test, const char *name, struct error *err)
{
	struct result *result = test->fields.record;

	if (!name || test->fields.seen & 1)
		return 0;
	test->fields.seen |= 1;
	for (result->code = 0; result->code < CODE_COUNT; result->code++)
		if (strcmp(code_name(result->code), name) == 0)
			return 0;
	result->code = CODE_UNRESOLVED;
	return error_set(err, "\"code\" has a value that lull does not know: %.80s", name);
}

static int read_test(struct json_in *in, const char *key, void *context)
{
	struct run_record *run = context;
	struct result *result = APPEND(run->results, run->count);
	struct shown shown = {0};
	struct test_reading test = {.fields = {&result_shape, result, 0},
				    .shown = {&shown_shape, &shown, 0},
				    .log_bytes = NAN};

	(void)key;
	int rc = json_in_object(in, read_test_member, &test);

	if (rc == 0 && test.versioned)
		rc = take_shown_code(&test, shown.code, in->err);
	free(shown.code);
	if (rc < 0)
		return -1;
	if (test.is_part) { /* it is also among its test's `parts` */
		result_clear(result);
		run->count--;
		return 0;
	}
	if (!test.versioned)
		return error_set(in->err, "a test has no `lull` object: " NOT_OURS);
	if (json_in_complete(in, &test.fields) < 0)
		return -1;
	if (result->output && test.log_bytes >= 0 &&
	    test.log_bytes < (double)strlen(result->output))
		result->output[(size_t)test.log_bytes] = '\0';
	for (size_t i = 0; i < result->measurement_count; i++)
		if (check_measurement(&result->measurements[i], in->err) < 0)
			return -1;
	return 0;
}

struct run_reading {
	struct run_record *run;
	struct json_record fields;
	bool versioned, has_tests;
};

static int read_own_run_member(struct json_in *in, const char *key, void *context)
{
	struct run_reading *reading = context;

	if (strcmp(key, "version") == 0)
		return read_version(in, &reading->versioned);
	if (strcmp(key, "unrun") == 0)
		return json_in_array(in, read_test, reading->run);
	return json_in_member(in, key, &reading->fields);
}

static int read_run_member(struct json_in *in, const char *key, void *context)
{
	struct run_reading *reading = context;

	if (strcmp(key, "lull") == 0)
		return json_in_object(in, read_own_run_member, reading);
	if (strcmp(key, "elapsed") == 0)
		return json_in_number(in, &reading->run->elapsed_s);
	if (strcmp(key, "tests") != 0)
		return json_in_skip(in, key, NULL);
	reading->has_tests = true;
	return json_in_array(in, read_test, reading->run);
}

static int check_run(const struct run_reading *reading, struct error *err)
{
	const struct run_record *run = reading->run;

	if (!reading->versioned || !reading->has_tests || !run->host_count)
		return error_set(err, NOT_OURS);
	if (run->shard > run->shard_count || (run->shard_count && !run->shard))
		return error_set(err, "there is no shard %u of %u", run->shard, run->shard_count);
	for (size_t i = 0; i < run->count; i++)
		if (run->results[i].host >= run->host_count)
			return error_set(err, "a test names a host that is not listed");
	return 0;
}

int json_read(FILE *file, const char *name, struct run_record *run, struct error *err)
{
	struct json_in in = {.file = file, .err = err};
	struct run_reading reading = {.run = run, .fields = {&run_shape, run, 0}};

	json_in_skip_mark(&in);
	if (json_in_object(&in, read_run_member, &reading) < 0 ||
	    json_in_complete(&in, &reading.fields) < 0 || check_run(&reading, err) < 0 ||
	    json_in_end(&in) < 0)
		return error_wrap(err, "%s:%zu", name, in.newlines + 1);
	return 0;
}
