/* Reads a result file, then gives whatever was accepted to every report and to the merge. */
#include "console/console.h"
#include "history/history.h"
#include "record/json_read.h"
#include "record/merge.h"
#include "report/formats.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void write_history(FILE *file, const struct report *report)
{
	history_write(file, report->run);
}

static bool read_bytes(const void *data, size_t size, struct run_record *run)
{
	FILE *file = fmemopen((void *)data, size, "r");
	struct error err;
	bool accepted = file && json_read(file, "input", run, &err) == 0;

	if (file)
		fclose(file);
	return accepted;
}

static void show(const struct run_record *run)
{
	struct console *console = console_new(&(struct console_options){
		.time_tests = true, .show_samples = true, .suggest_bounds = true});
	struct buf out = {0};

	console_begin(console, &out, run->count, run->count, run->jobs);
	for (size_t i = 0; i < run->count; i++)
		console_result(console, &out, &run->results[i]);
	console_summary(console, &out, run);
	console_free(console);
	buf_clear(&out);
}

/* The JSON that lull writes must read back. */
static void write_all(const struct run_record *run)
{
	static void (*const writers[])(FILE *, const struct report *) = {
		json_write,      junit_write, markdown_write,
		benchmark_write, trace_write, write_history};
	const struct report_options options = {.junit_properties = true, .junit_file = true};
	struct report report = {&options, run, run_record_sorted(run), run->count};

	for (size_t i = 0; i < COUNT_OF(writers); i++) {
		struct run_record again = {0};
		char *text;
		size_t size;
		FILE *file = open_memstream(&text, &size);

		writers[i](file, &report);
		fclose(file);
		if (writers[i] == json_write && !read_bytes(text, size, &again))
			abort();
		run_record_clear(&again);
		free(text);
	}
	free(report.results);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct merge_part part = {.name = "input"};
	struct run_record run = {0};
	struct error err;

	if (read_bytes(data, size, &part.run) && merge_runs(&part, 1, &run, &err) == 0) {
		show(&run);
		write_all(&run);
	}
	run_record_clear(&part.run);
	run_record_clear(&run);
	return 0;
}
