#include "shell/interpret.h"

#include "exec/spawn.h"
#include "exec/tree.h"
#include "shell/background.h"
#include "shell/external.h"
#include "shell/log.h"
#include "shell/pipeline.h"

#include <signal.h>

static bool succeeded(const struct outcome *outcome)
{
	return outcome->ending == ENDING_EXIT && outcome->status == 0;
}

/* Clear the list either way. */
static int parse_line(const struct shell *shell, const struct shell_line *line,
		      struct shell_list *list, struct outcome *out)
{
	if (shell_list_parse(list, line->command, &out->note) == 0)
		return 0;
	error_prefix(&out->note, "shell syntax");
	log_line(shell->log, line);
	log_remark(shell->log, "error", out->note.text);
	out->ending = ENDING_ERROR;
	out->line = line->line;
	return -1;
}

static void run_list(struct shell *shell, const struct shell_list *list, struct outcome *out)
{
	if (list->has_background) {
		error_format(&out->note, "unsupported shell operator '&'; use sh -c '...'");
		log_remark(shell->log, "error", out->note.text);
		out->status = STATUS_NOT_RUN;
		return;
	}
	for (size_t i = 0; i < list->pipeline_count; i++) {
		const struct shell_pipeline *pipeline = &list->pipelines[i];

		if (pipeline->joiner == (succeeded(out) ? JOIN_OR : JOIN_AND))
			continue;
		if (!pipeline_run(shell, pipeline, out))
			return;
		log_shorten(shell->log);
	}
}

static void run_internally(struct shell *shell, const struct shell_line *lines, size_t count,
			   struct outcome *out)
{
	struct shell_list list;

	/* Nothing runs if any line is malformed. Parsing twice keeps only one line in memory. */
	for (size_t i = 0; count > 1 && i < count && succeeded(out); i++) {
		parse_line(shell, &lines[i], &list, out);
		shell_list_clear(&list);
	}
	for (size_t i = 0; i < count && succeeded(out); i++) {
		if (parse_line(shell, &lines[i], &list, out) == 0) {
			out->line = lines[i].line;
			log_line(shell->log, &lines[i]);
			run_list(shell, &list, out);
		}
		shell_list_clear(&list);
	}
}

void shell_run(struct shell *shell, const struct shell_line *lines, size_t count,
	       struct outcome *out)
{
	sigset_t child = tree_child_signal(), before;

	*out = (struct outcome){.ending = ENDING_EXIT};
	if (!count)
		return;
	shell_open(shell);
	sigprocmask(SIG_BLOCK, &child, &before);
	if (shell->external)
		external_run(shell, lines, count, out);
	else
		run_internally(shell, lines, count, out);
	background_log(shell);
	log_shorten(shell->log);
	sigprocmask(SIG_SETMASK, &before, NULL);
}
