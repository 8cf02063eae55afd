#include "judge/failure_text.h"

#include "base/hash.h"
#include "base/mem.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\r"
/* In the line that stands for the middle of a long output. Its neighbours are cut anywhere. */
#define CUT_MARK " left out ...]"

/* Hashes of lines, sorted. */
struct lines {
	uint64_t *items;
	size_t count;
};

struct word {
	const char *text;
	size_t length;
};

static uint64_t add_text(uint64_t hash, const char *text, size_t length)
{
	return hash_add(hash, text, length) + 1;
}

static bool has_any(struct word word, const char *characters)
{
	for (size_t i = 0; i < word.length; i++)
		if (strchr(characters, word.text[i]))
			return true;
	return false;
}

static bool is_one_of(struct word word, const char *const *words, size_t count)
{
	while (word.length && ispunct((unsigned char)word.text[word.length - 1]))
		word.length--;
	for (size_t i = 0; i < count; i++)
		if (strlen(words[i]) == word.length &&
		    !strncasecmp(words[i], word.text, word.length))
			return true;
	return false;
}

/* The "name.c:12" in a word, or nothing. */
static struct word place_in(struct word word)
{
	for (size_t at = 1; at + 1 < word.length; at++) {
		size_t start = at, end = at + 1;

		if (word.text[at] != ':' || !isalpha((unsigned char)word.text[at - 1]))
			continue;
		while (start && word.text[start - 1] != '/')
			start--;
		while (end < word.length && isdigit((unsigned char)word.text[end]))
			end++;
		if (end > at + 1 && memchr(word.text + start, '.', at - start))
			return (struct word){word.text + start, end - start};
	}
	return (struct word){word.text, 0};
}

static struct word lasting_part(struct word word, struct word before)
{
	static const char *const counted[] = {"line", "test", "case", "ok", "check", "step"};
	static const char *const units[] = {"ns", "us", "µs", "ms", "s"};

	if (is_one_of(before, counted, COUNT_OF(counted)) && !has_any(word, "/."))
		return word;
	if (has_any(word, "0123456789/") ||
	    (has_any(before, "0123456789") && is_one_of(word, units, COUNT_OF(units))))
		return place_in(word);
	return word;
}

static uint64_t hash_line(const char *line)
{
	struct word before = {line, 0};
	uint64_t hash = 0;

	for (line += strspn(line, BLANKS); *line && *line != '\n'; line += strspn(line, BLANKS)) {
		struct word word = {line, strcspn(line, BLANKS "\n")};
		struct word lasting = lasting_part(word, before);

		hash = lasting.length ? add_text(hash, lasting.text, lasting.length) : hash;
		before = word;
		line += word.length;
	}
	return hash;
}

static int compare_hashes(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

static struct lines lines_of(const char *text)
{
	struct lines lines = {0};
	bool follows_cut = false;

	for (size_t length; *text; text += length + (text[length] == '\n')) {
		length = strcspn(text, "\n");
		bool is_cut = memmem(text, length, CUT_MARK, strlen(CUT_MARK));

		if (is_cut && lines.count)
			lines.items[lines.count - 1] = 0;
		*APPEND(lines.items, lines.count) = is_cut || follows_cut ? 0 : hash_line(text);
		follows_cut = is_cut;
	}
	*APPEND(lines.items, lines.count) = 0;
	qsort(lines.items, lines.count, sizeof(*lines.items), compare_hashes);
	return lines;
}

static bool has_line(struct lines lines, uint64_t hash)
{
	return bsearch(&hash, lines.items, lines.count, sizeof(hash), compare_hashes);
}

static bool is_within(struct lines lines, struct lines other, struct lines usual)
{
	for (size_t i = 0; i < lines.count; i++)
		if (!has_line(other, lines.items[i]) && !has_line(usual, lines.items[i]))
			return false;
	return true;
}

bool failure_text_is_alike(const char *first, const char *second, const char *passing)
{
	struct lines a = lines_of(first), b = lines_of(second), usual = lines_of(passing);
	bool alike = is_within(a, b, usual) && is_within(b, a, usual);

	free(a.items);
	free(b.items);
	free(usual.items);
	return alike;
}

bool failure_text_has_memory_error(const char *output)
{
	static const char *const reports[] = {
		"Sanitizer: ",
		"Sanitizer:DEADLYSIGNAL",
		": runtime error: ",
		"malloc(): ",
		"malloc_consolidate(): ",
		"realloc(): ",
		"free(): ",
		"munmap_chunk(): ",
		"double free or corruption",
		"corrupted size vs. prev_size",
		"corrupted double-linked list",
		" detected ***: terminated",
		"Fatal glibc error: ",
	};

	for (size_t i = 0; i < COUNT_OF(reports); i++)
		if (strstr(output, reports[i]))
			return true;
	return false;
}
