/* The lines of a test file, and where a comment's text starts and ends in any language. */
#ifndef SCRIPT_COMMENT_H
#define SCRIPT_COMMENT_H

#include <stdbool.h>
#include <stddef.h>

/* Points into the file's text, which has no NUL at its end and may have some inside. */
struct line {
	const char *start, *end; /* without the line ending */
	unsigned number;
	const char *next, *text_end;
	char ending;
};

/* A cursor from which line_advance reaches the first line. It skips a byte order mark. */
struct line line_before_first(const char *text, size_t length);
bool line_advance(struct line *line);

/* Skips spaces, tabs and no-break spaces. */
const char *line_skip_space(const struct line *line, const char *at);

/* Where the first word of the line is, past any comment markers. */
const char *line_first_word(const struct line *line);

/* Where the first word of a comment that follows code is, or NULL. */
const char *line_trailing_comment(const struct line *line);

/* The end of the word at `at`: letters, digits, - and _. */
const char *line_word_end(const struct line *line, const char *at);

/* Where the text after a keyword ends: before the marker that closes the comment, if the line
 * opened one or, with `maybe_inside`, if the marker stands apart at the end of a longer comment. */
const char *line_comment_end(const struct line *line, const char *keyword, bool maybe_inside);

#endif
