#include "run/ledger.h"

#include "base/clock.h"
#include "run/cases.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
	WHOLE_LOG_BYTES = 8 << 20, /* for the tests that failed, and as much for the others */
	LOG_TAIL_BYTES = 2048,     /* kept of each log after that */
};

void ledger_open(struct ledger *ledger, size_t count)
{
	ledger->run->results = xcalloc(count, sizeof(*ledger->run->results));
	ledger->run->count = count;
	ledger->run->started_unix_s = seconds_of(clock_read_ns(CLOCK_REALTIME));
	for (size_t i = 0; i < count; i++)
		ledger->selected += !ledger->tests[i].excluded;
	ledger->owed = ledger->selected * MAX(ledger->options->stress, 1);
}

void ledger_announce(struct ledger *ledger, unsigned jobs)
{
	ledger->run->jobs = jobs;
	console_begin(ledger->console, ledger->shown, ledger->owed,
		      ledger->options->stress ? ledger->owed : ledger->run->count, jobs);
}

static void name_result(const struct ledger *ledger, size_t index, struct result *result)
{
	const struct test *test = &ledger->tests[index];

	result->suite = xstrdup(test->config->suite->name);
	result->path = xstrdup(test->path);
	result->file = ledger->options->test.plan ? NULL : test_source(test);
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
static void ration_logs(struct ledger *ledger, struct result *result)
{
	size_t *kept_bytes = &ledger->log_bytes[code_is_failure(result->code)];

	ration_log(kept_bytes, &result->output);
	for (size_t i = 0; i < result->attempt_count; i++)
		ration_log(kept_bytes, &result->attempts[i].output);
}

bool ledger_enter(struct ledger *ledger, size_t test, struct result *result)
{
	struct result *entry = &ledger->run->results[test];
	unsigned runs = ledger->options->stress;

	name_result(ledger, test, result);
	ledger->owed--;
	ledger->failures += result_fails(result, ledger->options->strictness);
	if (result_ran(result) || result_was_stopped(result))
		console_result(ledger->console, ledger->shown, result);
	if (!runs) {
		ration_logs(ledger, result);
		*entry = *result;
		return false;
	}
	bool ran = result_ran(result);

	result_fold(entry, result);
	if (!ran)
		ledger->owed -= runs - entry->tally.runs - 1;
	return ran && entry->tally.runs < runs;
}

static float time_of(const struct result *result)
{
	float time_s = (float)MAX(result->elapsed_s / MAX(result->tally.runs, 1), 1e-6);

	return !result_ran(result) ? 0 : code_is_failure(result->code) ? -time_s : time_s;
}

void ledger_close(struct ledger *ledger)
{
	struct run_record *run = ledger->run;

	for (size_t i = 0; i < run->count; i++) {
		struct result *result = &run->results[i];

		if (ledger->options->times_s)
			ledger->options->times_s[i] = time_of(result);
		if (result->suite)
			continue;
		name_result(ledger, i, result);
		if (ledger->tests[i].excluded)
			result->code = CODE_EXCLUDED;
		else
			result->reason = xstrdup(run->cut_short);
	}
	cases_unfold(run);
	run->elapsed_s = seconds_of(clock_now_ns() - ledger->options->test.epoch_ns);
	console_summary(ledger->console, ledger->shown, run);
}
