#include "base/draft.h"

#include "base/clock.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The descriptor of stdout or stderr when it is this file, else -1. */
static int standard_stream(const struct stat *file)
{
	struct stat stream;

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (fstat(fd, &stream) == 0 && stream.st_dev == file->st_dev &&
		    stream.st_ino == file->st_ino)
			return fd;
	return -1;
}

/* Follows symbolic links, so that a link stays one. */
static char *resolve(const char *path)
{
	char *resolved = realpath(path, NULL);

	return resolved ? resolved : xstrdup(path);
}

static int check_folder(const char *path, struct error *err)
{
	char *target = resolve(path);
	char *folder = path_folder(target);
	int rc = 0;

	if (access(folder, W_OK | X_OK) < 0)
		rc = error_errno(err, "cannot write %s: the folder %s", path, folder);
	free(folder);
	free(target);
	return rc;
}

int draft_check(const char *path, enum draft_mode mode, struct error *err)
{
	struct stat status;

	if (stat(path, &status) < 0)
		return errno == ENOENT && *path ? check_folder(path, err)
						: error_errno(err, "cannot write '%s'", path);
	if (S_ISDIR(status.st_mode))
		return error_set(err, "cannot write %s: it is a folder; name a file", path);
	if (standard_stream(&status) >= 0)
		return 0;
	if (access(path, W_OK) < 0)
		return error_errno(err, "cannot write %s", path);
	return S_ISREG(status.st_mode) && mode == DRAFT_REPLACE ? check_folder(path, err) : 0;
}

static int open_temporary(struct draft *draft, const struct stat *old)
{
	draft->target = resolve(draft->path);

	char *folder = path_folder(draft->target);

	draft->temporary =
		xasprintf("%s/.lull-%d-%llx", folder, getpid(), (long long)clock_now_ns());
	free(folder);
	return open(draft->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		    old ? old->st_mode & 0777 : 0666);
}

/* A file system without locks still appends. */
static int open_end(struct draft *draft)
{
	int fd = open(draft->path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);

	if (fd >= 0) {
		(void)TEMP_FAILURE_RETRY(flock(fd, LOCK_EX));
		draft->old_size = lseek(fd, 0, SEEK_END);
	}
	return fd;
}

static void draft_free(struct draft *draft)
{
	free(draft->temporary);
	free(draft->target);
	*draft = (struct draft){0};
}

int draft_open(struct draft *draft, const char *path, enum draft_mode mode, struct error *err)
{
	struct stat status;
	bool exists = stat(path, &status) == 0;
	int fd = exists ? standard_stream(&status) : -1;
	char last;

	*draft = (struct draft){.path = path, .old_size = -1};
	if (fd >= 0)
		fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	else if (exists && !S_ISREG(status.st_mode))
		fd = open(path, O_WRONLY | O_CLOEXEC);
	else if (mode == DRAFT_APPEND)
		fd = open_end(draft);
	else
		fd = open_temporary(draft, exists ? &status : NULL);
	if (fd < 0 || !(draft->file = fdopen(fd, "w"))) {
		error_format_errno(err, "cannot write %s", path);
		fd_close(&fd);
		draft_free(draft);
		return -1;
	}
	if (draft->old_size > 0 && pread(fd, &last, 1, draft->old_size - 1) == 1 && last != '\n')
		fputc('\n', draft->file);
	return 0;
}

int draft_commit(struct draft *draft, struct error *err)
{
	int rc = 0;

	if (fflush(draft->file) != 0 || ferror(draft->file)) {
		rc = error_errno(err, "cannot write %s", draft->path);
		if (draft->old_size >= 0 && ftruncate(fileno(draft->file), draft->old_size) < 0)
			error_format_errno(err, "%s ends in a partial record", draft->path);
	}
	bool closed = fclose(draft->file) == 0;

	if (rc == 0 &&
	    (!closed || (draft->temporary && rename(draft->temporary, draft->target) < 0)))
		rc = error_errno(err, "cannot write %s", draft->path);
	if (rc < 0 && draft->temporary)
		unlink(draft->temporary);
	draft_free(draft);
	return rc;
}

int draft_replace(const char *path, const void *bytes, size_t length, struct error *err)
{
	struct draft draft;

	if (draft_open(&draft, path, DRAFT_REPLACE, err) < 0)
		return -1;
	if (length)
		fwrite(bytes, 1, length, draft.file);
	return draft_commit(&draft, err);
}
