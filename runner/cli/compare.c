/* `lull compare`: a run of suites in which each step's baseline is itself, in another tree. */
#include "cli/bisect.h"
#include "cli/commands.h"
#include "cli/run_options.h"
#include "compare/gate.h"
#include "compare/old_suite.h"
#include "console/comparison.h"
#include "exec/git.h"
#include "run/pairing.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct compare {
	const char *build, *baseline_folder;
	struct trees trees;
	struct old_suite old;
	struct pairing pairing;
	bool quiet;
	bool paired_elsewhere; /* a test that this run leaves out has steps and an old version */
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
	for (size_t i = 0; rc == 0 && i < operands->count; i++)
		rc = trees_check_inside(&compare->trees, operands->items[i], err);
	return rc < 0 ? -1 : cache_check_place(operands, err);
}

static void note_waiting(const char *tree)
{
	fprintf(stderr, "lull: note: waiting for another comparison to leave %s\n", tree);
}

static int build_new(const struct compare *compare, const struct run_options *options,
		     struct error *err)
{
	const struct trees *trees = &compare->trees;
	int found = gate_check_suite(&options->suites, &options->paths, false, err);

	if (found < 0)
		return -1;
	fprintf(stderr, "lull: note: building in %s\n", trees->top);
	if (trees_build(trees->top, compare->build, environ, err) < 0) {
		bisect_note_broken_build();
		return -1;
	}
	return found ? 0 : gate_check_suite(&options->suites, &options->paths, true, err);
}

static int prepare_old(struct compare *compare, struct error *err)
{
	struct trees *trees = &compare->trees;

	if (strcmp(trees->name, trees->old_name) == 0)
		fprintf(stderr,
			"lull: warning: the merge base is HEAD itself and nothing has changed, so "
			"%s is compared with itself\n",
			trees->name);
	if (trees_check_out(trees, compare->build, note_waiting, err) < 0)
		return -1;
	if (!compare->build)
		return 0;
	fprintf(stderr, "lull: note: building in %s\n", trees->old_top);
	return old_suite_build(&compare->old, trees, compare->build, err);
}

static int before_discovery(void *state, struct run_options *options, struct error *err)
{
	struct compare *compare = state;

	compare->quiet = options->output.console.quiet;
	options->pool.test.pairing = &compare->pairing;
	git_forget_repository();
	if (find_trees(compare, &options->paths, err) < 0 ||
	    (compare->build && build_new(compare, options, err) < 0) ||
	    (compare->trees.commit && prepare_old(compare, err) < 0))
		return -1;
	return old_suite_discover(&compare->old, &compare->trees, &options->suites, &options->paths,
				  err);
}

static int before_tests(void *state, const struct catalog *catalog, struct error *err)
{
	struct compare *compare = state;
	struct pairing *pairing = &compare->pairing;

	pairing->tests = catalog->tests;
	pairing->old_tests = xcalloc(catalog->count, sizeof(const struct test *));
	pairing->trees = &compare->trees;
	if (old_suite_pair(&compare->old, &compare->trees, catalog, test_count_steps,
			   pairing->old_tests, err) < 0)
		return -1;
	/* Other shards count too: the chance of a false FAIL is that of the whole comparison. */
	for (size_t i = 0; i < catalog->count; i++) {
		unsigned steps = test_count_steps(&catalog->tests[i]);

		pairing->steps += steps;
		compare->paired_elsewhere |=
			steps && pairing->old_tests[i] && catalog->tests[i].excluded;
	}
	return 0;
}

static void after_tests(void *state, struct run_record *run, struct buf *console)
{
	struct compare *compare = state;
	const char *lack = NULL;

	run->comparison.old_name = xstrdup(compare->trees.old_name);
	run->comparison.new_name = xstrdup(compare->trees.name);
	strlist_add_all(&run->comparison.gone_tests, &compare->old.gone);
	if (isfinite(compare->pairing.slowdown) && !(run->shard_count && compare->paired_elsewhere))
		lack = gate_check_compared(run);
	if (!compare->quiet) {
		buf_add_char(console, '\n');
		comparison_add(console, run);
	}
	if (lack)
		buf_printf(console, "\nUNRESOLVED: %s\n", lack);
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
