/* Many cases in one start of their program, told apart by its log. */
#include "base/clock.h"
#include "exec/group.h"
#include "exec/interrupt.h"
#include "format/child.h"
#include "format/gtest.h"
#include "suite/host.h"

#include <stdlib.h>
#include <string.h>

enum {
	FILTER_BYTES = 100 << 10 /* Linux takes an argument of up to 128 KiB */
};

struct start {
	const struct batch *batch;
	const struct gtest_batch *how;
	struct gtest_log log;
	struct outcome outcome;
	double start_s;
};

static int64_t deadline_of(const struct batch *batch)
{
	double timeout_s = batch->tests->config->timeout_s;

	return timeout_s > 0 ? clock_now_ns() + (int64_t)(timeout_s * 1e9) : NO_DEADLINE;
}

/* Each case has the whole timeout. */
static void listen_to(struct child *child, const char *bytes, size_t length)
{
	struct start *start = child->listener;
	size_t before = start->log.starts;

	gtest_log_add(&start->log, bytes, length);
	if (start->log.starts != before && before < start->log.count)
		child->deadline_ns = deadline_of(start->batch);
}

static void compose_environment(struct strlist *env, const struct start *start)
{
	strlist_add_all(env, &start->batch->tests->config->environment);
	if (start->how->takes_environment)
		host_add_missing_variables(env);
	/* As variables: a version that does not know a flag runs nothing. */
	env_set(env, "GTEST_COLOR", "no");
	env_set(env, "GTEST_BRIEF", "0");
	env_set(env, "GTEST_PRINT_TIME", "1");
	env_unset(env, "GTEST_TOTAL_SHARDS");
	env_unset(env, "GTEST_SHARD_INDEX");
}

/* Runs as many of the cases as one filter holds, and leaves their number in the log. */
static void start_program(struct start *start, size_t count)
{
	const struct test_options *options = start->batch->options;
	struct strlist argv = {0}, env = {0};
	struct buf filter = {0};

	for (; start->log.count < count && filter.length < FILTER_BYTES; start->log.count++) {
		buf_add_text(&filter, filter.length ? ":" : "--gtest_filter=");
		gtest_add_pattern(&filter, start->log.cases[start->log.count].name);
	}
	strlist_add_all(&argv, start->how->argv);
	strlist_adopt(&argv, buf_detach(&filter));
	compose_environment(&env, start);
	start->start_s = seconds_of(clock_now_ns() - options->epoch_ns);
	child_run(&(struct child){.wrapper = &options->wrapper,
				  .argv = &argv,
				  .env = &env,
				  .folder = start->how->folder,
				  .deadline_ns = deadline_of(start->batch),
				  .group = group_get(0),
				  .listen = listen_to,
				  .listener = start},
		  &start->outcome);
	gtest_log_end(&start->log);
	strlist_clear(&argv);
	strlist_clear(&env);
}

/* Whether the program's end is explained, so that nothing can hide behind a case's OK: a leak, or a
 * failure in a suite's set-up, belongs to no case. */
static bool is_explained(const struct start *start)
{
	const struct outcome *outcome = &start->outcome;
	const struct gtest_log *log = &start->log;

	if (log->has_strays)
		return false;
	if (log->current || child_succeeded(outcome))
		return true;
	return log->summed_up && outcome->ending == ENDING_EXIT && outcome->status == 1;
}

/* SKIPPED stands for "run it alone". */
static enum code code_of(const struct start *start, const struct logged_case *entry)
{
	bool succeeded = child_succeeded(&start->outcome);

	if (entry->state == CASE_FAILED || entry->state == CASE_RUNNING)
		return succeeded ? CODE_SKIPPED : CODE_FAIL;
	if (!is_explained(start))
		return CODE_SKIPPED;
	if (entry->state == CASE_SKIPPED)
		return CODE_UNSUPPORTED;
	return entry->state == CASE_PASSED ? CODE_PASS : CODE_SKIPPED;
}

static void take_result(struct start *start, const struct logged_case *entry)
{
	struct result *result = &start->batch->results[entry->tag];
	struct buf output = {0};

	capture_show(&entry->output, &output);
	result->code = code_of(start, entry);
	result->output = buf_detach(&output);
	result->start_s = start->start_s;
	result->elapsed_s = entry->elapsed_s;
	start->start_s += entry->elapsed_s;
	if (entry->state == CASE_RUNNING)
		result->reason = xstrdup(start->outcome.note.text);
	else if (result->code == CODE_FAIL || result->code == CODE_UNSUPPORTED)
		result->reason = gtest_reason(result->output, result->code);
}

/* Returns how many cases are left for another start, which it moves to the front. */
static size_t run_some(const struct batch *batch, const struct gtest_batch *how,
		       struct logged_case *cases, size_t count)
{
	struct start start = {.batch = batch, .how = how, .log.cases = cases};
	size_t left = 0;

	start_program(&start, count);
	for (size_t i = 0; i < count; i++) {
		if (cases[i].state != CASE_UNSEEN) {
			take_result(&start, &cases[i]);
			capture_clear(&cases[i].output);
		} else if (i >= start.log.count || start.log.current) {
			cases[left++] = cases[i];
		}
	}
	return left;
}

void gtest_run_batch(const struct batch *batch, const struct gtest_batch *how)
{
	struct logged_case *cases = xcalloc(batch->count, sizeof(*cases));

	for (size_t i = 0; i < batch->count; i++)
		cases[i] = (struct logged_case){.name = how->name_of(&batch->tests[i]), .tag = i};
	qsort(cases, batch->count, sizeof(*cases), gtest_compare_cases);
	for (size_t left = batch->count; left > 1 && !interrupt_requested();)
		left = run_some(batch, how, cases, left);
	free(cases);
}
