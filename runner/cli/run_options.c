#include "cli/run_options.h"

#include "base/text.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "format/formats.h"
#include "suite/paths.h"

#include <stdlib.h>
#include <string.h>

#define AT(field) offsetof(struct run_options, field)

enum {
	STRESS_LIMIT = 100000
};

static const char usage[] =
	"usage: lull [FLAG...] PATH...           run the tests in these suites, folders or files\n"
	"       lull --ctest BUILD [FLAG...]     run the tests of a CMake build\n"
	"       lull measure [FLAG...] -- CMD... measure or judge commands, without a suite\n"
	"       lull compare REF PATH...         run tests against themselves at a git ref\n"
	"       lull diff OLD.json NEW.json      set two stored results side by side\n"
	"       lull exec [FLAG...] -- CMD...    deflake one test of another runner\n"
	"       lull merge [FLAG...] JSON...     combine shards, or write other reports\n"
	"       lull history FILE                show trends and flaky tests from a history\n"
	"       lull doctor                      show what this machine can measure\n"
	"       lull init [FOLDER]               write a starter suite\n"
	"       lull --licenses                  show the licences of the built-in libraries\n"
	"\n"
	"Each subcommand has its own --help. @FILE stands for that file's lines, one argument "
	"each.\n"
	"Exit status: 0 nothing failed, 1 something failed, 2 bad usage or config, or no tests.";

static int set_parameter(const struct flag_use *use, struct error *err)
{
	if (!use->value[0] || use->value[0] == '=')
		return error_set(err, "expected NAME=VALUE, not '%s'", use->value);
	strlist_adopt(use->field,
		      xasprintf("%s%s", use->value, strchr(use->value, '=') ? "" : "="));
	return 0;
}

static int add_path(const struct flag_use *use, struct error *err __attribute__((unused)))
{
	strlist_adopt(use->field, path_absolute(NULL, use->value));
	return 0;
}

static int set_output_dir(const struct flag_use *use, struct error *err)
{
	char **folder = use->field;

	free(*folder);
	*folder = path_real(NULL, use->value);
	return use->value[0] ? 0 : error_set(err, "the value is empty");
}

static int set_timeout(const struct flag_use *use, struct error *err)
{
	struct suite_options *suites = use->field;

	suites->timeout_given = true;
	return flag_seconds(&(struct flag_use){&suites->timeout_s, use->name, use->value}, err);
}

static int set_stress(const struct flag_use *use, struct error *err)
{
	if (flag_count(use, err) < 0)
		return -1;
	return *(unsigned *)use->field > STRESS_LIMIT
		       ? error_set(err, "the limit is %d repetitions", STRESS_LIMIT)
		       : 0;
}

static int set_regex(const struct flag_use *use, uint32_t options, struct error *err)
{
	regex_clear(use->field);
	return regex_compile(use->field, use->value, strlen(use->value), options, err);
}

static int set_filter(const struct flag_use *use, struct error *err)
{
	return set_regex(use, PCRE2_CASELESS, err);
}

static int set_exact_regex(const struct flag_use *use, struct error *err)
{
	return set_regex(use, 0, err);
}

static int set_names(const struct flag_use *use, struct error *err __attribute__((unused)))
{
	strlist_clear(use->field);
	strlist_split(use->field, use->value, ";");
	strlist_sort(use->field);
	return 0;
}

static int set_order(const struct flag_use *use, struct error *err)
{
	static const char *const orders[] = {"smart", "lexical", "random"};
	int order = flag_choose(use, orders, COUNT_OF(orders), err);

	*(enum order *)use->field = order;
	return order;
}

static int set_random(const struct flag_use *use, struct error *err)
{
	return set_order(&(struct flag_use){use->field, use->name, "random"}, err);
}

static int set_smart(const struct flag_use *use, struct error *err)
{
	return set_order(&(struct flag_use){use->field, use->name, "smart"}, err);
}

static int set_verbosity(const struct flag_use *use, struct error *err)
{
	static const char *const levels[] = {"note", "warning", "error"};
	int level = flag_choose(use, levels, COUNT_OF(levels), err);

	*(enum verbosity *)use->field = level;
	return level;
}

static const struct flag suite_flags[] = {
	{"-D, --param", "NAME=VALUE", set_parameter, AT(suites.parameters),
	 "set a parameter of lull.ini or of a Python config"},
	{"--ctest", "BUILD", flag_append, AT(ctest_builds),
	 "run the CTest tests of a CMake build folder"},
	{"--ctest-config", "NAME", flag_text, AT(ctest_config),
	 "the configuration, such as Release, where the build has several"},
	{"--output-dir", "DIR", set_output_dir, AT(suites.output_dir),
	 "run each suite in DIR/SUITE-NAME, and leave its sources alone"},
	{"--path", "DIR", add_path, AT(suites.path), "put a folder first on the tests' PATH"},
	{"--config-prefix", "NAME", flag_text, AT(suites.config_prefix),
	 "look for NAME.cfg instead of lit.cfg"},
	{"--diagnostic-level", "LEVEL", set_verbosity, AT(suites.verbosity),
	 "the least that is said about configs: note (default), warning or error"},
	{"--debug", NULL, flag_on, AT(suites.debug),
	 "show the Python configs that are loaded and the probes that are run"},
	{"--show-suites", NULL, flag_on, AT(show_suites), "list the suites and run nothing"},
	{"--show-tests", NULL, flag_on, AT(show_tests), "list the tests and run nothing"},
	{"--show-used-features", NULL, flag_on, AT(show_used_features),
	 "list the features that the tests name and run nothing"},
	{"--version", NULL, flag_on, AT(show_version), "show lull's version"},
};

static const struct flag selection_flags[] = {
	{"--filter", "REGEX", set_filter, AT(selection.filter),
	 "run only the tests whose \"SUITE :: PATH\" matches, in any letter case"},
	{"--filter-out", "REGEX", set_filter, AT(selection.filter_out), "leave such tests out"},
	{"-L, --label", "REGEX", set_exact_regex, AT(selection.label),
	 "run only the CTest tests with a label that matches"},
	{"--label-out", "REGEX", set_exact_regex, AT(selection.label_out), "leave such tests out"},
	{"--filter-failed", NULL, flag_on, AT(selection.failed_only),
	 "run only the tests that failed last time"},
	{"--max-tests", "N", flag_count, AT(selection.max_tests), "run only the first N"},
	{"--order", "ORDER", set_order, AT(selection.order),
	 "smart (default: failures, then the longest), lexical or random"},
	{"--shuffle", NULL, set_random, AT(selection.order), "the same as --order=random"},
	{"-i, --incremental", NULL, set_smart, AT(selection.order), "the same as --order=smart"},
	{"--xfail", "LIST", set_names, AT(selection.xfail),
	 "expect these tests to fail: paths or full names, with ; between"},
	{"--xfail-not", "LIST", set_names, AT(selection.xfail_not), "do not expect these to fail"},
	{"--exclude-xfail", NULL, flag_on, AT(selection.exclude_xfail),
	 "leave out the tests that are expected to fail"},
	{"--num-shards", "M", flag_count, AT(selection.shard_count),
	 "split the tests into M shards"},
	{"--run-shard", "N", flag_count, AT(selection.shard), "run shard N, from 1"},
	{"--shard-times", "FILE", flag_text, AT(selection.shard_times),
	 "balance the shards by a JSON report or a .lit_test_times.txt that all are given"},
	{"--allow-empty-runs", NULL, flag_on, AT(allow_empty),
	 "exit with 0 when the filters leave no test"},
};

static const struct flag execution_flags[] = {
	{"-j, --workers, --threads", "N", flag_count, AT(pool.jobs),
	 "tests at a time (default: from the CPU affinity and the cgroup's quota)"},
	{"--timeout", "SECONDS", set_timeout, AT(suites), "for each test; 0 is no limit"},
	{"--max-time", "SECONDS", flag_seconds, AT(pool.max_time_s),
	 "stop the run after this long"},
	{"--max-failures", "N", flag_count, AT(pool.max_failures), "stop the run after N failures"},
	{"--max-retries-per-test", "N", flag_count, AT(suites.retries),
	 "retries where neither the test nor its config sets any"},
	{"--no-execute", NULL, flag_on, AT(suites.no_execute),
	 "read each test, but let it pass without running"},
	{"--ignore-fail", NULL, flag_on, AT(ignore_failures), "exit with 0 although tests failed"},
	{"--skip-test-time-recording", NULL, flag_on, AT(skip_time_recording),
	 "do not write .lit_test_times.txt"},
	{"--vg", NULL, flag_on, AT(valgrind), "run the tests under valgrind"},
	{"--vg-leak", NULL, flag_on, AT(suites.leak_check), "have valgrind look for leaks"},
	{"--vg-arg", "ARG", flag_append, AT(valgrind_arguments), "give valgrind an argument"},
	{"--no-batches", NULL, flag_on, AT(no_batches),
	 "start a GoogleTest program anew for each case"},
	{"--gtest-sharding", NULL, flag_off, AT(suites.no_gtest_sharding),
	 "split the GoogleTest programs of a lit config into shards (default)"},
	{"--no-gtest-sharding", NULL, flag_on, AT(suites.no_gtest_sharding),
	 "run each of them whole"},
	{"--per-test-coverage", NULL, flag_on, AT(suites.per_test_coverage),
	 "give each RUN line its own LLVM_PROFILE_FILE"},
	{"--update-tests", NULL, flag_on, AT(suites.update_tests),
	 "have lit's package rewrite what failing tests expect"},
};

static const struct flag timing_flags[] = {
	{"--timing-sensitive", "REGEX", set_exact_regex, AT(selection.sensitive),
	 "treat the tests whose path matches as TIMING-SENSITIVE"},
	{"--deflake", NULL, flag_on, AT(pool.test.deflake),
	 "excuse a failure if an experiment shows that delay alone caused it"},
	{"--skip-sleeps", NULL, flag_on, AT(pool.test.skip_sleeps),
	 "move a test's clock ahead while all its threads only wait for a time"},
	{"--no-noise-correction", NULL, flag_on, AT(pool.test.no_correction),
	 "let no pass rest on subtracted delay"},
	{"--max-wait", "SECONDS", flag_seconds, AT(pool.max_wait_s),
	 "how long the whole run may wait for other load to pass"},
	{"--profile-failures", "DIR", flag_folder, AT(pool.test.profile_folder),
	 "profile failed comparisons with perf, and name the functions that grew"},
	{"--stress", "N", set_stress, AT(pool.stress),
	 "run each test N times under load that lull makes, and give its failure rate"},
};

/* Each stands for a flag, which overrides it. */
static const char *const variables[][2] = {
	{"LIT_MAX_WORKERS", "--workers"},   {"LIT_FILTER", "--filter"},
	{"LIT_FILTER_OUT", "--filter-out"}, {"LIT_XFAIL", "--xfail"},
	{"LIT_XFAIL_NOT", "--xfail-not"},   {"LIT_NUM_SHARDS", "--num-shards"},
	{"LIT_RUN_SHARD", "--run-shard"},
};

static int read_variables(const struct syntax *syntax, struct strlist *paths, struct error *err)
{
	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		const char *value = getenv(variables[i][0]);

		if (!value || !*value)
			continue;
		char *argv[] = {"lull", xasprintf("%s=%s", variables[i][1], value)};
		enum flags_result result = flags_read(syntax, 2, argv, paths, err);

		free(argv[1]);
		if (result == FLAGS_BAD)
			return error_wrap(err, "%s", variables[i][0]);
	}
	return 0;
}

static int read_lit_opts(const struct syntax *syntax, struct run_options *options,
			 struct error *err)
{
	struct strlist *words = &options->lit_opts;
	const char *text = getenv("LIT_OPTS");

	if (!text)
		return 0;
	strlist_add(words, "lull");
	if (arguments_split(words, text, err) < 0 ||
	    flags_read(syntax, (int)words->count, words->items, &options->paths, err) == FLAGS_BAD)
		return error_wrap(err, "LIT_OPTS");
	return 0;
}

static int check(const struct run_options *options, struct error *err)
{
	const struct selection *selection = &options->selection;

	if (!options->paths.count && !options->ctest_builds.count && !options->show_version)
		return error_set(err, "name a suite, a folder or a test to run; --help says more");
	if (options->ctest_config && !options->ctest_builds.count)
		return error_set(err, "--ctest-config needs --ctest BUILD");
	if (!selection->shard != !selection->shard_count)
		return error_set(err, "--num-shards and --run-shard must be given together");
	if (selection->shard > selection->shard_count)
		return error_set(err, "--run-shard must be from 1 to --num-shards, which is %u",
				 selection->shard_count);
	if (selection->shard_times && !selection->shard_count)
		return error_set(err, "--shard-times needs --num-shards and --run-shard");
	return 0;
}

/* Passes on what one flag means for several parts. */
static void complete(struct run_options *options)
{
	struct suite_options *suites = &options->suites;

	if (options->valgrind) {
		strlist_split(&suites->valgrind,
			      "valgrind -q --run-libc-freeres=no --tool=memcheck "
			      "--trace-children=yes --error-exitcode=123",
			      " ");
		strlist_add(&suites->valgrind,
			    suites->leak_check ? "--leak-check=full" : "--leak-check=no");
		strlist_add_all(&suites->valgrind, &options->valgrind_arguments);
	}
	if (options->output.console.quiet)
		suites->verbosity = VERBOSITY_ERRORS;
	suites->formats = all_formats;
	suites->shuffles = options->selection.order == ORDER_RANDOM;
	suites->by_case = options->selection.sensitive.code || options->pool.stress ||
			  options->no_batches || options->pool.test.deflake ||
			  options->pool.test.skip_sleeps;
	options->output.console.skips_sleeps = options->pool.test.skip_sleeps;
	options->no_batches |= options->pool.stress || options->pool.test.deflake ||
			       options->pool.test.skip_sleeps || suites->no_execute;
	options->pool.test.wrapper = suites->valgrind;
	options->pool.test.no_execute = suites->no_execute;
	options->pool.strictness = options->output.reports.strictness;
}

bool run_options_read(struct run_options *options, int argc, char **argv, int *status)
{
	const struct run_extension *extension = options->extension;
	const struct flag_group groups[] = {
		extension ? extension->flags : (struct flag_group){0},
		FLAG_GROUP("Suites", suite_flags, options),
		FLAG_GROUP("Selection", selection_flags, options),
		FLAG_GROUP("Execution", execution_flags, options),
		FLAG_GROUP("Timing", timing_flags, options),
		output_console_flags(&options->output),
		output_report_flags(&options->output),
		output_strictness_flags(&options->output),
	};
	const struct syntax syntax = {extension ? extension->usage : usage, groups + !extension,
				      COUNT_OF(groups) - !extension, false};
	struct strlist *arguments = &options->arguments;
	struct error err;

	*options = (struct run_options){.extension = extension, .pool.max_wait_s = -1};
	int rc = read_variables(&syntax, &options->paths, &err);

	strlist_add(arguments, "lull");
	for (int i = 1; rc == 0 && i < argc; i++)
		rc = arguments_add(arguments, argv[i], &err);
	if (rc == 0 &&
	    !flags_parse(&syntax, (int)arguments->count, arguments->items, &options->paths, status))
		return false;
	if (rc < 0 || read_lit_opts(&syntax, options, &err) < 0 || check(options, &err) < 0) {
		*status = complain("%s", err.text);
		return false;
	}
	complete(options);
	return true;
}

void run_options_clear(struct run_options *options)
{
	strlist_clear(&options->paths);
	strlist_clear(&options->ctest_builds);
	strlist_clear(&options->suites.parameters);
	strlist_clear(&options->suites.path);
	strlist_clear(&options->suites.valgrind);
	free(options->suites.output_dir);
	free(options->pool.test.profile_folder);
	selection_clear(&options->selection);
	strlist_clear(&options->valgrind_arguments);
	strlist_clear(&options->arguments);
	strlist_clear(&options->lit_opts);
}
