/* Texts, for the page. */
#include "record/legible.h"
#include "report/page.h"

void page_put_text(struct json_out *out, const char *key, struct buf *text)
{
	if (text->length || !key)
		json_out_text(out, key, buf_text(text));
	buf_clear(text);
}

void page_put_line(struct json_out *out, const char *key, const char *text)
{
	struct buf line = {0};

	legible_add(&line, text ? text : "", CONTROLS_NONE);
	page_put_text(out, key, &line);
}

void page_put_lines(struct json_out *out, const char *key, const struct strlist *lines)
{
	json_out_open(out, key, '[');
	for (size_t i = 0; i < lines->count; i++)
		page_put_line(out, NULL, lines->items[i]);
	json_out_close(out, ']');
}
