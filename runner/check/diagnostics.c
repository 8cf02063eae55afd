#include "check/diagnostics.h"

#include "check/nearest.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
	ERRORS_SHOWN = 20,
	LINE_BYTES_SHOWN = 240,
};

enum severity {
	SEVERITY_ERROR,
	SEVERITY_REMARK,
	SEVERITY_NOTE,
};

struct input_mark {
	size_t line, order;
	const struct check *check;
	const char *note; /* a literal */
	bool is_error;
};

static void add_heading(struct diagnostics *d, const struct source *source, size_t offset,
			enum severity severity)
{
	static const char *const names[] = {"error", "remark", "note"};
	static const int colors[] = {31, 34, 36};

	if (offset == SIZE_MAX) {
		buf_add_text(d->out, "FileCheck: ");
	} else {
		size_t line = source_line_at(source, offset);

		buf_printf(d->out, "%s:%zu:%zu: ", source->name, line,
			   offset - source_line(source, line).start + 1);
	}
	if (d->options->color)
		buf_printf(d->out, "\033[1;%dm%s:\033[0m ", colors[severity], names[severity]);
	else
		buf_printf(d->out, "%s: ", names[severity]);
}

/* Shows control characters as '?', so that the input cannot drive a terminal. */
static void add_visible(struct buf *out, const char *bytes, size_t length)
{
	for (size_t i = 0; i < MIN(length, LINE_BYTES_SHOWN); i++)
		buf_add_char(out,
			     iscntrl((unsigned char)bytes[i]) && bytes[i] != '\t' ? '?' : bytes[i]);
	if (length > LINE_BYTES_SHOWN)
		buf_add_text(out, "...");
}

/* The line on which `place` starts, with the place underlined. */
static void add_excerpt(struct buf *out, const struct source *source, struct extent place)
{
	struct extent line = source_line(source, source_line_at(source, place.start));
	const char *text = source->text.data;

	if (place.start - line.start > LINE_BYTES_SHOWN * 3 / 4)
		line.start = place.start - LINE_BYTES_SHOWN / 2;
	add_visible(out, text + line.start, line.end - line.start);
	buf_add_char(out, '\n');

	size_t end = MIN(MIN(place.end, line.end), line.start + LINE_BYTES_SHOWN);

	for (size_t i = line.start; i <= place.start || i < end; i++) {
		bool continues_character = (text[i] & 0xc0) == 0x80;

		if (i == place.start)
			buf_add_char(out, '^');
		else if (!continues_character)
			buf_add_char(out, i > place.start ? '~' : text[i] == '\t' ? '\t' : ' ');
	}
	buf_add_char(out, '\n');
}

void diagnose_error(struct diagnostics *d, size_t offset, const char *message)
{
	add_heading(d, d->file, offset, SEVERITY_ERROR);
	buf_printf(d->out, "%s\n", message);
	if (offset != SIZE_MAX)
		add_excerpt(d->out, d->file, (struct extent){offset, offset});
}

static void add_check(struct diagnostics *d, const struct check *check, enum severity severity,
		      const char *message)
{
	add_heading(d, d->file, check->implicit ? SIZE_MAX : check->offset, severity);
	buf_printf(d->out, "%s: %s\n", check->name, message);
	if (check->implicit)
		buf_printf(d->out, "%s\n", check->pattern.text);
	else
		add_excerpt(d->out, d->file, (struct extent){check->offset, check->offset});
}

static void add_note(struct diagnostics *d, const struct check *check, struct extent place,
		     const char *note, bool is_error)
{
	struct input_mark *mark = APPEND(d->marks, d->mark_count);

	*mark = (struct input_mark){source_line_at(d->input, place.start), d->mark_count, check,
				    note, is_error};
	add_heading(d, d->input, place.start, SEVERITY_NOTE);
	buf_printf(d->out, "%s\n", note);
	add_excerpt(d->out, d->input, place);
}

static void add_values(struct diagnostics *d, const struct pattern *pattern)
{
	for (size_t i = 0; i < pattern->piece_count; i++) {
		const struct piece *piece = &pattern->pieces[i];

		if ((piece->kind != PIECE_STRING && piece->kind != PIECE_NUMBER) ||
		    !piece->text.length)
			continue;
		buf_add_text(d->out, "  with ");
		add_visible(d->out, pattern->text + piece->written.start,
			    piece->written.end - piece->written.start);
		buf_add_text(d->out, " equal to \"");
		add_visible(d->out, piece->text.data, piece->text.length);
		buf_add_text(d->out, "\"\n");
	}
}

void diagnose_failure(struct diagnostics *d, const struct check *check, const char *message,
		      struct extent place, const char *note)
{
	if (++d->error_count > ERRORS_SHOWN)
		return;
	add_check(d, check, SEVERITY_ERROR, message);
	add_values(d, &check->pattern);
	add_note(d, check, place, note, true);
}

void diagnose_note(struct diagnostics *d, const struct check *check, size_t offset,
		   const char *note)
{
	if (d->error_count <= ERRORS_SHOWN)
		add_note(d, check, (struct extent){offset, offset}, note, true);
}

void diagnose_missing(struct diagnostics *d, const struct check *check, struct extent range,
		      long matched)
{
	struct buf message = {0};
	struct extent nearest;

	buf_add_text(&message, "expected string not found in input");
	if (check->count > 1)
		buf_printf(&message, " (%ld out of %ld)", matched + 1, check->count);
	/* The end of the line that matched last says little; show the next. */
	if (check->kind != CHECK_SAME && range.end - range.start > 1 &&
	    d->input->text.data[range.start] == '\n')
		range.start++;
	diagnose_failure(d, check, message.data, (struct extent){range.start, range.start},
			 "scanning from here");
	buf_clear(&message);
	if (d->error_count <= ERRORS_SHOWN &&
	    nearest_find(&check->pattern, d->input->text.data, range, &nearest))
		add_note(d, check, nearest, "possible intended match here", true);
	if (range.end < d->input->text.length)
		diagnose_note(d, check, range.end, "the search ended here, at the next label");
}

void diagnose_remark(struct diagnostics *d, const struct check *check, const char *message,
		     struct extent place)
{
	add_check(d, check, SEVERITY_REMARK, message);
	add_note(d, check, place, message, false);
}

static int compare_marks(const void *left, const void *right)
{
	const struct input_mark *a = left, *b = right;

	if (a->line != b->line)
		return a->line < b->line ? -1 : 1;
	return a->order < b->order ? -1 : 1;
}

/* Adds lines `first` to `last` with their marks. *next is the first mark not yet passed. */
static void dump_lines(struct diagnostics *d, size_t first, size_t last, size_t *next)
{
	for (size_t line = first; line <= last; line++) {
		struct extent span = source_line(d->input, line);

		if (span.start < d->input->text.length) {
			buf_printf(d->out, "%6zu: ", line);
			add_visible(d->out, d->input->text.data + span.start,
				    span.end - span.start);
			buf_add_char(d->out, '\n');
		}
		for (; *next < d->mark_count && d->marks[*next].line <= line; ++*next) {
			const struct input_mark *mark = &d->marks[*next];

			if (mark->line < line)
				continue;
			buf_printf(d->out, "        ^ %s", mark->check->name);
			if (!mark->check->implicit)
				buf_printf(d->out, " of line %zu",
					   source_line_at(d->file, mark->check->offset));
			buf_printf(d->out, ": %s\n", mark->note);
		}
	}
}

static void dump_input(struct diagnostics *d)
{
	size_t context = d->options->dump_context, line_count = d->input->line_count;
	size_t shown = 0, next = 0;

	if (d->mark_count)
		qsort(d->marks, d->mark_count, sizeof(*d->marks), compare_marks);
	buf_add_text(d->out, "\nInput was:\n");
	if (d->options->dump_filter == CHECK_FILTER_ALL) {
		dump_lines(d, 1, line_count, &next);
		return;
	}
	for (size_t i = 0; i < d->mark_count; i++) {
		size_t line = d->marks[i].line, first = line > context ? line - context : 1;
		size_t last = MIN(line + context, line_count);

		if (!d->marks[i].is_error && d->options->dump_filter == CHECK_FILTER_ERROR)
			continue;
		if (first > shown + 1)
			buf_add_text(d->out, "   ...\n");
		dump_lines(d, MAX(first, shown + 1), last, &next);
		shown = last;
	}
	if (shown < line_count && source_line(d->input, shown + 1).start < d->input->text.length)
		buf_add_text(d->out, "   ...\n");
}

void diagnostics_finish(struct diagnostics *d)
{
	if (d->error_count > ERRORS_SHOWN)
		buf_printf(d->out, "FileCheck: %zu more errors are not shown\n",
			   d->error_count - ERRORS_SHOWN);
	if (d->options->dump == CHECK_DUMP_ALWAYS ||
	    (d->options->dump == CHECK_DUMP_FAIL && d->error_count))
		dump_input(d);
	free(d->marks);
	d->marks = NULL;
	d->mark_count = 0;
}
