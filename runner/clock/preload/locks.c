/* Timed waits for another thread or process: condition variables, locks, semaphores and queues. */
#include "clock/preload/library.h"

#include <mqueue.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/sem.h>
#include <threads.h>
#include <unistd.h>

#define NEXT_CONDITION(name) NEXT_VERSION(name, CONDITION_VERSION)

/* NOLINTBEGIN(readability-redundant-declaration): glibc has these from 2.30 or 2.31 on */
int pthread_cond_clockwait(pthread_cond_t *, pthread_mutex_t *, clockid_t, const struct timespec *);
int pthread_mutex_clocklock(pthread_mutex_t *, clockid_t, const struct timespec *);
int pthread_rwlock_clockrdlock(pthread_rwlock_t *, clockid_t, const struct timespec *);
int pthread_rwlock_clockwrlock(pthread_rwlock_t *, clockid_t, const struct timespec *);
int pthread_clockjoin_np(pthread_t, void **, clockid_t, const struct timespec *);
int sem_clockwait(sem_t *, clockid_t, const struct timespec *);
/* NOLINTEND(readability-redundant-declaration) */

/* The body of a wrapper whose last argument is `time`, a time of day on `clock`. It has timed out
 * when `timed_out` holds of its `result`. */
#define WAIT_UNTIL(name, clock, timed_out, ...)                                                    \
	if (!is_corrected(clock) || !time_is_valid(time))                                          \
		return NEXT(name)(__VA_ARGS__, time);                                              \
	struct deadline deadline = deadline_at(clock, time);                                       \
	for (int before = errno;; errno = before) {                                                \
		__auto_type result = NEXT(name)(__VA_ARGS__, deadline_arm(&deadline));             \
		if (!deadline_goes_on(&deadline, timed_out))                                       \
			return result;                                                             \
	}
#define BY_RESULT (result == ETIMEDOUT)
#define BY_ERRNO (result < 0 && errno == ETIMEDOUT)

WRAPPER int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *time){
	WAIT_UNTIL(pthread_mutex_timedlock, CLOCK_REALTIME, BY_RESULT, mutex)}

WRAPPER int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock,
				    const struct timespec *time){
	WAIT_UNTIL(pthread_mutex_clocklock, clock, BY_RESULT, mutex, clock)}

WRAPPER int mtx_timedlock(mtx_t *mutex, const struct timespec *time){
	WAIT_UNTIL(mtx_timedlock, CLOCK_REALTIME, result == thrd_timedout, mutex)}

WRAPPER int pthread_rwlock_timedrdlock(pthread_rwlock_t *lock, const struct timespec *time){
	WAIT_UNTIL(pthread_rwlock_timedrdlock, CLOCK_REALTIME, BY_RESULT, lock)}

WRAPPER int pthread_rwlock_timedwrlock(pthread_rwlock_t *lock, const struct timespec *time){
	WAIT_UNTIL(pthread_rwlock_timedwrlock, CLOCK_REALTIME, BY_RESULT, lock)}

WRAPPER int pthread_rwlock_clockrdlock(pthread_rwlock_t *lock, clockid_t clock,
				       const struct timespec *time){
	WAIT_UNTIL(pthread_rwlock_clockrdlock, clock, BY_RESULT, lock, clock)}

WRAPPER int pthread_rwlock_clockwrlock(pthread_rwlock_t *lock, clockid_t clock,
				       const struct timespec *time){
	WAIT_UNTIL(pthread_rwlock_clockwrlock, clock, BY_RESULT, lock, clock)}

WRAPPER int pthread_timedjoin_np(pthread_t thread, void **value, const struct timespec *time){
	WAIT_UNTIL(pthread_timedjoin_np, CLOCK_REALTIME, BY_RESULT, thread, value)}

WRAPPER int pthread_clockjoin_np(pthread_t thread, void **value, clockid_t clock,
				 const struct timespec *time){
	WAIT_UNTIL(pthread_clockjoin_np, clock, BY_RESULT, thread, value, clock)}

WRAPPER int sem_timedwait(sem_t *semaphore, const struct timespec *time){
	WAIT_UNTIL(sem_timedwait, CLOCK_REALTIME, BY_ERRNO, semaphore)}

WRAPPER int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *time){
	WAIT_UNTIL(sem_clockwait, clock, BY_ERRNO, semaphore, clock)}

WRAPPER int mq_timedsend(mqd_t queue, const char *bytes, size_t length, unsigned priority,
			 const struct timespec *time){
	WAIT_UNTIL(mq_timedsend, CLOCK_REALTIME, BY_ERRNO, queue, bytes, length, priority)}

WRAPPER ssize_t mq_timedreceive(mqd_t queue, char *bytes, size_t room, unsigned *priority,
				const struct timespec *time){
	WAIT_UNTIL(mq_timedreceive, CLOCK_REALTIME, BY_ERRNO, queue, bytes, room, priority)}

WRAPPER int semtimedop(int set, struct sembuf *operations, size_t count,
		       const struct timespec *span)
{
	if (span ? !time_is_valid(span) : !attached() || !page->settings.paced)
		return NEXT(semtimedop)(set, operations, count, span);
	struct deadline deadline = deadline_after(span);
	int result;

	/* IPC_NOWAIT gives the same error, but before the time is up. */
	do
		result = NEXT(semtimedop)(set, operations, count, deadline_arm(&deadline));
	while (deadline_goes_on(&deadline, result < 0 && errno == EAGAIN));
	return result;
}

WRAPPER int semop(int set, struct sembuf *operations, size_t count)
{
	return semtimedop(set, operations, count, NULL);
}

/* By its place in its page of memory, which is the same in every process that shares it. */
static _Atomic int64_t *signalled_ns(const void *condition)
{
	return &page->signalled_ns[(uintptr_t)condition / sizeof(long) % CLOCK_HASHES];
}

static int note_signal(const void *condition, int result)
{
	if (departs())
		*signalled_ns(condition) = reading_real_ns();
	return result;
}

/* Only the C library knows a variable's clock, but the two are decades apart. A time that is meant
 * for the other one is long past or never comes, and stays so. */
static clockid_t clock_near(const struct timespec *time)
{
	return time_ns(time) > page->started_ns + page->bases_ns[CLOCK_REALTIME] / 2
		       ? CLOCK_REALTIME
		       : CLOCK_MONOTONIC;
}

/* A signal that comes between two tries finds no waiter, so one that may have ends the wait. A
 * caller has to allow for waking without cause. `clock` is -1 for the variable's own. */
static int await_condition(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
			   const struct timespec *time)
{
	struct deadline deadline = deadline_at(clock < 0 ? clock_near(time) : clock, time);

	deadline.event.takes_lock = true;
	for (int64_t absent_from_ns = INT64_MAX;; absent_from_ns = deadline.alarm_ns) {
		struct timespec *armed = deadline_arm(&deadline);
		int result =
			*signalled_ns(condition) >= absent_from_ns ? 0
			: clock < 0
				? NEXT_CONDITION(pthread_cond_timedwait)(condition, mutex, armed)
				: NEXT(pthread_cond_clockwait)(condition, mutex, clock, armed);

		if (result == ETIMEDOUT && *signalled_ns(condition) >= absent_from_ns)
			result = 0;
		if (!deadline_goes_on(&deadline, result == ETIMEDOUT))
			return result;
	}
}

WRAP_VERSION(pthread_cond_timedwait, CONDITION_VERSION, pthread_cond_t *condition,
	     pthread_mutex_t *mutex, const struct timespec *time)
{
	if (!time_is_valid(time))
		return NEXT_CONDITION(pthread_cond_timedwait)(condition, mutex, time);
	return await_condition(condition, mutex, -1, time);
}

WRAPPER int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
				   clockid_t clock, const struct timespec *time)
{
	if (!is_corrected(clock) || !time_is_valid(time))
		return NEXT(pthread_cond_clockwait)(condition, mutex, clock, time);
	return await_condition(condition, mutex, clock, time);
}

WRAP_VERSION(pthread_cond_signal, CONDITION_VERSION, pthread_cond_t *condition)
{
	return note_signal(condition, NEXT_CONDITION(pthread_cond_signal)(condition));
}

WRAP_VERSION(pthread_cond_broadcast, CONDITION_VERSION, pthread_cond_t *condition)
{
	return note_signal(condition, NEXT_CONDITION(pthread_cond_broadcast)(condition));
}

/* glibc's C11 types are the POSIX ones. */
WRAPPER int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *time)
{
	int result = versioned_pthread_cond_timedwait((pthread_cond_t *)condition,
						      (pthread_mutex_t *)mutex, time);

	return !result ? thrd_success : result == ETIMEDOUT ? thrd_timedout : thrd_error;
}

WRAPPER int cnd_signal(cnd_t *condition)
{
	return note_signal(condition, NEXT(cnd_signal)(condition));
}

WRAPPER int cnd_broadcast(cnd_t *condition)
{
	return note_signal(condition, NEXT(cnd_broadcast)(condition));
}
