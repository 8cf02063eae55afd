/* In memory, times are a JSON object: seconds by name. */
#include "suite/times.h"

#include "base/draft.h"
#include "base/file.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TIMES_SIZE_LIMIT ((size_t)1 << 30)
#define LONGEST_TIME_S 1e9

static void set_time(json_t *times, const char *name, double seconds)
{
	json_object_set_new_nocheck(times, name, json_real(seconds));
}

/* Cuts the text into lines, and takes the good ones. Returns the first broken one, or NULL. */
static const char *read_lines(json_t *times, char *text)
{
	const char *broken = NULL;

	for (char *line; (line = strsep(&text, "\r\n"));) {
		char *space;
		double seconds = strtod(line, &space);

		if (space > line && (*space == ' ' || *space == '\t') && space[1] &&
		    fabs(seconds) < LONGEST_TIME_S)
			set_time(times, space + 1, seconds);
		else if (*line && !broken)
			broken = line;
	}
	return broken;
}

/* From the build tree's file, or else one that is kept with the sources. */
static json_t *read_suite_times(const struct suite *suite)
{
	const char *const folders[] = {suite->exec_root, suite->source_root};
	json_t *times = json_object();
	struct buf text = {0};
	struct error ignored;
	int rc = -1;

	for (size_t i = 0; rc < 0 && i < COUNT_OF(folders); i++) {
		char *path = path_join(folders[i], TIMES_NAME);

		rc = file_read(path, TIMES_SIZE_LIMIT, &text, &ignored);
		free(path);
	}
	read_lines(times, text.data);
	buf_clear(&text);
	return times;
}

static void load_suite(struct catalog *catalog, const struct suite *suite)
{
	json_t *times = read_suite_times(suite);
	size_t count = json_object_size(times) ? catalog->count : 0;

	for (size_t i = 0; i < count; i++) {
		struct test *test = &catalog->tests[i];
		const json_t *time =
			test->config->suite == suite ? json_object_get(times, test->path) : NULL;

		if (time) {
			test->previous_s = (float)fabs(json_real_value(time));
			test->previous_failed = json_real_value(time) < 0;
		}
	}
	json_decref(times);
}

void times_load(struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->suites.count; i++)
		load_suite(catalog, catalog->suites.rows[i].value);
}

/* Reads the file again, as another run may have added to it meanwhile. */
static void save_suite(struct catalog *catalog, const struct suite *suite)
{
	json_t *times = read_suite_times(suite), *time;
	char *path = path_join(suite->exec_root, TIMES_NAME);
	struct buf text = {0};
	const char *name;
	struct error err;

	for (size_t i = 0; i < catalog->count; i++) {
		const struct test *test = &catalog->tests[i];

		if (test->config->suite == suite && test->previous_s > 0 &&
		    !strpbrk(test->path, "\r\n"))
			set_time(times, test->path,
				 test->previous_failed ? -test->previous_s : test->previous_s);
	}
	json_object_foreach(times, name, time)
		buf_printf(&text, "%e %s\n", json_real_value(time), name);
	if (text.length && draft_replace(path, text.data, text.length, &err) < 0)
		strlist_add(&catalog->warnings, err.text);
	buf_clear(&text);
	free(path);
	json_decref(times);
}

void times_save(struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->suites.count; i++) {
		const struct known_suite *known = catalog->suites.rows[i].value;

		if (known->lock_fd >= 0)
			save_suite(catalog, &known->suite);
	}
}

static int read_report(json_t *times, const char *text, struct error *err)
{
	json_error_t problem;
	json_t *report = json_loads(text, JSON_ALLOW_NUL, &problem);
	const json_t *tests = json_object_get(report, "tests");
	int rc = !report                 ? error_set(err, "line %d: %s", problem.line, problem.text)
		 : !json_is_array(tests) ? error_set(err, "it is not a JSON report of lull or lit")
					 : 0;

	for (size_t i = 0; i < json_array_size(tests); i++) {
		const json_t *test = json_array_get(tests, i);
		const char *name = json_string_value(json_object_get(test, "name"));
		double seconds = json_number_value(json_object_get(test, "elapsed"));

		if (name && seconds > 0 && seconds < LONGEST_TIME_S)
			set_time(times, name, seconds);
	}
	json_decref(report);
	return rc;
}

static int read_given(json_t *times, char *text, struct error *err)
{
	if (text_after(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	if (*text_skip_space(text) == '{')
		return read_report(times, text, err);

	const char *broken = read_lines(times, text);

	return broken ? error_set(err, "expected SECONDS PATH, not '%.200s'", broken) : 0;
}

int times_read_given(const char *path, const struct test *tests, size_t count, double *seconds,
		     struct error *err)
{
	json_t *times = json_object();
	struct buf text = {0};
	int rc = file_read(path, TIMES_SIZE_LIMIT, &text, err);

	if (rc == 0 && text.length && read_given(times, text.data, err) < 0)
		rc = error_wrap(err, "%s", path);
	for (size_t i = 0; i < count; i++) {
		char *name = test_name(&tests[i]);
		const json_t *time = json_object_get(times, name);

		if (!time) /* a bare path stands for that test in every suite */
			time = json_object_get(times, tests[i].path);
		if (time)
			seconds[i] = fabs(json_real_value(time));
		free(name);
	}
	buf_clear(&text);
	json_decref(times);
	return rc;
}
