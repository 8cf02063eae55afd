/* The words that start a directive. */
#ifndef SCRIPT_KEYWORD_H
#define SCRIPT_KEYWORD_H

#include <stdbool.h>
#include <stddef.h>

#define KEYWORD_PREFIX "LULL-"

enum keyword {
	/* lit's, which count anywhere in a line */
	KEYWORD_RUN,
	KEYWORD_REDEFINE, /* before DEFINE, which it ends in */
	KEYWORD_DEFINE,
	KEYWORD_REQUIRES,
	KEYWORD_UNSUPPORTED,
	KEYWORD_XFAIL,
	KEYWORD_ALLOW_RETRIES,
	KEYWORD_END,
	/* lull's, which count as the first word of a comment or line: steps, */
	KEYWORD_MEASURE,
	KEYWORD_SNIPPET,
	/* their settings, */
	KEYWORD_EXPECT,
	KEYWORD_VALIDATE,
	KEYWORD_BASELINE,
	KEYWORD_REPEAT,
	KEYWORD_WARMUP,
	KEYWORD_TRIM,
	KEYWORD_SAMPLES,
	KEYWORD_PREPARE,
	KEYWORD_CLEANUP,
	KEYWORD_SERVICE,
	KEYWORD_READY,
	KEYWORD_FOR,
	/* and the settings of a whole test */
	KEYWORD_CPUS,
	KEYWORD_LOCK,
	KEYWORD_TIMING_SENSITIVE,
	KEYWORD_COUNT,
};

/* Sets of keywords. */
#define KEYWORD_BIT(keyword) (1U << (keyword))
#define KEYWORD_RANGE(first, last) (KEYWORD_BIT((last) + 1) - KEYWORD_BIT(first))
#define LULL_KEYWORDS KEYWORD_RANGE(KEYWORD_MEASURE, KEYWORD_TIMING_SENSITIVE)
#define CONDITION_KEYWORDS KEYWORD_RANGE(KEYWORD_REQUIRES, KEYWORD_XFAIL)
#define DEFINITION_KEYWORDS KEYWORD_RANGE(KEYWORD_REDEFINE, KEYWORD_DEFINE)
#define STEP_KEYWORDS KEYWORD_RANGE(KEYWORD_MEASURE, KEYWORD_SNIPPET)
#define STEP_SETTING_KEYWORDS KEYWORD_RANGE(KEYWORD_EXPECT, KEYWORD_FOR)
#define FIXTURE_KEYWORDS KEYWORD_RANGE(KEYWORD_PREPARE, KEYWORD_READY)
#define TEST_SETTING_KEYWORDS KEYWORD_RANGE(KEYWORD_CPUS, KEYWORD_TIMING_SENSITIVE)
#define COMMAND_KEYWORDS                                                                           \
	(KEYWORD_BIT(KEYWORD_RUN) | KEYWORD_BIT(KEYWORD_MEASURE) | KEYWORD_BIT(KEYWORD_BASELINE) | \
	 FIXTURE_KEYWORDS)

static inline bool keyword_in(enum keyword keyword, unsigned set)
{
	return KEYWORD_BIT(keyword) & set;
}

/* Without the colon or full stop that ends it. */
const char *keyword_name(enum keyword keyword);
char keyword_terminator(enum keyword keyword);

/* The keyword with exactly this name, or KEYWORD_COUNT. */
enum keyword keyword_find(const char *name, size_t length);

#endif
