#include "measure/collector.h"

#include "base/text.h"
#include "measure/metric_values.h"
#include "samples/parse.h"
#include "samples/usage.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
	/* From here on, writing into a pipe is a notable part of a quick command's time. */
	COSTLY_OUTPUT_BYTES = 4 << 20,
	/* Kept of an output in which the first launch had no values. */
	PREVIEW_BYTES = 64 << 10,
	QUOTED_BYTES = 100,
};

static bool uses_any(const struct step *step, const struct readings *readings)
{
	for (size_t i = 0; i < readings->names.count; i++)
		if (usage_of(step, readings->names.items[i]) != USAGE_NONE)
			return true;
	return false;
}

static enum code read_output(const struct collector *collector, struct readings *readings,
			     struct error *err)
{
	const struct output_pipe *output = &collector->supervisor->streams[STREAM_OUTPUT];
	const struct metric_set *metrics = collector->metrics;
	bool is_whole = output->whole.length == output->ends.total;
	enum code code = CODE_PASS;

	if (is_whole || !metrics->wants_output)
		code = readings_parse(readings, metrics->step, buf_text(&output->whole),
				      output->whole.length, err);
	if (is_whole)
		return code;
	if (code == CODE_PASS && !metrics->wants_output && !uses_any(metrics->step, readings)) {
		readings_clear(readings);
		return CODE_PASS;
	}
	error_format(err,
		     "the command printed more than %zu MiB, the most that samples are read from; "
		     "print less, or print the rest on stderr",
		     OUTPUT_LIMIT >> 20);
	return CODE_UNRESOLVED;
}

static void add_notes(struct collector *collector, const struct readings *readings)
{
	struct measurement *measurement = collector->measurement;
	const struct output_pipe *streams = collector->supervisor->streams;
	bool on_stderr = streams[STREAM_ERROR].ends.total > streams[STREAM_OUTPUT].ends.total;
	uint64_t printed = streams[on_stderr ? STREAM_ERROR : STREAM_OUTPUT].ends.total;

	if (readings->broken && !measurement->broken_records)
		strlist_add(&measurement->notes, readings->first_broken);
	measurement->broken_records += readings->broken;
	if (printed < COSTLY_OUTPUT_BYTES || collector->has_noted_cost ||
	    !usage_of_process(collector->metrics->step) || (readings->count && !on_stderr))
		return;
	collector->has_noted_cost = true;
	strlist_adopt(&measurement->notes,
		      xasprintf("the time includes writing %s to %s, which is a pipe; to leave "
				"that out, add %s /dev/null",
				quantity_text((double)printed, DIMENSION_BYTES).text,
				on_stderr ? "stderr" : "stdout", on_stderr ? "2>" : ">"));
}

/* What the last launch printed, in a few words. */
static char *sum_up_output(const struct collector *collector)
{
	const char *text =
		text_skip_space(buf_text(&collector->supervisor->streams[STREAM_OUTPUT].whole));
	size_t length = MIN(strcspn(text, "\r\n"), QUOTED_BYTES);

	if (!*text)
		return xstrdup("nothing on stdout");
	return xasprintf("'%.*s'%s", (int)length, text,
			 *text_skip_space(text + length) ? " and more" : "");
}

static void log_first_output(const struct collector *collector, struct first_launch *first)
{
	if (first->output.length)
		buf_printf(collector->supervisor->shell.log, "# its first launch:\n%s",
			   first->output.data);
	buf_clear(&first->output);
}

static void keep_first(struct collector *collector, bool baseline, const struct readings *readings)
{
	const struct metric_set *metrics = collector->metrics;
	struct first_launch *first = &collector->first[baseline];

	first->summary = sum_up_output(collector);
	supervisor_excerpt(collector->supervisor, STREAM_OUTPUT, &first->output);
	/* The step cannot pass now, whether or not the metric appears later. */
	for (size_t i = 0; i < metrics->named_count && !baseline; i++)
		if (!metrics->all[i]->seen && !metrics->all[i]->unavailable) {
			supervisor_excerpt(collector->supervisor, STREAM_ERROR, &first->output);
			log_first_output(collector, first);
			break;
		}
	collector->has_values |= readings->count > 0;
	if (!collector->has_values && !metrics->wants_output &&
	    (!metrics->step->baseline || collector->first[!baseline].summary))
		collector->supervisor->streams[STREAM_OUTPUT].whole_limit = PREVIEW_BYTES;
}

/* The launches that lack a value may be the slow ones, so the rest cannot stand for them. */
static int check_alike(struct collector *collector, bool baseline, struct error *err)
{
	const struct metric_set *metrics = collector->metrics;
	struct first_launch *first = &collector->first[baseline];
	size_t number = metrics->launches[baseline];

	for (size_t i = 0; i < metrics->all_count; i++) {
		const struct metric *metric = metrics->all[i];
		bool is_late = metric->printed_last;

		if (!metric->bounded || metric->left_out ||
		    metric->printed_last == metric->printed_first[baseline])
			continue;
		if (is_late)
			log_first_output(collector, first);
		char *summary = is_late ? xstrdup(first->summary) : sum_up_output(collector);

		error_format(err,
			     "'%.200s' is missing from %zu of %zu launches, of which the first "
			     "printed %s; report it in every launch%s",
			     metric->name, is_late ? number - 1 : 1, number, summary,
			     metrics->step->source.kind == SOURCE_PATTERN ? ", or widen the pattern"
									  : "");
		free(summary);
		return -1;
	}
	return 0;
}

static int add_values(struct collector *collector, const struct launch_report *report,
		      const struct readings *readings, struct error *err)
{
	struct metric_set *metrics = collector->metrics;
	bool baseline = report->launch.baseline;

	if (collector->round != report->launch.round) {
		collector->round = report->launch.round;
		collector->earlier_samples = metrics->bounded_samples;
	}
	int valid = metric_set_add(metrics, collector->measurement->launch_count - 1, report,
				   readings, err);

	if (valid < 0)
		return -1;
	add_notes(collector, readings);
	if (metrics->bounded_samples - collector->earlier_samples > ROUND_SAMPLE_LIMIT)
		return error_set(err,
				 "the launches reported more than %d samples; lower REPEAT:, or "
				 "report sums of several",
				 ROUND_SAMPLE_LIMIT);
	if (!collector->first[baseline].summary)
		keep_first(collector, baseline, readings);
	/* Whether perf's samples hit a branch is a matter of chance. */
	else if (metrics->step->source.kind != SOURCE_BRANCH_STACKS &&
		 check_alike(collector, baseline, err) < 0)
		return -1;
	return valid;
}

int collector_read(struct collector *collector, const struct launch_report *report,
		   struct outcome *failure)
{
	struct readings readings = {0};
	enum code code = read_output(collector, &readings, &failure->note);
	int valid =
		code == CODE_PASS ? add_values(collector, report, &readings, &failure->note) : -1;

	readings_clear(&readings);
	if (valid >= 0)
		return valid;
	if (report->launch.baseline)
		error_prefix(&failure->note, "the baseline");
	/* An error that the tool reports stands for the exit status that it did not give. */
	failure->ending = code == CODE_FAIL ? ENDING_EXIT : ENDING_ERROR;
	return -1;
}

void collector_clear(struct collector *collector)
{
	for (size_t i = 0; i < COUNT_OF(collector->first); i++) {
		free(collector->first[i].summary);
		buf_clear(&collector->first[i].output);
	}
	*collector = (struct collector){0};
}
