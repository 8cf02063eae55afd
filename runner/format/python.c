/* A format that a config defines in Python. The bridge finds its tests, and each worker has a
 * Python of its own to run them: suite/foreign.py is the other end of both. */
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "exec/capture.h"
#include "exec/interrupt.h"
#include "exec/tree.h"
#include "format/formats.h"
#include "pool/cases.h"
#include "run/context.h"
#include "shell/command.h"
#include "suite/paths.h"
#include "suite/test_list.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* For Python to tell what a test had printed, once its processes have been killed. */
#define LATE_REPLY_NS (2 * NS_PER_S)

/* The tests that one request found, which the catalog keeps. */
struct finds {
	struct strlist files;
	size_t count;
	/* A test's `detail`. */
	struct found {
		const struct python *bridge;
		json_int_t number;
	} tests[];
};

static void free_finds(void *finds)
{
	strlist_clear(&((struct finds *)finds)->files);
	free(finds);
}

static int add_test(const struct site *site, struct finds *finds, const json_t *entry,
		    struct error *err)
{
	char *path = python_text(json_object_get(entry, "path"));
	struct found *found = &finds->tests[finds->count];

	if (settings_exclude_by_glob(site->settings, path)) {
		free(path);
		return 0;
	}
	*found = (struct found){&site->catalog->python,
				json_integer_value(json_object_get(entry, "number"))};
	strlist_adopt(&finds->files, python_text(json_object_get(entry, "file")));
	return test_list_add(site->catalog, site->settings,
			     (struct test){.format = &python_format,
					   .path = path,
					   .file = finds->files.items[finds->count++],
					   .detail = found,
					   .group = test_list_group(site->catalog, entry)},
			     err);
}

static int find(const struct site *site, struct error *err)
{
	json_t *reply = python_find(&site->catalog->python, site->settings->python,
				    site->settings->config.suite, site->path, !site->files, err);
	const json_t *tests = json_object_get(reply, "tests");
	struct finds *finds =
		xcalloc(1, sizeof(*finds) + json_array_size(tests) * sizeof(struct found));
	char *key = xasprintf("%p", (void *)finds);
	int rc = reply ? 0 : -1;

	for (size_t i = 0; rc == 0 && i < json_array_size(tests); i++)
		rc = add_test(site, finds, json_array_get(tests, i), err);
	catalog_keep(site->catalog, key, finds, free_finds);
	free(key);
	json_decref(reply);
	return rc;
}

/* The format does its own retrying. */
static int prepare(const struct context *context __attribute__((unused)), struct setup *setup,
		   struct error *err __attribute__((unused)))
{
	setup->folder = path_absolute(NULL, ".");
	setup->plan.retries = 0;
	setup->dry_runs = true;
	return 0;
}

static int start(struct python *python, const struct python *bridge, bool own_session,
		 struct error *err)
{
	struct strlist argv = {0};
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, "cannot start Python");
	python_command(&argv, bridge->interpreter, STDIN_FILENO);
	pid_t pid = spawn_start(&(struct spawn){.path = bridge->interpreter,
						.argv = argv.items,
						.envp = environ,
						.cwd = ".",
						.own_session = own_session,
						.fds = {ends[1], STDERR_FILENO, STDERR_FILENO}},
				err);

	close(ends[1]);
	strlist_clear(&argv);
	if (pid < 0) {
		close(ends[0]);
		return -1;
	}
	*python = (struct python){.pid = pid, .socket = fdopen(ends[0], "r")};
	return 0;
}

/* Waits for a reply. An idle Python sends none, so if its socket is readable it has died. */
static bool is_readable(const struct python *python, int64_t deadline_ns)
{
	struct pollfd fds[] = {{fileno(python->socket), POLLIN, 0}, {interrupt_fd(), POLLIN, 0}};

	for (;;) {
		struct timespec left = timespec_of(deadline_ns - clock_now_ns());

		if (ppoll(fds, COUNT_OF(fds), deadline_ns == NO_DEADLINE ? NULL : &left, NULL) >=
			    0 ||
		    errno != EINTR)
			return fds[0].revents;
	}
}

/* Kills it and all that it has started. */
static void discard(struct python *python)
{
	fclose(python->socket);
	*python = (struct python){0};
	tree_spare(0);
	tree_kill_descendants(NULL);
}

/* It holds only the variables that lull has set since the config was read. */
static json_t *compose_request(const struct context *context)
{
	const struct test *test = context->test;
	const struct found *found = test->detail;
	struct strlist configured = {0}, env = {0}, changed = {0};

	python_list(settings_of(test)->python, "environment", &configured);
	strlist_add_all(&env, &context->shell.env);
	if (context->shell.clock)
		corrected_export(context->shell.clock, &env);
	for (size_t i = 0; i < env.count; i++)
		if (!strlist_has(&configured, env.items[i]))
			strlist_add(&changed, env.items[i]);
	json_t *request =
		json_pack("{ss ss sI so sb sb}", "do", "execute", "store", found->bridge->store,
			  "number", found->number, "variables", python_strings(&changed),
			  "never_xfail", test->never_xfail, "exclude_xfail", test->exclude_xfail);

	strlist_clear(&configured);
	strlist_clear(&env);
	strlist_clear(&changed);
	return request;
}

static void read_metrics(const json_t *reply, struct own_metric **metrics, size_t *count)
{
	const json_t *rows = json_object_get(reply, "metrics");

	for (size_t i = 0; i < json_array_size(rows); i++)
		*APPEND(*metrics, *count) = (struct own_metric){
			python_text(json_array_get(json_array_get(rows, i), 0)),
			python_text(json_array_get(json_array_get(rows, i), 1))};
}

/* CODE_COUNT for one of the format's own. */
static enum code known_code(const json_t *reply)
{
	const char *name = json_string_value(json_object_get(reply, "code"));
	enum code code = 0;

	while (code < CODE_COUNT && !(name && strcmp(code_name(code), name) == 0))
		code++;
	return code;
}

static enum code read_code(const json_t *reply)
{
	enum code code = known_code(reply);

	if (code == CODE_COUNT)
		return json_is_true(json_object_get(reply, "fails")) ? CODE_FAIL : CODE_PASS;
	return code;
}

static void add_output(struct buf *out, const json_t *reply)
{
	char *text = python_text(json_object_get(reply, "output"));
	struct capture ends = {0};

	capture_add(&ends, text, strlen(text));
	capture_show(&ends, out);
	capture_clear(&ends);
	free(text);
}

static void read_part(struct result *result, const json_t *entry)
{
	struct part *part = APPEND(result->parts, result->part_count);
	struct buf output = {0};

	add_output(&output, entry);
	*part = (struct part){.name = python_text(json_object_get(entry, "name")),
			      .code = read_code(entry),
			      .output = buf_detach(&output),
			      .elapsed_s = json_number_value(json_object_get(entry, "elapsed")),
			      .is_case = json_is_true(json_object_get(entry, "is_case"))};
	read_metrics(entry, &part->own_metrics, &part->own_metric_count);
}

static void read_result(struct context *context, const json_t *reply)
{
	const json_t *parts = json_object_get(reply, "parts");
	char *reason = python_text(json_object_get(reply, "reason"));
	struct result *result = context->result;
	enum code code = read_code(reply);

	add_output(context->shell.log, reply);
	read_metrics(reply, &result->own_metrics, &result->own_metric_count);
	for (size_t i = 0; i < json_array_size(parts); i++)
		read_part(result, json_array_get(parts, i));
	if (known_code(reply) == CODE_COUNT) {
		result->own_code = python_text(json_object_get(reply, "code"));
		result->own_label = python_text(json_object_get(reply, "label"));
	}
	context->failure.status = (int)json_integer_value(json_object_get(reply, "status"));
	/* lull keeps SKIPPED for a test that the run did not get to finish. */
	if (code != CODE_PASS)
		context_conclude(context, code == CODE_SKIPPED ? CODE_UNSUPPORTED : code, 0, "%s",
				 reason);
	free(reason);
}

static void cut_short(struct context *context, struct python *python)
{
	bool interrupted = interrupt_requested();
	struct error ignored;

	tree_spare(python->pid);
	tree_kill_descendants(NULL);
	if (!interrupted && is_readable(python, clock_now_ns() + LATE_REPLY_NS)) {
		json_t *reply = python_receive(python, &ignored);

		add_output(context->shell.log, reply);
		json_decref(reply);
	}
	discard(python);
	context_conclude_outcome(
		context,
		&(struct outcome){.ending = interrupted ? ENDING_INTERRUPTED : ENDING_TIMEOUT});
}

static void execute(struct context *context, struct python *python)
{
	struct error err;

	python_send(python, compose_request(context));
	while (!is_readable(python, context->shell.deadline_ns)) {
		if (shell_must_stop(&context->shell) != ENDING_EXIT) {
			cut_short(context, python);
			return;
		}
	}
	json_t *reply = python_receive(python, &err);

	if (reply) {
		read_result(context, reply);
	} else {
		context_conclude(context, CODE_UNRESOLVED, 0, "%s", err.text);
		discard(python);
	}
	json_decref(reply);
}

/* An attempt on reserved cores has a Python of its own: that starts on those cores, and the CPU
 * time of its programs becomes the worker's when it ends. */
static void run(struct context *context, void *unused __attribute__((unused)))
{
	static struct python resident;
	const struct found *found = context->test->detail;
	struct python own = {0}, *python = context->holds_cpus ? &own : &resident;
	struct error err;

	cases_forget(context->result);
	if (resident.pid && (python == &own || is_readable(&resident, 0)))
		discard(&resident);
	if (!python->pid && start(python, found->bridge, context->shell.own_session, &err) < 0) {
		context_conclude(context, CODE_UNRESOLVED, 0, "%s", err.text);
		return;
	}
	execute(context, python);
	python_stop(&own);
	tree_spare(resident.pid);
}

const struct format python_format = {
	.name = "python", .knows_groups = true, .find = find, .prepare = prepare, .run = run};
