#include "record/legible.h"

#include "base/text.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

/* The length of the character at `at`, or 0 unless it is well formed and allowed in XML. */
static size_t multibyte_length(const unsigned char *at)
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
	return length;
}

static size_t kept_length(const unsigned char *at, enum controls kept)
{
	if (*at >= 0x80)
		return multibyte_length(at);
	if (*at >= ' ')
		return 1;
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
		buf_add(out, (char[]){'\\', 'x', digits[*at >> 4], digits[*at & 15]}, 4);
	}
}

const char *legible(struct buf *scratch, const char *text, enum controls kept)
{
	buf_truncate(scratch, 0);
	legible_add(scratch, text, kept);
	return buf_text(scratch);
}

const char *legible_path(const char *path)
{
	char folder[PATH_MAX];
	const char *rest = path && getcwd(folder, sizeof(folder)) ? text_after(path, folder) : NULL;

	return rest && *rest == '/' ? rest + 1 : path;
}
