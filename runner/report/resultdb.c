/* lit's --resultdb-output, for LUCI's ResultDB. */
#include "console/explain.h"
#include "report/formats.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define ARTIFACT "artifact-content-in-request"

static char *base64(const char *text)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	size_t length = strlen(text);
	struct buf out = {0};

	for (size_t at = 0; at < length; at += 3) {
		unsigned bits = 0;

		for (size_t i = 0; i < 3; i++)
			bits = bits << 8 | (at + i < length ? (unsigned char)text[at + i] : 0);
		for (size_t i = 0; i < 4; i++)
			buf_add_char(
				&out,
				(char)(at + i <= length ? digits[bits >> (18 - 6 * i) & 63] : '='));
	}
	return buf_detach(&out);
}

static const char *status_of(enum code code, enum standing standing)
{
	if (code == CODE_INCONCLUSIVE && standing != STANDING_SKIPPED)
		return standing == STANDING_PASSED ? "PASS" : "FAIL";
	if (code == CODE_PASS || code == CODE_FLAKYPASS || code == CODE_XPASS)
		return "PASS";
	if (code == CODE_FAIL || code == CODE_XFAIL)
		return "FAIL";
	return code_is_failure(code) ? "ABORT" : "SKIP";
}

static void put_start(struct json_out *out, double unix_s)
{
	time_t whole = unix_s > 0 && unix_s < 1e11 ? (time_t)unix_s : 0;
	char date[32];
	struct tm parts;

	strftime(date, sizeof(date), "%FT%TZ", gmtime_r(&whole, &parts));
	json_out_text(out, "start_time", date);
}

static void put_entry(struct json_out *out, const struct report *report, const struct part *entry,
		      enum standing standing, double start_s)
{
	char *duration = xasprintf("%.9fs", entry->elapsed_s);
	char *contents = base64(entry->output ? entry->output : "");

	json_out_open(out, NULL, '{');
	json_out_text(out, "testId", entry->name);
	json_out_text(out, "status", status_of(entry->code, standing));
	json_out_named_json(out, "expected", standing == STANDING_FAILED ? "false" : "true");
	put_start(out, report->run->started_unix_s + start_s);
	json_out_text(out, "duration", duration);
	json_out_text(out, "summary_html", "<p><text-artifact artifact-id=\"" ARTIFACT "\"></p>");
	json_out_open(out, "artifacts", '{');
	json_out_open(out, ARTIFACT, '{');
	json_out_text(out, "contents", contents);
	for (int i = 0; i < 3; i++)
		json_out_close(out, '}');
	free(contents);
	free(duration);
}

static void put_test(struct json_out *out, const struct report *report, const struct result *result)
{
	struct part whole = {
		.name = result_name(result), .code = result->code, .elapsed_s = result->elapsed_s};
	struct strictness strictness = report->options->strictness;
	struct buf output = {0};

	buf_add_text(&output, result->output ? result->output : "");
	explain_after_log(&output, result, result->file);
	whole.output = output.data;
	put_entry(out, report, &whole, result_standing(result, strictness), result->start_s);
	for (size_t i = 0; i < result->part_count; i++) {
		struct part part = result->parts[i];

		part.name = xasprintf("%s:%smicrores", whole.name, part.name);
		put_entry(out, report, &part,
			  result_standing(&(struct result){.code = part.code}, strictness),
			  result->start_s);
		free(part.name);
	}
	buf_clear(&output);
	free(whole.name);
}

void resultdb_write(FILE *file, const struct report *report)
{
	struct json_out out = {.file = file};

	json_out_open(&out, NULL, '{');
	json_out_named_json(&out, "__version__", LIT_VERSION_JSON);
	json_out_number(&out, "elapsed", report->run->elapsed_s);
	json_out_open(&out, "tests", '[');
	for (size_t i = 0; i < report->count; i++)
		if (result_ran(report->results[i]))
			put_test(&out, report, report->results[i]);
	json_out_close(&out, ']');
	json_out_close(&out, '}');
	json_out_end(&out);
}
