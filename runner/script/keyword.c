#include "script/keyword.h"

#include <string.h>

static const char *const names[KEYWORD_COUNT] = {
	[KEYWORD_RUN] = "RUN",
	[KEYWORD_REDEFINE] = "REDEFINE",
	[KEYWORD_DEFINE] = "DEFINE",
	[KEYWORD_REQUIRES] = "REQUIRES",
	[KEYWORD_UNSUPPORTED] = "UNSUPPORTED",
	[KEYWORD_XFAIL] = "XFAIL",
	[KEYWORD_ALLOW_RETRIES] = "ALLOW_RETRIES",
	[KEYWORD_END] = "END",
	[KEYWORD_MEASURE] = "MEASURE",
	[KEYWORD_SNIPPET] = "SNIPPET",
	[KEYWORD_EXPECT] = "EXPECT",
	[KEYWORD_VALIDATE] = "VALIDATE",
	[KEYWORD_BASELINE] = "BASELINE",
	[KEYWORD_REPEAT] = "REPEAT",
	[KEYWORD_WARMUP] = "WARMUP",
	[KEYWORD_TRIM] = "TRIM",
	[KEYWORD_SAMPLES] = "SAMPLES",
	[KEYWORD_PREPARE] = "PREPARE",
	[KEYWORD_CLEANUP] = "CLEANUP",
	[KEYWORD_SERVICE] = "SERVICE",
	[KEYWORD_READY] = "READY",
	[KEYWORD_FOR] = "FOR",
	[KEYWORD_CPUS] = "CPUS",
	[KEYWORD_LOCK] = "LOCK",
	[KEYWORD_TIMING_SENSITIVE] = "TIMING-SENSITIVE",
};

const char *keyword_name(enum keyword keyword)
{
	return names[keyword];
}

char keyword_terminator(enum keyword keyword)
{
	return keyword == KEYWORD_END || keyword == KEYWORD_TIMING_SENSITIVE ? '.' : ':';
}

enum keyword keyword_find(const char *name, size_t length)
{
	enum keyword keyword = 0;

	while (keyword < KEYWORD_COUNT && (strlen(keyword_name(keyword)) != length ||
					   memcmp(keyword_name(keyword), name, length) != 0))
		keyword++;
	return keyword;
}
