#include "pool/cases.h"

#include <stdlib.h>
#include <string.h>

struct part *cases_add(struct result *result, char *path, enum code code)
{
	struct part *part = APPEND(result->parts, result->part_count);

	part->name = path;
	part->code = code;
	part->is_case = true;
	return part;
}

void cases_forget(struct result *result)
{
	struct result added = {.own_code = result->own_code,
			       .own_label = result->own_label,
			       .own_metrics = result->own_metrics,
			       .own_metric_count = result->own_metric_count,
			       .parts = result->parts,
			       .part_count = result->part_count};

	result_clear(&added);
	result->own_code = result->own_label = NULL;
	result->own_metrics = NULL;
	result->parts = NULL;
	result->own_metric_count = result->part_count = 0;
}

static bool has_cases(const struct result *result)
{
	return result->part_count && result->parts->is_case;
}

static struct result take_case(const struct result *whole, struct part *part, double start_s)
{
	bool expected = whole->code == CODE_XFAIL && part->code == CODE_FAIL;
	struct result result = {.suite = xstrdup(whole->suite),
				.path = part->name,
				.file = xstrdup(whole->file),
				.code = expected ? CODE_XFAIL : part->code,
				.output = part->output,
				.start_s = start_s,
				.elapsed_s = part->elapsed_s,
				.worker = whole->worker};

	if (part->code != CODE_PASS)
		result.reason = xstrdup(part->code == CODE_FAIL      ? "the case failed"
					: part->code == CODE_SKIPPED ? "the case skipped itself"
								     : "the case did not complete");
	part->name = part->output = NULL;
	return result;
}

static void unfold(struct result *whole, struct run_record *into)
{
	bool accounted = !code_is_failure(whole->code);
	double start_s = whole->start_s;

	for (size_t i = 0; i < whole->part_count; i++) {
		struct part *part = &whole->parts[i];

		accounted |= part->code == CODE_FAIL;
		if (part->code != CODE_EXCLUDED)
			*APPEND(into->results, into->count) = take_case(whole, part, start_s);
		start_s += part->elapsed_s;
	}
	cases_forget(whole);
	if (accounted)
		result_clear(whole);
	else
		*APPEND(into->results, into->count) = *whole;
}

void cases_unfold(struct run_record *run)
{
	struct run_record unfolded = {0};
	bool any = false;

	for (size_t i = 0; i < run->count; i++)
		any |= has_cases(&run->results[i]);
	if (!any)
		return;
	for (size_t i = 0; i < run->count; i++) {
		if (has_cases(&run->results[i]))
			unfold(&run->results[i], &unfolded);
		else
			*APPEND(unfolded.results, unfolded.count) = run->results[i];
	}
	free(run->results);
	run->results = unfolded.results;
	run->count = unfolded.count;
}
