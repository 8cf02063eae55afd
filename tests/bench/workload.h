/* Fixed work: a chain of dependent multiplications, which the compiler cannot shorten. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include <stdint.h>

static inline void work(long steps)
{
	uint64_t state = 1;

	for (long i = 0; i < steps; i++) {
		state = state * 6364136223846793005U + 1;
		__asm__ volatile("" : "+r"(state));
	}
}

#endif
