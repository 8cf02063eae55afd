#include "cli/bisect.h"

#include "cli/commands.h"
#include "record/result.h"

#include <stdio.h>
#include <string.h>

/* Of one test. Those further down outweigh those above. */
enum answer {
	ANSWER_NONE,
	ANSWER_GOOD,
	ANSWER_SKIP,
	ANSWER_BAD,
	ANSWER_STOP,
};

enum {
	STATUS_SKIP = 125,
	STATUS_STOP = 128,
};

static bool bisecting;
static enum answer answer;

int flag_bisect(const struct flag_use *use, struct error *err)
{
	(void)use;
	(void)err;
	bisecting = true;
	return 0;
}

void bisect_look_for_flag(int argc, char **argv)
{
	for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
		bisecting |= strcmp(argv[i], "--bisect") == 0;
}

static bool has_bounds(const struct result *result)
{
	for (size_t i = 0; i < result->measurement_count; i++)
		for (size_t j = 0; j < result->measurements[i].finding_count; j++)
			if (finding_has_bounds(&result->measurements[i].findings[j]))
				return true;
	return false;
}

/* Only a measurement blames a commit, or clears it. */
static enum answer answer_of(const struct result *result)
{
	if (result->code == CODE_UNRESOLVED || result->code == CODE_SKIPPED)
		return ANSWER_STOP;
	if (result->code == CODE_FAIL && result_was_judged(result))
		return ANSWER_BAD;
	if (result->code == CODE_PASS || result->code == CODE_FLAKYPASS)
		return has_bounds(result) ? ANSWER_GOOD : ANSWER_NONE;
	if (result->code == CODE_INCONCLUSIVE || (result->timing && code_is_failure(result->code)))
		return ANSWER_SKIP;
	return ANSWER_NONE;
}

void bisect_note_run(const struct run_record *run)
{
	for (size_t i = 0; i < run->count; i++)
		if (answer_of(&run->results[i]) > answer)
			answer = answer_of(&run->results[i]);
	if (answer == ANSWER_NONE)
		answer = ANSWER_STOP;
}

void bisect_note_broken_build(void)
{
	answer = ANSWER_SKIP;
}

int bisect_status(int usual)
{
	if (!bisecting || usual > STATUS_STOP || (answer == ANSWER_NONE && usual == STATUS_OK))
		return usual;
	if (answer == ANSWER_SKIP)
		return STATUS_SKIP;
	if (answer == ANSWER_GOOD || answer == ANSWER_BAD)
		return answer == ANSWER_GOOD ? STATUS_OK : STATUS_FAILED;
	fputs("lull: this says nothing of the commit, so --bisect stops the bisection\n", stderr);
	return STATUS_STOP;
}
