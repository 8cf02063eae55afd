/* Reads a history and describes it. */
#include "history/trends.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct trends_options options = {.machine = "m", .show_all = true, .suggest_bounds = true};
	FILE *file = fmemopen((void *)data, size, "r");
	struct history history = {0};
	struct buf out = {0};

	if (!file)
		return 0;
	history_read(&history, file);
	fclose(file);
	for (size_t i = 0; i < history.count; i++)
		for (int changes = 0; changes <= 1; changes++) {
			options.changes = changes;
			trends_add(&out, &(const struct track *){&history.tracks[i]}, 1, &options);
		}
	buf_clear(&out);
	history_clear(&history);
	return 0;
}
