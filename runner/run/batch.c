#include "run/batch.h"

#include "exec/interrupt.h"
#include "exec/tree.h"
#include "suite/format.h"

#include <stdlib.h>
#include <string.h>

static bool is_settled(const struct result *result)
{
	return result->code == CODE_PASS || result->code == CODE_UNSUPPORTED;
}

void batch_run(struct batch *batch, const struct test *leader, const struct test_options *options)
{
	struct strlist names = {0};

	*batch =
		(struct batch){.tests = leader, .count = leader->followers + 1, .options = options};
	if (!leader->followers)
		return;
	batch->results = xcalloc(batch->count, sizeof(*batch->results));
	batch->strays = xcalloc(batch->count, sizeof(struct stray_failure *));
	leader->format->run_batch(batch);
	tree_kill_descendants(&names);
	for (size_t i = 0; i < names.count && !interrupt_requested(); i++)
		strlist_adopt(&batch->results->warnings,
			      xasprintf("killed %s, which outlived this test's batch of %zu",
					names.items[i], batch->count));
	strlist_clear(&names);
}

/* The user's retries are all that forgives it. */
static void file_failure(struct result *result, struct result *failure, size_t batch_size)
{
	(void)APPEND(result->attempts, result->attempt_count);
	memmove(result->attempts + 1, result->attempts,
		(result->attempt_count - 1) * sizeof(*result->attempts));
	*result->attempts = (struct attempt){
		.reason = xasprintf("in a batch of %zu, %s", batch_size, failure->reason),
		.output = failure->output};
	failure->output = NULL;
	result->code = CODE_FLAKYPASS;
	free(result->reason);
	result->reason = xasprintf("passed on attempt %zu", result->attempt_count + 1);
}

/* Takes the reason and the output. */
static void let_stand(struct result *result, enum code code, char *reason, char **output)
{
	free(result->reason);
	free(result->output);
	result->code = code;
	result->reason = reason;
	result->output = *output;
	*output = NULL;
}

static void run_alone(const struct batch *batch, size_t member, struct broker *broker,
		      struct result *out)
{
	const struct test *test = &batch->tests[member];
	struct result *shared = &batch->results[member];

	test_run(test, batch->options, broker, out);
	strlist_add_all(&out->warnings, &shared->warnings);
	if (!code_is_failure(shared->code) || code_is_failure(out->code) || !result_ran(out))
		return;
	if (shared->code == CODE_FAIL && test->config->retries > 0 &&
	    (out->code == CODE_PASS || out->code == CODE_FLAKYPASS))
		file_failure(out, shared, batch->count);
	else
		let_stand(
			out, shared->code,
			xasprintf("%s; that was in a batch of %zu, and it does not fail alone, so "
				  "it is flaky or another case upsets it (--no-batches keeps "
				  "cases apart)",
				  shared->reason, batch->count),
			&shared->output);
}

void batch_conclude(struct batch *batch, size_t member, struct broker *broker, struct result *out)
{
	if (!batch->results) {
		test_run(batch->tests, batch->options, broker, out);
		return;
	}
	struct stray_failure *stray = batch->strays[member];

	if (!stray && is_settled(&batch->results[member])) {
		*out = batch->results[member];
		batch->results[member] = (struct result){0};
		return;
	}
	run_alone(batch, member, broker, out);
	if (!stray || !stray->reason)
		return;
	if (member == stray->last_suspect && result_ran(out) && !code_is_failure(out->code))
		let_stand(out, CODE_FAIL, xstrdup(stray->reason), &stray->output);
	if (code_is_failure(out->code)) {
		free(stray->reason);
		stray->reason = NULL;
	}
}

void batch_clear(struct batch *batch)
{
	for (size_t i = 0; batch->results && i < batch->count; i++) {
		struct stray_failure *stray = batch->strays[i];

		result_clear(&batch->results[i]);
		if (stray && stray->last_suspect == i) {
			free(stray->reason);
			free(stray->output);
			free(stray);
		}
	}
	free(batch->results);
	free(batch->strays);
	*batch = (struct batch){0};
}
