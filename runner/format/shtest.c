#include "base/file.h"
#include "base/text.h"
#include "format/formats.h"
#include "format/gtest.h"
#include "run/actions.h"
#include "run/test_plan.h"
#include "suite/test_list.h"

#include <stdlib.h>
#include <string.h>

/* A GoogleTest program is run as one wherever it lies, unless the suite's suffixes match it. */
static int find_named(const struct site *site, struct error *err)
{
	const struct settings *settings = site->settings;
	char *file = path_join(settings->config.suite->source_root, site->path);
	bool is_loose = known_suite_of(&settings->config)->loose;
	bool is_accepted = settings_accept_file(settings, site->path);
	enum program_kind kind = is_accepted && !is_loose ? PROGRAM_NONE : gtest_recognise(file);
	int rc = 0;

	if (kind == PROGRAM_GTEST)
		rc = gtest_format.find(site, err);
	else if (kind == PROGRAM_OTHER && is_loose)
		rc = error_set(err,
			       "%s is a program, but not a GoogleTest one; to judge it by its exit "
			       "status, put `format = executable` in a " INI_NAME " beside it",
			       file);
	else if (is_accepted || is_loose || settings_are_standalone(settings))
		rc = test_list_add_path(site, &shtest_format, xstrdup(site->path), err);
	free(file);
	return rc;
}

static int find(const struct site *site, struct error *err)
{
	int rc = site->files ? 0 : find_named(site, err);

	for (size_t i = 0; rc == 0 && site->files && i < site->files->count; i++) {
		char *path = path_join(site->path, site->files->items[i]);

		if (settings_accept_file(site->settings, path))
			rc = test_list_add_path(site, &shtest_format, path, err);
		else
			free(path);
	}
	return rc;
}

/* As lit names them: the test's name without its suffix, and the number of the command. */
static void name_profiles(struct plan *plan, const char *name)
{
	const char *dot = strrchr(name, '.');
	int length = (int)(dot ? (size_t)(dot - name) : strlen(name));

	for (size_t i = 0; i < plan->action_count; i++) {
		char *command = plan->actions[i].command;
		struct buf line = {0};

		if (!command || !*text_skip_space(command))
			continue;
		char *setting = xasprintf("LLVM_PROFILE_FILE=%.*s%zu.profraw", length, name, i);

		buf_add_text(&line, "export ");
		text_add_quoted(&line, setting);
		buf_printf(&line, "; %s", text_skip_space(command));
		plan->actions[i].command = buf_detach(&line);
		free(setting);
		free(command);
	}
}

static int prepare(const struct context *context, struct setup *setup, struct error *err)
{
	const struct test *test = context->test;

	setup->script = test_source(test);
	setup->folder = test_exec_folder(test);
	setup->tmp_base = test_tmp_base(test);

	int rc = test_read_plan(test, context->options->pairing, &setup->plan, err);

	if (rc == 0 && test->config->per_test_coverage)
		name_profiles(&setup->plan, path_name(test->path));
	return rc;
}

const struct format shtest_format = {
	.name = "shtest", .find = find, .prepare = prepare, .run = actions_run};
