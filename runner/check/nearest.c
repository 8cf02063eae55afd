#include "check/nearest.h"

#include <sys/param.h>

enum {
	PATTERN_BYTES_COMPARED = 160,
	INPUT_BYTES_COMPARED = 64 * 1024,
};

/* The pattern's text, and the gaps in it where anything may stand. */
struct outline {
	char text[PATTERN_BYTES_COMPARED];
	bool gap_before[PATTERN_BYTES_COMPARED + 1];
	size_t length;
};

/* The cheapest match of a prefix of the outline that ends at the current input byte. */
struct alignment {
	size_t edits, start;
};

static struct outline outline_of(const struct pattern *pattern)
{
	struct outline outline = {0};

	for (size_t i = 0; i < pattern->piece_count; i++) {
		const struct piece *piece = &pattern->pieces[i];

		if (piece->kind == PIECE_REGEX || piece->kind == PIECE_BACKREFERENCE) {
			outline.gap_before[outline.length] = true;
			continue;
		}
		for (size_t j = 0; j < piece->text.length && outline.length < sizeof(outline.text);
		     j++)
			outline.text[outline.length++] = piece->text.data[j];
	}
	return outline;
}

static struct alignment better(struct alignment best, struct alignment other, size_t more_edits)
{
	other.edits += more_edits;
	return other.edits < best.edits ? other : best;
}

/* Moves the column of alignments over the input byte `c`, which ends at offset `end`. */
static void advance(const struct outline *outline, struct alignment *column, char c, size_t end)
{
	struct alignment diagonal = column[0];

	column[0] = (struct alignment){0, end};
	for (size_t i = 1; i <= outline->length; i++) {
		struct alignment best = {diagonal.edits + (outline->text[i - 1] != c),
					 diagonal.start};

		diagonal = column[i];
		column[i] =
			better(better(best, diagonal, !outline->gap_before[i]), column[i - 1], 1);
	}
}

bool nearest_find(const struct pattern *pattern, const char *input, struct extent range,
		  struct extent *nearest)
{
	struct outline outline = outline_of(pattern);
	struct alignment column[PATTERN_BYTES_COMPARED + 1] = {0};
	size_t hopeless = outline.length ? outline.length / 2 + 1 : 0, fewest = hopeless;

	for (size_t at = range.start; at < MIN(range.end, range.start + INPUT_BYTES_COMPARED);
	     at++) {
		if (at == range.start || input[at - 1] == '\n')
			for (size_t i = 0; i <= outline.length; i++)
				column[i] = (struct alignment){i, at};
		advance(&outline, column, input[at], at + 1);
		if (column[outline.length].edits < fewest) {
			fewest = column[outline.length].edits;
			*nearest = (struct extent){column[outline.length].start, at + 1};
		}
	}
	return fewest < hopeless;
}
