#include "suite/workspace.h"

#include "base/draft.h"
#include "base/embed.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

EMBED(lull_header, "runner/include/lull.h");

#define INCLUDE_FOLDER "Output/lull-include"

static int create_temporary(struct workspace *workspace, struct error *err)
{
	const char *const parents[] = {getenv("TMPDIR"), "/tmp"};

	for (size_t i = 0; !workspace->temporary && i < COUNT_OF(parents); i++) {
		char *folder = xasprintf("%s/lull-XXXXXX", parents[i] ? parents[i] : "");

		if (parents[i] && *parents[i] && mkdtemp(folder))
			workspace->temporary = realpath(folder, NULL);
		free(folder);
	}
	return workspace->temporary ? 0
				    : error_errno(err, "cannot create a folder in TMPDIR or /tmp");
}

static int check_writable(const char *root, struct error *err)
{
	char *output = path_join(root, "Output");
	int rc = folder_create(root, err);

	if (rc == 0 && access(root, W_OK) < 0)
		rc = error_errno(err, "cannot write to %s", root);
	if (rc == 0 && access(output, W_OK) < 0 && errno != ENOENT)
		rc = error_errno(err, "cannot write to %s", output);
	free(output);
	return rc;
}

/* Where the file system has no such locks, every run takes the exec root. */
static int lock_free_place(struct known_suite *known, struct error *err)
{
	struct suite *suite = &known->suite;

	for (unsigned next = 2;; next++) {
		const char *folder = suite->output_root ? suite->output_root : suite->exec_root;

		known->lock_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		if (known->lock_fd < 0)
			return error_errno(err, "cannot open %s", folder);
		if (flock(known->lock_fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
			return 0;
		fd_close(&known->lock_fd);
		free(suite->output_root);
		suite->output_root = xasprintf("%s/Output/run-%u", suite->exec_root, next);
		if (folder_create(suite->output_root, err) < 0)
			return -1;
	}
}

/* Tests that ran among their sources still do; others move with their output. */
static int move_to_temporary(struct workspace *workspace, struct suite *suite, struct error *err)
{
	if (create_temporary(workspace, err) < 0)
		return -1;
	suite->output_root =
		xasprintf("%s/suite-%u", workspace->temporary, ++workspace->suite_count);
	if (strcmp(suite->exec_root, suite->source_root) != 0) {
		free(suite->exec_root);
		suite->exec_root = xstrdup(suite->output_root);
	}
	return folder_create(suite->output_root, err);
}

static int find_place(struct workspace *workspace, struct catalog *catalog,
		      struct known_suite *known, struct error *err)
{
	known->has_place = true;
	if (!known->loose) {
		if (check_writable(known->suite.exec_root, err) == 0)
			return lock_free_place(known, err);
		if (catalog->options->output_dir)
			return -1;
		strlist_adopt(&catalog->warnings,
			      xasprintf("%s; the tests' files go to a temporary folder, or give "
					"--output-dir to keep them",
					err->text));
	}
	return move_to_temporary(workspace, &known->suite, err);
}

/* An unchanged header is left alone. */
static int provide_header(struct settings *settings, struct error *err)
{
	const struct suite *suite = settings->config.suite;
	char *folder = path_join(suite->output_root ? suite->output_root : suite->exec_root,
				 INCLUDE_FOLDER);
	char *path = path_join(folder, "lull.h");
	size_t length = strlen(lull_header);
	struct buf old = {0};
	int rc = 0;

	if (file_read(path, length, &old, err) < 0 || strcmp(buf_text(&old), lull_header) != 0)
		rc = folder_create(folder, err) < 0 ? -1
						    : draft_replace(path, lull_header, length, err);
	settings_add_substitution(settings, "%{lull-include}", folder)->is_path = true;
	buf_clear(&old);
	free(path);
	free(folder);
	return rc;
}

/* As in lit, what tests leave in TMPDIR goes with the run. lull.ini may name another folder. */
static int redirect_tmpdir(struct workspace *workspace, struct config *config, struct error *err)
{
	static const char *const names[] = {"TMPDIR", "TMP", "TEMP", "TEMPDIR"};

	if (getenv("LIT_PRESERVES_TMP"))
		return 0;
	if (create_temporary(workspace, err) < 0)
		return -1;
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const char *value = env_get(&config->environment, names[i]),
			   *own = getenv(names[i]);

		if (config->python || !value || (own && strcmp(value, own) == 0))
			env_set(&config->environment, names[i], workspace->temporary);
	}
	return 0;
}

static int prepare(struct workspace *workspace, struct catalog *catalog, struct settings *settings,
		   struct error *err)
{
	struct known_suite *known = known_suite_of(&settings->config);

	if (settings->prepared)
		return 0;
	settings->prepared = true;
	if (!known->has_place && find_place(workspace, catalog, known, err) < 0)
		return -1;
	if (redirect_tmpdir(workspace, &settings->config, err) < 0)
		return -1;
	for (size_t i = 0; i < settings->probe_count; i++)
		if (prepare(workspace, catalog, settings->probes[i]->owner, err) < 0)
			return -1;
	if (settings->is_bare)
		return 0;
	return !settings->python || settings->ini_count ? provide_header(settings, err) : 0;
}

int workspace_prepare(struct workspace *workspace, struct catalog *catalog, struct error *err)
{
	for (size_t i = 0; i < catalog->count; i++)
		if (!catalog->tests[i].excluded &&
		    prepare(workspace, catalog, settings_of(&catalog->tests[i]), err) < 0)
			return -1;
	return 0;
}

void workspace_clear(struct workspace *workspace)
{
	if (workspace->temporary)
		path_remove(workspace->temporary, &(struct error){0});
	free(workspace->temporary);
	*workspace = (struct workspace){0};
}
