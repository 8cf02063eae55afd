/* A loop of exactly two instructions a turn, one of them a branch. */
#ifndef COUNTDOWN_H
#define COUNTDOWN_H

static inline void count_down(unsigned long turns)
{
#if defined(__x86_64__)
	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#else
	__asm__ volatile("1: sub %0, %0, 1; cbnz %0, 1b" : "+r"(turns));
#endif
}

#endif
