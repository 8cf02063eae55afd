#include "suite/python.h"

#include "base/embed.h"
#include "base/file.h"
#include "suite/host.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

EMBED(bridge_source, "runner/suite/bridge.py");
EMBED(stand_in_source, "runner/suite/stand_in.py");

/* The script is an argument too, so that nothing is imported from the working directory. */
static const char launcher[] = "import sys; sys.path = [p for p in sys.path if p]; "
			       "exec(sys.argv.pop())";

static json_t *string_of(const char *bytes)
{
	struct buf wide = {0};

	for (const unsigned char *byte = (const unsigned char *)bytes; *byte; byte++) {
		if (*byte >= 0x80)
			buf_add_char(&wide, (char)(0xc0 | *byte >> 6));
		buf_add_char(&wide, (char)(*byte & (*byte >= 0x80 ? 0xbf : 0x7f)));
	}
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

static json_t *list_of(const struct strlist *list)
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

static int send_part(const char *bytes, size_t length, void *line)
{
	buf_add(line, bytes, length);
	return 0;
}

/* Releases the request. */
static json_t *ask(struct python *python, json_t *request, struct error *err)
{
	struct buf sent = {0};
	json_t *reply = NULL;
	char *line = NULL;
	size_t size = 0;

	json_dump_callback(request, send_part, &sent, JSON_COMPACT);
	buf_add_char(&sent, '\n');
	if (send(fileno(python->socket), sent.data, sent.length, MSG_NOSIGNAL) >= 0 &&
	    getline(&line, &size, python->socket) > 0)
		reply = json_loads(line, JSON_ALLOW_NUL, NULL);
	free(line);
	buf_clear(&sent);
	json_decref(request);

	const json_t *refusal = json_object_get(reply, "error");

	if (reply && !refusal)
		return reply;
	char *message = python_text(refusal);

	error_format(err, "%s",
		     reply ? message : "Python ended while it was reading lit's configs");
	free(message);
	json_decref(reply);
	return NULL;
}

static int spawn(struct python *python, const char *file, struct error *err)
{
	const char *chosen = getenv("LULL_PYTHON");
	const char *program = chosen && *chosen ? chosen : "python3";
	posix_spawn_file_actions_t actions;
	char descriptor[16];
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, "cannot start %s", program);
	snprintf(descriptor, sizeof(descriptor), "%d", ends[1]);
	const char *argv[] = {program,         "-c",          launcher, descriptor,
			      stand_in_source, bridge_source, NULL};

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], ends[1]); /* keeps it open */
	int cause = posix_spawnp(&python->pid, program, &actions, NULL, (char **)argv, environ);

	posix_spawn_file_actions_destroy(&actions);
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
	json_t *request = json_pack("{ss so so so so so sb sb ss}", "do", "start", "params",
				    list_of(&options->parameters), "path", list_of(&options->path),
				    "valgrind", list_of(&options->valgrind), "environment",
				    list_of(&environment), "features", list_of(&features),
				    "no_execute", options->no_execute, "debug", options->debug,
				    "diagnostic_level", levels[options->verbosity]);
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
		   json_pack("{ss so sO?}", "do", "load", "file", string_of(file), "parent",
			     json_object_get(parent, "id")),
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

json_t *python_finish(struct python *python, struct error *err)
{
	return ask(python, json_pack("{ss}", "do", "finish"), err);
}

void python_stop(struct python *python)
{
	if (!python->pid)
		return;
	shutdown(fileno(python->socket), SHUT_RDWR);
	fclose(python->socket);
	TEMP_FAILURE_RETRY(waitpid(python->pid, NULL, 0));
	python->pid = 0;
}
