#include "samples/near_record.h"

#include "base/buf.h"
#include "samples/figure.h"

#include <ctype.h>
#include <string.h>

enum {
	LINE_LIMIT = 1024,
	FIGURE_LIMIT = 16, /* in a line */
};

struct figure {
	const char *start, *end;
	bool has_unit;
};

struct line {
	const char *start, *end;
	struct figure figures[FIGURE_LIMIT];
	size_t count;
};

/* The length of the first word in the text, at *word. */
static size_t find_word(const char *text, const char *end, const char **word)
{
	while (text < end && !isalpha((unsigned char)*text))
		text++;
	for (*word = text; text < end && isalpha((unsigned char)*text);)
		text++;
	return (size_t)(text - *word);
}

/* The length of anything that stands for a number, whether or not it can be read. */
static size_t number_length(const char *text)
{
	const char *at = text + (*text == '-');

	if (strncasecmp(at, "nan", 3) == 0 || strncasecmp(at, "inf", 3) == 0)
		return isalpha((unsigned char)at[3]) ? 0 : (size_t)(at + 3 - text);
	if (!isdigit((unsigned char)*at))
		return 0;
	for (;;) {
		at += strspn(at, "0123456789");
		size_t joint = *at && strchr(".,':eEhm", *at);

		joint += joint && (at[1] == '+' || at[1] == '-');
		if (!joint || !isdigit((unsigned char)at[joint]))
			return (size_t)(at - text);
		at += joint;
	}
}

static void find_figures(struct line *line)
{
	for (const char *at = line->start; at < line->end && line->count < FIGURE_LIMIT; at++) {
		bool in_word = at > line->start && isalnum((unsigned char)at[-1]);
		size_t length = in_word ? 0 : number_length(at);
		struct quantity unit;

		if (!length)
			continue;
		size_t unit_length = figure_unit_length(at + length, &unit);
		const char *end = at + length + unit_length;

		while (isalpha((unsigned char)*end))
			end++;
		line->figures[line->count++] = (struct figure){at, end, unit_length > 0};
		at = end - 1;
	}
}

/* Replaces the chosen figure, and with `all_units` every other one that has a unit. */
static bool matches_with_model(const struct regex *regex, const struct model_record *model,
			       const struct line *line, size_t chosen, bool all_units)
{
	const char *copied = line->start;
	size_t place = 0, start, end;
	struct buf text = {0};
	struct error ignored;

	for (size_t i = 0; i < line->count; i++) {
		if (i != chosen && !(all_units && line->figures[i].has_unit))
			continue;
		buf_add(&text, copied, (size_t)(line->figures[i].start - copied));
		place = i == chosen ? text.length : place;
		buf_add(&text, model->figure, (size_t)(model->figure_end - model->figure));
		copied = line->figures[i].end;
	}
	buf_add(&text, copied, (size_t)(line->end - copied));
	buf_add_char(&text, '\n');
	bool matches = regex_search(regex, text.data, text.length, 0, &ignored) > 0 &&
		       regex_group(regex, model->group, &start, &end) && start == place;

	buf_clear(&text);
	return matches;
}

static bool is_near(const struct regex *regex, const struct model_record *model, struct line *line)
{
	find_figures(line);
	for (size_t i = 0; i < line->count; i++)
		if (matches_with_model(regex, model, line, i, false) ||
		    (line->count > 1 && matches_with_model(regex, model, line, i, true)))
			return true;
	return false;
}

const char *near_record_find(const struct regex *regex, const struct model_record *model,
			     const char *lines, const char *end)
{
	const char *label;
	size_t label_length = find_word(model->match, model->figure, &label);

	if (!label_length)
		label_length = find_word(model->figure_end, model->match_end, &label);
	for (const char *start = lines; label_length && start < end;) {
		struct line line = {.start = start, .end = strchrnul(start, '\n')};
		size_t length = (size_t)(line.end - start);

		if (length <= LINE_LIMIT && memmem(start, length, label, label_length) &&
		    is_near(regex, model, &line))
			return start;
		start = line.end + 1;
	}
	return NULL;
}
