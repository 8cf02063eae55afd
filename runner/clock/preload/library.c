/* Finding the clock, and each thread's place in it. */
#include "clock/preload/library.h"

#include "clock/programs.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

/* Without these musl's loader would refuse the library, and the program with it. */
#pragma weak dlvsym
#pragma weak gnu_get_libc_version

struct clock_page *page;
char page_path[64];

/* Tells another lull that it runs on this clock. */
WRAPPER extern const char lull_clock_is_loaded;
const char lull_clock_is_loaded;

static bool has_started;
static PER_THREAD struct clock_task *own_slot;

static long be_absent(void)
{
	errno = ENOSYS;
	return -1;
}

void *library_find(struct next *next)
{
	void *found = next->version && dlvsym ? dlvsym(RTLD_NEXT, next->name, next->version) : NULL;

	found = found ? found : dlsym(RTLD_NEXT, next->name);
	if (!found && dlvsym) /* kept only for old programs */
		found = dlvsym(RTLD_NEXT, next->name, OLDEST_VERSION);
	dlerror();
	found = found ? found : (void *)be_absent;
	next->function = found;
	return found;
}

bool library_attach(void)
{
	const char *path =
		has_started || !gnu_get_libc_version ? NULL : programs_clock_path(environ);
	long fd = path ? KERNEL(openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC) : -1;

	if (fd < 0)
		return false;
	long address = KERNEL(mmap, NULL, sizeof(struct clock_page), PROT_READ | PROT_WRITE,
			      MAP_SHARED, fd, CLOCK_PAGE_AT);

	KERNEL(close, fd);
	if (address < 0)
		return false;
	for (size_t i = 0; path[i] && i < sizeof(page_path) - 1; i++)
		page_path[i] = path[i];
	page = (struct clock_page *)address; /* NOLINT(performance-no-int-to-ptr) */
	return true;
}

/* The thread's number is asked for each time, since not every fork passes through a wrapper. */
struct clock_task *library_self(void)
{
	pid_t thread = (pid_t)KERNEL(gettid);
	struct lock lock;

	if (own_slot && own_slot->thread == thread)
		return own_slot;
	if (!lock_page(page, &lock))
		return NULL;
	own_slot = account_enter(page, (pid_t)KERNEL(getpid), thread);
	if (own_slot)
		own_slot->has_library = true;
	lock_release(lock);
	return own_slot;
}

struct clock_task *library_vfork_parent(void)
{
	return own_slot && own_slot->process == KERNEL(getppid) ? own_slot : NULL;
}

/* Whether the clock may go on without an update, which it then has to allow for. */
static bool can_rest(const struct clock_task *self, int64_t *now_ns)
{
	int64_t offset_ns = page->offset_ns, real_ns = reading_real_ns();

	*now_ns = MAX(real_ns - offset_ns, page->latest_ns);
	/* A real clock only takes notes, and for those nobody is to wait. */
	if (!clock_departs(page) && page->lock && lock_holder(page) != KERNEL(gettid))
		return true;
	return real_ns < page->rests_until_ns && *now_ns < page->timers_due_ns &&
	       !(self && self->saw_outside) && reading_extend_lease(real_ns, offset_ns);
}

int64_t library_update(int64_t due_ns)
{
	struct clock_task *self = library_self();
	struct lock lock;
	int64_t now_ns;

	if (can_rest(self, &now_ns))
		return now_ns;
	/* Its holder is stopped, and is not to put the clock back when it goes on. */
	if (!lock_page(page, &lock)) {
		raise_to(&page->latest_ns, now_ns);
		return now_ns;
	}
	if (!can_rest(self, &now_ns))
		now_ns = account_update(page, self, due_ns);
	lock_release(lock);
	return now_ns;
}

int64_t library_cost_starts(void)
{
	return clock_corrects(page) ? kernel_clock_ns(CLOCK_THREAD_CPUTIME_ID) : -1;
}

void library_cost_ends(int64_t start_ns)
{
	struct clock_task *self = library_self();
	struct lock lock;

	if (start_ns < 0 || !self || !lock_page(page, &lock))
		return;
	int64_t spent_ns =
		kernel_clock_ns(CLOCK_THREAD_CPUTIME_ID) - MAX(start_ns, self->counted.run_ns);

	self->counted.run_ns += spent_ns;
	self->excused_ns += spent_ns;
	lock_release(lock);
}

static void find_all_next(void)
{
	extern struct next __start_lull_next[] __attribute__((visibility("hidden")));
	extern struct next __stop_lull_next[] __attribute__((visibility("hidden")));

	for (struct next *next = __start_lull_next; next < __stop_lull_next; next++)
		library_find(next);
}

/* The slot may be from before exec, and even another thread's. */
static void enter_program(void)
{
	struct clock_task *self = library_self();
	struct lock lock;

	if (!self || !lock_page(page, &lock))
		return;
	self->counted.run_ns = MIN(self->counted.run_ns, kernel_clock_ns(CLOCK_THREAD_CPUTIME_ID));
	self->wait.alarm_ns = 0;
	self->wait.is_inside = false;
	self->is_ending = false;
	page->totals.processes++;
	lock_release(lock);
}

__attribute__((constructor)) static void start_library(void)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const char *program = (const char *)getauxval(AT_EXECFN);
	int before = errno;
	int64_t start_ns = attached() ? library_cost_starts() : -1;

	has_started = true;
	find_all_next();
	readings_start();
	if (page) {
		enter_program();
		events_start_program(program);
		signal_timers_after_exec(false);
		if (page->settings.inspects)
			inspect_program(program);
		programs_forget(page, program);
		programs_hide_clock(environ, page_path);
		library_cost_ends(start_ns);
		pacing_start_thread();
	}
	errno = before;
}

__attribute__((destructor)) static void end_library(void)
{
	tasks_end(true);
}
