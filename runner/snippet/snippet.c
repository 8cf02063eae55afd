#include "snippet/snippet.h"

#include "base/draft.h"
#include "base/embed.h"
#include "base/file.h"
#include "base/text.h"
#include "counters/counters.h"
#include "counters/events.h"
#include "counters/pmu.h"
#include "shell/interpret.h"
#include "snippet/snippet_source.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

EMBED(harness_main, "runner/snippet/harness/main.c");
EMBED(harness_kernels, "runner/snippet/harness/kernels.S");

#define PROGRAM "snippet"
#define ERRORS "errors.txt"

static int write_sources(const char *folder, const struct snippet_source *source, struct error *err)
{
	const char *const files[][2] = {
		{"main.c", harness_main},
		{"kernels.S", harness_kernels},
		{"body.s", buf_text(&source->body)},
		{"setup.s", buf_text(&source->setup)},
		{"data.s", buf_text(&source->data)},
		{ERRORS, ""},
	};
	int rc = folder_create(folder, err);

	for (size_t i = 0; rc == 0 && i < COUNT_OF(files); i++) {
		char *path = path_join(folder, files[i][0]);

		rc = draft_replace(path, files[i][1], strlen(files[i][1]), err);
		free(path);
	}
	return rc;
}

/* The test's environment comes first; lull's own counts too, since few variables reach a test. */
static const char *setting(const struct shell *shell, const char *name)
{
	const char *value = env_get(&shell->env, name);

	if (!value)
		value = getenv(name);
	return value && *value ? value : NULL;
}

/* Every copy repeats the snippet's mistakes, so only the first message is worth showing. Moves
 * *line from the snippet's first line to the one at fault. */
static int explain_errors(const char *folder, const struct outcome *outcome, unsigned *line,
			  struct error *err)
{
	char *path = path_join(folder, ERRORS);
	struct strlist lines = {0};
	char text[8192] = "";
	const char *message = NULL;

	file_peek(path, text, sizeof(text));
	free(path);
	strlist_split(&lines, text, "\n");
	for (size_t i = 0; !message && i < lines.count; i++)
		if (strcasestr(lines.items[i], "error") || strstr(lines.items[i], "reference") ||
		    strstr(lines.items[i], "relocation"))
			message = lines.items[i];

	const char *place = message ? text_after(message, "body.s:") : NULL;

	if (place || (message && (place = text_after(message, "setup.s:")))) {
		*line += strtoul(place, NULL, 10) - 1;
		error_format(err, "the snippet does not assemble: %s%s",
			     place + strspn(place, "0123456789: "),
			     strstr(place, "already defined")
				     ? "; the snippet is repeated, so use labels such as 1: and 1b"
				     : "");
	} else if (message) {
		error_format(err, "the snippet does not build: %s", message);
	} else {
		error_format(err,
			     "the snippet does not build: %s; it needs a C compiler, cc or the one "
			     "that LULL_SNIPPET_CC names",
			     lines.count ? lines.items[0] : outcome->note.text);
	}
	strlist_clear(&lines);
	return -1;
}

/* A shell of its own keeps the test's folder and log as they are. Optimising would only take time:
 * what main.c adds to a timing cancels. */
static int compile(const char *folder, const struct shell *shell, unsigned *line, struct error *err)
{
	const char *compiler = setting(shell, "LULL_SNIPPET_CC");
	char *command = xasprintf("%s -o " PROGRAM " main.c kernels.S 2> " ERRORS,
				  compiler ? compiler : "cc");
	struct shell own = {.cwd = xstrdup(folder), .deadline_ns = shell->deadline_ns};
	struct outcome outcome;

	strlist_add_all(&own.env, &shell->env);
	env_set(&own.env, "LC_ALL", "C");
	shell_run(&own, &(struct shell_line){*line, command}, 1, &outcome);
	shell_clear(&own);
	free(command);
	if (outcome.ending != ENDING_EXIT)
		return error_set(err, "building the snippet: %s", outcome.note.text);
	return outcome.status == 0 ? 0 : explain_errors(folder, &outcome, line, err);
}

/* Appends the cycle counter of each kind of core, for the harness to find the one that runs: the
 * step has no core yet, and its later rounds may get others. */
static bool add_cycle_counters(struct buf *command)
{
	size_t length = command->length;
	struct core_pmus pmus;

	core_pmus_read(&pmus);
	for (unsigned i = 0; i < MAX(pmus.count, 1); i++) {
		struct event_list one = {.count = 1};
		const struct event *cycles = &one.items[0];
		struct error ignored;

		if (event_encode("cycles", &pmus.items[i].cpus, &one.items[0]) &&
		    events_probe(&one, &ignored) == 0)
			buf_printf(command, " %" PRIu32 " %" PRIu64, cycles->type, cycles->config);
	}
	return command->length > length;
}

static char *command_for(const char *folder, const struct shell *shell, struct strlist *notes)
{
	const char *launcher = setting(shell, "LULL_SNIPPET_LAUNCHER");
	char *program = path_join(folder, PROGRAM);
	struct buf command = {0};

	if (launcher)
		buf_printf(&command, "%s ", launcher);
	text_add_quoted(&command, program);
	free(program);
	if (!launcher && add_cycle_counters(&command)) {
		strlist_add(notes, "cycles come from the CPU's cycle counter, unless a process "
				   "finds it taken");
	} else {
		strlist_add(notes, "no cycle counter: cycles are calibrated against a chain of "
				   "one-cycle additions");
	}
	return buf_detach(&command);
}

int snippet_build(const struct step *step, const char *file, struct shell *shell, char **command,
		  struct strlist *notes, struct error *err)
{
	char *folder = xasprintf("%s.snippet-%u", shell->tmp_base, step->line);
	struct snippet_source source = {0};
	unsigned line = step->line;
	int rc = 0;

	if (snippet_translate(&source, step->snippet, &line, err) < 0 ||
	    write_sources(folder, &source, err) < 0 || compile(folder, shell, &line, err) < 0)
		rc = error_wrap(err, "%s:%u", file, line);
	else
		*command = command_for(folder, shell, notes);
	snippet_source_clear(&source);
	free(folder);
	return rc;
}
