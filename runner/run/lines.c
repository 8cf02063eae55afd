#include "run/lines.h"

#include "run/arm.h"
#include "shell/interpret.h"

#include <stdlib.h>

struct lines {
	struct shell_line *items;
	size_t count;
	bool failed;
};

static void run_lines(struct context *context, void *argument)
{
	struct lines *lines = argument;
	struct outcome outcome;

	shell_run(&context->shell, lines->items, lines->count, &outcome);
	lines->failed = outcome.ending != ENDING_EXIT || outcome.status;
	if (!lines->failed)
		return;
	context->failure.status =
		outcome.ending == ENDING_SIGNAL ? -outcome.status : outcome.status;
	context_conclude_outcome(context, &outcome);
}

int lines_run(struct context *context, const struct action *actions, size_t count)
{
	struct lines lines = {xcalloc(count, sizeof(struct shell_line)), .count = count};

	for (size_t i = 0; i < count; i++)
		lines.items[i] = (struct shell_line){actions[i].line, actions[i].command};
	int rc = arm_run(context, run_lines, &lines);

	free(lines.items);
	return lines.failed ? -1 : rc;
}
