#include "builtin/tools.h"

#include "base/file.h"
#include "base/strlist.h"

#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int tool_fail(const char *name, const struct error *err)
{
	fprintf(stderr, "%s: %s\n", name, err->text);
	return 1;
}

int builtin_refuse_option(char **argv, const char *accepted, struct error *err)
{
	char letter[] = {'-', (char)optopt, '\0'};

	return error_set(err, "the built-in '%s' does not take '%s'; it takes %s", argv[0],
			 optopt ? letter : argv[optind - 1], accepted);
}

int env_main(int argc, char **argv)
{
	struct strlist sorted = {0};

	(void)argc;
	(void)argv;
	for (char **entry = environ; *entry; entry++)
		strlist_add(&sorted, *entry);
	strlist_sort(&sorted);
	for (size_t i = 0; i < sorted.count; i++)
		puts(sorted.items[i]);
	strlist_clear(&sorted);
	return 0;
}

static void put_visibly(unsigned char byte)
{
	bool is_layout = byte == '\t' || byte == '\n';

	if (byte >= 0x80)
		fputs("M-", stdout);
	byte &= 0x7f;
	if (!is_layout && (byte < ' ' || byte == 0x7f)) {
		putchar('^');
		byte ^= 0x40;
	}
	putchar(byte);
}

static int copy_out(int fd, bool visibly)
{
	unsigned char bytes[64 << 10];
	ssize_t got;

	while ((got = read(fd, bytes, sizeof(bytes))) > 0) {
		for (ssize_t i = 0; visibly && i < got; i++)
			put_visibly(bytes[i]);
		if (visibly ? fflush(stdout) : fd_write_all(STDOUT_FILENO, bytes, (size_t)got))
			return -1;
	}
	return (int)got;
}

static int cat_file(const char *path, bool visibly, struct error *err)
{
	int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY);
	int rc = fd < 0 || copy_out(fd, visibly) < 0 ? error_errno(err, "%s", path) : 0;

	fd_close(&fd);
	return rc;
}

int cat_main(int argc, char **argv)
{
	static const struct option names[] = {{"show-nonprinting", no_argument, NULL, 'v'}, {0}};
	struct error err;
	bool visibly = false;
	int rc = 0;

	opterr = 0;
	for (int letter; rc == 0 && (letter = getopt_long(argc, argv, "v", names, NULL)) > 0;) {
		if (letter == 'v')
			visibly = true;
		else
			rc = builtin_refuse_option(argv, "-v and --show-nonprinting", &err);
	}
	if (rc == 0 && optind == argc)
		rc = cat_file("-", visibly, &err);
	for (int i = optind; rc == 0 && i < argc; i++)
		rc = cat_file(argv[i], visibly, &err);
	return rc < 0 ? tool_fail("cat", &err) : 0;
}
