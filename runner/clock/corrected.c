#include "clock/corrected.h"

#include "base/clock.h"
#include "base/file.h"
#include "clock/account.h"
#include "clock/build_tools.h"
#include "clock/constants.h"
#include "clock/keeper.h"
#include "clock/programs.h"
#include "clock/recording.h"
#include "kernel/machine.h"
#include "kernel/syscall.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

/* The Makefile builds the library first, and gives its path. */
__asm__(".pushsection .rodata\nlibrary_start: .incbin \"" CLOCK_LIBRARY "\"\nlibrary_end:\n"
	".popsection");
extern const char library_start[] __attribute__((visibility("hidden")));
extern const char library_end[] __attribute__((visibility("hidden")));

/* Again if it was preempted between the readings. */
static int64_t find_base_ns(clockid_t clock)
{
	for (int tries = 1;; tries++) {
		int64_t before_ns = clock_now_ns(), other_ns = clock_read_ns(clock);
		int64_t after_ns = clock_now_ns();

		if (after_ns - before_ns < CLOCK_LEASE_NS * tries)
			return other_ns - before_ns - (after_ns - before_ns) / 2;
	}
}

static void find_bases(int64_t *bases_ns)
{
	bases_ns[CLOCK_REALTIME] = bases_ns[CLOCK_REALTIME_COARSE] =
		bases_ns[CLOCK_REALTIME_ALARM] = find_base_ns(CLOCK_REALTIME);
	bases_ns[CLOCK_BOOTTIME] = bases_ns[CLOCK_BOOTTIME_ALARM] = find_base_ns(CLOCK_BOOTTIME);
	bases_ns[CLOCK_MONOTONIC_RAW] = find_base_ns(CLOCK_MONOTONIC_RAW);
	bases_ns[CLOCK_TAI] = find_base_ns(CLOCK_TAI);
}

const char *corrected_check(void)
{
	static struct error why;
	static int rc = 1;

	rc = rc > 0 ? machine_check_schedstat(&why) : rc;
	return rc < 0 ? why.text : NULL;
}

static void start_page(struct clock_page *page, struct clock_settings settings)
{
	page->settings = settings;
	page->timers_due_ns = FAR_NS;
	find_bases(page->bases_ns);
	account_start(page, clock_now_ns());
}

/* A file in memory needs no folder, so a temporary one that is mounted noexec does no harm. */
int corrected_open(struct corrected_clock *clock, struct clock_settings settings, struct error *err)
{
	int fd = memfd_create("lull-clock", MFD_CLOEXEC);
	void *page = MAP_FAILED;

	if (fd >= 0 &&
	    fd_write_all(fd, library_start, (uintptr_t)library_end - (uintptr_t)library_start) ==
		    0 &&
	    ftruncate(fd, CLOCK_PAGE_AT + sizeof(struct clock_page)) == 0)
		page = mmap(NULL, sizeof(struct clock_page), PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			    CLOCK_PAGE_AT);
	if (page == MAP_FAILED) {
		error_format_errno(err, "cannot set up the corrected clock");
		fd_close(&fd);
		return -1;
	}
	*clock = (struct corrected_clock){.page = page, .fd = fd};
	snprintf(clock->path, sizeof(clock->path), "/proc/%d/fd/%d", getpid(), fd);
	start_page(clock->page, settings);
	clock->keeper = keeper_start(clock->page);
	if (clock->keeper)
		return 0;
	error_format_errno(err, "cannot start a thread for the corrected clock");
	corrected_close(clock);
	return -1;
}

/* Every test touches the page up to its first tasks, so that part is cleared in place. The kernel
 * frees the rest. A clock with a timer may have left a process behind, to fire that. */
bool corrected_reopen(struct corrected_clock *clock, struct clock_settings settings)
{
	const size_t from = offsetof(struct clock_page, offset_ns);
	const size_t kept = roundup(offsetof(struct clock_page, tasks), (size_t)getpagesize());
	struct clock_page *page = clock->page;

	if (!page || page->totals.has_waited ||
	    fallocate(clock->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
		      (off_t)(CLOCK_PAGE_AT + kept), (off_t)(sizeof(*page) - kept)) < 0)
		return false;
	memset((char *)page + from, 0, kept - from);
	start_page(page, settings);
	keeper_resume(clock->keeper);
	return true;
}

void corrected_replay(const struct corrected_clock *clock, const struct corrected_clock *recorded)
{
	recording_load(clock->page, recorded->page);
}

static char **with_clock(const struct corrected_clock *clock, char *const *environment)
{
	char **room = xcalloc(programs_environment_size(environment, clock->path), sizeof(char *));

	return programs_environment(room, environment, clock->path);
}

char **corrected_hand_on(const struct corrected_clock *clock, const char *program,
			 char *const *environment)
{
	programs_note(clock->page, program, BYPASS_UNLOADED);
	return with_clock(clock, environment);
}

void corrected_export(const struct corrected_clock *clock, struct strlist *env)
{
	char **entries = with_clock(clock, env->items);
	struct strlist copy = {0};

	for (char **entry = entries; *entry; entry++)
		strlist_add(&copy, *entry);
	free(entries);
	strlist_clear(env);
	*env = copy;
}

/* The library has taken itself out of the environment. */
void corrected_leave(char **argv)
{
	if (dlsym(RTLD_DEFAULT, "lull_clock_is_loaded") && !getenv(CLOCK_VARIABLE))
		KERNEL(execve, "/proc/self/exe", argv, environ);
}

void corrected_adopt(const struct corrected_clock *clock, pid_t process, pid_t thread,
		     bool is_builtin)
{
	struct lock lock;

	if (!lock_page(clock->page, &lock))
		return;
	unsigned known = clock->page->totals.tasks;
	struct clock_task *task = account_enter(clock->page, process, thread);

	if (clock->page->totals.tasks > known) {
		task->pace = PACE_DEAF;
		task->has_library = is_builtin;
	}
	lock_release(lock);
}

void corrected_restart(const struct corrected_clock *clock, int64_t real_ns)
{
	struct lock lock;

	if (lock_page(clock->page, &lock)) {
		account_start(clock->page, real_ns);
		lock_release(lock);
	}
}

/* A clock that only skips gives no evidence, so a brief command's record is not worth reading. */
static bool can_put_off_update(const struct clock_page *page)
{
	return page->settings.kind == KIND_REAL && !page->settings.records &&
	       !page->totals.has_waited && clock_now_ns() - page->updated_ns < CLOCK_TICK_NS / 2;
}

void corrected_update(const struct corrected_clock *clock)
{
	struct lock lock;

	if (!can_put_off_update(clock->page) && lock_page(clock->page, &lock)) {
		account_update(clock->page, NULL, FAR_NS);
		lock_release(lock);
	}
}

bool corrected_extend(const struct corrected_clock *clock, int64_t *deadline_ns)
{
	struct clock_page *page = clock->page;

	if (!page->settings.extends)
		return false;
	corrected_update(clock);
	const struct clock_totals *totals = &page->totals;
	int64_t owed_ns =
		totals->elapsed_ns + totals->delay_ns - totals->likely_ns - page->credited_ns;

	if (*deadline_ns + owed_ns < clock_now_ns() + CLOCK_LOOK_NS)
		return false;
	page->credited_ns += owed_ns;
	*deadline_ns += owed_ns;
	return true;
}

struct clock_report corrected_report(const struct corrected_clock *clock)
{
	const struct clock_totals *end = &clock->page->totals, *start = &clock->page->before;
	double elapsed_ns = (double)(end->elapsed_ns - start->elapsed_ns + 1);
	struct clock_report report = {
		.totals = *end,
		.doubt_part = (double)(end->doubt_ns - start->doubt_ns) / elapsed_ns,
		.crowded_part = (double)(end->crowded_ns - start->crowded_ns) / elapsed_ns,
		.width = (double)(end->busy_ns + end->waited_ns - start->busy_ns -
				  start->waited_ns) /
			 (elapsed_ns + (double)(end->delay_ns - end->idle_ns - start->delay_ns +
						start->idle_ns)),
		.recorded_ns = recording_delay_ns(clock->page),
		.uncovered = clock->page->uncovered};

	for (size_t i = 0; i < CLOCK_PROGRAM_LIMIT && !report.bypass; i++) {
		const struct clock_program *program = &clock->page->programs[i];

		snprintf(report.bypass_name, sizeof(report.bypass_name), "%.*s",
			 CLOCK_NAME_BYTES - 1, program->name);
		if (program->state > BYPASS_BUSY && !is_build_tool(report.bypass_name))
			report.bypass = program->state;
	}
	return report;
}

const char *corrected_bypass_phrase(enum bypass bypass)
{
	if (bypass == BYPASS_GO)
		return "is a Go program, which reads the time without the C library";
	if (bypass == BYPASS_COUNTER)
		return "contains code that could read the processor's own counter";
	if (bypass == BYPASS_SEEMING)
		return "used less CPU time whenever it was stopped, as if it had a deadline";
	return "cannot load lull's clock (it is static, setuid, or not built for this glibc)";
}

const char *corrected_uncovered_phrase(unsigned uncovered)
{
	if (uncovered & UNCOVERED_IO_URING)
		return "io_uring, whose timeouts run in real time";
	return uncovered ? "a SIGEV_THREAD timer, which runs in real time" : NULL;
}

void corrected_end(struct corrected_clock *clock)
{
	if (clock->keeper)
		keeper_end(clock->keeper);
}

void corrected_close(struct corrected_clock *clock)
{
	if (clock->keeper)
		keeper_stop(clock->keeper);
	if (clock->page) {
		munmap(clock->page, sizeof(*clock->page));
		close(clock->fd);
	}
	*clock = (struct corrected_clock){0};
}
