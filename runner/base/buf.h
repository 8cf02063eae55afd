/* A growing run of bytes, always followed by a NUL. A zeroed struct is empty. */
#ifndef BASE_BUF_H
#define BASE_BUF_H

#include "base/mem.h"

struct buf {
	char *data; /* owned; NULL until something is added */
	size_t length, capacity;
};

/* Makes room for `extra` more bytes and the NUL. */
void buf_reserve(struct buf *buf, size_t extra);
void buf_add(struct buf *buf, const void *bytes, size_t length);
void buf_add_text(struct buf *buf, const char *text);
void buf_add_char(struct buf *buf, char c);
PRINTF_LIKE(2) void buf_printf(struct buf *buf, const char *format, ...);
void buf_truncate(struct buf *buf, size_t length);

NEVER_NULL const char *buf_text(const struct buf *buf);
/* Hands the text to the caller and leaves buf empty. */
NEVER_NULL char *buf_detach(struct buf *buf);
void buf_clear(struct buf *buf);

#endif
