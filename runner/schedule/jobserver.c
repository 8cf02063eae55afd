#include "schedule/jobserver.h"

#include "base/brief_io.h"
#include "base/file.h"
#include "base/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

char jobserver_idle_option(const char *makeflags)
{
	if (!makeflags)
		return 0;
	/* The options of one letter come first, as one word without a dash. */
	size_t length = strcspn(makeflags, " -=");

	if (makeflags[length] && makeflags[length] != ' ')
		return 0;
	for (const char *option = "qnt"; *option; option++)
		if (memchr(makeflags, *option, length))
			return *option;
	return 0;
}

/* Reads a word, in which a backslash protects the next character. Returns what follows it. */
static const char *read_word(const char *text, struct buf *word)
{
	buf_truncate(word, 0);
	for (; *text && *text != ' '; text++) {
		text += text[0] == '\\' && text[1];
		buf_add_char(word, *text);
	}
	return text + strspn(text, " ");
}

/* The value of the last option that names a jobserver, or NULL. Variables follow "--". */
static char *find_address(const char *makeflags)
{
	struct buf word = {0};
	char *address = NULL;

	while (*makeflags && strcmp(buf_text(&word), "--") != 0) {
		makeflags = read_word(makeflags, &word);
		const char *value = text_after(buf_text(&word), "--jobserver-auth=");

		if (!value)
			value = text_after(buf_text(&word), "--jobserver-fds="); /* before 4.2 */
		if (value) {
			free(address);
			address = xstrdup(value);
		}
	}
	buf_clear(&word);
	return address;
}

static bool are_ends_of_one_pipe(int read_fd, int write_fd)
{
	struct stat in, out;

	return fstat(read_fd, &in) == 0 && fstat(write_fd, &out) == 0 && S_ISFIFO(in.st_mode) &&
	       in.st_dev == out.st_dev && in.st_ino == out.st_ino &&
	       (fcntl(read_fd, F_GETFL) & O_ACCMODE) != O_WRONLY &&
	       (fcntl(write_fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

void jobserver_connect(struct jobserver *jobserver, const char *makeflags)
{
	char *address = find_address(makeflags ? makeflags : "");
	const char *fifo = address ? text_after(address, "fifo:") : NULL;

	*jobserver = (struct jobserver){.read_fd = -1, .write_fd = -1, .owns_fd = fifo != NULL};
	if (!address)
		return;
	if (fifo)
		jobserver->read_fd = jobserver->write_fd =
			open(fifo, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	else
		sscanf(address, "%9d,%9d", &jobserver->read_fd, &jobserver->write_fd);
	jobserver->connected = are_ends_of_one_pipe(jobserver->read_fd, jobserver->write_fd);
	free(address);
}

bool jobserver_is_out_of_reach(const char *makeflags)
{
	char *address = find_address(makeflags ? makeflags : "");
	struct jobserver jobserver;

	jobserver_connect(&jobserver, makeflags);

	bool out_of_reach = address && !jobserver.connected;

	jobserver_close(&jobserver);
	free(address);
	return out_of_reach;
}

bool jobserver_cover(struct jobserver *jobserver, unsigned jobs)
{
	while (jobserver->connected && jobserver->tokens.length + 1 < jobs) {
		char token;

		if (fd_read_briefly(jobserver->read_fd, &token, 1) != 1)
			return false;
		buf_add_char(&jobserver->tokens, token);
	}
	return true;
}

void jobserver_trim(struct jobserver *jobserver, unsigned jobs)
{
	struct buf *tokens = &jobserver->tokens;
	size_t kept = jobs ? jobs - 1 : 0;

	if (tokens->length <= kept)
		return;
	fd_write_all(jobserver->write_fd, tokens->data + kept, tokens->length - kept);
	buf_truncate(tokens, kept);
}

void jobserver_close(struct jobserver *jobserver)
{
	jobserver_trim(jobserver, 0);
	if (jobserver->owns_fd)
		fd_close(&jobserver->read_fd);
	buf_clear(&jobserver->tokens);
	*jobserver = (struct jobserver){0};
}
