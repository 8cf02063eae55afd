/* `lull compare`: a run of suites in which each step's baseline is itself, in another tree. */
#include "cli/bisect.h"
#include "cli/commands.h"
#include "cli/gate_flags.h"
#include "cli/old_suite.h"
#include "console/comparison.h"
#include "run/pairing.h"

#include <stdlib.h>
#include <string.h>

struct compare {
	const char *build, *baseline_folder;
	struct trees trees;
	struct old_suite old;
	struct pairing pairing;
	bool quiet;
};

#define AT(field) offsetof(struct compare, field)

static const struct flag compare_flags[] = {
	{"--max-slowdown", "PERCENT", flag_slowdown, AT(pairing.slowdown),
	 "fail on a metric that is worse by more than this, such as 5%"},
	{"--build", "COMMAND", flag_text, AT(build), "run this at the top of each tree first"},
	{"--baseline-dir", "DIR", flag_text, AT(baseline_folder),
	 "the top of a tree that is already built, in place of REF"},
	{"--metric", "NAME", flag_append, AT(pairing.metrics),
	 "compare this in every step too, such as sim-instructions; may be repeated"},
};

static int find_trees(struct compare *compare, struct strlist *operands, struct error *err)
{
	if (compare->baseline_folder)
		return trees_from_folder(&compare->trees, compare->baseline_folder, err);
	if (operands->count < 2)
		return error_set(
			err, "name a git ref and then tests, as in `lull compare main benchmarks`");
	char *ref = operands->items[0];

	memmove(operands->items, operands->items + 1, operands->count-- * sizeof(char *));
	int rc = trees_from_ref(&compare->trees, ref, err);

	free(ref);
	return rc;
}

static int before_discovery(void *state, struct run_options *options, struct error *err)
{
	struct compare *compare = state;

	compare->quiet = options->output.console.quiet;
	options->pool.test.pairing = &compare->pairing;
	if (find_trees(compare, &options->paths, err) < 0)
		return -1;
	if (compare->build && trees_build(compare->trees.top, compare->build, err) < 0) {
		bisect_note_broken_build();
		return -1;
	}
	return old_suite_discover(&compare->old, &compare->trees,
				  compare->baseline_folder ? NULL : compare->build, options, err);
}

static int before_tests(void *state, const struct catalog *catalog, struct error *err)
{
	struct compare *compare = state;
	struct pairing *pairing = &compare->pairing;

	pairing->tests = catalog->tests;
	pairing->old_tests = xcalloc(catalog->count, sizeof(const struct test *));
	pairing->top = compare->trees.top;
	pairing->old_top = compare->trees.old_top;
	/* Other shards count too: the chance of a false FAIL is that of the whole comparison. */
	for (size_t i = 0; i < catalog->count; i++)
		pairing->steps += test_count_steps(&catalog->tests[i]);
	return old_suite_pair(&compare->old, &compare->trees, catalog, pairing->old_tests, err);
}

static void after_tests(void *state, struct run_record *run, struct buf *console)
{
	struct compare *compare = state;

	run->comparison.old_name = xstrdup(compare->trees.old_name);
	run->comparison.new_name = xstrdup(compare->trees.name);
	strlist_add_all(&run->comparison.gone_tests, &compare->old.gone);
	if (compare->quiet)
		return;
	buf_add_char(console, '\n');
	comparison_add(console, run);
}

int command_compare(int argc, char **argv)
{
	struct compare compare = {.trees = TREES_INIT, .pairing.slowdown = INFINITY};
	const struct run_extension extension = {
		"usage: lull compare [options] REF PATH...\n"
		"       lull compare [options] --baseline-dir DIR PATH...\n\n"
		"Runs tests, with each step interleaved with the same step at the merge base of\n"
		"a git ref and HEAD. Your checkout, index and branches are left alone.",
		FLAG_GROUP("Comparison", compare_flags, &compare), before_discovery, before_tests,
		after_tests};
	int status = run_suites(argc, argv, &extension);

	old_suite_clear(&compare.old);
	trees_clear(&compare.trees);
	strlist_clear(&compare.pairing.metrics);
	free(compare.pairing.old_tests);
	return status;
}
