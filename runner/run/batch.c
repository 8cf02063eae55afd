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
	leader->format->run_batch(batch);
	tree_kill_descendants(&names);
	for (size_t i = 0; i < names.count && !interrupt_requested(); i++)
		strlist_adopt(&batch->results->warnings,
			      xasprintf("killed %s, which outlived this test's batch of %zu",
					names.items[i], batch->count));
	strlist_clear(&names);
}

static void file_failure(struct result *result, struct result *failure, size_t batch_size)
{
	(void)APPEND(result->attempts, result->attempt_count);
	memmove(result->attempts + 1, result->attempts,
		(result->attempt_count - 1) * sizeof(*result->attempts));
	*result->attempts = (struct attempt){
		.reason = xasprintf("in a batch of %zu, %s", batch_size, failure->reason),
		.output = failure->output};
	failure->output = NULL;
	if (result->code == CODE_PASS) {
		result->code = CODE_FLAKYPASS;
		result->reason = xstrdup("it failed in a batch and passed alone: it is flaky, or "
					 "another case upsets it");
	}
}

void batch_conclude(struct batch *batch, size_t member, struct broker *broker, struct result *out)
{
	struct result *shared = batch->results ? &batch->results[member] : &(struct result){0};

	if (is_settled(shared)) {
		*out = *shared;
		*shared = (struct result){0};
		return;
	}
	test_run(&batch->tests[member], batch->options, broker, out);
	strlist_add_all(&out->warnings, &shared->warnings);
	if (code_is_failure(shared->code) && result_ran(out) && !code_is_failure(out->code))
		file_failure(out, shared, batch->count);
}

void batch_clear(struct batch *batch)
{
	for (size_t i = 0; batch->results && i < batch->count; i++)
		result_clear(&batch->results[i]);
	free(batch->results);
	*batch = (struct batch){0};
}
