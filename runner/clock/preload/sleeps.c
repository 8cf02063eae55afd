/* Sleeps, and waits for descriptors and signals. */
#include "clock/preload/library.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <threads.h>
#include <unistd.h>

WRAPPER int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
			    struct timespec *left)
{
	if (!is_corrected(clock) || !time_is_valid(time))
		return NEXT(clock_nanosleep)(clock, flags, time, left);
	struct deadline deadline =
		flags & TIMER_ABSTIME ? deadline_at(clock, time) : deadline_after(time_ns(time));
	int result;

	do
		result = NEXT(clock_nanosleep)(clock, flags, deadline_arm(&deadline), NULL);
	while (deadline_goes_on(&deadline, result == 0));
	if (result == EINTR && left && !(flags & TIMER_ABSTIME))
		*left = deadline_left(&deadline);
	return result;
}

WRAPPER int nanosleep(const struct timespec *span, struct timespec *left)
{
	int result = clock_nanosleep(CLOCK_MONOTONIC, 0, span, left);

	if (result)
		errno = result;
	return result ? -1 : 0;
}

WRAPPER int usleep(useconds_t us)
{
	struct timespec span = timespec_of(us * NS_PER_US);

	return nanosleep(&span, NULL);
}

WRAPPER unsigned sleep(unsigned seconds)
{
	struct timespec span = {.tv_sec = seconds};

	return nanosleep(&span, &span) < 0 ? (unsigned)span.tv_sec : 0;
}

WRAPPER int thrd_sleep(const struct timespec *span, struct timespec *left)
{
	int result = clock_nanosleep(CLOCK_MONOTONIC, 0, span, left);

	return !result ? 0 : result == EINTR ? -1 : -2;
}

static bool has_connected;

WRAPPER int connect(int fd, __CONST_SOCKADDR_ARG address, socklen_t length)
{
	has_connected = true;
	return NEXT(connect)(fd, address, length);
}

/* The kernel lets these waits overrun by a thousandth, and a generous clock gives a client's server
 * longer to answer. */
static struct deadline for_descriptors(struct deadline deadline, long count)
{
	deadline.poll_slack_ns = MIN((deadline.at_ns - page->latest_ns) / 1000, 100 * NS_PER_MS);
	deadline.is_outside = count && has_connected && page->settings.generous;
	return deadline;
}

/* A wait without a limit gets one that is never reached, so that ticks are kept from it too. */
static struct deadline deadline_within(const struct timespec *span)
{
	return deadline_after(span ? time_ns(span) : FAR_NS);
}

static bool is_refused(const struct timespec *span)
{
	return span ? !time_is_valid(span) : !attached();
}

static const struct timespec *span_of_ms(int ms, struct timespec *room)
{
	*room = timespec_of(ms * NS_PER_MS);
	return ms < 0 ? NULL : room;
}

static const sigset_t *without_ticks(const sigset_t *mask, sigset_t *room)
{
	if (!mask || !page->settings.paced)
		return mask;
	*room = *mask;
	sigaddset(room, PACE_SIGNAL);
	return room;
}

WRAPPER int ppoll(struct pollfd *fds, nfds_t count, const struct timespec *span,
		  const sigset_t *mask)
{
	if (is_refused(span))
		return NEXT(ppoll)(fds, count, span, mask);
	struct deadline deadline = for_descriptors(deadline_within(span), (long)count);
	sigset_t room;
	int result;

	do
		result = NEXT(ppoll)(fds, count, deadline_arm(&deadline),
				     without_ticks(mask, &room));
	while (deadline_goes_on(&deadline, result == 0));
	return result;
}

WRAPPER int poll(struct pollfd *fds, nfds_t count, int ms)
{
	return ppoll(fds, count, span_of_ms(ms, &(struct timespec){0}), NULL);
}

/* What _FORTIFY_SOURCE makes of the two. */
WRAPPER int __poll_chk(struct pollfd *fds, nfds_t count, int ms, size_t size);
WRAPPER int __ppoll_chk(struct pollfd *fds, nfds_t count, const struct timespec *span,
			const sigset_t *mask, size_t size);

WRAPPER int __ppoll_chk(struct pollfd *fds, nfds_t count, const struct timespec *span,
			const sigset_t *mask, size_t size)
{
	return size / sizeof(*fds) < count ? NEXT(__ppoll_chk)(fds, count, span, mask, size)
					   : ppoll(fds, count, span, mask);
}

WRAPPER int __poll_chk(struct pollfd *fds, nfds_t count, int ms, size_t size)
{
	return __ppoll_chk(fds, count, span_of_ms(ms, &(struct timespec){0}), NULL, size);
}

/* A select that times out empties its sets, so they are kept for the next try. */
static int select_until(int count, fd_set *sets[3], struct deadline *deadline, const sigset_t *mask)
{
	size_t words = (MIN(MAX(count, 0), 1 << 16) + NFDBITS - 1) / NFDBITS;
	fd_mask kept[3][words + 1];
	sigset_t room;

	*deadline = for_descriptors(*deadline, count);
	for (size_t i = 0; i < 3 * words; i++)
		kept[i % 3][i / 3] = sets[i % 3] ? ((fd_mask *)sets[i % 3])[i / 3] : 0;
	for (;;) {
		int result = NEXT(pselect)(count, sets[0], sets[1], sets[2], deadline_arm(deadline),
					   without_ticks(mask, &room));

		if (!deadline_goes_on(deadline, result == 0))
			return result;
		for (size_t i = 0; i < 3 * words; i++)
			if (sets[i % 3])
				((fd_mask *)sets[i % 3])[i / 3] = kept[i % 3][i / 3];
	}
}

WRAPPER int pselect(int count, fd_set *readers, fd_set *writers, fd_set *errors,
		    const struct timespec *span, const sigset_t *mask)
{
	if (is_refused(span))
		return NEXT(pselect)(count, readers, writers, errors, span, mask);
	struct deadline deadline = deadline_within(span);

	return select_until(count, (fd_set *[]){readers, writers, errors}, &deadline, mask);
}

WRAPPER int select(int count, fd_set *readers, fd_set *writers, fd_set *errors,
		   struct timeval *span)
{
	if (!attached() ||
	    (span && (span->tv_sec < 0 || span->tv_usec < 0 || span->tv_sec >= FAR_NS / NS_PER_S)))
		return NEXT(select)(count, readers, writers, errors, span);
	struct deadline deadline = deadline_after(span ? timeval_ns(*span) : FAR_NS);
	int result = select_until(count, (fd_set *[]){readers, writers, errors}, &deadline, NULL);

	if (span) {
		struct timespec left = deadline_left(&deadline);

		*span = (struct timeval){left.tv_sec, left.tv_nsec / NS_PER_US};
	}
	return result;
}

/* epoll's own limit is in whole milliseconds, so the waiting is done on its descriptor. */
static int epoll_within(int fd, struct epoll_event *events, int room, const struct timespec *span,
			const sigset_t *mask)
{
	int result = NEXT(epoll_pwait)(fd, events, room, 0, mask);
	sigset_t mask_room;

	if (result || (span && !time_ns(span)))
		return result;
	struct deadline deadline = for_descriptors(deadline_within(span), 1);

	for (;;) {
		result = NEXT(ppoll)(&(struct pollfd){fd, POLLIN, 0}, 1, deadline_arm(&deadline),
				     without_ticks(mask, &mask_room));
		if (deadline_goes_on(&deadline, result == 0))
			continue;
		if (result <= 0 || (result = NEXT(epoll_pwait)(fd, events, room, 0, mask)))
			return result;
	}
}

WRAPPER int epoll_pwait(int fd, struct epoll_event *events, int room, int ms, const sigset_t *mask)
{
	if (!attached())
		return NEXT(epoll_pwait)(fd, events, room, ms, mask);
	return epoll_within(fd, events, room, span_of_ms(ms, &(struct timespec){0}), mask);
}

WRAPPER int epoll_wait(int fd, struct epoll_event *events, int room, int ms)
{
	return epoll_pwait(fd, events, room, ms, NULL);
}

/* NOLINTNEXTLINE(readability-redundant-declaration): glibc has it from 2.35 on */
WRAPPER int epoll_pwait2(int fd, struct epoll_event *events, int room, const struct timespec *span,
			 const sigset_t *mask);
WRAPPER int epoll_pwait2(int fd, struct epoll_event *events, int room, const struct timespec *span,
			 const sigset_t *mask)
{
	if (is_refused(span))
		return NEXT(epoll_pwait2)(fd, events, room, span, mask);
	return epoll_within(fd, events, room, span, mask);
}

WRAPPER int sigtimedwait(const sigset_t *signals, siginfo_t *info, const struct timespec *span)
{
	if (is_refused(span))
		return NEXT(sigtimedwait)(signals, info, span);
	struct deadline deadline = deadline_within(span);
	sigset_t wanted = *signals;
	int result;

	if (page->settings.paced)
		sigdelset(&wanted, PACE_SIGNAL);
	do
		result = NEXT(sigtimedwait)(&wanted, info, deadline_arm(&deadline));
	while (deadline_goes_on(&deadline, result < 0 && errno == EAGAIN));
	return result;
}

WRAPPER int sigwaitinfo(const sigset_t *signals, siginfo_t *info)
{
	return sigtimedwait(signals, info, NULL);
}

WRAPPER int sigwait(const sigset_t *signals, int *number)
{
	int result = TEMP_FAILURE_RETRY(sigtimedwait(signals, NULL, NULL));

	if (result < 0)
		return errno;
	*number = result;
	return 0;
}

WRAPPER int sigsuspend(const sigset_t *mask)
{
	return ppoll(NULL, 0, NULL, mask);
}

WRAPPER int pause(void)
{
	return ppoll(NULL, 0, NULL, NULL);
}
