/* File times, which the program sees as the clock showed them. See clock/stamps.h. A time that the
 * test set by itself is on its clock already. */
#include "clock/preload/library.h"

#include "clock/stamps.h"

#include <sys/stat.h>
#include <utime.h>

/* 0 for one that cannot lie within this run. */
static int64_t monotonic_ns(struct timespec stamp)
{
	int64_t ns = time_is_valid(&stamp) ? time_ns(&stamp) - page->bases_ns[CLOCK_REALTIME] : 0;

	return ns >= page->started_ns ? ns : 0;
}

static bool is_own(int64_t ns)
{
	for (size_t i = 0; i < MIN(page->own_stamp_count, CLOCK_HASHES); i++)
		if (page->own_stamps_ns[i] == ns)
			return true;
	return false;
}

static void note_own(struct timespec stamp)
{
	int64_t ns = departs() ? monotonic_ns(stamp) : 0;

	if (ns && !is_own(ns))
		page->own_stamps_ns[page->own_stamp_count++ % CLOCK_HASHES] = ns;
}

static void correct(struct timespec *stamp)
{
	int64_t real_ns = monotonic_ns(*stamp);
	struct lock lock;

	if (!real_ns || real_ns > reading_real_ns() || is_own(real_ns))
		return;
	struct clock_task *self = library_self();

	if (!lock_page(page, &lock))
		return;
	if (!stamps_cover(page, real_ns)) {
		int64_t now_ns = account_update(page, self, FAR_NS);

		stamps_note(page, page->updated_ns, now_ns, true);
	}
	int64_t shown_ns = stamps_shown_ns(page, real_ns);

	lock_release(lock);
	events_show(shown_ns);
	*stamp = timespec_of(shown_ns + page->bases_ns[CLOCK_REALTIME]);
}

static int correct_status(int result, struct stat *status)
{
	if (result == 0 && departs()) {
		correct(&status->st_atim);
		correct(&status->st_mtim);
		correct(&status->st_ctim);
	}
	return result;
}

void files_correct_statx(void *argument)
{
	struct statx *status = argument;
	struct statx_timestamp *stamps[] = {&status->stx_atime, &status->stx_btime,
					    &status->stx_ctime, &status->stx_mtime};

	for (size_t i = 0; departs() && i < 4; i++) {
		struct timespec stamp = {stamps[i]->tv_sec, stamps[i]->tv_nsec};

		correct(&stamp);
		stamps[i]->tv_sec = stamp.tv_sec;
		stamps[i]->tv_nsec = (uint32_t)stamp.tv_nsec;
	}
}

WRAP(int, statx, int folder, const char *path, int flags, unsigned mask, void *status)
{
	int result = NEXT_WRAPPED(statx)(folder, path, flags, mask, status);

	if (result == 0)
		files_correct_statx(status);
	return result;
}

/* Each has a twin for large files, which is the same here. Those with an x are glibc's before 2.33.
 */
#define STATUS_ONCE(name, arguments, ...)                                                          \
	WRAP(int, name, __VA_ARGS__)                                                               \
	{                                                                                          \
		return correct_status(NEXT_WRAPPED(name) arguments, status);                       \
	}
#define STATUS(name, ...) STATUS_ONCE(name, __VA_ARGS__) STATUS_ONCE(name##64, __VA_ARGS__)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
STATUS(stat, (path, status), const char *path, struct stat *status)
STATUS(lstat, (path, status), const char *path, struct stat *status)
STATUS(fstat, (fd, status), int fd, struct stat *status)
STATUS(fstatat, (fd, path, status, flags), int fd, const char *path, struct stat *status, int flags)
STATUS(__xstat, (form, path, status), int form, const char *path, struct stat *status)
STATUS(__lxstat, (form, path, status), int form, const char *path, struct stat *status)
STATUS(__fxstat, (form, fd, status), int form, int fd, struct stat *status)
STATUS(__fxstatat, (form, fd, path, status, flags), int form, int fd, const char *path,
       struct stat *status, int flags)
/* NOLINTEND(bugprone-macro-parentheses) */

static int note_times(int result, const struct timespec *times)
{
	for (int i = 0; result == 0 && times && i < 2; i++)
		note_own(times[i]);
	return result;
}

static int note_old_times(int result, const struct timeval *times)
{
	for (int i = 0; result == 0 && times && i < 2; i++)
		note_own((struct timespec){times[i].tv_sec, times[i].tv_usec * NS_PER_US});
	return result;
}

WRAP(int, utimensat, int folder, const char *path, const struct timespec *times, int flags)
{
	return note_times(NEXT_WRAPPED(utimensat)(folder, path, times, flags), times);
}

WRAP(int, futimens, int fd, const struct timespec *times)
{
	return note_times(NEXT_WRAPPED(futimens)(fd, times), times);
}

WRAP(int, utimes, const char *path, const struct timeval *times)
{
	return note_old_times(NEXT_WRAPPED(utimes)(path, times), times);
}

WRAP(int, lutimes, const char *path, const struct timeval *times)
{
	return note_old_times(NEXT_WRAPPED(lutimes)(path, times), times);
}

WRAP(int, futimes, int fd, const struct timeval *times)
{
	return note_old_times(NEXT_WRAPPED(futimes)(fd, times), times);
}

WRAP(int, utime, const char *path, const struct utimbuf *times)
{
	int result = NEXT_WRAPPED(utime)(path, times);

	if (result == 0 && times)
		note_times(0, (struct timespec[]){{times->actime, 0}, {times->modtime, 0}});
	return result;
}
