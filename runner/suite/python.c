#include "suite/python.h"

#include "base/embed.h"
#include "base/file.h"
#include "suite/host.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

EMBED(bridge_source, "runner/suite/bridge.py");
EMBED(stand_in_source, "runner/suite/stand_in.py");
EMBED(locate_source, "runner/suite/locate.py");
EMBED(foreign_source, "runner/suite/foreign.py");

/* The script is an argument too, so that nothing is imported from the working directory. */
static const char launcher[] = "import sys; sys.path = [p for p in sys.path if p]; "
			       "sys.version_info < (3, 8) and sys.exit('lull: configs need Python "
			       "3.8 or later; name one in LULL_PYTHON'); "
			       "exec(sys.argv[-1])";

void python_widen(struct buf *wide, const char *bytes, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		unsigned char byte = bytes[i];

		if (byte >= 0x80)
			buf_add_char(wide, (char)(0xc0 | byte >> 6));
		buf_add_char(wide, (char)(byte >= 0x80 ? byte & 0xbf : byte));
	}
}

static json_t *string_of(const char *bytes)
{
	struct buf wide = {0};

	python_widen(&wide, bytes, strlen(bytes));
	json_t *string = json_string(buf_text(&wide));

	buf_clear(&wide);
	return string;
}

char *python_text(const json_t *string)
{
	const char *wide = json_is_string(string) ? json_string_value(string) : "";
	struct buf bytes = {0};

	for (; *wide; wide++) {
		unsigned char byte = *wide;

		if (byte >= 0xc0)
			byte = byte << 6 | (*++wide & 0x3f);
		buf_add_char(&bytes, (char)byte);
	}
	return buf_detach(&bytes);
}

json_t *python_strings(const struct strlist *list)
{
	json_t *array = json_array();

	for (size_t i = 0; i < list->count; i++)
		json_array_append_new(array, string_of(list->items[i]));
	return array;
}

void python_list(const json_t *reply, const char *key, struct strlist *out)
{
	const json_t *array = json_object_get(reply, key);

	for (size_t i = 0; i < json_array_size(array); i++)
		strlist_adopt(out, python_text(json_array_get(array, i)));
}

/* A failure shows when the reply is missing. */
void python_send(struct python *python, json_t *request)
{
	char *text = json_dumps(request, JSON_COMPACT), *line = xasprintf("%s\n", text);

	send(fileno(python->socket), line, strlen(line), MSG_NOSIGNAL);
	free(line);
	free(text);
	json_decref(request);
}

json_t *python_receive(struct python *python, struct error *err)
{
	json_t *reply = NULL;
	char *line = NULL;
	size_t size = 0;

	if (getline(&line, &size, python->socket) > 0)
		reply = json_loads(line, JSON_ALLOW_NUL, NULL);
	free(line);

	const json_t *refusal = json_object_get(reply, "error");

	if (reply && !refusal)
		return reply;
	char *message = python_text(refusal);

	error_format(err, "%s",
		     reply             ? message
		     : python->options ? "Python ended while it was reading lit's configs"
				       : "the Python that ran the test's format ended");
	free(message);
	json_decref(reply);
	return NULL;
}

static json_t *ask(struct python *python, json_t *request, struct error *err)
{
	python_send(python, request);
	return python_receive(python, err);
}

void python_command(struct strlist *argv, const char *interpreter, int socket)
{
	strlist_add(argv, interpreter);
	strlist_add(argv, "-c");
	strlist_add(argv, launcher);
	strlist_add(argv, launcher);
	strlist_adopt(argv, xasprintf("%d", socket));
	strlist_add(argv, stand_in_source);
	strlist_add(argv, locate_source);
	strlist_add(argv, foreign_source);
	strlist_add(argv, bridge_source);
}

static int spawn(struct python *python, const char *file, struct error *err)
{
	const char *chosen = getenv("LULL_PYTHON");
	const char *program = chosen && *chosen ? chosen : "python3";

	struct strlist argv = {0};
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, "cannot start %s", program);
	python_command(&argv, program, ends[1]);

	fcntl(ends[1], F_SETFD, 0);
	int cause = posix_spawnp(&python->pid, program, NULL, NULL, argv.items, environ);

	strlist_clear(&argv);
	close(ends[1]);
	if (cause) {
		close(ends[0]);
		python->pid = 0;
		return error_set(err,
				 "%s needs Python, but %s cannot be started: %s; install it, or "
				 "name another in LULL_PYTHON",
				 file, program, strerror(cause));
	}
	python->socket = fdopen(ends[0], "r");
	return 0;
}

static int start(struct python *python, const char *file, struct error *err)
{
	static const char *const levels[] = {"note", "warning", "error"};
	const struct suite_options *options = python->options;
	struct strlist environment = {0}, features = {0};

	if (spawn(python, file, err) < 0)
		return -1;
	host_environment(options, &environment);
	host_lit_features(options, &features);
	json_t *request = json_pack(
		"{ss so so so so so sb sb ss}", "do", "start", "params",
		python_strings(&options->parameters), "path", python_strings(&options->path),
		"valgrind", python_strings(&options->valgrind), "environment",
		python_strings(&environment), "features", python_strings(&features), "no_execute",
		options->no_execute, "debug", options->debug, "diagnostic_level",
		levels[options->verbosity]);
	json_t *more = json_pack(
		"{sb sb sb ss si so}", "per_test_coverage", options->per_test_coverage,
		"update_tests", options->update_tests, "gtest_sharding",
		!options->no_gtest_sharding, "order", options->shuffles ? "random" : "smart",
		"retries", options->retries, "prefix",
		string_of(options->config_prefix ? options->config_prefix : "lit"));

	json_object_update(request, more);
	json_decref(more);
	json_t *reply = ask(python, request, err);
	int rc = reply ? 0 : -1;

	json_decref(reply);
	strlist_clear(&environment);
	strlist_clear(&features);
	return rc;
}

json_t *python_load(struct python *python, const char *file, const json_t *parent,
		    struct error *err)
{
	if (!python->pid && start(python, file, err) < 0)
		return NULL;
	return ask(python,
		   json_pack("{ss so sO}", "do", "load", "file", string_of(file), "parent",
			     parent ? json_object_get(parent, "id") : json_null()),
		   err);
}

json_t *python_group(struct python *python, const json_t *config, const struct test *test,
		     struct error *err)
{
	const struct suite *suite = test->config->suite;
	char *source = test_source(test), *exec = path_join(suite->exec_root, test->path);
	json_t *request =
		json_pack("{ss sO so so so so}", "do", "group", "id", json_object_get(config, "id"),
			  "suite", string_of(suite->name), "path", string_of(test->path), "source",
			  string_of(source), "exec", string_of(exec));

	free(source);
	free(exec);
	return ask(python, request, err);
}

json_t *python_find(struct python *python, const json_t *config, const struct suite *suite,
		    const char *path, bool is_file, struct error *err)
{
	return ask(
		python,
		json_pack("{ss sO so so so sb}", "do", "find", "id", json_object_get(config, "id"),
			  "source_root", string_of(suite->source_root), "exec_root",
			  string_of(suite->exec_root), "path", string_of(path), "is_file", is_file),
		err);
}

json_t *python_finish(struct python *python, struct error *err)
{
	json_t *reply = ask(python, json_pack("{ss}", "do", "finish"), err);

	python->interpreter = python_text(json_object_get(reply, "interpreter"));
	python->store = python_text(json_object_get(reply, "store"));
	return reply;
}

void python_stop(struct python *python)
{
	if (!python->pid)
		return;
	shutdown(fileno(python->socket), SHUT_RDWR);
	fclose(python->socket);
	TEMP_FAILURE_RETRY(waitpid(python->pid, NULL, 0));
	free(python->interpreter);
	free(python->store);
	*python = (struct python){.options = python->options};
}
