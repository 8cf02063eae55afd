/* Keeps a test's threads in step, so that they run only while all of them have a CPU.
 *
 * While one thread of a team waits for a CPU the others spin, or run ahead, and no record tells
 * which. So each thread gets a tick after a short turn, and its handler holds it until the team is
 * complete again (barrier.c). The clock stands still meanwhile. A thread that loses its CPU then
 * leaves one turn in doubt, rather than all of its wait.
 *
 * No figure rests on this working: each thread's own record shows what it had. */
#include "clock/preload/barrier.h"

#include <pthread.h>
#include <ucontext.h>

#define TICK_BIT (UINT64_C(1) << (PACE_SIGNAL - 1))

/* The kernel's timers. The second runs on the thread's CPU time, which is coarse, and brings back
 * a thread that woke when no other was there to call it. */
static PER_THREAD int tick_timer, fallback_timer;
static PER_THREAD bool takes_ticks;
static PER_THREAD int64_t tick_ns, turn_began_ns; /* real time, and its CPU time */
static PER_THREAD long turn_sleeps;

static void set_tick(int64_t at_ns)
{
	tick_ns = at_ns;
	KERNEL(timer_settime, tick_timer, TIMER_ABSTIME,
	       &(struct itimerspec){.it_value = timespec_of(at_ns)});
}

/* Most calls are restarted after a tick, and the usual ones that are not are kept from it. */
static bool interrupted_a_call(const ucontext_t *context)
{
#if defined(__x86_64__)
	const greg_t *registers = context->uc_mcontext.gregs;

	return registers[REG_RAX] == -EINTR && registers[REG_RCX] == registers[REG_RIP];
#elif defined(__aarch64__)
	return (long)context->uc_mcontext.regs[0] == -EINTR;
#else
	return context;
#endif
}

/* Returns false for a thread that has only slept since its last turn began. */
static bool arrive(struct clock_task *self, int64_t real_ns, int64_t run_ns)
{
	bool timed = self->pace == PACE_TIMED, steady = timed && kernel_sleeps() == turn_sleeps;
	struct task_times times = self->counted;
	struct lock lock;

	if (timed && !steady && run_ns - turn_began_ns < CLOCK_SPIN_NS / 2) {
		self->pace = PACE_FREE;
		return false;
	}
	if (!steady)
		task_read_times(self->thread, &times);
	/* Taking the tick was no work of the program's. */
	times.run_ns = run_ns - (timed ? MIN(real_ns - tick_ns, CLOCK_GAP_NS) : 0);
	if (!lock_page(page, &lock)) {
		self->pace = PACE_FREE;
		return false;
	}
	self->held = times;
	self->present_ns = self->held_ns = real_ns;
	self->steady = steady;
	self->turn = page->turn;
	self->cpu = sched_getcpu();
	self->pace = PACE_HELD;
	lock_release(lock);
	return true;
}

static void leave(struct clock_task *self, struct turn turn)
{
	struct task_times times;
	struct lock lock;

	while (reading_real_ns() < turn.start_ns - CLOCK_GAP_NS)
		;
	task_read_times(self->thread, &times);
	bool locked = lock_page(page, &lock);

	turn_sleeps = kernel_sleeps();
	set_tick(MAX(turn.start_ns, reading_real_ns()) + turn.length_ns);
	times.run_ns = kernel_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	int64_t real_ns = reading_real_ns();

	turn_began_ns = times.run_ns += MAX(turn.start_ns - real_ns, 0);
	cpu_time_excuse(turn_began_ns - self->held.run_ns);
	self->counted = times;
	self->excused_ns = MAX(real_ns - page->updated_ns, 0);
	self->sleeps = turn_sleeps;
	self->steady = false;
	self->mark = (struct clock_mark){page->updated_ns, page->corrected_ns, times,
					 page->totals.busy_ns};
	self->pace = PACE_TIMED;
	if (locked)
		lock_release(lock);
	while (reading_real_ns() < turn.start_ns)
		;
}

static void stop_ticks(void)
{
	takes_ticks = false;
	KERNEL(timer_delete, tick_timer);
	KERNEL(timer_delete, fallback_timer);
}

/* Far more threads than CPUs are no team, and each turn would cost more than it lasts. */
static bool leaves_crowd(struct clock_task *self)
{
	if (page->task_count < page->settings.cpus + CLOCK_MANY_TASKS)
		return false;
	stop_ticks();
	self->pace = PACE_DEAF;
	return true;
}

static void take_tick(int number, siginfo_t *info, void *context)
{
	int64_t real_ns = reading_real_ns(), run_ns = kernel_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	struct clock_task *self = library_self();
	int before = errno;

	(void)number, (void)info;
	if (interrupted_a_call(context))
		page->totals.interrupted = true;
	if (!self || !takes_ticks || page->has_ended ||
	    (self->pace == PACE_TIMED && real_ns < tick_ns))
		return;
	if (leaves_crowd(self))
		return;
	if (arrive(self, real_ns, run_ns))
		leave(self, barrier_wait(self));
	else
		barrier_call();
	errno = before;
}

/* Has the thread join the others at once. */
static void ask_for_tick(void)
{
	struct clock_task *self = library_self();

	if (self && takes_ticks) {
		self->pace = PACE_FREE;
		KERNEL(tgkill, self->process, self->thread, PACE_SIGNAL);
	}
}

void pacing_start_thread(void)
{
	struct sigaction action = {.sa_sigaction = take_tick, .sa_flags = SA_SIGINFO | SA_RESTART};
	struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = PACE_SIGNAL};
	struct itimerspec often = {timespec_of(PACE_TURN_NS), timespec_of(PACE_TURN_NS)};

	takes_ticks = false;
	if (!page->settings.paced || page->has_ended)
		return;
	int64_t start_ns = library_cost_starts();

	cpu_time_start_thread();
	sigfillset(&action.sa_mask);
	NEXT(sigaction)(PACE_SIGNAL, &action, NULL);
	event._sigev_un._tid = (pid_t)KERNEL(gettid);
	takes_ticks = KERNEL(timer_create, CLOCK_MONOTONIC, &event, &tick_timer) == 0 &&
		      KERNEL(timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &fallback_timer) == 0 &&
		      KERNEL(timer_settime, fallback_timer, 0, &often) == 0;
	library_cost_ends(start_ns);
	pacing_go_on(takes_ticks);
}

void pacing_end_thread(void)
{
	if (pacing_pause())
		stop_ticks();
}

bool pacing_pause(void)
{
	uint64_t tick = TICK_BIT, before = 0;
	struct clock_task *self = takes_ticks ? library_self() : NULL;

	if (!self || leaves_crowd(self))
		return false;
	KERNEL(rt_sigprocmask, SIG_BLOCK, &tick, &before, sizeof(tick));
	int64_t start_ns = library_cost_starts();

	self->pace = PACE_FREE;
	set_tick(0);
	barrier_call();
	library_cost_ends(start_ns);
	return !(before & tick);
}

void pacing_go_on(bool paused)
{
	uint64_t tick = TICK_BIT;

	if (paused) {
		ask_for_tick();
		KERNEL(rt_sigprocmask, SIG_UNBLOCK, &tick, NULL, sizeof(tick));
	}
}

bool pacing_hold_ticks(void)
{
	uint64_t tick = TICK_BIT, before = TICK_BIT;

	if (takes_ticks)
		KERNEL(rt_sigprocmask, SIG_BLOCK, &tick, &before, sizeof(tick));
	return !(before & tick);
}

void pacing_release_ticks(bool held)
{
	uint64_t tick = TICK_BIT;

	if (held)
		KERNEL(rt_sigprocmask, SIG_UNBLOCK, &tick, NULL, sizeof(tick));
}

/* A paced program can neither block the tick nor take it over, but is told what it asked for. */

static int change_mask(int (*next)(int, const sigset_t *, sigset_t *), int how, const sigset_t *set,
		       sigset_t *old)
{
	static PER_THREAD bool seems_blocked;
	sigset_t room;

	if (!takes_ticks)
		return next(how, set, old);
	bool is_named = set && sigismember(set, PACE_SIGNAL), was_blocked = seems_blocked;

	if (is_named && how != SIG_UNBLOCK) {
		room = *set;
		sigdelset(&room, PACE_SIGNAL);
		set = &room;
	}
	int result = next(how, set, old);

	if (!result && set && (is_named || how == SIG_SETMASK))
		seems_blocked = is_named && how != SIG_UNBLOCK;
	if (!result && old && was_blocked)
		sigaddset(old, PACE_SIGNAL);
	return result;
}

WRAPPER int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
	return change_mask(NEXT(sigprocmask), how, set, old);
}

WRAPPER int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
	return change_mask(NEXT(pthread_sigmask), how, set, old);
}

WRAPPER int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
	static struct sigaction wanted;
	struct sigaction before = wanted;

	if (number == PACE_SIGNAL && action && action->sa_handler != SIG_DFL &&
	    action->sa_handler != SIG_IGN && page && (takes_ticks || page->settings.records))
		page->totals.interrupted = true;
	if (number != PACE_SIGNAL || !takes_ticks)
		return NEXT(sigaction)(number, action, old);
	wanted = action ? *action : wanted;
	if (old)
		*old = before;
	return 0;
}
