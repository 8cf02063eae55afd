/* lit's --time-trace-output: Chrome's trace events, with one process for each worker. */
#include "console/machine.h"
#include "report/formats.h"

#include <math.h>
#include <stdlib.h>

static void put_machine(struct json_out *out, const struct run_record *run)
{
	struct strlist remarks = machine_remarks(run);

	if (!remarks.count)
		return;
	json_out_open(out, "otherData", '{');
	json_out_open(out, "machine", '[');
	for (size_t i = 0; i < remarks.count; i++)
		json_out_text(out, NULL, remarks.items[i]);
	json_out_close(out, ']');
	json_out_close(out, '}');
	strlist_clear(&remarks);
}

void trace_write(FILE *file, const struct report *report)
{
	struct json_out out = {.file = file};

	json_out_open(&out, NULL, '{');
	json_out_open(&out, "traceEvents", '[');
	for (size_t i = 0; i < report->count; i++) {
		const struct result *result = report->results[i];

		if (!result_ran(result) && !result_was_stopped(result))
			continue;
		char *name = result_name(result);

		json_out_open(&out, NULL, '{');
		json_out_text(&out, "name", name);
		json_out_text(&out, "cat", code_name(result->code));
		json_out_text(&out, "ph", "X");
		json_out_number(&out, "pid", result->worker + 1.0);
		json_out_number(&out, "tid", 1);
		json_out_number(&out, "ts", round(result->start_s * 1e6));
		json_out_number(&out, "dur", round(result->elapsed_s * 1e6));
		json_out_close(&out, '}');
		free(name);
	}
	json_out_close(&out, ']');
	put_machine(&out, report->run);
	json_out_close(&out, '}');
	json_out_end(&out);
}
