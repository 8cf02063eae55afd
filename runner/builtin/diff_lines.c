#include "builtin/diff_lines.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
	EDIT_LIMIT = 1024
};

/* A range of lines on the left side (0), and the range that replaces it on the right (1). */
struct span {
	size_t start[2], end[2];
};

struct changes {
	struct span *items;
	size_t count;
};

static bool same_line(const struct diff_side sides[2], size_t left, size_t right)
{
	const struct diff_line *a = &sides[0].lines[left], *b = &sides[1].lines[right];

	return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

/* Myers's search keeps a row for each number of edits. Entry `added` of a row is how many left
 * lines have been passed on the furthest path that inserts that many lines and deletes the rest. */
static size_t *row_of(size_t *rows, size_t edits)
{
	return rows + edits * (edits + 1) / 2;
}

static bool arrives_by_insertion(const size_t *previous, size_t edits, size_t added)
{
	return added == edits || (added > 0 && previous[added - 1] > previous[added]);
}

/* Changes are found last first, and those that touch are merged. */
static void add_edit(struct changes *changes, size_t left, size_t right, bool is_insertion)
{
	size_t end[2] = {left + !is_insertion, right + is_insertion};
	struct span *next = changes->count ? &changes->items[changes->count - 1] : NULL;

	if (!next || next->start[0] != end[0] || next->start[1] != end[1]) {
		next = APPEND(changes->items, changes->count);
		memcpy(next->end, end, sizeof(end));
	}
	next->start[0] = left;
	next->start[1] = right;
}

static void trace_back(size_t *rows, size_t edits, size_t added, struct changes *changes)
{
	for (; edits; edits--) {
		const size_t *previous = row_of(rows, edits - 1);
		bool is_insertion = arrives_by_insertion(previous, edits, added);

		added -= is_insertion;
		add_edit(changes, previous[added], previous[added] + 2 * added - (edits - 1),
			 is_insertion);
	}
	for (size_t i = 0; i < changes->count / 2; i++) {
		struct span swapped = changes->items[i];

		changes->items[i] = changes->items[changes->count - 1 - i];
		changes->items[changes->count - 1 - i] = swapped;
	}
}

static bool find_shortest(const struct diff_side sides[2], size_t *rows, struct changes *changes)
{
	for (size_t edits = 0; edits <= EDIT_LIMIT; edits++) {
		for (size_t added = 0; added <= edits; added++) {
			size_t left = 0;

			if (edits) {
				const size_t *previous = row_of(rows, edits - 1);

				left = arrives_by_insertion(previous, edits, added)
					       ? previous[added - 1]
					       : previous[added] + 1;
			}
			size_t right = left + 2 * added - edits;

			for (; left < sides[0].count && right < sides[1].count &&
			       same_line(sides, left, right);
			     right++)
				left++;
			row_of(rows, edits)[added] = left;
			if (left == sides[0].count && right == sides[1].count) {
				trace_back(rows, edits, added, changes);
				return true;
			}
		}
	}
	return false;
}

static void find_changes(const struct diff_side sides[2], struct changes *changes)
{
	size_t *rows = xcalloc((EDIT_LIMIT + 1) * (EDIT_LIMIT + 2) / 2, sizeof(size_t));

	if (!find_shortest(sides, rows, changes)) {
		struct span all = {{rows[0], rows[0]}, {sides[0].count, sides[1].count}};

		for (; MIN(all.end[0], all.end[1]) > rows[0] &&
		       same_line(sides, all.end[0] - 1, all.end[1] - 1);
		     all.end[1]--)
			all.end[0]--;
		*APPEND(changes->items, changes->count) = all;
	}
	free(rows);
}

static void add_lines(struct buf *out, const char *mark, const struct diff_side *side, size_t start,
		      size_t end)
{
	for (size_t i = start; i < end; i++) {
		const struct diff_line *line = &side->lines[i];

		buf_add_text(out, mark);
		buf_add(out, line->text, line->length);
		if (!line->length || line->text[line->length - 1] != '\n')
			buf_add_text(out, "\n\\ No newline at end of file\n");
	}
}

static void add_range(struct buf *out, const struct span *hunk, int side, bool unified)
{
	size_t length = hunk->end[side] - hunk->start[side];

	buf_printf(out, "%zu", hunk->start[side] + (length > 0));
	if (unified ? length != 1 : length > 1)
		buf_printf(out, ",%zu", unified ? length : hunk->end[side]);
}

static void add_unified_hunk(struct buf *out, const struct diff_side sides[2],
			     const struct span *hunk, const struct changes *changes)
{
	size_t at = hunk->start[0];

	for (int side = 0; side < 2; side++) {
		buf_add_text(out, side ? " +" : "@@ -");
		add_range(out, hunk, side, true);
	}
	buf_add_text(out, " @@\n");
	for (size_t i = 0; i < changes->count; i++) {
		const struct span *change = &changes->items[i];

		add_lines(out, " ", &sides[0], at, change->start[0]);
		add_lines(out, "-", &sides[0], change->start[0], change->end[0]);
		add_lines(out, "+", &sides[1], change->start[1], change->end[1]);
		at = change->end[0];
	}
	add_lines(out, " ", &sides[0], at, hunk->end[0]);
}

static void add_context_half(struct buf *out, const struct diff_side sides[2], int side,
			     const struct span *hunk, const struct changes *changes)
{
	size_t at = hunk->start[side];
	bool has_changes = false;

	buf_add_text(out, side ? "--- " : "***************\n*** ");
	add_range(out, hunk, side, false);
	buf_add_text(out, side ? " ----\n" : " ****\n");
	for (size_t i = 0; i < changes->count; i++)
		has_changes |= changes->items[i].end[side] > changes->items[i].start[side];
	if (!has_changes)
		return;
	for (size_t i = 0; i < changes->count; i++) {
		const struct span *change = &changes->items[i];
		const char *unmatched = side ? "+ " : "- ";

		add_lines(out, "  ", &sides[side], at, change->start[side]);
		at = change->end[side];
		add_lines(out, change->end[!side] > change->start[!side] ? "! " : unmatched,
			  &sides[side], change->start[side], at);
	}
	add_lines(out, "  ", &sides[side], at, hunk->end[side]);
}

static void add_hunk(struct buf *out, const struct diff_side sides[2], bool unified, size_t context,
		     const struct changes *changes)
{
	const struct span *first = changes->items, *last = first + changes->count - 1;
	size_t before = MIN(context, first->start[0]);
	size_t after = MIN(context, sides[0].count - last->end[0]);
	struct span hunk = {{first->start[0] - before, first->start[1] - before},
			    {last->end[0] + after, last->end[1] + after}};

	if (unified) {
		add_unified_hunk(out, sides, &hunk, changes);
		return;
	}
	add_context_half(out, sides, 0, &hunk, changes);
	add_context_half(out, sides, 1, &hunk, changes);
}

bool diff_lines(const struct diff_side sides[2], bool unified, size_t context, struct buf *out)
{
	struct changes all = {0};

	find_changes(sides, &all);
	if (all.count)
		buf_printf(out, unified ? "--- %s\n+++ %s\n" : "*** %s\n--- %s\n", sides[0].name,
			   sides[1].name);
	for (size_t first = 0, next = 1; first < all.count; next++) {
		if (next < all.count &&
		    all.items[next].start[0] - all.items[next - 1].end[0] <= 2 * context)
			continue;
		add_hunk(out, sides, unified, context,
			 &(struct changes){all.items + first, next - first});
		first = next;
	}
	free(all.items);
	return all.count > 0;
}
