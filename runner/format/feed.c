#include "format/feed.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

void feed_init(struct feed *feed)
{
	struct stat status = {0};

	fstat(STDIN_FILENO, &status);
	*feed = (struct feed){.is_stream = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode),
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
	feed->pipe = ends[1];
	feed->given = 0;
	return ends[0];
}

struct pollfd feed_need(struct feed *feed)
{
	if (feed->has_ended && feed->given == feed->seen.length)
		feed_close(feed);
	if (feed->pipe < 0 || feed->given < feed->seen.length)
		return (struct pollfd){feed->pipe, POLLOUT, 0};
	return (struct pollfd){STDIN_FILENO, POLLIN, 0};
}

void feed_step(struct feed *feed)
{
	char bytes[64 << 10];
	ssize_t moved;

	if (feed->given < feed->seen.length) {
		moved = write(feed->pipe, feed->seen.data + feed->given,
			      feed->seen.length - feed->given);
		feed->given += moved > 0 ? (size_t)moved : 0;
	} else if ((moved = read(STDIN_FILENO, bytes, sizeof(bytes))) > 0) {
		buf_add(&feed->seen, bytes, (size_t)moved);
	} else {
		feed->has_ended = !moved || (errno != EINTR && errno != EAGAIN);
	}
}

void feed_close(struct feed *feed)
{
	fd_close(&feed->pipe);
}
