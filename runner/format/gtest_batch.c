/* Many cases in one start of their program, told apart by its log. */
#include "base/clock.h"
#include "exec/group.h"
#include "exec/interrupt.h"
#include "format/child.h"
#include "format/gtest.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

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
	gtest_complete_environment(env, start->how->takes_environment);
	/* As variables: a version that does not know a flag runs nothing. */
	env_set(env, "GTEST_COLOR", "no");
	env_set(env, "GTEST_BRIEF", "0");
	env_set(env, "GTEST_FAIL_FAST", "0");
	env_set(env, "GTEST_PRINT_TIME", "1");
}

/* How many of the cases one filter holds. It ends with a whole suite, if it can. */
static size_t count_fitting(const struct logged_case *cases, size_t count)
{
	size_t fitting = 0;

	for (size_t bytes = 0; fitting < count && bytes < FILTER_BYTES; fitting++)
		bytes += strlen(cases[fitting].name) + 1;
	for (size_t end = fitting; end > 0; end--)
		if (end == count || !gtest_share_suite(cases[end - 1].name, cases[end].name))
			return end;
	return fitting;
}

/* Runs as many of the cases as one filter holds, and leaves their number in the log. */
static void start_program(struct start *start, size_t count)
{
	const struct test_options *options = start->batch->options;
	struct strlist argv = {0}, env = {0};
	struct buf filter = {0};

	start->log.count = count_fitting(start->log.cases, count);
	for (size_t i = 0; i < start->log.count; i++) {
		buf_add_text(&filter, filter.length ? ":" : "--gtest_filter=");
		gtest_add_pattern(&filter, start->log.cases[i].name);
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
				  .may_be_script = start->how->judge_as_ctest,
				  .awaits_output = start->how->judge_as_ctest,
				  .group = group_get(0),
				  .listen = listen_to,
				  .listener = start},
		  &start->outcome);
	gtest_log_end(&start->log);
	strlist_clear(&argv);
	strlist_clear(&env);
}

static bool ended_early(const struct start *start)
{
	return start->log.current || start->log.ends_in_suite;
}

/* SKIPPED stands for "run it alone". CTest knows a case by its process's end alone, so there
 * a process that ends early or with a misleading status shows nothing. */
static enum code code_of(const struct start *start, const struct logged_case *entry,
			 const char *output)
{
	static const enum code codes[] = {[CASE_RUNNING] = CODE_FAIL,
					  [CASE_PASSED] = CODE_PASS,
					  [CASE_SKIPPED] = CODE_UNSUPPORTED,
					  [CASE_FAILED] = CODE_FAIL};
	enum code code = codes[entry->state];

	if (entry->state == CASE_RUNNING && start->outcome.ending == ENDING_TIMEOUT)
		return CODE_TIMEOUT;
	if (!start->how->judge_as_ctest)
		return code;
	if (code == CODE_FAIL ? child_succeeded(&start->outcome) : ended_early(start))
		return CODE_SKIPPED;
	if (entry->state == CASE_RUNNING)
		return code;
	return start->how->judge_as_ctest(&start->batch->tests[entry->tag], output, code);
}

static void take_result(struct start *start, const struct logged_case *entry)
{
	struct result *result = &start->batch->results[entry->tag];
	struct buf output = {0};

	capture_show(&entry->output, &output);
	result->output = buf_detach(&output);
	result->code = code_of(start, entry, result->output);
	result->start_s = start->start_s;
	result->elapsed_s = entry->elapsed_s;
	start->start_s += entry->elapsed_s;
	if (entry->state == CASE_RUNNING)
		result->reason = xstrdup(start->outcome.note.text);
	else if (result->code == CODE_FAIL || result->code == CODE_UNSUPPORTED)
		result->reason = gtest_reason(result->output, result->code);
}

/* Whether something failed that no case or suite accounts for, such as a leak check. */
static bool fails_as_a_whole(const struct start *start)
{
	const struct outcome *outcome = &start->outcome;
	const struct gtest_log *log = &start->log;

	if (log->has_strays)
		return true;
	if (ended_early(start))
		return false;
	return !log->summed_up || outcome->ending != ENDING_EXIT || outcome->status != 1;
}

/* Whether CTest calls each case that ran skipped, whatever the exit status, as it does in a suite
 * whose set-up failed. */
static bool ctest_skips_all(const struct start *start, const struct logged_case *cases,
			    size_t count)
{
	const struct batch *batch = start->batch;
	bool any = false;

	for (size_t i = 0; start->how->judge_as_ctest && i < count; i++) {
		size_t tag = cases[i].tag;

		if (cases[i].state == CASE_UNSEEN && start->log.summed_up)
			continue;
		any = cases[i].state == CASE_SKIPPED &&
		      start->how->judge_as_ctest(&batch->tests[tag], batch->results[tag].output,
						 CODE_FAIL) == CODE_UNSUPPORTED;
		if (!any)
			break;
	}
	return any;
}

/* Makes these cases, which are not empty, the suspects of one failure. */
static void suspect(const struct start *start, const struct logged_case *cases, size_t count)
{
	const struct batch *batch = start->batch;
	struct stray_failure *stray = xcalloc(1, sizeof(*stray));
	struct buf output = {0};

	for (size_t i = 0; i < count; i++) {
		batch->strays[cases[i].tag] = stray;
		stray->last_suspect = MAX(stray->last_suspect, cases[i].tag);
	}
	if (ctest_skips_all(start, cases, count))
		return;
	capture_show(&start->log.between, &output);
	stray->output = buf_detach(&output);
	stray->reason =
		xasprintf("its batch failed outside the cases, in a set-up, in a tear-down or "
			  "at exit (%s); none of the %zu that could be to blame fails alone, "
			  "and this is the last of them",
			  start->outcome.note.text, count);
}

/* Sorted by name, the cases of a suite are neighbours. */
static void suspect_suites(const struct start *start)
{
	const struct logged_case *cases = start->log.cases;

	for (size_t first = 0, end; first < start->log.count; first = end) {
		for (end = first + 1; end < start->log.count; end++)
			if (cases[end].is_suspect != cases[first].is_suspect ||
			    !gtest_share_suite(cases[end].name, cases[first].name))
				break;
		if (cases[first].is_suspect)
			suspect(start, cases + first, end - first);
	}
}

/* Returns how many cases are left for another start, which it moves to the front. */
static size_t run_some(const struct batch *batch, const struct gtest_batch *how,
		       struct logged_case *cases, size_t count)
{
	struct start start = {.batch = batch, .how = how, .log.cases = cases};
	size_t left = 0;

	start_program(&start, count);
	for (size_t i = 0; i < start.log.count; i++) {
		if (cases[i].state != CASE_UNSEEN)
			take_result(&start, &cases[i]);
		capture_clear(&cases[i].output);
	}
	bool failed = !child_succeeded(&start.outcome);

	if (failed && fails_as_a_whole(&start))
		suspect(&start, cases, start.log.count);
	else if (failed)
		suspect_suites(&start);
	for (size_t i = 0; i < count; i++) {
		bool was_cut_off = ended_early(&start) && !cases[i].is_suspect;

		if (cases[i].state == CASE_UNSEEN && !batch->strays[cases[i].tag] &&
		    (i >= start.log.count || was_cut_off))
			cases[left++] = cases[i];
	}
	capture_clear(&start.log.between);
	return left < count ? left : 0;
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
