/* Finding the clock, and each thread's place in it. */
#include "clock/preload/library.h"

#include "clock/programs.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

struct clock_page *_Atomic page;
char page_path[64];

static PER_THREAD struct clock_task *own_slot;
static PER_THREAD pid_t own_thread;

void *library_find(const char *name, const char *version)
{
	void *found = version ? dlvsym(RTLD_NEXT, name, version) : NULL;

	return found ? found : dlsym(RTLD_NEXT, name);
}

/* Not getenv, which bash replaces with one that does not work this early. */
static const char *find_path(void)
{
	for (char **entry = environ; entry && *entry; entry++)
		if (strncmp(*entry, CLOCK_VARIABLE "=", sizeof(CLOCK_VARIABLE)) == 0)
			return *entry + sizeof(CLOCK_VARIABLE);
	return NULL;
}

bool library_attach(void)
{
	const char *path = find_path();
	long fd = path ? KERNEL(openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC) : -1;

	if (fd < 0)
		return false;
	long address = KERNEL(mmap, NULL, sizeof(struct clock_page), PROT_READ | PROT_WRITE,
			      MAP_SHARED, fd, CLOCK_PAGE_AT);

	KERNEL(close, fd);
	if (address < 0)
		return false;
	strncpy(page_path, path, sizeof(page_path) - 1);
	page = (struct clock_page *)address; /* NOLINT(performance-no-int-to-ptr) */
	return true;
}

struct clock_task *library_known_self(void)
{
	return own_slot && own_slot->thread == own_thread ? own_slot : NULL;
}

struct clock_task *library_self(void)
{
	pid_t thread = (pid_t)KERNEL(gettid);

	if (thread != own_thread || !library_known_self()) {
		own_slot = account_enter(page, (pid_t)KERNEL(getpid), thread);
		own_thread = thread;
	}
	return own_slot;
}

int64_t library_update(int64_t due_ns)
{
	uint64_t mask = account_lock(page);
	struct clock_task *self = library_self();
	int64_t now_ns = account_update(page, self, due_ns);

	account_unlock(page, mask);
	return now_ns;
}

int64_t library_cost_starts(void)
{
	return kernel_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

void library_cost_ends(int64_t start_ns)
{
	uint64_t mask = account_lock(page);
	struct clock_task *self = library_self();
	int64_t end_ns = kernel_clock_ns(CLOCK_THREAD_CPUTIME_ID);

	if (self) {
		int64_t spent_ns = end_ns - MAX(start_ns, self->counted.run_ns);

		self->counted.run_ns += spent_ns;
		self->excused_ns += spent_ns;
	}
	account_unlock(page, mask);
}

static void start_child(void)
{
	uint64_t mask = account_lock(page);

	library_self();
	account_unlock(page, mask);
	timers_after_fork();
	pacing_start_thread();
}

__attribute__((constructor)) static void start_library(void)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const char *program = (const char *)getauxval(AT_EXECFN);
	int64_t start_ns = library_cost_starts();
	int before = errno;

	readings_start();
	if (!attached())
		return;
	uint64_t mask = account_lock(page);
	struct clock_task *self = library_self();

	page->totals.processes++;
	if (self) /* it may have had the slot before exec */
		self->alarm_ns = 0;
	account_unlock(page, mask);
	if (page->settings.inspects)
		inspect_program(program);
	programs_forget(page, program);
	pthread_atfork(NULL, NULL, start_child);
	library_cost_ends(start_ns);
	pacing_start_thread();
	errno = before;
}

/* The records of this process's threads end with it. */
__attribute__((destructor)) static void end_library(void)
{
	if (page)
		library_update(0);
}

/* For a test that sets ASAN_OPTIONS where no wrapper sees it. */
WRAPPER const char *__asan_default_options(void);
WRAPPER const char *__asan_default_options(void)
{
	return "verify_asan_link_order=0";
}
