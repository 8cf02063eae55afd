#include "base/buf.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void buf_reserve(struct buf *buf, size_t extra)
{
	size_t needed = buf->length + extra + 1;

	if (buf->data && needed <= buf->capacity)
		return;
	buf->capacity = needed > 2 * buf->capacity ? needed + 63 : 2 * buf->capacity;
	buf->data = xrealloc(buf->data, buf->capacity, 1);
	buf->data[buf->length] = '\0';
}

void buf_add(struct buf *buf, const void *bytes, size_t length)
{
	buf_reserve(buf, length);
	if (length)
		memcpy(buf->data + buf->length, bytes, length);
	buf->length += length;
	buf->data[buf->length] = '\0';
}

void buf_add_text(struct buf *buf, const char *text)
{
	buf_add(buf, text, strlen(text));
}

void buf_add_char(struct buf *buf, char c)
{
	buf_add(buf, &c, 1);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
	for (size_t extra = 0;;) {
		va_list args;

		buf_reserve(buf, extra);
		size_t room = buf->capacity - buf->length;

		va_start(args, format);
		int written = vsnprintf(buf->data + buf->length, room, format, args);
		va_end(args);
		extra = written < 0 ? 0 : (size_t)written;
		if (extra < room) {
			buf->length += extra;
			return;
		}
	}
}

void buf_truncate(struct buf *buf, size_t length)
{
	if (length < buf->length) {
		buf->length = length;
		buf->data[length] = '\0';
	}
}

const char *buf_text(const struct buf *buf)
{
	return buf->data ? buf->data : "";
}

char *buf_detach(struct buf *buf)
{
	char *text = buf->data ? buf->data : xstrdup("");

	*buf = (struct buf){0};
	return text;
}

void buf_clear(struct buf *buf)
{
	free(buf->data);
	*buf = (struct buf){0};
}
