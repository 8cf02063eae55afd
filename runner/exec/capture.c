#include "exec/capture.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define BOTH_ENDS_BYTES ((size_t)2 * CAPTURE_END_BYTES)

void capture_add(struct capture *capture, const void *bytes, size_t length)
{
	struct buf *kept = &capture->kept;

	capture->total += length;
	if (length > BOTH_ENDS_BYTES) {
		buf_add(kept, bytes, CAPTURE_END_BYTES);
		bytes = (const char *)bytes + length - CAPTURE_END_BYTES;
		length = CAPTURE_END_BYTES;
	}
	buf_add(kept, bytes, length);
	/* The slack keeps a stream of small writes from moving the tail each time. */
	if (kept->length > 2 * BOTH_ENDS_BYTES) {
		memcpy(kept->data + CAPTURE_END_BYTES,
		       kept->data + kept->length - CAPTURE_END_BYTES, CAPTURE_END_BYTES);
		buf_truncate(kept, BOTH_ENDS_BYTES);
	}
}

ssize_t capture_read(struct capture *capture, int fd)
{
	char bytes[64 << 10];
	ssize_t got = TEMP_FAILURE_RETRY(read(fd, bytes, sizeof(bytes)));

	if (got > 0)
		capture_add(capture, bytes, (size_t)got);
	return got;
}

void capture_drain(struct capture *capture, int fd)
{
	int waiting = 0;

	ioctl(fd, FIONREAD, &waiting);
	for (ssize_t got; waiting > 0 && (got = capture_read(capture, fd)) > 0;)
		waiting -= (int)got;
}

static void add_without_nul(struct buf *out, const char *bytes, size_t length)
{
	for (size_t at = 0; at < length; at++) {
		size_t run = strnlen(bytes + at, length - at);

		buf_add(out, bytes + at, run);
		at += run;
		if (at < length)
			buf_add_text(out, "\\0");
	}
}

void capture_show(const struct capture *capture, struct buf *out)
{
	const struct buf *kept = &capture->kept;

	if (capture->total <= BOTH_ENDS_BYTES) {
		add_without_nul(out, kept->data, kept->length);
		return;
	}
	add_without_nul(out, kept->data, CAPTURE_END_BYTES);
	buf_printf(out, "\n[... %" PRIu64 " bytes left out ...]\n",
		   capture->total - BOTH_ENDS_BYTES);
	add_without_nul(out, kept->data + kept->length - CAPTURE_END_BYTES, CAPTURE_END_BYTES);
}

void capture_clear(struct capture *capture)
{
	buf_clear(&capture->kept);
	capture->total = 0;
}
