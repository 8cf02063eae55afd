#include "cli/measure_plan.h"

#include "base/buf.h"
#include "script/expectation.h"
#include "script/setting.h"

#include <stdlib.h>
#include <string.h>

static int apply_settings(const struct request *request, size_t point, struct step *step,
			  struct error *err)
{
	const struct strlist *settings = &request->settings;
	int rc = 0;

	for (size_t i = 0; i < settings->count && rc == 0; i += 2) {
		char *value = scan_fill(&request->scan, point, settings->items[i + 1]);

		rc = step_set(step, settings->items[i], value, 0, err);
		free(value);
	}
	if (rc == 0 && request->cpus) {
		char *value = scan_fill(&request->scan, point, request->cpus);

		if ((rc = cpus_parse(value, &step->cpus, err)) < 0)
			error_prefix(err, "--cpus");
		free(value);
	}
	return rc;
}

static void add_figure(struct step *step, const char *metric)
{
	for (size_t i = 0; i < step->expectation_count; i++)
		if (strcmp(step->expectations[i].left, metric) == 0)
			return;
	*APPEND(step->expectations, step->expectation_count) = expectation_figure(metric, 0);
}

static void add_figures(const struct request *request, struct step *step)
{
	static const char *const usual[] = {"wall", "user", "sys", "max-rss"};

	if (!request->expects && step->snippet)
		add_figure(step, "latency");
	for (size_t i = 0; !request->expects && !step->snippet && i < COUNT_OF(usual); i++)
		add_figure(step, usual[i]);
	for (size_t i = 0; i < request->metrics.count; i++)
		add_figure(step, request->metrics.items[i]);
}

/* A label names what tells the step from the others. */
static void name_step(const struct request *request, struct step *step, const char *command,
		      const char *baseline)
{
	struct buf label = {0};

	if (request->commands.count > 1)
		buf_add_text(&label, command);
	if (request->baselines.count > 1)
		buf_printf(&label, "%sagainst %s", label.length ? ", " : "", baseline);
	if (step->label)
		buf_printf(&label, "%s%s", label.length ? ", " : "", step->label);
	free(step->label);
	step->label = label.length ? buf_detach(&label) : NULL;
}

/* `command` is NULL for the snippet, and `baseline` for none. */
static int add_points(const struct request *request, const char *command, const char *baseline,
		      struct plan *plan, struct error *err)
{
	const struct scan *scan = &request->scan;

	for (size_t point = 0; point < scan_size(scan); point++) {
		struct step *step = xcalloc(1, sizeof(*step));

		step_init(step);
		*APPEND(plan->actions, plan->action_count) = (struct action){.step = step};
		step->written = xstrdup(command ?: request->snippet);
		*(command ? &step->command : &step->snippet) =
			scan_fill(scan, point, step->written);
		step->baseline = baseline ? scan_fill(scan, point, baseline) : NULL;
		scan_place(scan, point, step);
		name_step(request, step, command, baseline);
		if (apply_settings(request, point, step, err) < 0)
			return -1;
		add_figures(request, step);
		if (step_check(step, err) < 0 || scan_check_growth(scan, step, err) < 0)
			return -1;
	}
	return 0;
}

int request_make_plan(struct request *request, struct plan *plan, struct error *err)
{
	struct strlist *commands = &request->commands, *baselines = &request->baselines;

	if (!commands->count == !request->snippet)
		return error_set(err, "give a command after --, or --snippet, but not both");
	if (plan->timing_sensitive && commands->count && !request->expects) {
		if (commands->count > 1 || request->scan.variable)
			return error_set(err,
					 "--timing-sensitive takes one command, without --for");
		*APPEND(plan->actions, plan->action_count) =
			(struct action){.command = xstrdup(commands->items[0])};
		return request->cpus ? plan_set(plan, "cpus", request->cpus, err) : 0;
	}
	/* With nothing to judge, a baseline is one more command to rank. */
	if (!request->expects && commands->count) {
		strlist_add_all(commands, baselines);
		strlist_clear(baselines);
	}
	for (size_t i = 0; i < (commands->count ?: 1); i++) {
		for (size_t j = 0; j < (baselines->count ?: 1); j++) {
			const char *baseline = baselines->count ? baselines->items[j]
					       : i              ? commands->items[0]
								: NULL;

			if (add_points(request, commands->count ? commands->items[i] : NULL,
				       baseline, plan, err) < 0)
				return -1;
		}
	}
	return 0;
}

void request_clear(struct request *request)
{
	strlist_clear(&request->commands);
	strlist_clear(&request->baselines);
	strlist_clear(&request->settings);
	strlist_clear(&request->metrics);
	scan_clear(&request->scan);
	free(request->snippet);
}
