#include "base/file.h"
#include "format/child.h"
#include "format/formats.h"
#include "suite/host.h"
#include "suite/paths.h"
#include "suite/test_list.h"

#include <stdlib.h>

/* Takes ownership of the path. */
static int consider(const struct site *site, char *path, struct error *err)
{
	if (settings_accept_program(site->settings, path) ||
	    (!site->files && settings_are_standalone(site->settings)))
		return test_list_add_path(site, &executable_format, path, err);
	free(path);
	return 0;
}

static int find(const struct site *site, struct error *err)
{
	int rc = site->files ? 0 : consider(site, xstrdup(site->path), err);

	for (size_t i = 0; rc == 0 && site->files && i < site->files->count; i++)
		rc = consider(site, path_join(site->path, site->files->items[i]), err);
	return rc;
}

/* lit starts such a test in its own folder and environment. */
static int prepare(const struct context *context, struct setup *setup,
		   struct error *err __attribute__((unused)))
{
	const struct config *config = context->test->config;
	char *file = test_source(context->test);

	if (config->unsupported)
		setup->plan.unsupported = xstrdup("Test is unsupported");
	setup->folder = config->python ? path_absolute(NULL, ".") : path_folder(file);
	free(file);
	return 0;
}

static void run(struct context *context, void *unused __attribute__((unused)))
{
	struct strlist argv = {0};
	struct outcome outcome;

	if (context->test->config->python)
		host_add_missing_variables(&context->shell.env);
	strlist_adopt(&argv, test_source(context->test));
	child_attempt(context, &argv, &outcome);
	if (!child_succeeded(&outcome))
		child_conclude(context, &outcome);
	strlist_clear(&argv);
}

const struct format executable_format = {
	.name = "executable", .find = find, .prepare = prepare, .run = run};
