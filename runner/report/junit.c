/* JUnit XML in the shape that the common dashboards and schemas accept, with lit's case names. */
#include "console/explain.h"
#include "console/machine.h"
#include "record/legible.h"
#include "record/metrics.h"
#include "report/case_names.h"
#include "report/formats.h"

#include <libxml/xmlwriter.h>
#include <stdlib.h>
#include <string.h>

/* libxml2's parser refuses a text of over 10 MB. */
#define BODY_LIMIT ((size_t)1 << 20)

struct junit {
	const struct report *report;
	struct case_name *names; /* for each of the run's results */
	xmlTextWriter *xml;
	struct buf scratch;
};

enum verdict {
	CASE_PASSED,
	CASE_FAILURE,
	CASE_ERROR,
	CASE_SKIPPED,
	CASE_KINDS,
};

static enum verdict verdict_of(const struct junit *junit, const struct result *result)
{
	if (result->code == CODE_UNRESOLVED)
		return CASE_ERROR;
	enum standing standing = result_standing(result, junit->report->options->strictness);

	if (standing == STANDING_FAILED)
		return CASE_FAILURE;
	return standing == STANDING_SKIPPED ? CASE_SKIPPED : CASE_PASSED;
}

static void open_element(struct junit *junit, const char *name)
{
	xmlTextWriterStartElement(junit->xml, BAD_CAST name);
}

static void close_element(struct junit *junit)
{
	xmlTextWriterEndElement(junit->xml);
}

static void put_attribute(struct junit *junit, const char *name, const char *text)
{
	xmlTextWriterWriteAttribute(junit->xml, BAD_CAST name,
				    BAD_CAST legible(&junit->scratch, text, CONTROLS_NONE));
}

static void put_number(struct junit *junit, const char *name, int decimals, double number)
{
	xmlTextWriterWriteFormatAttribute(junit->xml, BAD_CAST name, "%.*f", decimals, number);
}

/* A long text keeps its head and its tail. */
static void put_body(struct junit *junit, const char *text)
{
	size_t length = strlen(text);
	char *cut = NULL;

	if (length > BODY_LIMIT)
		text = cut = xasprintf("%.*s\n[%zu bytes left out]\n%s", (int)BODY_LIMIT / 2, text,
				       length - BODY_LIMIT, text + length - BODY_LIMIT / 2);
	xmlTextWriterWriteString(junit->xml,
				 BAD_CAST legible(&junit->scratch, text, CONTROLS_LAYOUT));
	free(cut);
}

static void put_text_element(struct junit *junit, const char *name, const char *text)
{
	open_element(junit, name);
	put_body(junit, text);
	close_element(junit);
}

static void put_property(struct junit *junit, const char *name, const char *value)
{
	if (!value)
		return;
	open_element(junit, "property");
	put_attribute(junit, "name", name);
	put_attribute(junit, "value", value);
	close_element(junit);
}

static void put_number_property(struct junit *junit, const char *name, double value)
{
	char digits[32];

	snprintf(digits, sizeof(digits), "%.9g", value);
	put_property(junit, name, digits);
}

static void put_case_properties(struct junit *junit, const struct result *result)
{
	struct metrics metrics = metrics_of(result);

	open_element(junit, "properties");
	put_property(junit, "lull.code", code_name(result->code));
	for (size_t i = 0; i < metrics.count; i++)
		put_number_property(junit, metrics.items[i].key, metrics.items[i].figure.value);
	close_element(junit);
	metrics_clear(&metrics);
}

/* The explanation comes first, since dashboards cut long bodies short. */
static void put_verdict(struct junit *junit, const struct result *result, enum verdict verdict,
			const char *explanation)
{
	static const char *const elements[] = {
		[CASE_FAILURE] = "failure", [CASE_ERROR] = "error", [CASE_SKIPPED] = "skipped"};
	const char *reason = explain_reason(result);
	char *message = verdict == CASE_SKIPPED
				? xasprintf("%s: %s", code_name(result->code), reason)
				: xstrdup(reason);
	const char *log = result->output ? result->output : "";
	char *body = xasprintf("%s%s%s", explanation, *explanation && *log ? "\n" : "", log);

	open_element(junit, elements[verdict]);
	if (verdict != CASE_SKIPPED)
		put_attribute(junit, "type", code_name(result->code));
	put_attribute(junit, "message", message);
	put_body(junit, *body ? body : message);
	close_element(junit);
	free(body);
	free(message);
}

static void put_attempts(struct junit *junit, const struct result *result, const char *element)
{
	for (size_t i = 0; i < result->attempt_count; i++) {
		const struct attempt *attempt = &result->attempts[i];
		bool excused = result_is_excused(result);
		char *message = xasprintf(
			"attempt %zu: %s%s%s", i + 1, attempt->reason ? attempt->reason : "failed",
			excused ? "; excused: " : "", excused ? explain_reason(result) : "");

		open_element(junit, element);
		put_attribute(junit, "type", code_name(CODE_FAIL));
		put_attribute(junit, "message", message);
		put_text_element(junit, "stackTrace", attempt->output ? attempt->output : message);
		close_element(junit);
		free(message);
	}
}

static const struct case_name *name_of(const struct junit *junit, const struct result *result)
{
	return &junit->names[result - junit->report->run->results];
}

static void put_case(struct junit *junit, const struct result *result)
{
	const struct report_options *options = junit->report->options;
	enum verdict verdict = verdict_of(junit, result);
	struct buf explanation = {0};

	explain_standing(&explanation, result, options->strictness);
	explain_result(&explanation, result, result->file, result->output);
	machine_add_test_line(&explanation, result);
	open_element(junit, "testcase");
	put_attribute(junit, "classname", name_of(junit, result)->class_name);
	put_attribute(junit, "name", name_of(junit, result)->name);
	put_number(junit, "time", 3, result->elapsed_s);
	if (options->junit_file && result->file)
		put_attribute(junit, "file", legible_path(result->file));
	if (options->junit_properties)
		put_case_properties(junit, result);
	if (verdict == CASE_FAILURE)
		put_verdict(junit, result, verdict, buf_text(&explanation));
	put_attempts(junit, result, verdict == CASE_FAILURE ? "rerunFailure" : "flakyFailure");
	if (verdict == CASE_SKIPPED || verdict == CASE_ERROR)
		put_verdict(junit, result, verdict, buf_text(&explanation));
	if (explanation.length && (verdict == CASE_PASSED || result->measurement_count))
		put_text_element(junit, "system-out", buf_text(&explanation));
	close_element(junit);
	buf_clear(&explanation);
}

static void open_suite(struct junit *junit, const char *name, const size_t counts[CASE_KINDS],
		       double time_s)
{
	size_t count = 0;

	for (int kind = 0; kind < CASE_KINDS; kind++)
		count += counts[kind];
	open_element(junit, "testsuite");
	put_attribute(junit, "name", name);
	put_number(junit, "tests", 0, (double)count);
	put_number(junit, "failures", 0, (double)counts[CASE_FAILURE]);
	put_number(junit, "errors", 0, (double)counts[CASE_ERROR]);
	put_number(junit, "skipped", 0, (double)counts[CASE_SKIPPED]);
	put_number(junit, "time", 3, time_s);
}

/* A run that was cut short fails. Where no test shows that, a case of lull's own does. */
static void put_cut(struct junit *junit)
{
	struct run_record whole = *junit->report->run;
	const char *why = whole.cut_short;

	whole.cut_short = NULL;
	if (!why || run_record_fails(&whole, junit->report->options->strictness))
		return;
	struct result cut = {.code = CODE_UNRESOLVED,
			     .reason = xasprintf("the run was cut short (%s)", why)};

	open_suite(junit, "lull", (size_t[CASE_KINDS]){[CASE_ERROR] = 1}, 0);
	open_element(junit, "testcase");
	put_attribute(junit, "classname", "lull.lull");
	put_attribute(junit, "name", "run");
	put_number(junit, "time", 3, 0);
	put_verdict(junit, &cut, CASE_ERROR, "");
	close_element(junit);
	close_element(junit);
	free(cut.reason);
}

static void put_suite(struct junit *junit, const struct result **results, size_t count)
{
	const struct run_record *run = junit->report->run;
	struct strlist remarks = machine_remarks(run);
	size_t counts[CASE_KINDS] = {0};
	double time_s = 0;

	for (size_t i = 0; i < count; i++) {
		counts[verdict_of(junit, results[i])]++;
		time_s += results[i]->elapsed_s;
	}
	open_suite(junit, name_of(junit, results[0])->suite, counts, time_s);
	open_element(junit, "properties");
	put_number_property(junit, "jobs", run->jobs);
	put_property(junit, "machine", run->hosts[results[0]->host].fingerprint);
	put_property(junit, "cut-short", run->cut_short);
	for (size_t i = 0; i < remarks.count; i++) {
		char key[40];

		snprintf(key, sizeof(key), "machine-note-%zu", i + 1);
		put_property(junit, key, remarks.items[i]);
	}
	close_element(junit);
	for (size_t i = 0; i < count; i++)
		put_case(junit, results[i]);
	close_element(junit);
	strlist_clear(&remarks);
}

/* A failure stays in the stream's flag: libxml2 would print a message of its own. */
static int put_bytes(void *file, const char *bytes, int length)
{
	fwrite_unlocked(bytes, 1, (size_t)length, file);
	return length;
}

void junit_write(FILE *file, const struct report *report)
{
	struct junit junit = {
		.report = report,
		.names = case_names_of(report->run),
		.xml = xmlNewTextWriter(xmlOutputBufferCreateIO(put_bytes, NULL, file, NULL)),
	};
	const struct result **results = report->results;

	xmlTextWriterSetIndent(junit.xml, 1);
	xmlTextWriterSetIndentString(junit.xml, BAD_CAST "  ");
	xmlTextWriterStartDocument(junit.xml, NULL, "UTF-8", NULL);
	open_element(&junit, "testsuites");
	put_number(&junit, "time", 3, report->run->elapsed_s);
	for (size_t first = 0, end = 0; first < report->count; first = end) {
		while (end < report->count && !strcmp(results[end]->suite, results[first]->suite))
			end++;
		put_suite(&junit, results + first, end - first);
	}
	put_cut(&junit);
	xmlTextWriterEndDocument(junit.xml);
	xmlFreeTextWriter(junit.xml);
	case_names_free(junit.names, report->run->count);
	buf_clear(&junit.scratch);
}
