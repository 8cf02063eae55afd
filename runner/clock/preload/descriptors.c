/* Reads, writes and sockets. They have timeouts of their own, a tick of pacing would cut them
 * short, and the keeper needs to know which sockets have both ends in the test. */
#include "clock/preload/library.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>

#define NEVER_WAITS (MSG_DONTWAIT | MSG_OOB | MSG_ERRQUEUE)

WRAP(int, setsockopt, int fd, int level, int option, const void *value, socklen_t length)
{
	if (level == SOL_SOCKET && (option == SO_RCVTIMEO || option == SO_SNDTIMEO) && attached())
		page->has_socket_timeouts = true;
	return NEXT_WRAPPED(setsockopt)(fd, level, option, value, length);
}

/* 0 for a call that has none. */
static int64_t timeout_ns(int fd, int option, int flags)
{
	struct timeval timeout = {0};

	if (!page || !page->has_socket_timeouts || flags & NEVER_WAITS ||
	    KERNEL(getsockopt, fd, SOL_SOCKET, option, &timeout, &(socklen_t){sizeof(timeout)}) <
		    0 ||
	    timeout.tv_sec >= FAR_NS / NS_PER_S || KERNEL(fcntl, fd, F_GETFL) & O_NONBLOCK)
		return 0;
	return timeval_ns(timeout);
}

/* With a timeout, a signal interrupts the call as it does poll. False with errno set. */
static bool becomes_ready(int fd, short events, int64_t within_ns)
{
	struct timespec span = timespec_of(within_ns);
	int result = sleeps_poll_one(fd, events, &span);

	if (!result)
		errno = EAGAIN;
	return result > 0;
}

static ssize_t note_polling(ssize_t result)
{
	if (result < 0 && errno == EAGAIN && page)
		page->has_polled = true;
	return result;
}

/* The kernel's own timeout then never comes into it. */
#define RECEIVE(name, flags, ...)                                                                  \
	({                                                                                         \
		int64_t limit_ns_ = timeout_ns(fd, SO_RCVTIMEO, flags);                            \
		note_polling(limit_ns_ && !becomes_ready(fd, POLLIN, limit_ns_)                    \
				     ? -1                                                          \
				     : WITHOUT_TICKS(NEXT_WRAPPED(name)(fd, __VA_ARGS__)));        \
	})

/* A socket takes a short write before poll calls it ready, so here the call comes first. */
#define SEND(name, flags, ...)                                                                     \
	int64_t limit_ns = departs() ? timeout_ns(fd, SO_SNDTIMEO, flags) : 0;                     \
	int64_t at_ns = limit_ns ? reading_now_ns() + limit_ns : 0;                                \
	ssize_t result;                                                                            \
	do                                                                                         \
		result = WITHOUT_TICKS(NEXT_WRAPPED(name)(fd, __VA_ARGS__));                       \
	while (result < 0 && at_ns && errno == EAGAIN && at_ns > reading_now_ns() &&               \
	       becomes_ready(fd, POLLOUT, at_ns - reading_now_ns()));                              \
	return result

WRAP(ssize_t, read, int fd, void *bytes, size_t room)
{
	ssize_t result;

	if (timerfds_exist() && timerfds_read(fd, bytes, room, &result))
		return result;
	return RECEIVE(read, room ? 0 : NEVER_WAITS, bytes, room);
}

WRAP(ssize_t, readv, int fd, const struct iovec *parts, int count)
{
	return RECEIVE(readv, 0, parts, count);
}

WRAP(ssize_t, recv, int fd, void *bytes, size_t room, int flags)
{
	return RECEIVE(recv, flags, bytes, room, flags);
}

WRAP(ssize_t, recvfrom, int fd, void *bytes, size_t room, int flags, void *from, socklen_t *length)
{
	return RECEIVE(recvfrom, flags, bytes, room, flags, from, length);
}

WRAP(ssize_t, recvmsg, int fd, struct msghdr *message, int flags)
{
	return RECEIVE(recvmsg, flags, message, flags);
}

/* What _FORTIFY_SOURCE makes of three of them. */

WRAP(ssize_t, __read_chk, int fd, void *bytes, size_t room, size_t size)
{
	return room > size ? NEXT_WRAPPED(__read_chk)(fd, bytes, room, size)
			   : wrap_read(fd, bytes, room);
}

WRAP(ssize_t, __recv_chk, int fd, void *bytes, size_t room, size_t size, int flags)
{
	return RECEIVE(__recv_chk, flags, bytes, room, size, flags);
}

WRAP(ssize_t, __recvfrom_chk, int fd, void *bytes, size_t room, size_t size, int flags, void *from,
     socklen_t *length)
{
	return RECEIVE(__recvfrom_chk, flags, bytes, room, size, flags, from, length);
}

WRAP(ssize_t, write, int fd, const void *bytes, size_t length)
{
	SEND(write, 0, bytes, length);
}

WRAP(ssize_t, writev, int fd, const struct iovec *parts, int count)
{
	SEND(writev, 0, parts, count);
}

WRAP(ssize_t, send, int fd, const void *bytes, size_t length, int flags)
{
	SEND(send, flags, bytes, length, flags);
}

WRAP(ssize_t, sendto, int fd, const void *bytes, size_t length, int flags, const void *to,
     socklen_t to_length)
{
	SEND(sendto, flags, bytes, length, flags, to, to_length);
}

WRAP(ssize_t, sendmsg, int fd, const struct msghdr *message, int flags)
{
	SEND(sendmsg, flags, message, flags);
}

WRAP(ssize_t, sendfile, int fd, int from, void *offset, size_t length)
{
	SEND(sendfile, 0, from, offset, length);
}

WRAP(ssize_t, sendfile64, int fd, int from, void *offset, size_t length)
{
	SEND(sendfile64, 0, from, offset, length);
}

/* An update opens files for a moment, and must not have one taken from under it. */
WRAP(int, dup3, int old, int fd, int flags)
{
	struct lock lock;
	bool locked = attached() && page->task_count > 1 && lock_page(page, &lock);
	int result = flags == -1 ? NEXT_OF_TYPE(int (*)(int, int), "dup2", NULL)(old, fd)
				 : NEXT_WRAPPED(dup3)(old, fd, flags);

	if (locked)
		lock_release(lock);
	return result;
}

WRAP(int, dup2, int old, int fd)
{
	return wrap_dup3(old, fd, -1);
}

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

static bool is_loopback(const union address *address)
{
	const uint8_t *v6 = address->v6.sin6_addr.s6_addr;

	if (address->any.sa_family == AF_INET)
		return *(const uint8_t *)&address->v4.sin_addr == IN_LOOPBACKNET;
	return address->any.sa_family == AF_INET6 &&
	       (IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr) ||
		(IN6_IS_ADDR_V4MAPPED(&address->v6.sin6_addr) && v6[12] == IN_LOOPBACKNET));
}

static bool peer_is_in_test(int fd)
{
	struct ucred peer = {0};

	KERNEL(getsockopt, fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)});
	return peer.pid && page_find_task(page, peer.pid);
}

/* `to` is where it is connecting, if it may not have got there yet. Both kinds of internet address
 * have their port in the same place. */
static void note_socket(int fd, bool listens, const union address *to)
{
	union address own = {0}, peer = {0};
	struct stat status = {0};

	if (fd < 0 || !departs() || KERNEL(fstat, fd, &status) < 0)
		return;
	KERNEL(getsockname, fd, &own, &(socklen_t){sizeof(own)});
	KERNEL(getpeername, fd, &peer, &(socklen_t){sizeof(peer)});
	struct clock_socket socket = {status.st_ino, .listens = listens};
	bool is_local = own.any.sa_family == AF_UNIX;

	to = to ? to : &peer;
	bool may_be_own = is_local ? !listens && peer_is_in_test(fd) : listens || is_loopback(to);

	socket.port = is_local ? 0 : own.v4.sin_port;
	socket.peer_port = is_local ? 0 : to->v4.sin_port;
	if (may_be_own && (is_local || socket.port || socket.peer_port))
		page->sockets[page->socket_count++ % CLOCK_SOCKET_LIMIT] = socket;
	else if (!listens)
		page->calls_outside = true;
}

WRAP(int, socketpair, int domain, int type, int protocol, int *fds)
{
	int result = NEXT_WRAPPED(socketpair)(domain, type, protocol, fds);

	for (int i = 0; result == 0 && i < 2; i++)
		note_socket(fds[i], false, NULL);
	return result;
}

WRAP(int, listen, int fd, int backlog)
{
	int result = NEXT_WRAPPED(listen)(fd, backlog);

	if (result == 0)
		note_socket(fd, true, NULL);
	return result;
}

WRAP(int, connect, int fd, const void *to, socklen_t length)
{
	int result = WITHOUT_TICKS(NEXT_WRAPPED(connect)(fd, to, length));

	if (result == 0 || (errno != EFAULT && errno != EINVAL && errno != EAFNOSUPPORT))
		note_socket(fd, false, result ? to : NULL);
	return result;
}

WRAP(int, accept4, int fd, void *from, socklen_t *length, int flags)
{
	int result = (int)RECEIVE(accept4, 0, from, length, flags);

	note_socket(result, false, NULL);
	return result;
}

WRAP(int, accept, int fd, void *from, socklen_t *length)
{
	int result = (int)RECEIVE(accept, 0, from, length);

	note_socket(result, false, NULL);
	return result;
}
