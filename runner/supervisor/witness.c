#include "supervisor/witness.h"

#include "base/clock.h"
#include "base/mem.h"
#include "judge/constants.h"
#include "judge/stats.h"
#include "kernel/task.h"

#include <math.h>
#include <sys/param.h>

/* Every x86-64 core with SMT does 3 additions a cycle or more, and a multiplication takes 3. */
#define LEAST_WIDTH 8.7

enum {
	BURSTS = 3,
	CORES_READ = 8,
	CALIBRATION_READINGS = 150,
	PASSES = 64,
	ADDITIONS = 96 * PASSES * 2,
	MULTIPLICATIONS = 16 * PASSES,
};

#ifdef __x86_64__
static void multiply(void)
{
	uint64_t product = 3, passes = PASSES;

	__asm__ volatile(".p2align 6\n1:.rept 16\nimul %0,%0\n.endr\ndec %1\njnz 1b"
			 : "+r"(product), "+r"(passes)::"cc");
}

static void add(void)
{
	uint64_t sums[6] = {0}, term = 3, passes = 2 * PASSES;

	__asm__ volatile(".p2align 6\n1:.rept 16\nadd %7,%0\nadd %7,%1\nadd %7,%2\nadd %7,%3\n"
			 "add %7,%4\nadd %7,%5\n.endr\ndec %6\njnz 1b"
			 : "+&r"(sums[0]), "+&r"(sums[1]), "+&r"(sums[2]), "+&r"(sums[3]),
			   "+&r"(sums[4]), "+&r"(sums[5]), "+&r"(passes)
			 : "r"(term)
			 : "cc");
}

/* How many independent additions the core completes in the time of one multiplication, so that the
 * clock's frequency cancels out. */
static double read_width(struct witness *witness)
{
	double chain_ns = INFINITY, wide_ns[BURSTS];
	double *best = witness->best_widths;

	add();
	for (int i = 0; i < BURSTS; i++) {
		int64_t start = clock_now_ns();

		multiply();
		int64_t middle = clock_now_ns();

		add();
		wide_ns[i] = (double)(clock_now_ns() - middle);
		chain_ns = fmin(chain_ns, (double)(middle - start));
	}
	stats_sort(wide_ns, BURSTS);
	if (!(chain_ns > 0 && wide_ns[0] > 0))
		return NAN;
	double scale = chain_ns * ADDITIONS / MULTIPLICATIONS;

	/* A slow chain is an interrupt or a change of frequency, not a wide core. */
	witness->chain_ns =
		witness->chain_ns ? fmin(witness->chain_ns * 1.001, chain_ns) : chain_ns;
	if (chain_ns < witness->chain_ns * 1.02)
		best[0] = fmax(best[0], scale / wide_ns[0]);
	stats_sort(best, COUNT_OF(witness->best_widths));
	return scale / wide_ns[BURSTS / 2];
}
#else
static double read_width(struct witness *witness)
{
	(void)witness;
	return NAN;
}
#endif

void witness_calibrate(struct witness *witness)
{
	for (int i = 0; i < CALIBRATION_READINGS; i++)
		read_width(witness);
}

bool witness_read_core(struct witness *witness, struct core_readings *readings)
{
	double width = read_width(witness);
	double share = fmin(width / fmax(witness->best_widths[0], LEAST_WIDTH), 1);

	if (isnan(width))
		return true;
	readings->share_sum += share;
	readings->count++;
	readings->own += share >= OWN_CORE_SPEED;
	return share >= OWN_CORE_SPEED;
}

void witness_read_cores(struct witness *witness, const cpu_set_t *cpus,
			struct core_readings *readings)
{
	int count = MIN(CPU_COUNT(cpus), CORES_READ);

	for (int i = 0; i < count; i++) {
		task_pin(0, cpus_nth(cpus, i));
		witness_read_core(witness, readings);
	}
	sched_setaffinity(0, sizeof(*cpus), cpus);
}

void witness_await_cores(struct witness *witness, const cpu_set_t *cpus, int64_t patience_ns)
{
	int64_t until_ns = clock_now_ns() + patience_ns;

	/* A sibling that works in bursts leaves gaps that are too short for a launch. */
	for (unsigned needed = 1; clock_now_ns() < until_ns; clock_sleep_ns(5 * NS_PER_MS)) {
		struct core_readings cores = {0};

		witness_read_cores(witness, cpus, &cores);
		needed = cores.own == cores.count ? needed - 1 : OWN_CORE_READINGS;
		if (!needed)
			return;
	}
}
