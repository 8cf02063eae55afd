/* echo [-n] [-e], with the escapes that lit's has: those of a Python string. */
#include "builtin/echo.h"

#include <stdlib.h>
#include <string.h>

#define HEX_DIGITS "0123456789abcdefABCDEF"

static void add_utf8(struct buf *out, unsigned long code)
{
	static const unsigned char first[] = {0x00, 0xc0, 0xe0, 0xf0};
	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	buf_add_char(out, (char)(first[more] | code >> 6 * more));
	while (more--)
		buf_add_char(out, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

/* Adds the character of that number, and returns the text after it; NULL when it is not one. */
static const char *add_numbered(struct buf *out, const char *text, int base, size_t least,
				size_t most)
{
	char digits[9] = {0};

	memcpy(digits, text, strnlen(text, most));
	size_t length = strspn(digits, base == 8 ? "01234567" : HEX_DIGITS);

	digits[length] = '\0';
	unsigned long code = strtoul(digits, NULL, base);

	if (length < least || code > 0x10ffff)
		return NULL;
	add_utf8(out, code);
	return text + length;
}

/* As add_numbered, for any text after a backslash. */
static const char *add_escape(struct buf *out, const char *text)
{
	static const char letters[] = "abfnrtv\\'\"", meanings[] = "\a\b\f\n\r\t\v\\'\"";
	const char *letter = *text ? strchr(letters, *text) : NULL;
	size_t hex_digits = *text == 'x' ? 2 : *text == 'u' ? 4 : *text == 'U' ? 8 : 0;

	if (letter) {
		buf_add_char(out, meanings[letter - letters]);
		return text + 1;
	}
	if (hex_digits)
		return add_numbered(out, text + 1, 16, hex_digits, hex_digits);
	return add_numbered(out, text, 8, 1, 3);
}

int builtin_echo(struct builtin_call *call, struct error *err)
{
	bool newline = true, escapes = false;
	char **word = call->argv + 1;

	(void)err;
	for (; *word && (strcmp(*word, "-n") == 0 || strcmp(*word, "-e") == 0); word++) {
		newline &= (*word)[1] != 'n';
		escapes |= (*word)[1] == 'e';
	}
	for (; *word; word++) {
		for (const char *at = *word; *at;) {
			const char *rest =
				escapes && *at == '\\' ? add_escape(&call->out, at + 1) : NULL;

			if (rest)
				at = rest;
			else
				buf_add_char(&call->out, *at++);
		}
		if (word[1])
			buf_add_char(&call->out, ' ');
	}
	if (newline)
		buf_add_char(&call->out, '\n');
	return 0;
}
