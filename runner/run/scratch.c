#include "run/scratch.h"

#include "base/file.h"
#include "base/strlist.h"

#include <dirent.h>
#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Adds the paths of the entries in a folder whose names start like %t. */
static void list_files(const char *folder, const char *tmp_base, struct strlist *paths)
{
	char *start = xasprintf("%s.tmp", path_name(tmp_base));
	DIR *entries = opendir(folder);

	for (struct dirent *entry; entries && (entry = readdir(entries));)
		if (strncmp(entry->d_name, start, strlen(start)) == 0)
			strlist_adopt(paths, path_join(folder, entry->d_name));
	if (entries)
		closedir(entries);
	free(start);
}

static int copy_files(const char *from, const char *to, const char *tmp_base, struct error *err)
{
	struct strlist argv = {0};
	int status = 0, rc = 0;
	pid_t child;

	strlist_split(&argv, "cp -a --", " ");
	size_t options = argv.count;

	list_files(from, tmp_base, &argv);
	if (argv.count > options && (rc = folder_create(to, err)) == 0) {
		strlist_add(&argv, to);
		if (posix_spawnp(&child, "cp", NULL, NULL, argv.items, environ) ||
		    TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 || status)
			rc = error_set(err, "cannot copy the test's %%t files from %s to %s", from,
				       to);
	}
	strlist_clear(&argv);
	return rc;
}

static char *copy_folder(const char *tmp_base)
{
	return xasprintf("%s.before", tmp_base);
}

int scratch_save(const char *tmp_base, struct error *err)
{
	char *folder = path_folder(tmp_base), *copy = copy_folder(tmp_base);

	scratch_forget(tmp_base);
	int rc = copy_files(folder, copy, tmp_base, err);

	free(copy);
	free(folder);
	return rc;
}

int scratch_restore(const char *tmp_base, struct error *err)
{
	char *folder = path_folder(tmp_base), *copy = copy_folder(tmp_base);
	struct strlist files = {0};
	int rc = 0;

	list_files(folder, tmp_base, &files);
	for (size_t i = 0; rc == 0 && i < files.count; i++)
		rc = path_remove(files.items[i], err);
	if (rc == 0)
		rc = copy_files(copy, folder, tmp_base, err);
	strlist_clear(&files);
	free(copy);
	free(folder);
	return rc;
}

void scratch_forget(const char *tmp_base)
{
	char *copy = copy_folder(tmp_base);

	path_remove(copy, &(struct error){0});
	free(copy);
}
