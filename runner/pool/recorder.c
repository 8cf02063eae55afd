#include "pool/recorder.h"

#include "base/clock.h"
#include "pool/cases.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
	WHOLE_LOG_BYTES = 8 << 20, /* for the tests that failed, and as much for the others */
	LOG_TAIL_BYTES = 2048,     /* kept of each log after that */
};

void recorder_open(struct recorder *recorder, size_t count)
{
	recorder->run->results = xcalloc(count, sizeof(*recorder->run->results));
	recorder->run->count = count;
	recorder->run->started_unix_s = seconds_of(clock_read_ns(CLOCK_REALTIME));
	for (size_t i = 0; i < count; i++)
		recorder->selected += !recorder->tests[i].excluded;
	recorder->owed = recorder->selected * MAX(recorder->options->stress, 1);
}

void recorder_announce(struct recorder *recorder, unsigned jobs)
{
	recorder->run->jobs = jobs;
	console_begin(recorder->console, recorder->shown, recorder->owed,
		      recorder->options->stress ? recorder->owed : recorder->run->count, jobs);
}

static void name_result(const struct recorder *recorder, size_t index, struct result *result)
{
	const struct test *test = &recorder->tests[index];

	result->suite = xstrdup(test->config->suite->name);
	result->path = xstrdup(test->path);
	result->file = recorder->options->test.plan ? NULL : test_source(test);
}

static void ration_log(size_t *kept_bytes, char **log)
{
	char *whole = *log;
	size_t length = whole ? strlen(whole) : 0;

	*kept_bytes += length;
	if (*kept_bytes <= WHOLE_LOG_BYTES || length <= LOG_TAIL_BYTES)
		return;
	*log = xasprintf("[... left out, since the run's logs passed %d MiB ...]\n%s",
			 WHOLE_LOG_BYTES >> 20, whole + length - LOG_TAIL_BYTES);
	free(whole);
}

/* The console has had them whole; the reports get no more than memory should hold. */
static void ration_logs(struct recorder *recorder, struct result *result)
{
	size_t *kept_bytes =
		&recorder->log_bytes[result_fails(result, recorder->options->strictness)];

	ration_log(kept_bytes, &result->output);
	for (size_t i = 0; i < result->attempt_count; i++)
		ration_log(kept_bytes, &result->attempts[i].output);
}

bool recorder_enter(struct recorder *recorder, size_t test, struct result *result)
{
	struct result *entry = &recorder->run->results[test];
	unsigned runs = recorder->options->stress;

	name_result(recorder, test, result);
	recorder->owed--;
	recorder->failures += result_fails(result, recorder->options->strictness);
	if (result_ran(result) || result_was_stopped(result))
		console_result(recorder->console, recorder->shown, result);
	if (!runs) {
		ration_logs(recorder, result);
		*entry = *result;
		return false;
	}
	bool ran = result_ran(result);

	result_fold(entry, result);
	if (!ran)
		recorder->owed -= runs - entry->tally.runs - 1;
	return ran && entry->tally.runs < runs;
}

static float time_of(const struct result *result)
{
	float time_s = (float)MAX(result->elapsed_s / MAX(result->tally.runs, 1), 1e-6);

	return !result_ran(result)                            ? 0
	       : result_fails(result, (struct strictness){0}) ? -time_s
							      : time_s;
}

void recorder_close(struct recorder *recorder)
{
	struct run_record *run = recorder->run;

	for (size_t i = 0; i < run->count; i++) {
		struct result *result = &run->results[i];

		if (recorder->options->times_s)
			recorder->options->times_s[i] = time_of(result);
		if (result->suite)
			continue;
		name_result(recorder, i, result);
		if (recorder->tests[i].excluded)
			result->code = CODE_EXCLUDED;
		else
			result->reason = xstrdup(run->cut_short);
	}
	cases_unfold(run);
	run->elapsed_s = seconds_of(clock_now_ns() - recorder->options->test.epoch_ns);
	console_summary(recorder->console, recorder->shown, run);
}
