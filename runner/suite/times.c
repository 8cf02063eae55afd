#include "suite/times.h"

#include "base/draft.h"
#include "base/file.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TIMES_SIZE_LIMIT ((size_t)1 << 30)
#define LONGEST_TIME_S 1e9

struct record {
	const char *name; /* NULL for a broken line */
	double seconds;
};

/* Cuts the next line out of the text. False at the end. */
static bool next_record(char **rest, struct record *record)
{
	char *line = *rest + strspn(*rest, "\r\n"), *end = line + strcspn(line, "\r\n"), *space;

	if (!*line)
		return false;
	*rest = end + (*end != '\0');
	*end = '\0';
	record->seconds = strtod(line, &space);
	record->name = space > line && (*space == ' ' || *space == '\t') && space[1] &&
				       fabs(record->seconds) < LONGEST_TIME_S
			       ? space + 1
			       : NULL;
	return true;
}

/* Tests sorted by path. */
struct index {
	struct test **tests;
	size_t count;
};

static int compare_paths(const void *a, const void *b)
{
	return strcmp((*(struct test *const *)a)->path, (*(struct test *const *)b)->path);
}

/* The first place where a test of this path is or would be. */
static struct test **first_with_path(const struct index *index, const char *path)
{
	size_t low = 0, high = index->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(index->tests[middle]->path, path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return index->tests + low;
}

static bool has_path(const struct index *index, struct test *const *place, const char *path)
{
	return place < index->tests + index->count && strcmp((*place)->path, path) == 0;
}

/* Of one suite's tests, or of all for NULL. The caller frees `tests`. */
static struct index index_tests(const struct test *tests, size_t count, const struct suite *suite)
{
	struct index index = {xcalloc(count, sizeof(struct test *)), 0};

	for (size_t i = 0; i < count; i++)
		if (!suite || tests[i].config->suite == suite)
			index.tests[index.count++] = (struct test *)&tests[i];
	qsort(index.tests, index.count, sizeof(struct test *), compare_paths);
	return index;
}

/* The build tree's file, or else one that is kept with the sources. The caller frees the text. */
static char *read_suite_times(const struct suite *suite)
{
	const char *const folders[] = {suite->exec_root, suite->source_root};
	struct buf text = {0};
	struct error ignored;
	int rc = -1;

	for (size_t i = 0; rc < 0 && i < COUNT_OF(folders); i++) {
		char *path = path_join(folders[i], TIMES_NAME);

		rc = file_read(path, TIMES_SIZE_LIMIT, &text, &ignored);
		free(path);
	}
	return buf_detach(&text);
}

static void load_suite(struct catalog *catalog, const struct suite *suite)
{
	char *text = read_suite_times(suite), *rest = text;
	struct index index = index_tests(catalog->tests, *text ? catalog->count : 0, suite);

	for (struct record record; next_record(&rest, &record);) {
		struct test **place = record.name ? first_with_path(&index, record.name) : NULL;

		if (place && has_path(&index, place, record.name)) {
			(*place)->previous_s = (float)fabs(record.seconds);
			(*place)->previous_failed = record.seconds < 0;
		}
	}
	free(index.tests);
	free(text);
}

void times_load(struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->suites.count; i++)
		load_suite(catalog, catalog->suites.rows[i].value);
}

/* Reads the file again, as another run may have added to it meanwhile. */
static void save_suite(struct catalog *catalog, const struct suite *suite)
{
	struct index index = index_tests(catalog->tests, catalog->count, suite);
	char *old = read_suite_times(suite), *rest = old;
	char *path = path_join(suite->exec_root, TIMES_NAME);
	struct buf text = {0};
	struct error err;

	for (struct record record; next_record(&rest, &record);) {
		struct test **place = record.name ? first_with_path(&index, record.name) : NULL;

		if (place && !(has_path(&index, place, record.name) && (*place)->previous_s > 0))
			buf_printf(&text, "%e %s\n", record.seconds, record.name);
	}
	for (size_t i = 0; i < index.count; i++) {
		const struct test *test = index.tests[i];

		if (test->previous_s > 0 && !strpbrk(test->path, "\r\n"))
			buf_printf(&text, "%e %s\n",
				   test->previous_failed ? -test->previous_s : test->previous_s,
				   test->path);
	}
	if (text.length && draft_replace(path, text.data, text.length, &err) < 0)
		strlist_add(&catalog->warnings, err.text);
	buf_clear(&text);
	free(path);
	free(old);
	free(index.tests);
}

void times_save(struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->suites.count; i++) {
		const struct known_suite *known = catalog->suites.rows[i].value;

		if (known->lock_fd >= 0)
			save_suite(catalog, &known->suite);
	}
}

struct given {
	struct index index;
	const struct test *first;
	double *seconds;
};

/* A bare path stands for that test in every suite. */
static void give_time(const struct given *given, struct record record)
{
	const char *split = strstr(record.name, " :: ");
	const char *path = split ? split + strlen(" :: ") : record.name;

	for (struct test **place = first_with_path(&given->index, path);
	     has_path(&given->index, place, path); place++)
		if (!split || text_after(record.name, (*place)->config->suite->name) == split)
			given->seconds[*place - given->first] = fabs(record.seconds);
}

static int give_report(const struct given *given, const char *text, struct error *err)
{
	json_error_t problem;
	json_t *report = json_loads(text, JSON_ALLOW_NUL, &problem);
	const json_t *tests = json_object_get(report, "tests");
	int rc = !report                 ? error_set(err, "line %d: %s", problem.line, problem.text)
		 : !json_is_array(tests) ? error_set(err, "it is not a JSON report of lull or lit")
					 : 0;

	for (size_t i = 0; i < json_array_size(tests); i++) {
		const json_t *test = json_array_get(tests, i);
		struct record record = {json_string_value(json_object_get(test, "name")),
					json_number_value(json_object_get(test, "elapsed"))};

		if (record.name && record.seconds > 0 && record.seconds < LONGEST_TIME_S)
			give_time(given, record);
	}
	json_decref(report);
	return rc;
}

static int give_lines(const struct given *given, char *text, struct error *err)
{
	for (struct record record;;) {
		const char *line = text + strspn(text, "\r\n");

		if (!next_record(&text, &record))
			return 0;
		if (!record.name)
			return error_set(err, "expected SECONDS PATH, not '%.200s'", line);
		give_time(given, record);
	}
}

int times_read_given(const char *path, const struct test *tests, size_t count, double *seconds,
		     struct error *err)
{
	struct buf text = {0};

	if (file_read(path, TIMES_SIZE_LIMIT, &text, err) < 0) {
		buf_clear(&text);
		return -1;
	}
	struct given given = {index_tests(tests, count, NULL), tests, seconds};
	char *whole = buf_detach(&text),
	     *start = whole + (text_after(whole, "\xef\xbb\xbf") ? 3 : 0);
	int rc = *text_skip_space(start) == '{' ? give_report(&given, start, err)
						: give_lines(&given, start, err);

	free(given.index.tests);
	free(whole);
	return rc < 0 ? error_wrap(err, "%s", path) : 0;
}
