/* mkdir [-p] and rm [-f] [-r]. */
#include "builtin/files.h"

#include "base/file.h"
#include "builtin/tools.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <sys/stat.h>

struct file_options {
	bool parents, force, recursive;
};

struct file_command {
	const char *letters;
	struct option long_options[2];
	const char *accepted; /* for the message that refuses another option */
	int (*act)(const char *path, const struct file_options *options, struct error *err);
};

static int read_options(struct builtin_call *call, const struct file_command *command,
			struct file_options *options, struct error *err)
{
	optind = 0;
	opterr = 0;
	for (int letter; (letter = getopt_long(call->argc, call->argv, command->letters,
					       command->long_options, NULL)) > 0;) {
		if (letter == '?')
			return builtin_refuse_option(call->argv, command->accepted, err);
		options->parents |= letter == 'p';
		options->force |= letter == 'f';
		options->recursive |= letter == 'r' || letter == 'R';
	}
	return optind < call->argc ? 0
				   : error_set(err, "'%s' is missing an operand", call->argv[0]);
}

static int act_on_operands(struct builtin_call *call, const struct file_command *command,
			   struct error *err)
{
	struct file_options options = {0};
	int status = 0;

	if (read_options(call, command, &options, err) < 0)
		return -1;
	for (char **name = call->argv + optind; *name; name++) {
		/* An empty name is no file, and above all not the working folder. */
		char *path = path_join(**name ? *call->cwd : "", *name);

		if (command->act(path, &options, err) < 0) {
			buf_printf(&call->errors, "%s: %s\n", call->argv[0], err->text);
			status = 1;
		}
		free(path);
	}
	return status;
}

/* As in lit, a folder that exists is no error. */
static int make_folder(const char *path, const struct file_options *options, struct error *err)
{
	if (!options->parents) {
		if (mkdir(path, 0777) == 0)
			return 0;
		if (errno != EEXIST)
			return error_errno(err, "cannot create the folder %s", path);
	}
	return folder_create(path, err);
}

int builtin_mkdir(struct builtin_call *call, struct error *err)
{
	static const struct file_command command = {
		.letters = "p", .accepted = "-p", .act = make_folder};

	return act_on_operands(call, &command, err);
}

static int remove_path(const char *path, const struct file_options *options, struct error *err)
{
	struct stat status, root;

	if (lstat(path, &status) < 0) {
		if (options->force && (errno == ENOENT || errno == ENOTDIR))
			return 0;
		return error_errno(err, "cannot remove %s", path);
	}
	if (S_ISDIR(status.st_mode) && !options->recursive)
		return error_set(err, "%s is a directory", path);
	if (stat("/", &root) == 0 && root.st_dev == status.st_dev && root.st_ino == status.st_ino)
		return error_set(err, "%s is the root directory", path);
	return path_remove(path, err);
}

int builtin_rm(struct builtin_call *call, struct error *err)
{
	static const struct file_command command = {
		.letters = "frR",
		.long_options = {{"recursive", no_argument, NULL, 'r'}},
		.accepted = "-f, -r, -R and --recursive",
		.act = remove_path,
	};

	return act_on_operands(call, &command, err);
}
