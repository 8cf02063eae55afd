#include "script/python_regex.h"

#include "base/table.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
/* Python counts accented letters as letters. Here all that is not ASCII counts. */
#define WORD_BYTES "\\w\\x80-\\xff"
#define WORD "[" WORD_BYTES "]"

/* The length of the {m,n} at `at`, or 0 where Python takes the brace literally. */
static size_t count_length(const char *at)
{
	if (*at != '{')
		return 0;

	size_t length = 1 + strspn(at + 1, DIGITS);

	if (at[length] == ',')
		length += 1 + strspn(at + length + 1, DIGITS);
	return length > 1 && at[length] == '}' ? length + 1 : 0;
}

/* The length of one element: an escape, a [set], a {m,n} or a byte. */
static size_t element_length(const char *at)
{
	if (*at == '\\')
		return at[1] ? 2 : 1;
	if (*at != '[')
		return count_length(at) ? count_length(at) : 1;

	const char *end = at + 1 + (at[1] == '^');

	for (const char *first = end; *end && (*end != ']' || end == first); end++)
		end += *end == '\\' && end[1];
	return end - at + (*end != '\0');
}

static void end_run(struct buf *run, struct buf *longest)
{
	if (run->length > longest->length) {
		buf_truncate(longest, 0);
		buf_add(longest, run->data, run->length);
	}
	buf_truncate(run, 0);
}

/* Finds the longest run of plain characters outside all groups. */
static void find_needle(struct python_regex *entry)
{
	struct buf run = {0};
	int depth = 0;

	entry->is_literal = *entry->pattern != '\0';
	for (const char *at = entry->pattern; *at;) {
		const char *next = at + element_length(at);
		bool escaped = *at == '\\';
		bool plain = escaped ? at[1] && !isalnum((unsigned char)at[1])
				     : !strchr(".^$*+?[()|", *at) && !count_length(at);
		bool flags = text_after(at, "(?") && !strchr(":=!<P", at[2]);
		bool numbered = escaped && strchr("xuUN" DIGITS, at[1]);

		if (flags || numbered || (*at == '|' && !depth)) {
			buf_clear(&entry->needle);
			buf_clear(&run);
			entry->is_literal = false;
			return;
		}
		depth += (*at == '(') - (*at == ')');
		if (plain && !depth && !(*next && strchr("*+?", *next)) && !count_length(next)) {
			buf_add_char(&run, at[escaped]);
		} else {
			end_run(&run, &entry->needle);
			entry->is_literal = false;
		}
		at = next;
	}
	end_run(&run, &entry->needle);
	buf_clear(&run);
}

struct python_regex *python_regex_get(const char *pattern)
{
	static struct table known;
	struct python_regex *entry = table_get(&known, pattern);

	if (entry)
		return entry;
	entry = xcalloc(1, sizeof(*entry));
	entry->pattern = xstrdup(pattern);
	find_needle(entry);
	table_put(&known, pattern, entry);
	return entry;
}

/* Writes \xHH, \uHHHH or \UHHHHHHHH as the bytes of its UTF-8. Returns the escape's length, or 0
 * when PCRE2 should see it as it is. */
static size_t translate_code_point(const char *at, bool in_set, struct buf *out)
{
	size_t digits = at[1] == 'x' ? 2 : at[1] == 'u' ? 4 : at[1] == 'U' ? 8 : 0;
	char hex[9] = "";

	if (!digits || strspn(at + 2, DIGITS "abcdefABCDEF") < digits)
		return 0;
	memcpy(hex, at + 2, digits);

	unsigned long point = strtoul(hex, NULL, 16);
	int more = (point > 0x7f) + (point > 0x7ff) + (point > 0xffff);

	if (!more) {
		buf_printf(out, "\\x%02lx", point);
		return 2 + digits;
	}
	if (in_set || point > 0x10ffff)
		return 0;
	buf_printf(out, "(?:\\x%02lx", ((0xff80UL >> more) & 0xff) | point >> (6 * more));
	while (more--)
		buf_printf(out, "\\x%02lx", 0x80 | ((point >> (6 * more)) & 0x3f));
	buf_add_char(out, ')');
	return 2 + digits;
}

static size_t translate_escape(const char *at, bool in_set, struct buf *out)
{
	size_t length = translate_code_point(at, in_set, out);

	if (length)
		return length;
	if (at[1] == 'Z' || at[1] == 'v')
		buf_add_text(out, at[1] == 'Z' ? "\\z" : "\\x0b");
	else if (at[1] == 'w')
		buf_add_text(out, in_set ? WORD_BYTES : WORD);
	else if (at[1] == 'b' && !in_set)
		buf_add_text(out, "(?(?<=" WORD ")(?!" WORD ")|(?=" WORD "))");
	else
		buf_add(out, at, element_length(at));
	return element_length(at);
}

/* Python has no [:classes:]: in a set, a bracket is a bracket and a colon is a colon. */
static void translate_set(const char *at, const char *end, struct buf *out)
{
	buf_add_char(out, *at++);
	while (at < end) {
		if (*at == '\\') {
			at += translate_escape(at, true, out);
			continue;
		}
		if (strchr("[:.=", *at))
			buf_add_char(out, '\\');
		buf_add_char(out, *at++);
	}
}

int python_regex_compile(struct regex *regex, const char *pattern, uint32_t options,
			 struct error *err)
{
	struct buf out = {0};

	for (const char *at = pattern; *at;) {
		size_t length = element_length(at);

		if (*at == '\\') {
			length = translate_escape(at, false, &out);
		} else if (*at == '[') {
			translate_set(at, at + length, &out);
		} else if (*at == '{') {
			buf_add_text(&out, length == 1 ? "\\{" : at[1] == ',' ? "{0" : "{");
			buf_add(&out, at + 1, length - 1);
		} else {
			buf_add_char(&out, *at);
		}
		at += length;
	}

	int rc = regex_compile(regex, buf_text(&out), out.length, options, err);

	buf_clear(&out);
	return rc;
}

int python_regex_search(struct python_regex *entry, const char *subject, size_t length, size_t from,
			struct error *err)
{
	if (!memmem(subject + from, length - from, buf_text(&entry->needle), entry->needle.length))
		return 0;
	if (!entry->regex.code && python_regex_compile(&entry->regex, entry->pattern, 0, err) < 0)
		return -1;
	return regex_search(&entry->regex, subject, length, from, err);
}

/* Reads the 1, 12 or g<name> after a backslash. Returns the group, or -1 when there is none. */
static long read_group(const struct regex *regex, const char **cursor)
{
	const char *at = *cursor;
	bool bracketed = text_after(at, "g<");
	size_t length = bracketed ? strcspn(at + 2, ">") : 1 + !!isdigit((unsigned char)at[1]);
	uint32_t count = 0;
	long group;

	if (bracketed && !at[2 + length])
		return -1;
	*cursor += bracketed ? length + 3 : length;

	char *name = xstrndup(bracketed ? at + 2 : at, length);

	pcre2_pattern_info(regex->code, PCRE2_INFO_CAPTURECOUNT, &count);
	if (!text_to_long(name, 0, count, &group))
		group = pcre2_substring_number_from_name(regex->code, (PCRE2_SPTR)name);
	free(name);
	return group < 0 ? -1 : group;
}

/* Appends what the escape after a backslash stands for, and moves past it. */
static bool fill_escape(const struct regex *regex, const char *subject, const char **cursor,
			struct buf *out)
{
	static const char letters[] = "abfnrtv\\", meanings[] = "\a\b\f\n\r\t\v\\";
	const char *at = *cursor, *letter = *at ? strchr(letters, *at) : NULL;
	size_t octal_digits = strspn(at, "01234567"), start, end;

	if (*at == '0' || octal_digits >= 3) {
		unsigned byte = 0;

		for (size_t i = 0; i < octal_digits && i < 3; i++)
			byte = byte * 8 + (*(*cursor)++ - '0');
		buf_add_char(out, (char)byte);
		return byte > 0 && byte <= 0xff;
	}
	if (isdigit((unsigned char)*at) || text_after(at, "g<")) {
		long group = read_group(regex, cursor);

		if (group >= 0 && regex_group(regex, group, &start, &end) && start < end)
			buf_add(out, subject + start, end - start);
		return group >= 0;
	}
	if (letter) {
		buf_add_char(out, meanings[letter - letters]);
		(*cursor)++;
		return true;
	}
	buf_add_char(out, '\\');
	return *at && !isalpha((unsigned char)*at);
}

int python_regex_fill(const struct regex *regex, const char *subject, const char *template,
		      size_t limit, struct buf *out, struct error *err)
{
	for (const char *at = template; *at && out->length <= limit;) {
		const char *start = at++;

		if (*start != '\\')
			buf_add_char(out, *start);
		else if (!fill_escape(regex, subject, &at, out))
			return error_set(err, "bad escape or unknown group at '%.20s' in '%.200s'",
					 start, template);
	}
	return 0;
}
