#include "suite/probe.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "exec/interrupt.h"
#include "exec/tree.h"
#include "script/parse.h"
#include "script/requirements.h"
#include "shell/interpret.h"
#include "shell/shell.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A file that cannot be read is reported when its test runs. */
static void read_source(const struct test *test, struct buf *text)
{
	char *source = test_source(test);
	struct error ignored;

	if (text_ends_with(source, test->path)) /* else it is a program, and has no directives */
		file_read(source, SCRIPT_SIZE_LIMIT, text, &ignored);
	free(source);
}

void probe_used_features(const struct test *test, struct strlist *features)
{
	struct buf text = {0};

	read_source(test, &text);
	plan_used_features(buf_text(&text), text.length, features);
	buf_clear(&text);
}

static bool contains(const struct buf *text, const char *part)
{
	return memmem(buf_text(text), text->length, part, strlen(part)) != NULL;
}

/* A {{regex}} may stand for any feature. */
static bool has_feature_pattern(const struct buf *text)
{
	struct strlist used = {0};
	bool found = contains(text, "%if") && contains(text, "{{");

	if (contains(text, "{{"))
		plan_used_features(buf_text(text), text->length, &used);
	for (size_t i = 0; i < used.count; i++)
		found |= strstr(used.items[i], "{{") != NULL;
	strlist_clear(&used);
	return found;
}

/* Ends with the probe's outcome: 0 when it succeeded. */
static _Noreturn void run_in_child(const struct probe *probe, const char *command,
				   const char *tmp_base, bool debug)
{
	const struct config *config = &probe->owner->config;
	double timeout_s = config->timeout_s > 0 ? config->timeout_s : DEFAULT_TIMEOUT_S;
	struct buf log = {0};
	struct outcome outcome;
	struct shell shell = {
		.cwd = path_folder(tmp_base),
		.pipefail = config->pipefail,
		.external = config->external_shell,
		.tmp_base = tmp_base,
		.deadline_ns = clock_now_ns() + (int64_t)(timeout_s * NS_PER_S),
		.log = &log,
	};

	strlist_add_all(&shell.env, &config->environment);
	interrupt_install();
	tree_adopt_orphans();
	shell_run(&shell, &(struct shell_line){probe->line, command}, 1, &outcome);
	tree_kill_descendants(NULL);

	bool present = outcome.ending == ENDING_EXIT && outcome.status == 0;

	if (debug)
		fprintf(stderr, "lull: debug: feature %s is %s\n%s", probe->feature,
			present ? "present" : "absent", buf_text(&log));
	_exit(present                                                            ? 0
	      : outcome.ending == ENDING_EXIT || outcome.ending == ENDING_SIGNAL ? 1
										 : 2);
}

static int run_command(struct probe *probe, const char *command, const char *tmp_base, bool debug,
		       struct error *err)
{
	pid_t child = fork();
	int status = 0;

	if (child == 0)
		run_in_child(probe, command, tmp_base, debug);
	if (child < 0)
		return error_errno(err, "cannot start the probe");
	do {
		if (interrupt_requested())
			kill(child, SIGTERM);
	} while (waitpid(child, &status, 0) < 0 && errno == EINTR);
	if (!WIFEXITED(status) || WEXITSTATUS(status) > 1)
		return error_set(err, "the probe did not finish; --debug shows how far it got");
	probe->present = WEXITSTATUS(status) == 0;
	return 0;
}

static int run_probe(struct probe *probe, bool debug, struct error *err)
{
	const struct config *config = &probe->owner->config;
	struct test place = {.config = config, .path = xasprintf("probe-%s", probe->feature)};
	char *tmp_base = test_tmp_base(&place), *folder = path_folder(tmp_base);
	struct plan_context context = {
		.source = probe->ini->path,
		.tmp_base = tmp_base,
		.features = &config->features,
		.required_features = &(struct strlist){0},
		.preamble = &(struct strlist){(char *[]){probe->command, NULL}, 1},
		.defaults = &(struct strlist){0},
		.substitutions = config->substitutions,
		.substitution_count = config->substitution_count,
		.recursion_limit = config->recursion_limit,
	};
	struct plan plan = {0};
	int rc = 0;

	probe->tried = true;
	if (folder_create(folder, err) < 0 || plan_parse(&plan, "", 0, &context, err) < 0 ||
	    run_command(probe, plan.actions[0].command, tmp_base, debug, err) < 0)
		rc = error_wrap(err, "%s:%u: %s", probe->ini->path, probe->line, probe->feature);
	plan_clear(&plan);
	free(folder);
	free(tmp_base);
	free(place.path);
	return rc;
}

/* The last declaration of a feature is the one that counts. NULL when it is not probed. */
static struct probe *find_probe(const struct settings *settings, const char *feature)
{
	for (size_t i = settings->probe_count; i-- > 0;)
		if (strcmp(settings->probes[i]->feature, feature) == 0)
			return settings->probes[i];
	return NULL;
}

static int check_requirements(struct settings *settings, bool debug, struct error *err)
{
	struct config *config = &settings->config;

	for (size_t i = 0; !config->unsupported && i < settings->needed_features.count; i++) {
		const char *feature = settings->needed_features.items[i];
		struct probe *probe = find_probe(settings, feature);

		if (strlist_has(&config->features, feature))
			continue;
		if (probe && !probe->tried && run_probe(probe, debug, err) < 0)
			return -1;
		config->unsupported = !probe || !probe->present;
		if (config->unsupported)
			config->unsupported_why =
				xasprintf("%s requires the missing feature %s", INI_NAME, feature);
	}
	return 0;
}

static int probe_for_test(const struct test *test, bool debug, struct error *err)
{
	const struct settings *settings = settings_of(test);
	bool is_read = false, any_feature = false;
	struct buf text = {0};
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < settings->probe_count; i++) {
		struct probe *probe = settings->probes[i];

		if (probe->tried || find_probe(settings, probe->feature) != probe)
			continue;
		if (!is_read) {
			read_source(test, &text);
			any_feature = has_feature_pattern(&text);
			is_read = true;
		}
		if (any_feature || contains(&text, probe->feature))
			rc = run_probe(probe, debug, err);
	}
	buf_clear(&text);
	return rc;
}

int probe_features(struct catalog *catalog, struct error *err)
{
	bool debug = catalog->options->debug;

	for (size_t i = 0; i < catalog->count; i++) {
		const struct test *test = &catalog->tests[i];

		if (!test->excluded &&
		    (check_requirements(settings_of(test), debug, err) < 0 ||
		     (!test->config->unsupported && probe_for_test(test, debug, err) < 0)))
			return -1;
	}
	for (size_t i = 0; i < catalog->settings.count; i++) {
		struct settings *settings = catalog->settings.rows[i].value;

		for (size_t p = 0; p < settings->probe_count; p++)
			if (find_probe(settings, settings->probes[p]->feature)->present)
				strlist_add(&settings->config.features,
					    settings->probes[p]->feature);
	}
	return 0;
}
