#include "supervisor/output_pipe.h"

#include "base/file.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

enum {
	/* The most that Linux grants by default. A user's pipes share a quota, so a pipe gets this
	 * only once it needs it. */
	LARGE_PIPE_BYTES = 1 << 20
};

int output_pipe_open(struct output_pipe *stream, size_t whole_limit)
{
	int ends[2];

	*stream = (struct output_pipe){.fd = -1, .whole_limit = whole_limit};
	stream->null_fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
	if (stream->null_fd < 0 || pipe2(ends, O_CLOEXEC) < 0)
		return -1;
	stream->fd = ends[0];
	fcntl(stream->fd, F_SETFL, O_NONBLOCK);
	stream->capacity = (size_t)MAX(fcntl(stream->fd, F_GETPIPE_SZ), PIPE_BUF);
	return ends[1];
}

void output_pipe_restart(struct output_pipe *stream)
{
	buf_truncate(&stream->whole, 0);
	capture_clear(&stream->ends);
}

/* Each of these takes up to `waiting` bytes, and returns what read would. */
static ssize_t keep_whole(struct output_pipe *stream, size_t waiting)
{
	struct buf *whole = &stream->whole;

	buf_reserve(whole, waiting);
	ssize_t got = read(stream->fd, whole->data + whole->length, waiting);

	if (got > 0) {
		capture_add(&stream->ends, whole->data + whole->length, (size_t)got);
		whole->length += (size_t)got;
	}
	whole->data[whole->length] = '\0';
	return got;
}

static ssize_t keep_ends(struct output_pipe *stream, size_t waiting)
{
	bool in_the_middle = stream->ends.total >= CAPTURE_END_BYTES && waiting > CAPTURE_END_BYTES;
	ssize_t skipped = in_the_middle ? splice(stream->fd, NULL, stream->null_fd, NULL,
						 waiting - CAPTURE_END_BYTES, SPLICE_F_NONBLOCK)
					: 0;

	if (skipped <= 0)
		return capture_read(&stream->ends, stream->fd);
	stream->ends.total += (uint64_t)skipped;
	return skipped;
}

bool output_pipe_drain(struct output_pipe *stream)
{
	uint64_t before = stream->ends.total;
	int waiting = 0;

	ioctl(stream->fd, FIONREAD, &waiting);
	for (ssize_t got = 1; waiting > 0 && got > 0; waiting -= (int)got)
		got = stream->ends.total + (size_t)waiting <= stream->whole_limit
			      ? keep_whole(stream, (size_t)waiting)
			      : keep_ends(stream, (size_t)waiting);
	stream->most = MAX(stream->most, stream->ends.total);
	if (output_pipe_is_loud(stream) && stream->capacity < LARGE_PIPE_BYTES &&
	    fcntl(stream->fd, F_SETPIPE_SZ, LARGE_PIPE_BYTES) >= 0)
		stream->capacity = LARGE_PIPE_BYTES;
	return stream->ends.total > before;
}

/* Writes of awkward sizes leave half of a pipe's pages empty. */
bool output_pipe_is_loud(const struct output_pipe *stream)
{
	return stream->most > stream->capacity / 4;
}

void output_pipe_close(struct output_pipe *stream)
{
	fd_close(&stream->fd);
	fd_close(&stream->null_fd);
	buf_clear(&stream->whole);
	capture_clear(&stream->ends);
}
