#include "console/console.h"

#include "base/clock.h"
#include "console/explain.h"
#include "console/explain_samples.h"
#include "console/machine.h"
#include "console/suggest.h"
#include "console/summary.h"
#include "record/legible.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#define REDRAW_NS (50 * NS_PER_MS)

enum progress {
	PROGRESS_NONE,
	PROGRESS_BAR,      /* one line on a terminal, drawn over */
	PROGRESS_ACTIVITY, /* the same line without a bar, for a single test */
	PROGRESS_MARKS,    /* a mark for each tenth of the tests, for a log */
};

struct console {
	struct console_options options;
	bool colour;
	enum progress progress;
	bool mid_line; /* the progress is on show, with the cursor after it */
	size_t total, done, failed, marks;
	int64_t drawn_ns;
	struct buf busy_name, busy_state; /* of a test that takes long; or empty */
};

static bool is_set(const char *variable)
{
	const char *value = getenv(variable);

	return value && *value;
}

struct console *console_new(const struct console_options *options)
{
	struct console *console = xcalloc(1, sizeof(*console));
	const char *term = getenv("TERM");
	bool terminal = term && *term && strcmp(term, "dumb") != 0 && isatty(STDOUT_FILENO);

	console->options = *options;
	console->colour = !is_set("NO_COLOR") && (terminal || is_set("FORCE_COLOR"));
	if (options->no_progress_bar || (options->quiet && !options->succinct))
		console->progress = PROGRESS_NONE;
	else if (terminal)
		console->progress = options->measure ? PROGRESS_ACTIVITY : PROGRESS_BAR;
	else if (options->succinct && !options->measure)
		console->progress = PROGRESS_MARKS;
	return console;
}

/* Returns the columns that it took. */
static int add_bar(const struct console *console, struct buf *out, int columns)
{
	struct buf counts = {0}, bar = {0};

	buf_printf(&counts, " %zu of %zu", console->done, console->total);
	if (console->failed)
		buf_printf(&counts, ", %zu failed", console->failed);

	int taken = 4 + (int)counts.length, width = MIN(50, columns - taken - 3);

	for (int i = 0; i < width && !console->busy_state.length; i++)
		buf_add_char(&bar, (size_t)i * console->total < console->done * (size_t)width
					   ? '='
					   : ' ');
	buf_printf(out, "%3zu%%", 100 * console->done / console->total);
	if (bar.length) {
		buf_add_text(out, " [");
		summary_paint(out, console->colour, console->failed ? CODE_FAIL : CODE_PASS,
			      bar.data);
		buf_add_char(out, ']');
	}
	if (taken <= columns)
		buf_add_text(out, counts.data);
	buf_clear(&bar);
	buf_clear(&counts);
	return taken;
}

/* A name that does not fit loses its start. No character takes more columns than bytes. */
static void add_activity(const struct console *console, struct buf *out, int columns)
{
	const char *name = buf_text(&console->busy_name),
		   *gap = console->options.measure ? "" : "  ";
	int room = MAX(columns - (int)(console->busy_state.length + strlen(gap)) - 2, 12);
	struct buf line = {0};

	if ((int)strlen(name) > room)
		name += strlen(name) - room + 3;
	while ((*name & 0xc0) == 0x80)
		name++;
	buf_printf(&line, "%s%s%s: %s", gap, name == console->busy_name.data ? "" : "...", name,
		   console->busy_state.data);
	if (columns >= room + 2)
		buf_printf(out, "%.*s", columns, line.data);
	buf_clear(&line);
}

/* The line never wraps, or it could not be drawn over. */
static void draw_line(const struct console *console, struct buf *out)
{
	struct winsize window = {0};

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
	int columns = (window.ws_col ? window.ws_col : 80) - 1;

	buf_add_char(out, '\r');
	if (console->progress == PROGRESS_BAR)
		columns -= add_bar(console, out, columns);
	if (console->busy_state.length)
		add_activity(console, out, columns);
	buf_add_text(out, "\033[K");
}

static void show_progress(struct console *console, struct buf *out)
{
	if (console->progress == PROGRESS_NONE || console->done > console->total ||
	    !console->total ||
	    (console->progress == PROGRESS_ACTIVITY && !console->busy_state.length))
		return;
	if (console->progress == PROGRESS_MARKS) {
		for (; console->marks < 10 && console->marks * console->total <= 10 * console->done;
		     console->marks++) {
			buf_printf(out, "%s %zu..",
				   console->mid_line ? "" : "Testing:", 10 * console->marks);
			console->mid_line = true;
		}
		return;
	}
	int64_t now_ns = clock_now_ns();
	bool step = 100 * console->done % console->total < 100; /* the percentage has changed */

	if (!console->mid_line || step || now_ns - console->drawn_ns >= REDRAW_NS) {
		draw_line(console, out);
		console->drawn_ns = now_ns;
		console->mid_line = true;
	}
}

static void hide_progress(struct console *console, struct buf *out)
{
	if (console->mid_line)
		buf_add_text(out, console_is_live(console) ? "\r\033[K" : "\n");
	console->mid_line = false;
}

bool console_is_live(const struct console *console)
{
	return console->progress == PROGRESS_BAR || console->progress == PROGRESS_ACTIVITY;
}

void console_activity(struct console *console, struct buf *out, const char *name, const char *state)
{
	if (strcmp(state, buf_text(&console->busy_state)) == 0)
		return;
	legible(&console->busy_name, name ? name : "", CONTROLS_NONE);
	legible(&console->busy_state, state, CONTROLS_NONE);
	console->drawn_ns = 0;
	show_progress(console, out);
}

void console_remark(struct console *console, struct buf *out, const char *text)
{
	hide_progress(console, out);
	legible_line(out, "%s", text);
	show_progress(console, out);
}

void console_begin(struct console *console, struct buf *out, size_t selected, size_t discovered,
		   unsigned jobs)
{
	console->total = selected;
	if (console->options.measure)
		return;
	buf_printf(out, "-- Testing: %zu", selected);
	if (selected != discovered)
		buf_printf(out, " of %zu", discovered);
	buf_printf(out, " tests, %u workers --\n", jobs);
	show_progress(console, out);
}

static void end_line(struct buf *out)
{
	if (out->length && out->data[out->length - 1] != '\n')
		buf_add_char(out, '\n');
}

static void add_result_line(const struct console *console, struct buf *out,
			    const struct result *result, const char *name)
{
	static const char *const standings[] = {[STANDING_SKIPPED] = "skipped",
						[STANDING_PASSED] = "passed",
						[STANDING_FAILED] = "failed"};
	struct strictness strictness = console->options.strictness;
	enum standing standing = result_standing(result, strictness);

	summary_paint(out, console->colour, standing == STANDING_FAILED ? CODE_FAIL : result->code,
		      result_code_name(result));
	buf_printf(out, ": %s (%zu of %zu", name, console->done, console->total);
	if (result_attempts(result) > 1)
		buf_printf(out, ", %zu attempts", result_attempts(result));
	if (result_standing_reason(result, strictness))
		buf_printf(out, ", counts as %s", standings[standing]);
	buf_add_text(out, ")\n");
}

static void add_log(struct buf *out, const struct result *result)
{
	if (result->output)
		buf_add_text(out, result->output);
	explain_after_log(out, result, legible_path(result->file));
	end_line(out);
	machine_add_test_line(out, result);
}

static void add_explanation(struct buf *out, const struct result *result)
{
	explain_result(out, result, legible_path(result->file), NULL);
	if (result->code != CODE_UNRESOLVED)
		machine_add_test_line(out, result);
}

static void add_details(const struct console *console, struct buf *out, const struct result *result,
			const char *name)
{
	const struct console_options *options = &console->options;
	bool fails = result_fails(result, options->strictness);
	bool doubtful = fails || result->code == CODE_INCONCLUSIVE;

	if (options->output == SHOW_ALL_OUTPUT ||
	    (options->output == SHOW_FAILED_OUTPUT && fails)) {
		if (fails)
			buf_printf(out, STARS " TEST '%s' FAILED " STARS "\n", name);
		add_log(out, result);
		explain_standing(out, result, options->strictness);
		buf_add_text(out, STARS "\n");
	} else if (result->code == CODE_UNRESOLVED || result_was_stopped(result) ||
		   (result->timing && (doubtful || result->code == CODE_UNSUPPORTED))) {
		add_explanation(out, result);
		explain_standing(out, result, options->strictness);
	} else {
		explain_briefly(out, result);
	}
}

static void add_metric_lines(struct buf *out, const char *indent, const struct own_metric *metrics,
			     size_t count)
{
	for (size_t i = 0; i < count; i++) {
		buf_add_text(out, indent);
		legible_add(out, metrics[i].name, CONTROLS_NONE);
		buf_printf(out, ": %s\n", metrics[i].json);
	}
}

/* Those of a Python format, under lit's headings. */
static void add_own_metrics(struct buf *out, const struct result *result, const char *name)
{
	if (result->own_metric_count) {
		buf_printf(out, "%.10s TEST '%s' RESULTS %.10s\n", STARS, name, STARS);
		add_metric_lines(out, "", result->own_metrics, result->own_metric_count);
		buf_printf(out, "%.10s\n", STARS);
	}
	for (size_t i = 0; i < result->part_count; i++) {
		const struct part *part = &result->parts[i];

		if (part->is_case)
			continue;
		legible_line(out, "*** MICRO-TEST: %s", part->name);
		add_metric_lines(out, "    ", part->own_metrics, part->own_metric_count);
	}
}

static bool is_shown(const struct console_options *options, const struct result *result)
{
	if (options->output == SHOW_ALL_OUTPUT ||
	    (options->show_samples && result->measurement_count))
		return true;
	if (result_fails(result, options->strictness))
		return !options->no_results || options->output == SHOW_FAILED_OUTPUT;
	if (options->no_results || options->quiet)
		return false;
	return !(options->succinct || options->failures_only) || result->warnings.count ||
	       summary_is_notable(result, options->strictness);
}

/* Without a finding, what the command printed is the only clue. */
static void add_lone_result(const struct console *console, struct buf *out,
			    const struct result *result)
{
	bool judged = result_was_judged(result);

	if ((console->options.quiet && !is_shown(&console->options, result)) ||
	    (console->options.tabulated && result->code == CODE_PASS))
		return;
	if (!judged) {
		summary_paint(out, console->colour, result->code, code_name(result->code));
		legible_line(out, ": %s", result->path);
	}
	if (!judged || console->options.output != SHOW_NO_OUTPUT)
		add_log(out, result);
	else
		add_explanation(out, result);
	explain_standing(out, result, console->options.strictness);
}

void console_result(struct console *console, struct buf *out, const struct result *result)
{
	const struct console_options *options = &console->options;

	console->done++;
	buf_truncate(&console->busy_state, 0);
	console->failed += result_fails(result, options->strictness);
	if (options->measure) {
		hide_progress(console, out);
		add_lone_result(console, out, result);
	} else if (is_shown(options, result)) {
		char *raw_name = result_name(result), *name = legible_copy(raw_name);

		hide_progress(console, out);
		add_result_line(console, out, result, name);
		add_details(console, out, result, name);
		add_own_metrics(out, result, name);
		free(name);
		free(raw_name);
	}
	for (size_t i = 0; options->show_samples && i < result->measurement_count; i++)
		explain_samples(out, &result->measurements[i]);
	show_progress(console, out);
}

void console_summary(struct console *console, struct buf *out, const struct run_record *run)
{
	hide_progress(console, out);
	if (console->options.suggest_bounds)
		suggest_for_run(out, run);
	if (!console->options.measure)
		summary_add(out, run, &console->options, console->colour);
	else if (!console->options.quiet && run->count && run->results->code >= CODE_INCONCLUSIVE)
		machine_add_warnings(out, run);
}

void console_free(struct console *console)
{
	buf_clear(&console->busy_name);
	buf_clear(&console->busy_state);
	free(console);
}
