#include "format/feed.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* A pipe of this size can be written to only when it is empty. */
#define PAGE_BYTES 4096

void feed_init(struct feed *feed)
{
	struct stat status = {0};

	fstat(STDIN_FILENO, &status);
	*feed = (struct feed){.is_stream = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode),
			      .is_socket = S_ISSOCK(status.st_mode),
			      .start = S_ISREG(status.st_mode) ? lseek(STDIN_FILENO, 0, SEEK_CUR)
							       : -1,
			      .pipe = -1};
}

int feed_open(struct feed *feed)
{
	int ends[2];

	if (feed->start >= 0)
		lseek(STDIN_FILENO, feed->start, SEEK_SET);
	if (!feed->is_stream)
		return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
	if (pipe2(ends, O_CLOEXEC) < 0)
		return -1;
	fcntl(ends[1], F_SETFL, O_NONBLOCK);
	fcntl(ends[1], F_SETPIPE_SZ, PAGE_BYTES);
	feed->pipe = ends[1];
	feed->given = 0;
	feed->is_drained = true;
	return ends[0];
}

static bool wants_more(const struct feed *feed)
{
	return feed->pipe >= 0 && feed->is_drained && feed->given == feed->seen.length;
}

struct pollfd feed_need(struct feed *feed)
{
	if (feed->has_ended && wants_more(feed))
		feed_close(feed);
	return wants_more(feed) ? (struct pollfd){STDIN_FILENO, POLLIN, 0}
				: (struct pollfd){feed->pipe, POLLOUT, 0};
}

/* As read does, but it leaves the bytes in the input. */
static ssize_t peek(const struct feed *feed, char *bytes)
{
	int copy[2];

	if (feed->is_socket)
		return recv(STDIN_FILENO, bytes, PAGE_BYTES, MSG_PEEK | MSG_DONTWAIT);
	if (pipe2(copy, O_CLOEXEC) < 0)
		return -1;
	ssize_t got = tee(STDIN_FILENO, copy[1], PAGE_BYTES, SPLICE_F_NONBLOCK);

	if (got > 0)
		got = read(copy[0], bytes, (size_t)got);
	fd_close(&copy[0]);
	fd_close(&copy[1]);
	return got;
}

/* At most a page has been seen and not taken. */
static void take_up_to(struct feed *feed, size_t length)
{
	char bytes[PAGE_BYTES];

	if (length > feed->taken && fd_read_exactly(STDIN_FILENO, bytes, length - feed->taken) == 0)
		feed->taken = length;
}

void feed_step(struct feed *feed)
{
	char bytes[PAGE_BYTES];
	ssize_t moved;

	if (!feed->is_drained) {
		feed->is_drained = true;
		take_up_to(feed, feed->given);
	} else if (feed->given < feed->seen.length) {
		moved = write(feed->pipe, feed->seen.data + feed->given,
			      MIN(feed->seen.length - feed->given, PAGE_BYTES));
		feed->given += moved > 0 ? (size_t)moved : 0;
		feed->is_drained = false;
	} else if ((moved = peek(feed, bytes)) > 0) {
		buf_add(&feed->seen, bytes, (size_t)moved);
	} else {
		feed->has_ended = !moved || (errno != EINTR && errno != EAGAIN);
	}
}

void feed_close(struct feed *feed)
{
	int unread = 0;

	if (feed->pipe >= 0 && ioctl(feed->pipe, FIONREAD, &unread) == 0)
		take_up_to(feed, feed->given - (size_t)unread);
	fd_close(&feed->pipe);
}
