/* Reads and writes that do not wait, on a descriptor whose flags are shared with other programs
 * and so cannot be made non-blocking. They borrow SIGALRM and the real-time interval timer. */
#ifndef BASE_BRIEF_IO_H
#define BASE_BRIEF_IO_H

#include <sys/types.h>

/* As read and write, but they return within a few milliseconds: with -1 and EAGAIN when nothing
 * could be moved. */
ssize_t fd_read_briefly(int fd, void *bytes, size_t length);
ssize_t fd_write_briefly(int fd, const void *bytes, size_t length);

#endif
