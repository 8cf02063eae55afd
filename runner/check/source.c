#include "check/source.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

void source_prepare(struct source *source, bool strict_whitespace)
{
	buf_reserve(&source->text, 0);

	char *text = source->text.data;
	size_t kept = 0, line_start = 0;

	*APPEND(source->line_starts, source->line_count) = 0;
	for (size_t i = 0; i < source->text.length; i++) {
		char c = text[i];

		if (c == '\r' && text[i + 1] == '\n')
			continue;
		if (!strict_whitespace && isblank((unsigned char)c)) {
			if (kept && text[kept - 1] == ' ')
				continue;
			c = ' ';
		}
		text[kept++] = c;
		source->longest_line = MAX(source->longest_line, kept - line_start);
		if (c == '\n')
			*APPEND(source->line_starts, source->line_count) = line_start = kept;
	}
	buf_truncate(&source->text, kept);
}

void source_clear(struct source *source)
{
	buf_clear(&source->text);
	free(source->line_starts);
	*source = (struct source){0};
}

size_t source_line_at(const struct source *source, size_t offset)
{
	size_t low = 1, high = source->line_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (source->line_starts[middle] <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct extent source_line(const struct source *source, size_t line)
{
	size_t end =
		line < source->line_count ? source->line_starts[line] - 1 : source->text.length;

	return (struct extent){source->line_starts[line - 1], end};
}
