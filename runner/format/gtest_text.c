#include "format/gtest_text.h"

#include "base/text.h"
#include "suite/python.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define HEADING "[----------] "
#define STARTED "[ RUN      ] "
#define PASSED "[       OK ] "
#define SKIPPED "[  SKIPPED ] "
#define FAILED "[  FAILED  ] "

enum {
	LINE_KEPT_BYTES = 16 << 10, /* at the end of a long line, where a mark may be */
	REASON_BYTES = 200,
};

/* Without the comment that gives a parameter. */
static char *listed_name(const char *line, size_t length)
{
	const char *comment = memmem(line, length, "  # ", strlen("  # "));

	return text_trimmed(line, comment ? (size_t)(comment - line) : length);
}

/* A program may print other lines before its list, and after it. */
bool gtest_read_list(const char *text, size_t length, struct strlist *names)
{
	char *suite = NULL;
	bool is_plain = true;

	for (const char *line = text, *end; line < text + length; line = end + 1) {
		end = memchr(line, '\n', (size_t)(text + length - line));
		end = end ? end : text + length;

		bool is_indented = text_after(line, "  ");
		char *name = listed_name(line, (size_t)(end - line));
		bool is_suite = !is_indented && text_ends_with(name, ".");
		const char *rest = line + (is_indented ? 2 : 0) + strlen(name);

		if (suite || is_suite)
			is_plain &= (is_indented || is_suite) && !strchr(name, ' ') &&
				    (rest >= end || text_after(rest, "  # GetParam() = ") ||
				     text_after(rest, "  # TypeParam = "));
		if (is_indented && suite && *name)
			strlist_adopt(names, xasprintf("%s%s", suite, name));
		free(is_suite ? suite : name);
		suite = is_suite ? name : suite;
	}
	free(suite);
	return is_plain;
}

bool gtest_is_disabled(const char *name)
{
	return text_after(name, "DISABLED_") || strstr(name, ".DISABLED_") ||
	       strstr(name, "/DISABLED_");
}

bool gtest_share_suite(const char *name, const char *other)
{
	return strncmp(name, other, strcspn(name, ".") + 1) == 0;
}

void gtest_add_pattern(struct buf *filter, const char *name)
{
	for (; *name; name++)
		buf_add_char(filter, (char)(strchr(":-*", *name) ? '?' : *name));
}

bool gtest_pattern_selects(const char *name, const char *other)
{
	while (*name && *other && (*name == *other || strchr(":-*?", *name))) {
		name++;
		other++;
	}
	return !*name && !*other;
}

char *gtest_case_path(const char *folder, const char *name)
{
	char *path = xasprintf("%s/%s", folder, name);
	char *dot = strrchr(path + strlen(folder), '.');

	if (dot)
		*dot = '/';
	return path;
}

char *gtest_reason(const char *output, enum code code)
{
	bool failed = code == CODE_FAIL;
	const char *mark = strstr(output, failed ? ": Failure\n" : ": Skipped\n"), *place = mark;

	if (!mark)
		return xstrdup(failed ? "the case failed" : "the case skipped itself");
	while (place > output && place[-1] != '\n' && mark - place < REASON_BYTES)
		place--;

	const char *message = strchr(mark, '\n') + 1;
	size_t length = text_after(message, "[  ") ? 0 : strcspn(message, "\n");

	length -= length && message[length - 1] == ':';
	return xasprintf("%s at %.*s%s%.*s", failed ? "failed" : "skipped", (int)(mark - place),
			 place, length ? ": " : "",
			 length < REASON_BYTES ? (int)length : REASON_BYTES, message);
}

static void read_case(struct gtest_report *report, const json_t *suite, const json_t *entry)
{
	const json_t *failures = json_object_get(entry, "failures");
	char *result = python_text(json_object_get(entry, "result"));
	char *suite_name = python_text(json_object_get(suite, "name"));
	char *name = python_text(json_object_get(entry, "name"));
	const char *time = json_string_value(json_object_get(entry, "time"));
	const char *began = json_string_value(json_object_get(entry, "timestamp"));
	/* GoogleTest calls such a case completed, and gives it the local time of 0. */
	bool never_started = began && !failures && strcmp(result, "COMPLETED") == 0 &&
			     (text_after(began, "1970-01-01") || text_after(began, "1969-12-31"));
	double elapsed_s = time ? strtod(time, NULL) : 0;
	struct buf messages = {0};

	for (size_t i = 0; i < json_array_size(failures); i++) {
		char *text = python_text(json_object_get(json_array_get(failures, i), "failure"));

		buf_printf(&messages, "%s\n", text);
		free(text);
	}
	/* The entry without a name is for failures outside the cases. */
	if (strcmp(result, "SUPPRESSED") != 0 && *name)
		*APPEND(report->cases, report->count) = (struct reported_case){
			.name = xasprintf("%s.%s", suite_name, name),
			.code = failures                                          ? CODE_FAIL
				: never_started || strcmp(result, "SKIPPED") == 0 ? CODE_SKIPPED
				: strcmp(result, "COMPLETED") == 0                ? CODE_PASS
										  : CODE_UNRESOLVED,
			.never_started = never_started,
			.failures = buf_detach(&messages),
			.elapsed_s = isfinite(elapsed_s) && elapsed_s > 0 ? elapsed_s : 0};
	buf_clear(&messages);
	free(name);
	free(suite_name);
	free(result);
}

/* GoogleTest writes a byte for a character, whether or not the bytes are UTF-8. */
bool gtest_read_report(struct gtest_report *report, const char *text, size_t length)
{
	struct buf wide = {0};

	python_widen(&wide, text, length);
	json_t *root = json_loadb(buf_text(&wide), wide.length, JSON_ALLOW_NUL, NULL);
	const json_t *suites = json_object_get(root, "testsuites");
	bool is_report = json_is_array(suites);

	for (size_t i = 0; i < json_array_size(suites); i++) {
		const json_t *suite = json_array_get(suites, i);
		const json_t *entries = json_object_get(suite, "testsuite");

		for (size_t j = 0; j < json_array_size(entries); j++)
			read_case(report, suite, json_array_get(entries, j));
	}
	report->seed = json_integer_value(json_object_get(root, "random_seed"));
	json_decref(root);
	buf_clear(&wide);
	return is_report;
}

void gtest_report_clear(struct gtest_report *report)
{
	for (size_t i = 0; i < report->count; i++) {
		free(report->cases[i].name);
		free(report->cases[i].failures);
	}
	free(report->cases);
	*report = (struct gtest_report){0};
}

int gtest_compare_cases(const void *a, const void *b)
{
	return strcmp(((const struct logged_case *)a)->name, ((const struct logged_case *)b)->name);
}

/* What follows a mark in the line, or NULL. A case's own output may stand before it. */
static const char *after_mark(const struct buf *line, const char *mark)
{
	const char *found = memmem(line->data, line->length, mark, strlen(mark));

	return found ? found + strlen(mark) : NULL;
}

/* A case may be repeated, and then one failure stands. */
static void end_case(struct gtest_log *log, const char *mark, enum case_state state)
{
	struct logged_case *current = log->current;
	const char *rest = current ? after_mark(&log->line, mark) : NULL;

	rest = rest ? text_after(rest, current->name) : NULL;
	if (!rest || !strchr(" ,", *rest))
		return;
	const char *time = strrchr(rest, '(');

	if (time && isdigit((unsigned char)time[1]))
		current->elapsed_s += (double)strtoll(time + 1, NULL, 10) / 1e3;
	if (current->state != CASE_FAILED)
		current->state = state;
	log->current = NULL;
}

static void suspect_suite(struct gtest_log *log)
{
	bool found = false;

	for (size_t i = 0; log->suite.length && i < log->count; i++)
		if (text_after(log->cases[i].name, log->suite.data))
			found = log->cases[i].is_suspect = true;
	log->has_strays |= !found;
}

/* "2 tests from SUITE" opens a suite, and the same with a time closes it. */
static void read_heading(struct gtest_log *log, const char *heading)
{
	const char *name = strstr(heading, " from ");

	buf_truncate(&log->suite, 0);
	if (!name || text_ends_with(heading, " ms total)"))
		return;
	name += strlen(" from ");
	const char *comment = strstr(name, ", where ");

	buf_add(&log->suite, name, comment ? (size_t)(comment - name) : strlen(name));
	buf_add_char(&log->suite, '.');
}

static void read_between_cases(struct gtest_log *log)
{
	const char *line = log->line.data, *name = after_mark(&log->line, STARTED);
	const char *heading = after_mark(&log->line, HEADING);

	if (name) {
		log->current = bsearch(&(struct logged_case){.name = name}, log->cases, log->count,
				       sizeof(*log->cases), gtest_compare_cases);
		log->starts++;
		if (log->current && log->current->state != CASE_FAILED)
			log->current->state = CASE_RUNNING;
	} else if (heading) {
		read_heading(log, heading);
	} else if (text_ends_with(line, ": Failure")) {
		suspect_suite(log);
	} else if (text_ends_with(line, " FAILED TEST") || text_ends_with(line, " FAILED TESTS") ||
		   text_ends_with(line, " FAILED TEST SUITE") ||
		   text_ends_with(line, " FAILED TEST SUITES")) {
		log->summed_up = true;
	} else if (log->summed_up && *line && !text_after(line, "  YOU HAVE ") &&
		   !text_after(line, FAILED)) {
		log->has_strays = true;
	}
	if (!name && !heading && *line) {
		capture_add(&log->between, line, log->line.length);
		capture_add(&log->between, "\n", 1);
	}
}

static void read_line(struct gtest_log *log)
{
	struct logged_case *owner = log->current;

	if (owner) {
		end_case(log, PASSED, CASE_PASSED);
		end_case(log, SKIPPED, CASE_SKIPPED);
		end_case(log, FAILED, CASE_FAILED);
	} else {
		read_between_cases(log);
		owner = log->current;
	}
	buf_add_char(&log->line, '\n');
	if (owner)
		capture_add(&owner->output, log->line.data, log->line.length);
	buf_truncate(&log->line, 0);
}

static void shorten_line(struct gtest_log *log)
{
	struct buf *line = &log->line;

	if (line->length <= (size_t)2 * LINE_KEPT_BYTES)
		return;
	size_t excess = line->length - LINE_KEPT_BYTES;

	if (log->current)
		capture_add(&log->current->output, line->data, excess);
	memmove(line->data, line->data + excess, LINE_KEPT_BYTES);
	buf_truncate(line, LINE_KEPT_BYTES);
}

void gtest_log_add(struct gtest_log *log, const char *bytes, size_t length)
{
	for (const char *end; (end = memchr(bytes, '\n', length)); bytes = end + 1) {
		buf_add(&log->line, bytes, (size_t)(end - bytes));
		read_line(log);
		length -= (size_t)(end - bytes) + 1;
	}
	buf_add(&log->line, bytes, length);
	shorten_line(log);
}

void gtest_log_end(struct gtest_log *log)
{
	if (log->line.length)
		read_line(log);
	log->ends_in_suite = log->suite.length && !log->current;
	if (log->ends_in_suite)
		suspect_suite(log);
	buf_clear(&log->suite);
	buf_clear(&log->line);
}
