#include "run/pass.h"

#include "measure/profile.h"
#include "measure/simulation.h"
#include "run/pairing.h"
#include "run/step.h"
#include "script/expectation.h"

#include <stdlib.h>
#include <string.h>

/* A step's lines, parted by how they are measured. Each borrows all else from the step. */
struct parts {
	struct step timed, simulated;
};

static struct step *part_for(struct parts *parts, const char *metric)
{
	return strcmp(metric, SIMULATED_METRIC) == 0 ? &parts->simulated : &parts->timed;
}

static void add_line(struct parts *parts, struct expectation line)
{
	struct step *part = part_for(parts, line.metric);

	*APPEND(part->expectations, part->expectation_count) = line;
}

/* Unless a line gives that figure already. */
static void add_figure(struct parts *parts, struct expectation figure, bool gated)
{
	const struct step *part = part_for(parts, figure.metric);

	for (size_t i = 0; i < part->expectation_count; i++) {
		if (strcmp(part->expectations[i].left, figure.left) == 0) {
			expectation_clear(&figure);
			return;
		}
	}
	figure.relative = gated;
	add_line(parts, figure);
}

static struct parts parts_of(const struct stage *stage, const struct pairing *pairing)
{
	const struct step *step = stage->sides[0].step;
	struct parts parts = {.timed = *step};
	/* Then the lines that are written have been judged, in a pass of their own. */
	bool second = pairing && step->baseline;

	parts.timed.expectations = NULL;
	parts.timed.expectation_count = 0;
	parts.timed.baseline = stage->sides[1].step ? (char *)stage->sides[1].command : NULL;
	parts.timed.gate = (struct gate){pairing, pairing ? pairing->slowdown : INFINITY};
	parts.timed.family = pairing ? pairing->steps : step->family;
	parts.simulated = parts.timed;
	for (size_t i = 0; i < step->expectation_count; i++) {
		const struct expectation *line = &step->expectations[i];

		if (second)
			add_figure(&parts, expectation_figure_of(line), true);
		else
			add_line(&parts, expectation_about(line, line->metric));
	}
	for (size_t i = 0; i < step->growth_count; i++)
		add_figure(&parts, expectation_figure_of(&step->growths[i]), pairing);
	/* A benchmark library chooses how long it runs, so that is shown but not gated. */
	if (!parts.timed.expectation_count &&
	    (!parts.simulated.expectation_count || step->source.kind != SOURCE_LINES))
		add_figure(&parts,
			   expectation_figure(step->snippet ? "latency" : "wall", step->line),
			   pairing && step->source.kind != SOURCE_GOOGLE_BENCHMARK);
	for (size_t i = 0; pairing && !step->snippet && i < pairing->metrics.count; i++)
		add_figure(&parts, expectation_figure(pairing->metrics.items[i], step->line), true);
	return parts;
}

static void clear_lines(struct step *part)
{
	for (size_t i = 0; i < part->expectation_count; i++)
		expectation_clear(&part->expectations[i]);
	free(part->expectations);
}

static char *copy_of(const char *text)
{
	return text ? xstrdup(text) : NULL;
}

void pass_conclude(struct context *context, const struct measurement *measurement)
{
	for (size_t i = 0; i < measurement->finding_count; i++) {
		const struct finding *finding = &measurement->findings[i];
		enum code code = context->result->code;

		if (code_combine(code, finding->code) != code)
			context_conclude(context, finding->code, finding->line, "%s%s%s",
					 finding->cause, finding->remedy ? "; " : "",
					 finding->remedy ?: "");
	}
}

static int measure(struct context *context, struct stage *stage, const struct parts *parts,
		   bool compared)
{
	const struct step *step = &parts->timed;
	struct result *result = context->result;
	struct outcome failure;
	int rc = step->expectation_count ? step_run(context, stage, step) : 0;

	if (!step->expectation_count)
		*APPEND(result->measurements, result->measurement_count) =
			(struct measurement){.line = step->line,
					     .command = copy_of(step->command ?: step->snippet),
					     .baseline = copy_of(step->baseline)};
	struct measurement *measurement = &result->measurements[result->measurement_count - 1];

	measurement->compared = compared;
	measurement->label = copy_of(step->label);
	measurement->variable = copy_of(step->variable);
	measurement->point = copy_of(step->point);
	if (stage->alternates)
		strlist_add(&measurement->notes,
			    "the two trees' services answer at one address, so "
			    "each was restarted when its turn came");
	if (rc < 0)
		return -1;
	if (parts->simulated.expectation_count &&
	    simulation_run(stage, &parts->simulated, measurement, &failure) < 0)
		return context_conclude_outcome(context, &failure);
	pass_conclude(context, measurement);
	if (context->options->profile_folder) {
		char *name = test_name(context->test);

		profile_failure(stage, measurement, context->options->profile_folder, name);
		free(name);
	}
	return 0;
}

int pass_run(struct context *context, struct stage *stage, bool compared)
{
	struct parts parts = parts_of(stage, compared ? context->options->pairing : NULL);
	int rc = parts.simulated.expectation_count && parts.simulated.snippet
			 ? context_conclude(context, CODE_UNRESOLVED, parts.timed.line,
					    "a SNIPPET: has no " SIMULATED_METRIC)
			 : measure(context, stage, &parts, compared);

	clear_lines(&parts.timed);
	clear_lines(&parts.simulated);
	return rc;
}
