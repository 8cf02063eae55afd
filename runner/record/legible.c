#include "record/legible.h"

#include "base/text.h"

#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The length of the character at `at`, or 0 unless it is well formed and allowed in XML. */
static size_t multibyte_length(const unsigned char *at, unsigned *character)
{
	static const unsigned smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
	size_t length = *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : 2;
	unsigned point = *at & (0x7fU >> length);

	if (*at < 0xc0 || *at >= 0xf8)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((at[i] & 0xc0) != 0x80)
			return 0;
		point = point << 6 | (at[i] & 0x3f);
	}
	bool surrogate = point >= 0xd800 && point <= 0xdfff;

	if (point < smallest[length] || point > 0x10ffff || surrogate || (point | 1) == 0xffff)
		return 0;
	*character = point;
	return length;
}

/* Controls, and the characters that break a line, turn the text round or take no room. */
static bool is_unseen(unsigned character)
{
	static const unsigned ranges[][2] = {{0x80, 0x9f},     {0x61c, 0x61c},   {0x200b, 0x200b},
					     {0x200e, 0x200f}, {0x2028, 0x202e}, {0x2060, 0x2069},
					     {0xfeff, 0xfeff}};

	for (size_t i = 0; i < COUNT_OF(ranges); i++)
		if (character >= ranges[i][0] && character <= ranges[i][1])
			return true;
	return false;
}

static size_t kept_length(const unsigned char *at, enum controls kept)
{
	if (*at >= 0x80) {
		unsigned character = 0;
		size_t length = multibyte_length(at, &character);

		return kept == CONTROLS_NONE && is_unseen(character) ? 0 : length;
	}
	if (*at >= ' ')
		return *at != 0x7f || kept != CONTROLS_NONE;
	return *at && (kept == CONTROLS_ALL || (kept == CONTROLS_LAYOUT && strchr("\t\n\r", *at)));
}

void legible_add(struct buf *out, const char *text, enum controls kept)
{
	static const char digits[] = "0123456789abcdef";

	for (const unsigned char *at = (const unsigned char *)text;; at++) {
		const unsigned char *start = at;

		for (size_t length; (length = kept_length(at, kept));)
			at += length;
		buf_add(out, start, (size_t)(at - start));
		if (!*at)
			return;
		unsigned character;
		size_t length = multibyte_length(at, &character);

		if (length) {
			buf_printf(out, "\\u%04x", character);
			at += length - 1;
		} else {
			buf_add(out, (char[]){'\\', 'x', digits[*at >> 4], digits[*at & 15]}, 4);
		}
	}
}

const char *legible(struct buf *scratch, const char *text, enum controls kept)
{
	buf_truncate(scratch, 0);
	legible_add(scratch, text, kept);
	return buf_text(scratch);
}

void legible_line(struct buf *out, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = xvasprintf(format, args);

	va_end(args);
	legible_add(out, text, CONTROLS_NONE);
	buf_add_char(out, '\n');
	free(text);
}

char *legible_copy(const char *text)
{
	struct buf copy = {0};

	legible_add(&copy, text, CONTROLS_NONE);
	return buf_detach(&copy);
}

const char *legible_path(const char *path)
{
	char folder[PATH_MAX];
	const char *rest = path && getcwd(folder, sizeof(folder)) ? text_after(path, folder) : NULL;

	return rest && *rest == '/' ? rest + 1 : path;
}
