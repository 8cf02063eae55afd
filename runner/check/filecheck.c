#include "check/filecheck.h"

#include "base/file.h"
#include "check/verify.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum filecheck_status filecheck_run(const struct check_options *options, struct source *file,
				    struct source *input, struct buf *messages)
{
	struct diagnostics d = {.options = options, .file = file, .input = input, .out = messages};
	enum filecheck_status status = FILECHECK_INVALID;
	struct checks checks;
	struct error err;
	size_t offset;

	source_prepare(file, options->strict_whitespace);
	source_prepare(input, options->strict_whitespace);
	if (checks_parse(&checks, file, options, &offset, &err) < 0) {
		diagnose_error(&d, offset, err.text);
	} else if (!input->text.length && !options->allow_empty) {
		error_format(&err, "'%s' is empty; --allow-empty accepts that", input->name);
		diagnose_error(&d, SIZE_MAX, err.text);
	} else {
		status = verify_input(&checks, &d) ? FILECHECK_MATCHED : FILECHECK_MISMATCHED;
		diagnostics_finish(&d);
	}
	checks_clear(&checks);
	return status;
}

static int read_source(struct source *source, const char *path, struct error *err)
{
	bool is_stdin = strcmp(path, "-") == 0;

	source->name = is_stdin ? "<stdin>" : path;
	if (!is_stdin)
		return file_read(path, SOURCE_LIMIT_BYTES, &source->text, err);
	if (fd_read_all(STDIN_FILENO, SOURCE_LIMIT_BYTES, &source->text) == 0)
		return 0;
	if (errno == EFBIG)
		return error_set(err, "the input is larger than the limit of %zu MiB",
				 SOURCE_LIMIT_BYTES >> 20);
	return error_errno(err, "cannot read the input");
}

/* Returns the exit status, or -1. */
static int run_options(const struct check_options *options, struct buf *messages, struct error *err)
{
	if (options->help || options->version) {
		char *text = options->help
				     ? check_options_usage()
				     : xstrdup("FileCheck built into lull " LULL_VERSION "\n");
		int rc = fd_write_all(STDOUT_FILENO, text, strlen(text));

		free(text);
		return rc < 0 ? error_errno(err, "cannot write") : 0;
	}
	struct source file = {0}, input = {0};
	int status = -1;

	if (read_source(&file, options->check_path, err) == 0 &&
	    read_source(&input, options->input_path, err) == 0)
		status = filecheck_run(options, &file, &input, messages);
	source_clear(&file);
	source_clear(&input);
	return status;
}

int filecheck_main(int argc, char **argv)
{
	const char *from_environment = getenv("FILECHECK_OPTS");
	struct check_options options;
	struct strlist words = {0};
	struct buf messages = {0};
	struct error err;

	if (from_environment)
		strlist_split(&words, from_environment, " \t\n");
	for (int i = 1; i < argc; i++)
		strlist_add(&words, argv[i]);

	int status = check_options_parse(&options, &words, &err);

	if (status == 0)
		status = run_options(&options, &messages, &err);
	if (status < 0) {
		buf_printf(&messages, "FileCheck: error: %s\n", err.text);
		status = FILECHECK_INVALID;
	}
	fd_write_all(STDERR_FILENO, messages.data, messages.length);
	buf_clear(&messages);
	check_options_clear(&options);
	strlist_clear(&words);
	return status;
}
