#include "run/attempts.h"

#include "base/clock.h"
#include "exec/interrupt.h"
#include "exec/tree.h"

#include <stdlib.h>

/* Tries at a timing-sensitive test whose failures are all disturbed. */
enum {
	EXCUSED_TRIES = 6
};

struct places {
	const char *folder, *tmp_base;
};

static void start_shell(struct context *context, const struct places *places, struct buf *log)
{
	const struct config *config = context->test->config;
	char *name = test_name(context->test);

	context->shell = (struct shell){
		.cwd = xstrdup(places->folder),
		.pipefail = config->pipefail,
		.external = config->external_shell,
		.tmp_base = places->tmp_base,
		.wrapper = context->options->wrapper.count ? &context->options->wrapper : NULL,
		.deadline_ns = config->timeout_s > 0
				       ? clock_now_ns() + (int64_t)(config->timeout_s * 1e9)
				       : NO_DEADLINE,
		.log = log};
	strlist_add_all(&context->shell.env, &config->environment);
	if (context->source)
		env_set(&context->shell.env, "LIT_CURRENT_TESTCASE", name);
	free(name);
}

static void kill_leftovers(struct context *context)
{
	struct strlist names = {0};

	tree_kill_descendants(&names);
	for (size_t i = 0; i < names.count; i++)
		if (context->result->code != CODE_TIMEOUT && context->result->code != CODE_SKIPPED)
			strlist_adopt(
				&context->result->warnings,
				xasprintf("killed %s, which outlived the test", names.items[i]));
	strlist_clear(&names);
}

/* One try at the whole test. Its output is framed as lit frames it. */
static void try_once(struct context *context, const struct places *places, attempt_function *once,
		     void *argument)
{
	struct lines_failure *failure = &context->failure;
	struct result *result = context->result;
	struct buf log = {0}, output = {0};

	failure->status = 0;
	failure->excuse.text[0] = '\0';
	result->code = CODE_PASS;
	start_shell(context, places, &log);
	interrupt_watch(&context->shell.deadline_ns);
	once(context, argument);
	interrupt_watch(NULL);
	kill_leftovers(context);
	context_release(context);
	shell_clear(&context->shell);
	if (result->code == CODE_TIMEOUT)
		buf_printf(&output, "Timeout: Reached timeout of %g seconds\n\n",
			   context->test->config->timeout_s);
	else if (failure->status || !result->measurement_count)
		buf_printf(&output, "Exit Code: %d\n\n", failure->status);
	if (log.length && context->source)
		buf_printf(&output, "Command Output (stdout):\n--\n%s\n--\n", log.data);
	else
		buf_add(&output, log.data, log.length);
	result->output = buf_detach(&output);
	buf_clear(&log);
}

/* Moves a failed try into the result's attempts. */
static void file_attempt(struct result *result, const char *excuse)
{
	*APPEND(result->attempts, result->attempt_count) = (struct attempt){
		.reason = xasprintf("%s%s%s", result->reason, *excuse ? "; excused: " : "", excuse),
		.output = result->output};
	free(result->reason);
	result->reason = result->output = NULL;
	for (size_t i = 0; i < result->measurement_count; i++)
		measurement_clear(&result->measurements[i]);
	result->measurement_count = 0;
}

void attempts_run(struct context *context, const char *folder, const char *tmp_base,
		  attempt_function *once, void *argument)
{
	const struct plan *plan = context->plan;
	long retries = plan->retries >= 0 ? plan->retries : context->test->config->retries;
	struct result *result = context->result;

	for (unsigned excused = 0;;) {
		context->rerun = excused;
		try_once(context, &(struct places){folder, tmp_base}, once, argument);
		if (result->code != CODE_FAIL)
			break;
		if (context->failure.excuse.text[0] && ++excused == EXCUSED_TRIES) {
			context_conclude(context, CODE_INCONCLUSIVE, 0,
					 "it failed %u times, each time disturbed (%s); rerun on a "
					 "quieter machine, or let lull measure it with MEASURE:",
					 excused, context->failure.excuse.text);
			break;
		}
		if (!context->failure.excuse.text[0] && retries-- <= 0)
			break;
		file_attempt(result, context->failure.excuse.text);
	}
	if (result->code == CODE_PASS && result->attempt_count)
		context_conclude(context, CODE_FLAKYPASS, 0, "passed on try %zu",
				 result->attempt_count + 1);
}
