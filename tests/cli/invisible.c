/* Checks that hold on an idle machine's real clock, and must on each of lull's whatever the load.
 * Usage: invisible [CHECK]. It names those that fail. */
#define _GNU_SOURCE 1
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MS 1000000L

static long now_ns(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static void work(long ns)
{
	for (long end = now_ns(CLOCK_THREAD_CPUTIME_ID) + ns;
	     now_ns(CLOCK_THREAD_CPUTIME_ID) < end;)
		;
}

static int status_of(pid_t child)
{
	int status = -1;

	waitpid(child, &status, 0);
	return status;
}

static int entries_of(const char *folder)
{
	DIR *entries = opendir(folder);
	int count = 0;

	while (entries && readdir(entries))
		count++;
	return entries && closedir(entries) == 0 ? count : -1;
}

static void ignore(int number)
{
	(void)number;
}

static bool has_only_its_own_threads_and_descriptors(void)
{
	int descriptors = entries_of("/proc/self/fd");

	errno = 1234;
	signal(SIGALRM, ignore);
	ualarm(1000, 1000);
	while (usleep(1500) == 0)
		;
	bool was_interrupted = errno == EINTR;

	ualarm(0, 0);
	errno = 1234;
	usleep(100);
	return was_interrupted && errno == 1234 && !dlerror() && !getenv("LD_PRELOAD") &&
	       entries_of("/proc/self/task") == 3 && entries_of("/proc/self/fd") == descriptors;
}

static bool an_alarm_stays_with_its_process(void)
{
	pid_t child = fork();

	if (child == 0) {
		ualarm(20000, 0);
		execl("/no/such/program", "", NULL);
		if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0)
			_exit(alarm(0) != 0);
		if (status_of(-1) == 0)
			fexecve(open("/bin/sleep", O_RDONLY), (char *[]){"sleep", "9", NULL},
				environ);
		_exit(0);
	}
	return status_of(child) == SIGALRM;
}

static void *sleep_long(void *unused)
{
	sleep(9);
	return unused;
}

static bool an_alarm_outlives_the_first_thread(void)
{
	pid_t child = fork();
	pthread_t other;

	if (child == 0) {
		ualarm(20000, 0);
		pthread_create(&other, NULL, sleep_long, NULL);
		pthread_exit(NULL);
	}
	return status_of(child) == SIGALRM;
}

static bool a_timer_counts_its_overruns(void)
{
	struct sigevent event = {.sigev_signo = SIGRTMIN, .sigev_value.sival_int = 7};
	siginfo_t info;
	sigset_t set;
	timer_t timer;

	sigemptyset(&set);
	sigaddset(&set, SIGRTMIN);
	sigprocmask(SIG_BLOCK, &set, NULL);
	long start_ns = now_ns(CLOCK_MONOTONIC);

	timer_create(CLOCK_MONOTONIC, &event, &timer);
	timer_settime(timer, 0, &(struct itimerspec){{0, 10 * MS}, {0, 10 * MS}}, NULL);
	work(35 * MS);
	now_ns(CLOCK_MONOTONIC);
	sigwaitinfo(&set, &info);
	int overruns = timer_getoverrun(timer);

	return info.si_code == SI_TIMER && info.si_value.sival_int == 7 && overruns >= 2 &&
	       overruns < (now_ns(CLOCK_MONOTONIC) - start_ns) / (10 * MS);
}

static bool a_timerfd_is_shared_and_never_early(void)
{
	int fd = timerfd_create(CLOCK_MONOTONIC, 0), epoll = epoll_create1(0);
	struct epoll_event event = {.events = EPOLLIN | EPOLLET};
	long start_ns = now_ns(CLOCK_MONOTONIC);
	uint64_t expiries = 0;

	epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event);
	timerfd_settime(fd, 0, &(struct itimerspec){{0, 30 * MS}, {0, 30 * MS}}, NULL);
	work(20 * MS);
	if (epoll_wait(epoll, &event, 1, 9000) != 1 || read(fd, &expiries, 8) != 8 ||
	    now_ns(CLOCK_MONOTONIC) - start_ns < (long)expiries * 30 * MS)
		return false;
	if (fork() == 0)
		_exit(timerfd_settime(fd, 0, &(struct itimerspec){0}, NULL));
	return status_of(-1) == 0 && poll(&(struct pollfd){fd, POLLIN, 0}, 1, 50) == 0;
}

static void reap_strays(int number)
{
	while (waitpid(-1, NULL, WNOHANG) > 0)
		(void)number;
}

static bool a_wait_reaps_before_a_handler(void)
{
	char state[64] = "", path[64];

	snprintf(path, sizeof(path), "/proc/%d/wchan", getpid());
	signal(SIGCHLD, reap_strays);
	pid_t child = fork();

	/* The child ends once its parent waits, or that cannot be seen. */
	for (int tries = 0; !child && tries < 500 && !strstr(state, "do_wait"); tries++) {
		int fd = open(path, O_RDONLY);

		if (usleep(1000) < 0 || read(fd, state, sizeof(state) - 1) < 0 || close(fd) < 0)
			break;
	}
	if (!child)
		_exit(7);
	return status_of(child) == 7 << 8;
}

static bool select_reads_no_more_than_the_kernel(void)
{
	long size = sysconf(_SC_PAGESIZE);
	char *pages =
		mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	mprotect(pages + size, size, PROT_NONE);
	return select(1 << 15, (fd_set *)(pages + size - 128), NULL, NULL,
		      &(struct timeval){0, 1000}) == 0;
}

static bool a_stopped_process_holds_nothing_up(void)
{
	pid_t child = fork();
	long latest_ns = 0;

	while (!child) /* NOLINT(bugprone-infinite-loop): it is killed */
		usleep(1);
	for (int i = 0; i < 20 && latest_ns >= 0; i++) {
		usleep(300);
		kill(child, SIGSTOP);
		waitpid(child, NULL, WUNTRACED);
		latest_ns = now_ns(CLOCK_MONOTONIC) >= latest_ns ? now_ns(CLOCK_MONOTONIC) : -1;
		kill(child, SIGCONT);
	}
	kill(child, SIGKILL);
	return status_of(child) == SIGKILL && latest_ns > 0;
}

static bool a_priority_futex_waits_its_time(void)
{
	int word = getppid();

	work(20 * MS);
	long until_ns = now_ns(CLOCK_REALTIME) + 10 * MS;
	struct timespec until = {until_ns / (1000 * MS), until_ns % (1000 * MS)};

	return syscall(SYS_futex, &word, FUTEX_LOCK_PI, 0, &until) < 0 && errno == ETIMEDOUT &&
	       now_ns(CLOCK_REALTIME) >= until_ns;
}

static long time_of(int fd)
{
	struct stat status = {0};

	fstat(fd, &status);
	return status.st_mtim.tv_sec * 1000 * MS + status.st_mtim.tv_nsec;
}

static bool file_times_follow_the_clock(void)
{
	work(20 * MS);
	int older = fileno(tmpfile());

	usleep(50000);
	int newer = fileno(tmpfile());
	long newer_ns = time_of(newer), read_ns = now_ns(CLOCK_REALTIME);
	struct timespec own = {read_ns / (1000 * MS), read_ns % (1000 * MS)};

	if (time_of(older) >= newer_ns || newer_ns > read_ns + MS || time_of(newer) != newer_ns)
		return false;
	return futimens(older, (struct timespec[]){own, own}) == 0 && time_of(older) == read_ns;
}

static bool a_shell_command_has_the_same_clock(void)
{
	long read_ns = 0;

	work(20 * MS);
	usleep(30000);
	long before_ns = now_ns(CLOCK_REALTIME);
	FILE *date = popen("date '+%s%N'", "r"); /* NOLINT(cert-env33-c) */

	return date && fscanf(date, "%ld", &read_ns) == 1 && pclose(date) == 0 &&
	       before_ns <= read_ns && read_ns <= now_ns(CLOCK_REALTIME);
}

static void *drain(void *ends)
{
	char bytes[4096];

	while (read(*(int *)ends, bytes, sizeof(bytes)) > 0)
		;
	return NULL;
}

static bool a_long_write_is_whole(void)
{
	static char bytes[1 << 20];
	pthread_t reader;
	int ends[2];

	return pipe(ends) == 0 && pthread_create(&reader, NULL, drain, ends) == 0 &&
	       write(ends[1], bytes, sizeof(bytes)) == sizeof(bytes) && close(ends[1]) == 0 &&
	       pthread_join(reader, NULL) == 0;
}

/* Each of these lasts for many turns of pacing. */
static bool a_long_copy_is_whole(void)
{
	static char bytes[16 << 20];
	const long size = sizeof(bytes);
	int zero = open("/dev/zero", O_RDONLY);
	int from = memfd_create("from", 0), to = memfd_create("to", 0);

	return pread(zero, bytes, size, 0) == size &&
	       preadv(zero, &(struct iovec){bytes, size}, 1, 0) == size &&
	       syscall(SYS_read, zero, bytes, size) == size && write(from, bytes, size) == size &&
	       copy_file_range(from, &(loff_t){0}, to, NULL, size, 0) == size &&
	       syscall(SYS_copy_file_range, from, &(loff_t){0}, to, NULL, size, 0) == size;
}

#define CHECK(name)                                                                                \
	{                                                                                          \
#name, name                                                                        \
	}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		bool (*holds)(void);
	} checks[] = {
		CHECK(has_only_its_own_threads_and_descriptors),
		CHECK(an_alarm_stays_with_its_process),
		CHECK(an_alarm_outlives_the_first_thread),
		CHECK(a_timer_counts_its_overruns),
		CHECK(a_timerfd_is_shared_and_never_early),
		CHECK(a_wait_reaps_before_a_handler),
		CHECK(select_reads_no_more_than_the_kernel),
		CHECK(a_stopped_process_holds_nothing_up),
		CHECK(a_priority_futex_waits_its_time),
		CHECK(file_times_follow_the_clock),
		CHECK(a_shell_command_has_the_same_clock),
		CHECK(a_long_write_is_whole),
		CHECK(a_long_copy_is_whole),
	};
	int failures = 0;

	for (size_t i = 0; i < sizeof(checks) / sizeof(*checks); i++) {
		if (argc > 1 && strcmp(argv[1], checks[i].name) != 0)
			continue;
		pid_t child = fork();

		if (child == 0)
			_exit(!checks[i].holds());
		if (status_of(child) != 0)
			failures += dprintf(STDOUT_FILENO, "%s\n", checks[i].name) > 0;
	}
	return failures;
}
