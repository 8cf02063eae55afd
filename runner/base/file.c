#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef SYS_close_range /* Linux 5.9 */
#define SYS_close_range 436
#endif

enum {
	OPEN_FOLDERS = 8
};

int fd_read_all(int fd, size_t limit, struct buf *out)
{
	for (size_t total = 0; total <= limit;) {
		buf_reserve(out, 2048);
		ssize_t got = TEMP_FAILURE_RETRY(
			read(fd, out->data + out->length, out->capacity - out->length - 1));

		if (got <= 0)
			return (int)got;
		total += (size_t)got;
		out->length += (size_t)got;
		out->data[out->length] = '\0';
	}
	errno = EFBIG;
	return -1;
}

int fd_read_exactly(int fd, void *bytes, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t got = TEMP_FAILURE_RETRY(read(fd, (char *)bytes + done, length - done));

		if (got == 0)
			errno = EPIPE;
		if (got <= 0)
			return -1;
		done += (size_t)got;
	}
	return 0;
}

int fd_write_all(int fd, const void *bytes, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t put =
			TEMP_FAILURE_RETRY(write(fd, (const char *)bytes + done, length - done));

		if (put < 0)
			return -1;
		done += (size_t)put;
	}
	return 0;
}

void fd_close(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

/* A child that shares its parent's memory calls this, and must leave no ASan poison there. */
__attribute__((no_sanitize("address"))) void fd_close_from(int first)
{
	if (syscall(SYS_close_range, first, ~0U, 0) == 0)
		return;

	int folder = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct dirent64 entries[4];
	long size;

	while ((size = syscall(SYS_getdents64, folder, entries, sizeof(entries))) > 0) {
		for (long at = 0; at < size;) {
			const struct dirent64 *entry = (void *)((char *)entries + at);
			long fd = entry->d_name[0] == '.' ? -1 : strtol(entry->d_name, NULL, 10);

			if (fd >= first && fd != folder)
				close((int)fd);
			at += entry->d_reclen;
		}
	}
	fd_close(&folder);
}

int file_read(const char *path, size_t limit, struct buf *out, struct error *err)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	int rc = 0;

	if (fd < 0 || fd_read_all(fd, limit, out) < 0)
		rc = errno == EFBIG ? error_set(err, "%s is larger than the limit of %zu KiB", path,
						limit / 1024)
				    : error_errno(err, "cannot read %s", path);
	fd_close(&fd);
	return rc;
}

bool file_peek(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t got = fd < 0 ? -1 : read(fd, text, size - 1);

	fd_close(&fd);
	text[got < 0 ? 0 : got] = '\0';
	return got >= 0;
}

int folder_create(const char *path, struct error *err)
{
	struct stat status;

	if (mkdir(path, 0777) == 0)
		return 0;
	if (errno == ENOENT && strchr(path, '/')) {
		char *parent = path_folder(path);
		int rc = folder_create(parent, err);

		free(parent);
		if (rc < 0 || mkdir(path, 0777) == 0)
			return rc;
	}
	int cause = errno;

	if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
		return 0;
	return error_set(err, "cannot create the folder %s: %s", path, strerror(cause));
}

static int remove_inner(const char *path, const struct stat *status __attribute__((unused)),
			int kind __attribute__((unused)), struct FTW *place)
{
	if (place->level)
		remove(path);
	return 0;
}

int path_remove(const char *path, struct error *err)
{
	if (remove(path) == 0)
		return 0;
	nftw(path, remove_inner, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
	return remove(path) == 0 ? 0 : error_errno(err, "cannot remove %s", path);
}

char *path_join(const char *folder, const char *name)
{
	if (name[0] == '/' || !folder[0])
		return xstrdup(name);
	if (!name[0])
		return xstrdup(folder);
	return xasprintf("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

char *path_folder(const char *path)
{
	const char *slash = strrchr(path, '/');

	if (!slash)
		return xstrdup(".");
	return xstrndup(path, slash == path ? 1 : (size_t)(slash - path));
}

const char *path_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}
