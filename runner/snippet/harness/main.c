/* The program that measures a snippet, built with kernels.S. Usage: snippet [TYPE CONFIG]...,
 * where each pair is the perf encoding of the cycle counter of one kind of core.
 *
 * A kernel's long form minus its short form is the cost of the extra copies alone. Without a cycle
 * counter that cost is a time, and is divided by that of a chain of one-cycle additions.
 *
 * An interrupt, a preemption or a busy SMT sibling only adds to a timing, and each timing takes a
 * few microseconds, so some escape them and only the least counts. The kernels alternate, so all
 * see the highest clock frequency. Timings are dealt to lanes, each of which gives one reading;
 * while the lanes disagree, some have not seen an undisturbed timing yet, and the work goes on. */
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Infinite. Each test compiles this file, and math.h would add a fifth to that time. */
#define UNKNOWN __builtin_inf()

enum {
	SCRATCH_WORDS = (1 << 20) / sizeof(void *),
	LANES = 7, /* the highest and the lowest are not printed */
	STAGE_NS = 4000000,
	LEAST_STAGES = 3,
	MOST_STAGES = 10,
	AGREEMENT_PERMILLE = 12,
	SPAN_NS = 2000, /* of a short kernel, at least */
	SPAN_CLOCK_STEPS = 100,
	COARSEST_CLOCK_NS = 20000,
};

enum form {
	CHAIN,
	LOOP,
	DUPLICATE,
	FORMS
};

/* Memory that the snippet asks for: `pattern` repeats to fill it. */
struct mapping {
	char *address;
	uint64_t size, pattern_size;
	unsigned char pattern[64];
};

typedef void kernel(uint64_t iterations);

kernel lull_chain_short, lull_chain_long, lull_loop_short, lull_loop_long, lull_duplicate_short,
	lull_duplicate_long;
extern const uint64_t lull_copies[FORMS];
extern const struct mapping lull_mappings[]; /* the last has no size */
_Alignas(4096) void *lull_scratch[SCRATCH_WORDS];

static kernel *const kernels[FORMS][2] = {
	{lull_chain_short, lull_chain_long},
	{lull_loop_short, lull_loop_long},
	{lull_duplicate_short, lull_duplicate_long},
};

struct bench {
	int counter;                /* or -1, to use the clock */
	uint64_t iterations[FORMS]; /* 0 for a form that is left out */
};

static bool prepare_memory(void)
{
	for (size_t i = 0; i < SCRATCH_WORDS; i++)
		lull_scratch[i] = &lull_scratch[i];
	for (const struct mapping *map = lull_mappings; map->size; map++) {
		if (mmap(map->address, map->size, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
			 0) != map->address) {
			fprintf(stderr,
				"cannot map the snippet's memory at %p; choose a free address that "
				"is a multiple of %ld and at least vm.mmap_min_addr\n",
				(void *)map->address, sysconf(_SC_PAGESIZE));
			return false;
		}
		for (uint64_t i = 0; i < map->size; i++)
			map->address[i] = (char)map->pattern[i % map->pattern_size];
	}
	return true;
}

static int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static int64_t clock_step_ns(void)
{
	int64_t least = INT64_MAX;

	for (int i = 0; i < 50; i++) {
		int64_t start = now_ns(), step;

		while ((step = now_ns() - start) == 0)
			;
		if (step < least)
			least = step;
	}
	return least;
}

static int open_counter(const char *type, const char *config)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = strtoul(type, NULL, 10),
		.config = strtoull(config, NULL, 10),
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.exclude_guest = 1,
	};

	return (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
}

static double clock_cost(kernel *run, uint64_t iterations)
{
	int64_t start = now_ns();

	run(iterations);
	return (double)(now_ns() - start);
}

/* UNKNOWN unless the counter ran all the time. */
static double counter_cost(int counter, kernel *run, uint64_t iterations)
{
	struct {
		uint64_t count, enabled, running;
	} start, end;

	if (read(counter, &start, sizeof(start)) != sizeof(start))
		return UNKNOWN;
	run(iterations);
	if (read(counter, &end, sizeof(end)) != sizeof(end) || end.count <= start.count ||
	    end.enabled - start.enabled != end.running - start.running)
		return UNKNOWN;
	return (double)(end.count - start.count);
}

/* The counter that runs on this core, or -1. Another kind of core's opens too, but stands still. */
static int find_counter(char **pairs, int count)
{
	for (; count >= 2; count -= 2, pairs += 2) {
		int counter = open_counter(pairs[0], pairs[1]);

		if (count == 2 || counter_cost(counter, lull_chain_short, 1) < UNKNOWN)
			return counter;
		close(counter);
	}
	return -1;
}

static double lower(double a, double b)
{
	return a < b ? a : b;
}

/* How many iterations take about span_ns. */
static uint64_t iterations_for(kernel *run, double span_ns)
{
	for (uint64_t iterations = 1;; iterations *= 4) {
		double least = UNKNOWN;

		for (int i = 0; i < 5; i++)
			least = lower(least, clock_cost(run, iterations));
		if (least >= span_ns / 2)
			return (uint64_t)((double)iterations * span_ns / least) + 1;
	}
}

static void choose_iterations(struct bench *bench, double span_ns)
{
	bench->iterations[CHAIN] = iterations_for(lull_chain_short, span_ns);
	bench->iterations[LOOP] = iterations_for(lull_loop_short, span_ns);
	/* Where one iteration fills the span, the loop's cost is lost in it, and the longer
	 * duplicate form would only leave time for fewer timings. */
	if (bench->iterations[LOOP] > 1)
		bench->iterations[DUPLICATE] = iterations_for(lull_duplicate_short, span_ns);
}

/* Lowers the least cost of each kernel in a lane. */
static void time_kernels(const struct bench *bench, double least[FORMS][2])
{
	for (int i = 0; i < 2 * FORMS; i++) {
		kernel *run = kernels[i / 2][i % 2];
		uint64_t iterations = bench->iterations[i / 2];

		if (!iterations)
			continue;
		run(1); /* brings its code back into the caches */

		double cost = bench->counter < 0 ? clock_cost(run, iterations)
						 : counter_cost(bench->counter, run, iterations);

		least[i / 2][i % 2] = lower(least[i / 2][i % 2], cost);
	}
}

/* UNKNOWN when the timings allow no figure. */
static double cost_of_pass(const struct bench *bench, double least[FORMS][2], enum form form)
{
	double extra = least[form][1] - least[form][0];

	return extra > 0 ? extra / (double)(bench->iterations[form] * lull_copies[form]) : UNKNOWN;
}

static int compare_doubles(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* Fills in each lane's cycles for one pass, in rising order. */
static void read_lanes(const struct bench *bench, double least[LANES][FORMS][2], enum form form,
		       double *cycles)
{
	for (int lane = 0; lane < LANES; lane++) {
		double cycle = bench->counter < 0 ? cost_of_pass(bench, least[lane], CHAIN) : 1;

		cycles[lane] =
			cycle < UNKNOWN ? cost_of_pass(bench, least[lane], form) / cycle : UNKNOWN;
	}
	qsort(cycles, LANES, sizeof(*cycles), compare_doubles);
}

static bool report_latency(const struct bench *bench)
{
	double least[LANES][FORMS][2], loop[LANES], duplicate[LANES];
	const double *best = loop;

	for (int i = 0; i < LANES * FORMS; i++)
		least[i / FORMS][i % FORMS][0] = least[i / FORMS][i % FORMS][1] = UNKNOWN;
	for (int stage = 1; stage <= MOST_STAGES; stage++) {
		int64_t end = now_ns() + STAGE_NS;

		do {
			for (int lane = 0; lane < LANES; lane++)
				time_kernels(bench, least[lane]);
		} while (now_ns() < end);
		read_lanes(bench, least, LOOP, loop);
		read_lanes(bench, least, DUPLICATE, duplicate);
		best = duplicate[LANES / 2] < loop[LANES / 2] ? duplicate : loop;
		if (stage >= LEAST_STAGES &&
		    best[LANES - 2] - best[1] < best[1] * AGREEMENT_PERMILLE / 1000)
			break;
	}
	if (best[LANES - 2] == UNKNOWN)
		return false;
	for (int lane = 1; lane < LANES - 1; lane++)
		printf("lull-sample: latency %.4f cycles\n", best[lane]);
	return true;
}

int main(int argc, char **argv)
{
	struct bench bench = {.counter = find_counter(argv + 1, argc - 1)};
	int64_t step_ns = clock_step_ns();

	if (!prepare_memory())
		return 1;
	if (step_ns > COARSEST_CLOCK_NS) {
		puts("lull-sample: latency unknown: the clock is too coarse");
		return 0;
	}
	choose_iterations(&bench, step_ns * SPAN_CLOCK_STEPS > SPAN_NS
					  ? (double)(step_ns * SPAN_CLOCK_STEPS)
					  : SPAN_NS);
	if (bench.counter >= 0 && report_latency(&bench))
		return 0;
	bench.counter = -1;
	/* A broken record, which lull counts: no verdict rests on this process. */
	if (!report_latency(&bench))
		puts("lull-sample: latency unknown: more copies took no longer");
	return 0;
}
