#include "clock/corrected.h"

#include "base/clock.h"
#include "base/file.h"
#include "clock/account.h"
#include "clock/build_tools.h"
#include "clock/programs.h"
#include "kernel/syscall.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The Makefile builds the library first, and gives its path. */
__asm__(".pushsection .rodata\nlibrary_start: .incbin \"" CLOCK_LIBRARY "\"\nlibrary_end:\n"
	".popsection");
extern const char library_start[] __attribute__((visibility("hidden")));
extern const char library_end[] __attribute__((visibility("hidden")));

static void find_bases(struct clock_page *page)
{
	static const clockid_t like[][2] = {
		{CLOCK_REALTIME, CLOCK_REALTIME},
		{CLOCK_REALTIME_COARSE, CLOCK_REALTIME},
		{CLOCK_REALTIME_ALARM, CLOCK_REALTIME},
		{CLOCK_BOOTTIME, CLOCK_BOOTTIME},
		{CLOCK_BOOTTIME_ALARM, CLOCK_BOOTTIME},
		{CLOCK_MONOTONIC_RAW, CLOCK_MONOTONIC_RAW},
		{CLOCK_TAI, CLOCK_TAI},
	};

	for (size_t i = 0; i < COUNT_OF(like); i++) {
		int64_t other_ns = clock_read_ns(like[i][1]);

		page->bases_ns[like[i][0]] = like[i][0] == like[i][1] ? other_ns - clock_now_ns()
								      : page->bases_ns[like[i][1]];
	}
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
	clock->page->settings = settings;
	find_bases(clock->page);
	account_start(clock->page, clock_now_ns());
	return 0;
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

void corrected_leave(char **argv)
{
	const char *path = getenv(CLOCK_VARIABLE), *preloaded = getenv("LD_PRELOAD");
	const char *at = path && preloaded ? strstr(preloaded, path) : NULL;

	if (!at)
		return;
	char *rest = xasprintf("%.*s%s", (int)(at - preloaded), preloaded, at + strlen(path));

	setenv("LD_PRELOAD", rest, 1);
	unsetenv(CLOCK_VARIABLE);
	free(rest);
	KERNEL(execve, "/proc/self/exe", argv, environ);
}

void corrected_adopt(const struct corrected_clock *clock, pid_t process, pid_t thread)
{
	uint64_t mask = account_lock(clock->page);
	unsigned known = clock->page->totals.tasks;
	struct clock_task *task = account_enter(clock->page, process, thread);

	if (clock->page->totals.tasks > known)
		task->pace = PACE_DEAF;
	account_unlock(clock->page, mask);
}

void corrected_restart(const struct corrected_clock *clock, int64_t real_ns)
{
	uint64_t mask = account_lock(clock->page);

	account_start(clock->page, real_ns);
	account_unlock(clock->page, mask);
}

void corrected_update(const struct corrected_clock *clock)
{
	uint64_t mask = account_lock(clock->page);

	account_update(clock->page, NULL, 0);
	account_unlock(clock->page, mask);
}

void corrected_resume(const struct corrected_clock *clock)
{
	uint64_t mask = account_lock(clock->page);

	account_resume(clock->page, clock_now_ns());
	account_unlock(clock->page, mask);
}

struct clock_report corrected_report(const struct corrected_clock *clock)
{
	struct clock_report report = {.totals = clock->page->totals};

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
		return "reads the processor's own counter";
	return "cannot be preloaded (it is static, setuid or of another ABI)";
}

void corrected_close(struct corrected_clock *clock)
{
	if (clock->page) {
		munmap(clock->page, sizeof(*clock->page));
		close(clock->fd);
	}
	*clock = (struct corrected_clock){0};
}
