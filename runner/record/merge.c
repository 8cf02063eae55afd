#include "record/merge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
	MISSING_SHOWN = 20
};

static bool same_text(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

static int check_match(const struct merge_part *first, const struct merge_part *other,
		       struct error *err)
{
	const struct run_record *a = &first->run, *b = &other->run;

	if (!a->shard_count != !b->shard_count)
		return error_set(err, "%s is a shard and %s is not; merge the shards first",
				 (a->shard_count ? first : other)->name,
				 (a->shard_count ? other : first)->name);
	if (a->shard_count != b->shard_count)
		return error_set(
			err,
			"%s is one of %u shards, but %s is one of %u; give every shard the "
			"same --num-shards",
			first->name, a->shard_count, other->name, b->shard_count);
	if (a->shard_count && !same_text(a->selection_id, b->selection_id))
		return error_set(
			err,
			"%s and %s are shards of different sets of tests; give every shard "
			"the same tests, filters and times file",
			first->name, other->name);
	if (a->revision && b->revision && strcmp(a->revision, b->revision) != 0)
		return error_set(err,
				 "%s is from revision %s, but %s is from %s; remove the stale one, "
				 "or give both runs one LULL_REVISION",
				 first->name, a->revision, other->name, b->revision);
	return 0;
}

static int compare_shards(const void *left, const void *right)
{
	const struct merge_part *a = left, *b = right;

	if (a->run.shard != b->run.shard)
		return a->run.shard < b->run.shard ? -1 : 1;
	return strcmp(a->name, b->name);
}

/* The parts are in order of shard. */
static int check_shards(const struct merge_part *parts, size_t count, struct error *err)
{
	unsigned total = parts[0].run.shard_count;

	for (size_t i = 1; total && i < count; i++)
		if (parts[i].run.shard == parts[i - 1].run.shard)
			return error_set(
				err, "shard %u of %u is repeated, in %s and %s; give it once",
				parts[i].run.shard, total, parts[i - 1].name, parts[i].name);
	if (count >= total)
		return 0;

	struct buf list = {0};
	size_t missing = total - count, shown = 0;

	for (size_t shard = 1, next = 0; shown < missing && shown < MISSING_SHOWN; shard++) {
		if (next < count && parts[next].run.shard == shard)
			next++;
		else
			buf_printf(&list, "%s%zu", shown++ ? ", " : "", shard);
	}
	error_format(err, "missing shard%s %s%s of %u; run every shard and name all their results",
		     missing == 1 ? "" : "s", buf_text(&list), shown < missing ? ", ..." : "",
		     total);
	buf_clear(&list);
	return -1;
}

static void delay_result(struct result *result, double delay_s)
{
	result->start_s += delay_s;
	for (size_t i = 0; i < result->span_count; i++) {
		result->spans[i].start_s += delay_s;
		result->spans[i].end_s += delay_s;
	}
	for (size_t i = 0; i < result->wait_count; i++) {
		result->waits[i].start_s += delay_s;
		result->waits[i].end_s += delay_s;
	}
	for (size_t i = 0; i < result->measurement_count; i++)
		for (size_t j = 0; j < result->measurements[i].launch_count; j++)
			result->measurements[i].launches[j].start_s += delay_s;
}

static void adopt_text(char **into, char **from)
{
	if (!*into) {
		*into = *from;
		*from = NULL;
	}
}

/* Puts the part's times on the merged run's clock, and its workers and hosts after the others. */
static void absorb(struct run_record *merged, struct run_record *part, unsigned *worker_count)
{
	double delay_s = part->started_unix_s - merged->started_unix_s;
	unsigned first_worker = *worker_count;

	for (size_t i = 0; i < part->count; i++) {
		struct result *result = APPEND(merged->results, merged->count);

		*result = part->results[i];
		result->worker += first_worker;
		*worker_count = MAX(*worker_count, result->worker + 1);
		result->host += merged->host_count;
		delay_result(result, delay_s);
	}
	for (size_t i = 0; i < part->host_count; i++) {
		*APPEND(merged->hosts, merged->host_count) = part->hosts[i];
		for (size_t j = 0; j < part->hosts[i].period_count; j++) {
			part->hosts[i].periods[j].start_s += delay_s;
			part->hosts[i].periods[j].end_s += delay_s;
		}
	}
	merged->jobs += part->jobs;
	merged->elapsed_s = fmax(merged->elapsed_s, delay_s + part->elapsed_s);
	adopt_text(&merged->selection_id, &part->selection_id);
	adopt_text(&merged->cut_short, &part->cut_short);
	adopt_text(&merged->revision, &part->revision);
	if (!merged->comparison.old_name) {
		merged->comparison = part->comparison;
		part->comparison = (struct comparison){0};
	}
	part->count = part->host_count = 0;
	run_record_clear(part);
}

/* Where each merged result came from, and whether it stays. */
struct provenance {
	const char *name;
	size_t part;
	bool dropped;
};

/* Of the results of one name, those of one part stay. The others must have been excluded, unless
 * they are shards' tests from different files in suites of one name, or a fixture that several
 * shards have run: of that, the worst stays. */
static int settle_name(const struct run_record *run, const struct result **group, size_t count,
		       struct provenance *sources, bool sharded, struct error *err)
{
	const struct result *kept = group[0];

	for (size_t i = 1; i < count; i++)
		if (kept->code == CODE_EXCLUDED || (sharded && result_is_worse(group[i], kept)))
			kept = group[i];

	const struct provenance *keeper = &sources[kept - run->results];

	for (size_t i = 0; i < count; i++) {
		struct provenance *source = &sources[group[i] - run->results];

		if (source->part == keeper->part)
			continue;
		if (group[i]->code == CODE_EXCLUDED ||
		    (sharded && same_text(group[i]->file, kept->file)))
			source->dropped = true;
		else if (!sharded)
			return error_set(err,
					 "'%s :: %s' is repeated, in %s and %s; merge each test's "
					 "result once, or collect runs with --history",
					 kept->suite, kept->path, keeper->name, source->name);
	}
	return 0;
}

static int settle_names(struct run_record *run, struct provenance *sources, bool sharded,
			struct error *err)
{
	const struct result **sorted = run_record_sorted(run);
	size_t kept = 0;
	int rc = 0;

	for (size_t first = 0, end = 0; rc == 0 && first < run->count; first = end) {
		while (end < run->count && result_compare(sorted[first], sorted[end]) == 0)
			end++;
		rc = settle_name(run, sorted + first, end - first, sources, sharded, err);
	}
	free(sorted);
	for (size_t i = 0; i < run->count; i++) {
		if (sources[i].dropped)
			result_clear(&run->results[i]);
		else
			run->results[kept++] = run->results[i];
	}
	run->count = kept;
	return rc;
}

int merge_runs(struct merge_part *parts, size_t count, struct run_record *merged, struct error *err)
{
	bool sharded = parts[0].run.shard_count;
	unsigned worker_count = 0; /* it can pass `jobs`: a waiting test holds no job slot */
	size_t total = 0;

	merged->started_unix_s = INFINITY;
	for (size_t i = 0, model = 0; i < count; i++) {
		if (check_match(&parts[model], &parts[i], err) < 0)
			return -1;
		if (!parts[model].run.revision)
			model = i;
		merged->started_unix_s = fmin(merged->started_unix_s, parts[i].run.started_unix_s);
		total += parts[i].run.count;
	}
	qsort(parts, count, sizeof(*parts), compare_shards);
	if (check_shards(parts, count, err) < 0)
		return -1;

	struct provenance *sources = xcalloc(total, sizeof(*sources));

	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; j < parts[i].run.count; j++)
			sources[merged->count + j] = (struct provenance){parts[i].name, i, false};
		absorb(merged, &parts[i].run, &worker_count);
	}
	int rc = settle_names(merged, sources, sharded, err);

	free(sources);
	return rc;
}
