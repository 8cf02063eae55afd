/* lull init: writes a starter suite, and never replaces a file. */
#include "base/embed.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/flags.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

EMBED(starter_ini, "config/starter/lull.ini");
EMBED(starter_sleep, "config/starter/sleep.test");
EMBED(starter_output, "config/starter/output.test");

static const struct {
	const char *name, *text;
} files[] = {
	{"lull.ini", starter_ini},
	{"sleep.test", starter_sleep},
	{"output.test", starter_output},
};

static int create(const char *path, const char *text, struct error *err)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	int rc = 0;

	if (fd < 0 && errno == EEXIST)
		return error_set(err, "%s exists, so nothing was written; name a new folder", path);
	if (fd < 0)
		return error_errno(err, "cannot create %s", path);
	if (fd_write_all(fd, text, strlen(text)) < 0) {
		rc = error_errno(err, "cannot write %s", path);
		unlink(path);
	}
	close(fd);
	return rc;
}

/* Writes all of the files, and lists them in `paths`, or leaves none. */
static int create_all(const char *folder, struct strlist *paths, struct error *err)
{
	if (folder_create(folder, err) < 0)
		return -1;
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		strlist_adopt(paths, path_join(folder, files[i].name));
		if (create(paths->items[i], files[i].text, err) < 0) {
			while (i--)
				unlink(paths->items[i]);
			return -1;
		}
	}
	return 0;
}

static int init(const char *folder)
{
	struct strlist paths = {0};
	struct buf quoted = {0};
	struct error err;
	int status = STATUS_OK;

	if (create_all(folder, &paths, &err) < 0) {
		status = complain("%s", err.text);
	} else {
		for (size_t i = 0; i < paths.count; i++)
			printf("wrote %s\n", paths.items[i]);
		text_add_quoted(&quoted, folder);
		/* With ./ a folder called `measure` or `-x` is still a folder. */
		printf("Run them with: lull %s%s\n", strchr("./", *folder) ? "" : "./",
		       quoted.data);
	}
	buf_clear(&quoted);
	strlist_clear(&paths);
	return status;
}

int command_init(int argc, char **argv)
{
	const struct syntax syntax = {
		.usage =
			"usage: lull init [FOLDER]\n\n"
			"Writes a small suite to start from into FOLDER, or into the current one.\n"
			"If one of its files exists already, nothing is written.",
	};
	struct strlist folders = {0};
	int status;

	if (flags_parse(&syntax, argc, argv, &folders, &status))
		status = folders.count > 1 ? complain("name one folder: lull init [FOLDER]")
					   : init(folders.count ? folders.items[0] : ".");
	strlist_clear(&folders);
	return status;
}
