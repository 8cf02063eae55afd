/* lit's JSON report, with all else that lull knows in `lull` objects. */
#include "console/explain.h"
#include "record/fields.h"
#include "record/json_out.h"
#include "record/legible.h"
#include "record/metrics.h"
#include "report/formats.h"

#include <stdlib.h>
#include <string.h>

static void put_own_metrics(struct json_out *out, const struct own_metric *metrics, size_t count)
{
	for (size_t i = 0; i < count; i++)
		json_out_named_json(out, metrics[i].name, metrics[i].json);
}

/* A micro result is a test of its own to lit's readers. */
static void put_part(struct json_out *out, const char *test_name, const struct part *part)
{
	char *name = xasprintf("%s:%s", test_name, part->name);

	json_out_open(out, NULL, '{');
	json_out_text(out, "name", name);
	json_out_text(out, "code", code_name(part->code));
	json_out_number(out, "elapsed", part->elapsed_s);
	json_out_text(out, "output", part->output);
	json_out_open(out, "metrics", '{');
	put_own_metrics(out, part->own_metrics, part->own_metric_count);
	json_out_close(out, '}');
	json_out_named_json(out, "lull", "{\"is_part\":true}");
	json_out_close(out, '}');
	free(name);
}

static bool is_own_metric(const struct result *result, const char *name)
{
	for (size_t i = 0; i < result->own_metric_count; i++)
		if (strcmp(result->own_metrics[i].name, name) == 0)
			return true;
	return false;
}

static void put_metrics(struct json_out *out, const struct result *result)
{
	const struct own_metric *stored = result->stored_metrics;
	struct metrics metrics = stored ? (struct metrics){0} : metrics_of(result);

	if (!stored && !metrics.count && !result->own_metric_count)
		return;
	json_out_open(out, "metrics", '{');
	for (size_t i = 0; stored && i < result->stored_metric_count; i++)
		if (!is_own_metric(result, stored[i].name))
			json_out_named_number(out, stored[i].name, strtod(stored[i].json, NULL));
	for (size_t i = 0; i < metrics.count; i++)
		json_out_named_number(out, metrics.items[i].key, metrics.items[i].figure.value);
	put_own_metrics(out, result->own_metrics, result->own_metric_count);
	json_out_close(out, '}');
	metrics_clear(&metrics);
}

/* `output` is the log and then the explanation; `log_bytes` lets a reader part them again. */
static void put_test(struct json_out *out, const struct result *result,
		     struct strictness strictness)
{
	char *name = result_name(result);
	struct buf output = {0};

	legible_add(&output, result->output ? result->output : "", CONTROLS_ALL);
	size_t log_bytes = output.length;

	explain_after_log(&output, result, result->file);
	for (size_t i = 0; i < result->part_count; i++)
		put_part(out, name, &result->parts[i]);
	json_out_open(out, NULL, '{');
	json_out_text(out, "name", name);
	json_out_text(out, "code", result_code_name(result));
	json_out_number(out, "elapsed", result->elapsed_s);
	json_out_text(out, "output", buf_text(&output));
	put_metrics(out, result);
	json_out_open(out, "lull", '{');
	json_out_number(out, "version", RESULT_VERSION);
	json_out_number(out, "log_bytes", (double)log_bytes);
	json_out_named_json(out, "fails", result_fails(result, strictness) ? "true" : "false");
	if (result->own_code)
		json_out_text(out, "code", code_name(result->code));
	json_out_fields(out, &result_shape, LIT_FIELD_COUNT, result);
	json_out_close(out, '}');
	json_out_close(out, '}');
	buf_clear(&output);
	free(name);
}

static void put_tests(struct json_out *out, const char *key, const struct report *report, bool ran)
{
	json_out_open(out, key, '[');
	for (size_t i = 0; i < report->count && !ferror(out->file); i++)
		if (result_ran(report->results[i]) == ran)
			put_test(out, report->results[i], report->options->strictness);
	json_out_close(out, ']');
}

void json_write(FILE *file, const struct report *report)
{
	struct json_out out = {.file = file};

	json_out_open(&out, NULL, '{');
	json_out_named_json(&out, "__version__", LIT_VERSION_JSON);
	json_out_number(&out, "elapsed", report->run->elapsed_s);
	json_out_open(&out, "lull", '{');
	json_out_number(&out, "version", RESULT_VERSION);
	json_out_text(&out, "release", LULL_VERSION);
	json_out_fields(&out, &run_shape, 0, report->run);
	put_tests(&out, "unrun", report, false);
	json_out_close(&out, '}');
	put_tests(&out, "tests", report, true);
	json_out_close(&out, '}');
	json_out_end(&out);
}
