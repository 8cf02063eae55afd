#include "suite/select.h"

#include "base/clock.h"
#include "base/hash.h"
#include "suite/graph.h"
#include "suite/shard.h"
#include "suite/times.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* 1, 0 or -1, as regex_search; `absent` without a pattern. */
static int matches(const struct regex *regex, const char *text, int absent, struct error *err)
{
	return regex->code ? regex_search(regex, text, strlen(text), 0, err) : absent;
}

static int matches_label(const struct regex *regex, const struct test *test, int absent,
			 struct error *err)
{
	const struct strlist *labels = &test->config->labels;
	int found = regex->code ? 0 : absent;

	for (size_t i = 0; !found && i < labels->count; i++)
		found = matches(regex, labels->items[i], 0, err);
	return found;
}

static int compare_name(const void *name, const void *item)
{
	return strcmp(name, *(char *const *)item);
}

static bool is_listed(const struct strlist *list, const struct test *test, const char *name)
{
	return list->count &&
	       (bsearch(name, list->items, list->count, sizeof(char *), compare_name) ||
		bsearch(test->path, list->items, list->count, sizeof(char *), compare_name));
}

static int mark(const struct selection *selection, struct test *test, struct error *err)
{
	char *name = test_name(test);
	int in = matches(&selection->filter, name, 1, err);
	int out = matches(&selection->filter_out, name, 0, err);
	int sensitive = matches(&selection->sensitive, test->path, 0, err);

	if (in > 0)
		in = matches_label(&selection->label, test, 1, err);
	if (!out)
		out = matches_label(&selection->label_out, test, 0, err);
	if (!sensitive)
		sensitive = matches(&selection->sensitive, name, 0, err);
	test->excluded = !in || out;
	test->timing_sensitive |= sensitive > 0;
	test->force_xfail = is_listed(&selection->xfail, test, name);
	test->never_xfail = is_listed(&selection->xfail_not, test, name);
	test->exclude_xfail = selection->exclude_xfail;
	free(name);
	return in < 0 || out < 0 || sensitive < 0 ? -1 : 0;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
	return hash_add(hash, text, strlen(text) + 1);
}

/* Tests that depend on each other go to the shard of the first of them. */
static void keep_together(const struct test *tests, size_t count, unsigned *shards)
{
	unsigned *chosen = xcalloc(count, sizeof(*chosen)); /* from 1, by the leader's number */

	for (size_t i = 0; i < count; i++) {
		if (tests[i].excluded)
			continue;
		if (tests[i].node) {
			unsigned *shard = &chosen[node_leader(tests[i].node)->number];

			*shard = *shard ? *shard : *shards + 1;
			*shards = *shard - 1;
		}
		shards++;
	}
	free(chosen);
}

static int keep_shard(const struct selection *selection, struct test *tests, size_t count,
		      struct selected *out, struct error *err)
{
	double *seconds = xcalloc(count, sizeof(*seconds));
	unsigned *shards = xcalloc(count, sizeof(*shards));
	uint64_t hash = HASH_START;
	size_t matched = 0;
	int rc = 0;

	for (size_t i = 0; i < count; i++)
		seconds[i] = -1;
	if (selection->shard_times)
		rc = times_read_given(selection->shard_times, tests, count, seconds, err);
	for (size_t i = 0; i < count; i++)
		if (!tests[i].excluded)
			seconds[matched++] = seconds[i];
	shard_assign(seconds, matched, selection->shard_count, shards);
	keep_together(tests, count, shards);

	for (size_t i = 0, next = 0; i < count; i++) {
		char shard[16];

		if (tests[i].excluded)
			continue;
		snprintf(shard, sizeof(shard), "%u", shards[next]);
		hash = hash_text(
			hash_text(hash_text(hash, tests[i].config->suite->name), tests[i].path),
			shard);
		tests[i].excluded = shards[next++] + 1 != selection->shard;
	}
	snprintf(out->id, sizeof(out->id), "%016" PRIx64, hash);
	free(shards);
	free(seconds);
	return rc;
}

static int compare_smart(const void *a, const void *b)
{
	const struct test *first = a, *second = b;

	if (first->previous_failed != second->previous_failed)
		return first->previous_failed ? -1 : 1;
	if (first->previous_s != second->previous_s)
		return first->previous_s > second->previous_s ? -1 : 1;
	return test_compare_names(a, b);
}

static void shuffle(struct test *tests, size_t count)
{
	int64_t now_ns = clock_now_ns();
	unsigned short seed[3] = {now_ns, now_ns >> 16, getpid()};

	for (size_t left = count; left > 1; left--) {
		struct test *chosen = &tests[(size_t)nrand48(seed) % left], last = tests[left - 1];

		tests[left - 1] = *chosen;
		*chosen = last;
	}
}

int selection_apply(const struct selection *selection, struct test *tests, size_t count,
		    struct selected *out, struct error *err)
{
	*out = (struct selected){0};
	for (size_t i = 0; i < count; i++) {
		if (mark(selection, &tests[i], err) < 0)
			return -1;
		out->matched += !tests[i].excluded;
	}
	if (selection->shard_count && keep_shard(selection, tests, count, out, err) < 0)
		return -1;
	if (selection->order == ORDER_SMART && count)
		qsort(tests, count, sizeof(*tests), compare_smart);
	if (selection->order == ORDER_RANDOM)
		shuffle(tests, count);

	for (size_t i = 0; i < count; i++) {
		tests[i].excluded |= (selection->failed_only && !tests[i].previous_failed) ||
				     (selection->max_tests && out->count == selection->max_tests);
		out->count += !tests[i].excluded;
	}
	out->count += graph_complete(tests, count);
	return 0;
}

void selection_clear(struct selection *selection)
{
	regex_clear(&selection->filter);
	regex_clear(&selection->filter_out);
	regex_clear(&selection->sensitive);
	regex_clear(&selection->label);
	regex_clear(&selection->label_out);
	strlist_clear(&selection->xfail);
	strlist_clear(&selection->xfail_not);
}
