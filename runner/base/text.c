#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
	LONGEST_COMPARED = 64
};

const char *text_after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_take(const char **at, const char *expected)
{
	const char *rest = text_after(*at, expected);

	if (rest)
		*at = rest;
	return rest;
}

bool text_take_token(const char **at, const char *expected)
{
	*at += strspn(*at, " \t");
	return text_take(at, expected);
}

bool text_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

const char *text_skip_space(const char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

char *text_trimmed(const char *text, size_t length)
{
	for (; length && isspace((unsigned char)*text); length--)
		text++;
	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	return xstrndup(text, length);
}

bool text_to_bool(const char *text, bool *out)
{
	static const char *const answers[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};

	for (size_t i = 0; i < COUNT_OF(answers); i++) {
		if (strcasecmp(text, answers[i]) == 0) {
			*out = i % 2;
			return true;
		}
	}
	return false;
}

bool text_to_long(const char *text, long min, long max, long *out)
{
	char *end;

	errno = 0;
	long value = strtol(text, &end, 10);

	if (errno || end == text || *end || value < min || value > max)
		return false;
	*out = value;
	return true;
}

static bool same_letter(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

size_t text_distance(const char *a, const char *b)
{
	size_t rows = strlen(a), columns = strlen(b);
	unsigned char cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];

	if (rows > LONGEST_COMPARED || columns > LONGEST_COMPARED)
		return MAX(rows, columns);
	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			if (!i || !j) {
				cost[i][j] = i + j;
				continue;
			}
			int best = cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);

			best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
			    same_letter(a[i - 2], b[j - 1]))
				best = MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[rows][columns];
}

const char *text_suggest(const char *word, const char *const *candidates, size_t count)
{
	size_t too_far = 2 + strlen(word) / 4;
	const char *nearest = NULL;

	for (size_t i = 0; i < count; i++) {
		size_t distance = text_distance(word, candidates[i]);

		if (distance < too_far) {
			too_far = distance;
			nearest = candidates[i];
		}
	}
	return nearest;
}

void text_add_quoted(struct buf *out, const char *word)
{
	const char *odd = word;

	while (isalnum((unsigned char)*odd) || (*odd && strchr("_-+=/.,:@", *odd)))
		odd++;
	if (*word && !*odd) {
		buf_add_text(out, word);
		return;
	}
	buf_add_char(out, '\'');
	for (; *word; word++) {
		if (*word == '\'')
			buf_add_text(out, "'\"'\"'");
		else
			buf_add_char(out, *word);
	}
	buf_add_char(out, '\'');
}
