#include "script/scan.h"

#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
	POINT_LENGTH_LIMIT = 200
};

static int add_point(struct scan *scan, const char *point, struct error *err)
{
	if (scan->points.count == POINT_LIMIT || strlen(point) > POINT_LENGTH_LIMIT)
		return error_set(err, "over the limit of %d values of %d bytes", POINT_LIMIT,
				 POINT_LENGTH_LIMIT);
	if (strlist_has(&scan->points, point))
		return error_set(err, "'%s' is given twice; keep one", point);
	strlist_add(&scan->points, point);
	return 0;
}

static int add_word(struct scan *scan, const char *word, struct error *err)
{
	const char *dots = strstr(word, "..");
	char *start = xstrndup(word, dots ? (size_t)(dots - word) : 0);
	long first, last;
	bool is_range = dots && text_to_long(start, INT_MIN, INT_MAX, &first) &&
			text_to_long(dots + 2, INT_MIN, INT_MAX, &last);
	int rc = 0;

	free(start);
	if (strpbrk(word, ",'\""))
		return error_set(err,
				 "'%.40s' holds a comma or a quote; write words, with spaces "
				 "between them, as in 'n = 10 100 1000'",
				 word);
	if (!is_range)
		return add_point(scan, word, err);
	if (first > last)
		return error_set(err, "the range '%.40s' does not rise", word);
	for (long number = first; number <= last && rc == 0; number++) {
		char *point = xasprintf("%ld", number);

		rc = add_point(scan, point, err);
		free(point);
	}
	return rc;
}

int scan_parse(struct scan *scan, const char *text, struct error *err)
{
	const char *name = text_skip_space(text), *end = name;
	struct strlist words = {0};
	int rc = 0;

	while (isalpha((unsigned char)*end) || *end == '_' ||
	       (end > name && (isdigit((unsigned char)*end) || *end == '-')))
		end++;
	if (end > name && *text_skip_space(end) == '=')
		strlist_split(&words, text_skip_space(end) + 1, " \t");
	if (!words.count)
		return error_set(err, "write a name, '=' and values, as in 'n = 10 100 1000'");
	scan->variable = xstrndup(name, end - name);
	for (size_t i = 0; i < words.count && rc == 0; i++)
		rc = add_word(scan, words.items[i], err);
	strlist_clear(&words);
	return rc;
}

/* The next %{VARIABLE}, or NULL. */
static const char *find_use(const struct scan *scan, const char *text)
{
	for (; scan->variable && (text = strstr(text, "%{")); text++) {
		const char *end = text_after(text + 2, scan->variable);

		if (end && *end == '}')
			return text;
	}
	return NULL;
}

bool scan_is_used_in(const struct scan *scan, const char *text)
{
	return find_use(scan, text);
}

char *scan_fill(const struct scan *scan, size_t point, const char *text)
{
	struct buf filled = {0};

	for (const char *use; (use = find_use(scan, text)); text = strchr(use, '}') + 1) {
		buf_add(&filled, text, use - text);
		buf_add_text(&filled, scan->points.items[point]);
	}
	buf_add_text(&filled, text);
	return buf_detach(&filled);
}

void scan_place(const struct scan *scan, size_t point, struct step *step)
{
	if (!scan->variable)
		return;
	step->variable = xstrdup(scan->variable);
	step->point = xstrdup(scan->points.items[point]);
	step->label = xasprintf("%s=%s", step->variable, step->point);
	step->more_points = point + 1 < scan->points.count;
}

static int check_points(const struct scan *scan, struct error *err)
{
	struct quantity first = {0}, size;
	bool varies = false;

	for (size_t i = 0; i < scan->points.count; i++) {
		if (quantity_parse(scan->points.items[i], &size, err) < 0 || !(size.value > 0))
			return error_set(err, "growth() needs numbers above 0, and '%.40s' is none",
					 scan->points.items[i]);
		first = i ? first : size;
		varies |= size.value != first.value;
	}
	return varies ? 0 : error_set(err, "growth() needs two sizes or more");
}

int scan_check_growth(const struct scan *scan, const struct step *step, struct error *err)
{
	for (size_t i = 0; i < step->growth_count; i++) {
		const struct expectation *line = &step->growths[i];

		if (!scan->variable || strcmp(scan->variable, line->growth) != 0)
			return error_set(err,
					 "'%s' needs a scan; add 'FOR: %s = 100 1000 "
					 "10000' to the step, or give --for",
					 line->text, line->growth);
	}
	return step->growth_count ? check_points(scan, err) : 0;
}

void scan_clear(struct scan *scan)
{
	free(scan->variable);
	strlist_clear(&scan->points);
	scan->variable = NULL;
}
