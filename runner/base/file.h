/* Whole files, descriptors and paths. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/buf.h"
#include "base/error.h"

#include <stdbool.h>

/* Appends all that is left in fd. Returns -1 with errno set, to EFBIG past `limit` bytes. */
int fd_read_all(int fd, size_t limit, struct buf *out);
/* Both return -1 with errno set; an early end of input is EPIPE. */
int fd_read_exactly(int fd, void *bytes, size_t length);
int fd_write_all(int fd, const void *bytes, size_t length);
/* Closes *fd unless it is -1, and sets it to -1. */
void fd_close(int *fd);
/* Closes every descriptor from `first` up. Safe between fork and exec. */
void fd_close_from(int first);

/* Appends the file to out. A file of more than `limit` bytes is refused. */
int file_read(const char *path, size_t limit, struct buf *out, struct error *err);
/* Reads the start of a /proc or /sys file as text, without allocating. False when it is absent. */
bool file_peek(const char *path, char *text, size_t size);

/* Like mkdir -p. */
int folder_create(const char *path, struct error *err);

/* Like rm -rf, but a missing path is an error. It follows no link, enters no other file system,
 * and removes what it can before it fails. */
int path_remove(const char *path, struct error *err);

/* `name` itself when it is absolute or folder is empty. */
char *path_join(const char *folder, const char *name);
/* "." for a bare name. */
char *path_folder(const char *path);
const char *path_name(const char *path);

#endif
