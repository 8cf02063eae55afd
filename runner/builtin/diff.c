/* diff, with the options that lit's has. It exits 1 for a difference and for an error alike. */
#include "builtin/tools.h"

#include "base/file.h"
#include "base/regex.h"
#include "base/strlist.h"
#include "base/text.h"
#include "builtin/diff_lines.h"

#include <ctype.h>
#include <dirent.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_LIMIT ((size_t)1 << 30)

struct comparison {
	bool unified, recursive, strip_cr, ignore_all_space, ignore_space_change;
	long context;
	struct regex ignored;
	bool differs;
};

/* Rewrites a line in place as it is compared and shown, and returns its new length. It may use the
 * byte after a line that has no newline. */
static size_t normalise(const struct comparison *comparison, char *line, size_t length)
{
	size_t kept = 0;
	bool after_space = false;

	if (!comparison->ignore_all_space && !comparison->ignore_space_change) {
		if (comparison->strip_cr && length > 1 && memcmp(line + length - 2, "\r\n", 2) == 0)
			line[--length - 1] = '\n';
		return length;
	}
	for (size_t i = 0; i < length; i++) {
		bool is_space = isspace((unsigned char)line[i]);

		if (!is_space && after_space && kept && !comparison->ignore_all_space)
			line[kept++] = ' ';
		if (!is_space)
			line[kept++] = line[i];
		after_space = is_space;
	}
	line[kept] = '\n';
	return kept + 1;
}

static int read_side(const struct comparison *comparison, struct buf *text, struct diff_side *side,
		     struct error *err)
{
	if (strcmp(side->name, "-") != 0) {
		if (file_read(side->name, FILE_LIMIT, text, err) < 0)
			return -1;
	} else if (fd_read_all(STDIN_FILENO, FILE_LIMIT, text) < 0) {
		return error_errno(err, "cannot read standard input");
	}
	for (size_t at = 0, length; at < text->length; at += length) {
		char *line = text->data + at, *newline = memchr(line, '\n', text->length - at);

		length = newline ? (size_t)(newline - line) + 1 : text->length - at;
		int ignored = comparison->ignored.code
				      ? regex_search(&comparison->ignored, line, length, 0, err)
				      : 0;

		if (ignored < 0)
			return -1;
		if (!ignored)
			*APPEND(side->lines, side->count) =
				(struct diff_line){line, normalise(comparison, line, length)};
	}
	return 0;
}

static int compare_files(struct comparison *comparison, char *const paths[2], struct error *err)
{
	struct diff_side sides[2] = {{.name = paths[0]}, {.name = paths[1]}};
	struct buf texts[2] = {{0}}, out = {0};
	int rc = 0;

	for (int i = 0; rc == 0 && i < 2; i++)
		rc = read_side(comparison, &texts[i], &sides[i], err);
	if (rc == 0 && diff_lines(sides, comparison->unified, (size_t)comparison->context, &out)) {
		comparison->differs = true;
		fwrite(out.data, 1, out.length, stdout);
	}
	for (int i = 0; i < 2; i++) {
		free(sides[i].lines);
		buf_clear(&texts[i]);
	}
	buf_clear(&out);
	return rc;
}

static int list_folder(const char *path, struct strlist *names, struct error *err)
{
	DIR *folder = opendir(path);

	if (!folder)
		return error_errno(err, "cannot list %s", path);
	for (struct dirent *entry; (entry = readdir(folder));)
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			strlist_add(names, entry->d_name);
	closedir(folder);
	strlist_sort(names);
	return 0;
}

static int compare_trees(struct comparison *comparison, char *const paths[2], struct error *err);

static int compare_folders(struct comparison *comparison, char *const paths[2], struct error *err)
{
	struct strlist names[2] = {{0}};
	size_t at[2] = {0};
	int rc = 0;

	for (int i = 0; rc == 0 && i < 2; i++)
		rc = list_folder(paths[i], &names[i], err);
	while (rc == 0 && (at[0] < names[0].count || at[1] < names[1].count)) {
		int order = at[0] == names[0].count ? 1
			    : at[1] == names[1].count
				    ? -1
				    : strcmp(names[0].items[at[0]], names[1].items[at[1]]);

		if (order) {
			int side = order > 0;

			printf("Only in %s: %s\n", paths[side], names[side].items[at[side]++]);
			comparison->differs = true;
			continue;
		}
		char *inner[2] = {path_join(paths[0], names[0].items[at[0]++]),
				  path_join(paths[1], names[1].items[at[1]++])};

		rc = compare_trees(comparison, inner, err);
		free(inner[0]);
		free(inner[1]);
	}
	strlist_clear(&names[0]);
	strlist_clear(&names[1]);
	return rc;
}

static const char *kind_of(const struct stat *status)
{
	if (S_ISDIR(status->st_mode))
		return "directory";
	return status->st_size ? "regular file" : "regular empty file";
}

static int compare_trees(struct comparison *comparison, char *const paths[2], struct error *err)
{
	struct stat status[2];

	for (int i = 0; i < 2; i++)
		if (stat(paths[i], &status[i]) < 0)
			return error_errno(err, "cannot compare %s recursively", paths[i]);
	if (S_ISDIR(status[0].st_mode) && S_ISDIR(status[1].st_mode))
		return compare_folders(comparison, paths, err);
	if (!S_ISDIR(status[0].st_mode) && !S_ISDIR(status[1].st_mode))
		return compare_files(comparison, paths, err);
	printf("File %s is a %s while file %s is a %s\n", paths[0], kind_of(&status[0]), paths[1],
	       kind_of(&status[1]));
	comparison->differs = true;
	return 0;
}

/* As in lit, the output names a relative operand by its full path. */
static int compare_operands(struct comparison *comparison, char **operands, struct error *err)
{
	char resolved[2][PATH_MAX], *paths[2];

	for (int i = 0; i < 2; i++) {
		bool is_relative = operands[i][0] != '/' && strcmp(operands[i], "-") != 0;

		paths[i] = is_relative && realpath(operands[i], resolved[i]) ? resolved[i]
									     : operands[i];
	}
	return (comparison->recursive ? compare_trees : compare_files)(comparison, paths, err);
}

static int read_option(struct comparison *comparison, int letter, char **argv, struct error *err)
{
	comparison->unified |= letter == 'u' || letter == 'U';
	comparison->recursive |= letter == 'r';
	comparison->strip_cr |= letter == 's';
	comparison->ignore_all_space |= letter == 'w';
	comparison->ignore_space_change |= letter == 'b';
	if (letter == 'U' && !text_to_long(optarg, 0, INT_MAX, &comparison->context))
		return error_set(err, "-U takes a number of lines, not '%s'", optarg);
	if (letter == 'I') {
		regex_clear(&comparison->ignored);
		return regex_compile(&comparison->ignored, optarg, strlen(optarg), PCRE2_ANCHORED,
				     err);
	}
	if (letter == '?')
		return builtin_refuse_option(
			argv, "-u, -U LINES, -w, -b, -I REGEX, -r and --strip-trailing-cr", err);
	return 0;
}

int diff_main(int argc, char **argv)
{
	static const struct option names[] = {{"strip-trailing-cr", no_argument, NULL, 's'}, {0}};
	struct comparison comparison = {.context = 3};
	struct error err;
	int rc = 0;

	opterr = 0;
	for (int letter;
	     rc == 0 && (letter = getopt_long(argc, argv, "uU:wbI:r", names, NULL)) > 0;)
		rc = read_option(&comparison, letter, argv, &err);
	if (rc == 0 && argc - optind != 2)
		rc = error_set(&err, "two operands are needed, not %d", argc - optind);
	if (rc == 0)
		rc = compare_operands(&comparison, argv + optind, &err);
	regex_clear(&comparison.ignored);
	return rc < 0 ? tool_fail("diff", &err) : comparison.differs;
}
