/* lull.h: times a region inside a test and reports it to lull, with the kernel's evidence of
 * interference. Header-only, for C11 and C++11 or later on Linux.
 *
 *     struct lull_region region;
 *
 *     lull_begin(&region, "kernel");
 *     ...the work, on any number of threads...
 *     lull_end(&region);
 *
 * Each pair prints one sample of `kernel` on stdout, so the test also runs without lull. Regions
 * may nest. Call both functions from one thread, outside any OpenMP parallel region. Names that
 * start with lull_private_ or end in an underscore are not part of the interface. */
#ifndef LULL_H
#define LULL_H

#include <dirent.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* libpfm4's header declares the same things, and the kernel's cannot follow it. */
#ifndef __PERFMON_PERF_EVENT_H__
#include <linux/perf_event.h>
#endif

/* The version of the line that lull_end prints. */
#define LULL_FORMAT_VERSION 1

/* A strict -std=c11 hides these two. */
#if !defined(__cplusplus) && !defined(_DEFAULT_SOURCE)
extern long syscall(long, ...);
#endif
#ifndef CLOCK_MONOTONIC
extern int clock_gettime(int, struct timespec *);
#endif

enum {
	LULL_MONOTONIC_ = 1,
	LULL_PROCESS_CPU_ = 2,
	LULL_THREAD_CPU_ = 3,
	LULL_EVENTS_ = 16,
	LULL_THREADS_ = 256 /* that can be counted; any number can be timed */
};

/* Totals over the threads of this process. */
struct lull_private_totals {
	int64_t delay_ns; /* -1: unknown */
	int threads;
	struct rusage usage;
};

struct lull_region {
	const char *name_;
	struct lull_private_totals before_;
	int64_t gap_ns_, cpu_ns_, start_ns_;
	int event_count_, descriptor_count_, lost_;
	int *descriptors_; /* a group of event_count_ for each thread */
};

static inline int64_t lull_private_clock(int clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* The next thread of /proc/self/task, or 0. */
static inline int lull_private_next_thread(DIR *threads)
{
	struct dirent *entry;

	while (threads && (entry = readdir(threads)))
		if (entry->d_name[0] != '.')
			return (int)strtol(entry->d_name, NULL, 10);
	return 0;
}

static inline void lull_private_read_totals(struct lull_private_totals *totals)
{
	DIR *threads = opendir("/proc/self/task");
	int thread;

	totals->delay_ns = 0;
	totals->threads = 0;
	while ((thread = lull_private_next_thread(threads))) {
		char path[64];
		long long delay_ns;
		FILE *file;

		snprintf(path, sizeof(path), "/proc/self/task/%d/schedstat", thread);
		if (!(file = fopen(path, "re")))
			continue;
		if (fscanf(file, "%*s %lld", &delay_ns) == 1) {
			totals->delay_ns += delay_ns;
			totals->threads++;
		}
		fclose(file);
	}
	if (threads)
		closedir(threads);
	if (!totals->threads)
		totals->delay_ns = -1;
	getrusage(RUSAGE_SELF, &totals->usage);
}

/* lull names the events to count in LULL_EVENTS, one a line:
 * NAME TYPE CONFIG CONFIG1 CONFIG2 EXCLUDE_USER EXCLUDE_KERNEL. Returns the next line, or NULL. */
static inline const char *lull_private_event(const char *line, char name[256],
					     struct perf_event_attr *event)
{
	unsigned long long config[3];
	unsigned type, no_user, no_kernel;
	int used = 0;

	if (!line || sscanf(line, "%255s %u %llu %llu %llu %u %u%n", name, &type, &config[0],
			    &config[1], &config[2], &no_user, &no_kernel, &used) != 7)
		return NULL;
	memset(event, 0, sizeof(*event));
	event->size = sizeof(*event);
	event->type = type;
	event->config = config[0];
	event->config1 = config[1];
	event->config2 = config[2];
	event->exclude_user = no_user != 0;
	event->exclude_kernel = event->exclude_hv = no_kernel != 0;
	event->inherit = event->exclude_guest = 1;
	event->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	return line + used;
}

static inline void lull_private_open_group(struct lull_region *region, int thread)
{
	const char *line = getenv("LULL_EVENTS");
	struct perf_event_attr event;
	char name[256];
	int leader = -1, count = 0;

	while (count < LULL_EVENTS_ && (line = lull_private_event(line, name, &event))) {
		int descriptor;

		event.disabled = !count;
		descriptor = (int)syscall(SYS_perf_event_open, &event, thread, -1, leader,
					  PERF_FLAG_FD_CLOEXEC);
		region->lost_ |= descriptor < 0;
		region->descriptors_[region->descriptor_count_++] = descriptor;
		if (!count++)
			leader = descriptor;
	}
	region->event_count_ = count;
}

/* Threads that exist get a group each; those started later inherit one. */
static inline void lull_private_open_counters(struct lull_region *region)
{
	DIR *threads = opendir("/proc/self/task");
	int thread, count = 0;

	region->descriptors_ = (int *)calloc((size_t)LULL_THREADS_ * LULL_EVENTS_, sizeof(int));
	while (region->descriptors_ && (thread = lull_private_next_thread(threads))) {
		if (count++ < LULL_THREADS_)
			lull_private_open_group(region, thread);
	}
	region->lost_ |= !count || count > LULL_THREADS_;
	if (threads)
		closedir(threads);
}

static inline void lull_private_switch_counters(const struct lull_region *region, unsigned request)
{
	int i;

	for (i = 0; i < region->descriptor_count_; i += region->event_count_)
		ioctl(region->descriptors_[i], request, 0);
}

/* Prints each count, or "-" for one that is partial or multiplexed, and closes the counters. */
static inline void lull_private_print_counters(struct lull_region *region)
{
	const char *line = getenv("LULL_EVENTS");
	struct perf_event_attr event;
	char name[256];
	int index, i;

	for (index = 0; (line = lull_private_event(line, name, &event)); index++) {
		unsigned long long total = 0;
		int lost = region->lost_ || index >= region->event_count_;

		for (i = index; !lost && i < region->descriptor_count_; i += region->event_count_) {
			uint64_t words[3] = {0, 0, 0}; /* count, time enabled, time running */

			lost = read(region->descriptors_[i], words, sizeof(words)) !=
				       (ssize_t)sizeof(words) ||
			       words[2] != words[1];
			total += words[0];
		}
		if (lost)
			printf(" %s=-", name);
		else
			printf(" %s=%llu", name, total);
	}
	for (i = 0; i < region->descriptor_count_; i++)
		if (region->descriptors_[i] >= 0)
			close(region->descriptors_[i]);
	free(region->descriptors_);
}

/* The counts that need no perf event, when lull asks for them. */
static inline void lull_private_print_usage(const struct rusage *from, const struct rusage *to)
{
	long minor_faults = to->ru_minflt - from->ru_minflt;
	long major_faults = to->ru_majflt - from->ru_majflt;
	long voluntary = to->ru_nvcsw - from->ru_nvcsw;
	long involuntary = to->ru_nivcsw - from->ru_nivcsw;

	printf(" vol=%ld invol=%ld", voluntary, involuntary);
	if (getenv("LULL_USAGE"))
		printf(" context-switches=%ld page-faults=%ld minor-faults=%ld major-faults=%ld",
		       voluntary + involuntary, minor_faults + major_faults, minor_faults,
		       major_faults);
}

/* The time that this thread has spent off the CPU, from an arbitrary origin. */
static inline int64_t lull_private_off_cpu_ns(void)
{
	int64_t cpu_ns = lull_private_clock(LULL_THREAD_CPU_);

	return lull_private_clock(LULL_MONOTONIC_) - cpu_ns;
}

/* Starts a region. `name` is a word of letters, digits, _ and -, and must last until lull_end. */
static inline void lull_begin(struct lull_region *region, const char *name)
{
	memset(region, 0, sizeof(*region));
	region->name_ = name;
	if (getenv("LULL_EVENTS"))
		lull_private_open_counters(region);
	region->gap_ns_ = -lull_private_off_cpu_ns();
	lull_private_read_totals(&region->before_);
	region->cpu_ns_ = lull_private_clock(LULL_PROCESS_CPU_);
	region->gap_ns_ += lull_private_off_cpu_ns();
	lull_private_switch_counters(region, PERF_EVENT_IOC_ENABLE);
	region->start_ns_ = lull_private_clock(LULL_MONOTONIC_);
	__asm__ __volatile__("" ::: "memory");
}

/* Ends the region, prints its sample and returns its length in seconds. */
static inline double lull_end(struct lull_region *region)
{
	struct lull_private_totals after;
	int64_t wall_ns, cpu_ns, delay_ns;

	__asm__ __volatile__("" ::: "memory");
	wall_ns = lull_private_clock(LULL_MONOTONIC_) - region->start_ns_;
	lull_private_switch_counters(region, PERF_EVENT_IOC_DISABLE);
	region->gap_ns_ -= lull_private_off_cpu_ns();
	cpu_ns = lull_private_clock(LULL_PROCESS_CPU_) - region->cpu_ns_;
	lull_private_read_totals(&after);
	region->gap_ns_ += lull_private_off_cpu_ns();
	if (region->gap_ns_ < 0)
		region->gap_ns_ = 0;

	printf("lull-region/%d %s wall=%lld cpu=%lld", LULL_FORMAT_VERSION, region->name_,
	       (long long)wall_ns, (long long)cpu_ns);
	/* A wait while the evidence was being read lies outside the region. A thread that ended
	 * took its delay with it, which leaves the total unknown. */
	delay_ns = after.delay_ns - region->before_.delay_ns;
	if (region->before_.delay_ns >= 0 && delay_ns >= 0 &&
	    after.threads >= region->before_.threads)
		printf(" delay=%lld",
		       (long long)(delay_ns > region->gap_ns_ ? delay_ns - region->gap_ns_ : 0));
	printf(" threads=%d", after.threads ? after.threads : 1);
	lull_private_print_usage(&region->before_.usage, &after.usage);
	lull_private_print_counters(region);
	printf(" end\n");
	return (double)wall_ns / 1e9;
}

#endif
