#include "samples/figure.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

enum {
	FIGURE_BYTES = 400, /* printf's %f of the largest double fits */
	UNIT_BYTES = 16,
};

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

size_t figure_escape_length(const char *text)
{
	if (text[0] != '\x1b' || text[1] != '[')
		return 0;
	size_t length = 2 + strspn(text + 2, DIGITS ";?");

	return isalpha((unsigned char)text[length]) ? length + 1 : 0;
}

/* The length of the typographic sign that starts the text, and its plain form. */
static size_t respell(const char *text, bool after_digit, char *plain)
{
	static const char *const signs[][2] = {
		{"\u2212", "-"}, {"\u2019", "'"}, {"\u00a0", " "}, {"\u202f", " "}, {"\u2009", " "},
	};

	for (size_t i = 0; *text & 0x80 && i < COUNT_OF(signs); i++) {
		const char *rest = text_after(text, signs[i][0]);

		if (rest) {
			*plain = after_digit && is_digit(*rest) && i ? '\'' : signs[i][1][0];
			return (size_t)(rest - text);
		}
	}
	*plain = *text;
	return 1;
}

/* Copies the figure without colours, surrounding space or the punctuation of a sentence. */
static bool copy_plainly(const char *text, const char *end, char out[FIGURE_BYTES])
{
	size_t length = 0;

	while (text < end && length + 1 < FIGURE_BYTES) {
		size_t escape = figure_escape_length(text);

		if (escape || (!length && isspace((unsigned char)*text))) {
			text += escape ? escape : 1;
			continue;
		}
		text += respell(text, length && is_digit(out[length - 1]), &out[length]);
		length++;
	}
	while (length && isspace((unsigned char)out[length - 1]))
		length--;
	length -= length > 1 && strchr(",;.", out[length - 1]);
	out[length] = '\0';
	return text >= end;
}

/* Whether digits and one kind of separator are grouped in thousands. */
static bool is_grouped(const char *text, const char *end)
{
	size_t first = strspn(text, DIGITS);
	const char *at = text + first;

	if (at == end)
		return true;
	while (at < end && *at == text[first] && strspn(at + 1, DIGITS) == 3)
		at += 4;
	return at == end && first >= 1 && first <= 3 && *text != '0';
}

/* The decimal point or comma in digits with separators, or `end` if there is none. NULL for a comma
 * that could also mark thousands. */
static const char *find_point(const char *text, const char *end)
{
	const char *last = end;

	while (last > text && is_digit(last[-1]))
		last--;
	if (last-- == text || (*last != '.' && *last != ',') ||
	    memchr(text, *last, (size_t)(last - text)))
		return end;
	return *last == ',' && is_grouped(text, end) ? NULL : last;
}

/* Reads digits with their separators and their exponent, and moves past them. */
static int take_number(const char **cursor, const char *figure, double *number, struct error *why)
{
	const char *text = *cursor, *end = text;
	char plain[FIGURE_BYTES + 1], *to = plain;

	while (is_digit(*end) || *end == '.' ||
	       (end > text && *end && strchr(",'_", *end) && is_digit(end[1])))
		end++;
	const char *point = find_point(text, end);

	if (!point)
		return error_set(why,
				 "the comma in '%.40s' could mark decimals or thousands; run the "
				 "command with LC_ALL=C, or pipe it through tr",
				 figure);
	if (!is_digit(text[*text == '.']) || !is_grouped(text, point))
		return error_set(why, "'%.40s' is not a number", figure);
	for (const char *at = text; at < end; at++)
		if (is_digit(*at) || at == point)
			*to++ = at == point ? '.' : *at;
	if (*end && strchr("eEdD", *end) && is_digit(end[1 + (end[1] == '+' || end[1] == '-')])) {
		*to++ = 'e';
		*to++ = end[1];
		for (end += 2; is_digit(*end); end++)
			*to++ = *end;
	}
	*to = '\0';
	*number = strtod(plain, NULL);
	*cursor = end;
	return *number < 0x1p63 ? 0 : error_set(why, "'%.40s' has overflowed", figure);
}

/* The rest of 1:02.5 or 1:02:03, after its first number. Plain 1:02 could be hours or minutes. */
static bool read_clock(const char *text, double first, double *seconds)
{
	struct error ignored;
	int parts = 1;

	for (*seconds = first; *text == ':'; parts++) {
		const char *start = ++text;
		double part;

		if (take_number(&text, start, &part, &ignored) < 0 || part >= 60 ||
		    strspn(start, DIGITS) != 2 || (parts == 1 && !*text && text == start + 2))
			return false;
		*seconds = *seconds * 60 + part;
	}
	return !*text && parts > 1 && parts <= 3;
}

/* The rest of 0m1.25s or 1h 2m 3s, after its first number. Plain 2m could be thousandths. */
static bool read_duration(const char *text, double number, double *seconds)
{
	static const char letters[] = "hms";
	static const double sizes[] = {3600, 60, 1};
	struct error ignored;

	*seconds = 0;
	for (size_t i = 0; letters[i]; i++) {
		if (*text != letters[i])
			continue;
		*seconds += number * sizes[i];
		text = text_skip_space(text + 1);
		if (!*text)
			return letters[i] != 'm' || *seconds > number * sizes[i];
		if (take_number(&text, text, &number, &ignored) < 0)
			break;
	}
	return false;
}

/* The "/op" of ns/op says what was measured, and changes no unit. */
static int read_unit(const char *name, struct quantity *unit, struct error *why)
{
	const char *slash = strchr(name, '/');
	struct quantity divisor;
	struct error ignored;

	if (unit_parse(name, unit, why) == 0)
		return 0;
	if (!slash || slash == name || slash[1 + strspn(slash + 1, "abcdefghijklmnopqrstuvwxyz")] ||
	    unit_parse(slash + 1, &divisor, &ignored) == 0)
		return -1;
	char *before = xstrndup(name, (size_t)(slash - name));
	int rc = unit_parse(before, unit, &ignored);

	free(before);
	return rc;
}

int figure_parse(const char *text, size_t length, struct quantity unit, struct quantity *out,
		 struct error *why)
{
	char figure[FIGURE_BYTES];
	struct quantity own;
	double number;

	if (!copy_plainly(text, text + length, figure))
		return error_set(why, "'%.40s' is not a number", figure);
	const char *rest = figure + (*figure == '-' || *figure == '+');

	if (take_number(&rest, figure, &number, why) < 0)
		return -1;
	if (read_unit(text_skip_space(rest), &own, why) == 0)
		*out = quantity_of(number, own.dimension == DIMENSION_COUNT ? unit : own);
	else if (read_clock(rest, number, &out->value) || read_duration(rest, number, &out->value))
		out->dimension = DIMENSION_TIME;
	else
		return -1;
	out->value = *figure == '-' ? -out->value : out->value;
	return 0;
}

bool figure_is_spliced(const char *text)
{
	const char *at = text + strspn(text, DIGITS ".");

	at += *at == ' ';
	const char *word = at;

	while (isalpha((unsigned char)*at) || *at == '-')
		at++;
	return is_digit(*text) && at - word >= 4 && *at == ':';
}

size_t figure_unit_length(const char *text, struct quantity *unit)
{
	size_t blanks = strspn(text, " \t"), length = 0;
	char word[UNIT_BYTES];
	struct error ignored;

	for (const char *at = text + blanks;
	     length + 1 < sizeof(word) &&
	     (isalpha((unsigned char)*at) || *at & 0x80 || *at == '/');)
		word[length++] = *at++;
	word[length] = '\0';
	/* Apart from a number, "min" is the next figure's label more often than it is minutes. */
	if (!length || (blanks && strcasecmp(word, "min") == 0) ||
	    read_unit(word, unit, &ignored) < 0)
		return 0;
	return blanks + length;
}
