/* cmocka with the headers it needs, and a seeded generator for property tests. */
#ifndef TESTS_TESTING_H
#define TESTS_TESTING_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define CMOCKA_DISABLE_DEPRECATION_WARNINGS  /* of what cmocka 1 has no replacement for */
#define CMOCKA_DISABLE_DEPRECTATION_WARNINGS /* as 2.0.1 spells it */
#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_near(actual, expected, tolerance)                                                   \
	do {                                                                                       \
		double got = (actual), wanted = (expected);                                        \
		if (!(got == wanted || fabs(got - wanted) <= (tolerance)))                         \
			fail_msg("%s is %.12g, not %.12g", #actual, got, wanted);                  \
	} while (0)

#define assert_contains(text, part)                                                                \
	do {                                                                                       \
		const char *whole = (text);                                                        \
		if (!whole || !strstr(whole, part))                                                \
			fail_msg("'%s' lacks '%s'", whole ? whole : "(null)", part);               \
	} while (0)

/* A 64-bit linear congruential generator; the high bits are the good ones. */
static inline uint32_t random_next(uint64_t *seed)
{
	*seed = *seed * 6364136223846793005U + 1442695040888963407U;
	return (uint32_t)(*seed >> 32);
}

static inline uint32_t random_below(uint64_t *seed, uint32_t limit)
{
	return (uint32_t)(((uint64_t)random_next(seed) * limit) >> 32);
}

/* Above 0 and below 1. */
static inline double random_fraction(uint64_t *seed)
{
	return (random_next(seed) + 0.5) / 4294967296.0;
}

#endif
