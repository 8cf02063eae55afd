#include "measure/stage.h"

#include "measure/untimed.h"

/* A BASELINE: command shares the test's shell, and its services. */
static bool has_two_trees(const struct stage *stage)
{
	return stage->sides[1].step && stage->sides[1].shell != stage->sides[0].shell;
}

static int blame(const struct stage *stage, bool baseline, struct outcome *failure)
{
	if (!baseline || !has_two_trees(stage))
		return -1;
	if (failure->ending == ENDING_EXIT || failure->ending == ENDING_SIGNAL)
		failure->ending = ENDING_ERROR;
	failure->line = stage->sides[0].step->line;
	return error_wrap(&failure->note, "in the baseline's tree");
}

int stage_switch_to(struct stage *stage, bool baseline, struct outcome *failure)
{
	if (baseline) /* waiting for CPUs moves it */
		stage->sides[1].shell->deadline_ns = stage->sides[0].shell->deadline_ns;
	if (stage->alternates)
		services_stop(&stage->services[!baseline]);
	if (services_start(&stage->services[baseline], failure) < 0 ||
	    services_check(&stage->services[baseline], failure) < 0)
		return blame(stage, baseline, failure);
	return 0;
}

static bool brings_services(const struct stage *stage, bool baseline)
{
	return (!baseline || has_two_trees(stage)) &&
	       stage->sides[baseline].step->fixtures.services.count;
}

int stage_open(struct stage *stage, struct outcome *failure)
{
	struct services *old = &stage->services[1];
	bool ready_before = true, ready_after = false;

	if (!brings_services(stage, false) && !brings_services(stage, true))
		return stage_switch_to(stage, false, failure);
	stage_close(stage);
	for (int i = 0; i < 2; i++)
		if (brings_services(stage, i))
			stage->services[i] = (struct services){.step = stage->sides[i].step,
							       .shell = stage->sides[i].shell};
	/* If the new server makes the old one look ready, it would be measured in its place. */
	if (old->step && services_ask(old, &ready_before, failure) < 0)
		return blame(stage, true, failure);
	if (stage_switch_to(stage, false, failure) < 0)
		return -1;
	if (!ready_before && services_ask(old, &ready_after, failure) < 0)
		return blame(stage, true, failure);
	stage->alternates = ready_after;
	return old->step && !stage->alternates ? stage_switch_to(stage, true, failure) : 0;
}

static int run_each(const struct stage *stage, bool baseline, const struct strlist *commands,
		    const char *name, struct outcome *failure)
{
	const struct side *side = &stage->sides[baseline];
	struct outcome outcome;

	for (size_t i = 0; i < commands->count; i++) {
		struct untimed untimed = {.command = commands->items[i], .line = side->step->line};

		if (untimed_run(side->shell, &untimed, &outcome) < 0) {
			*failure = outcome;
			error_prefix(&failure->note, "%s", name);
			return blame(stage, baseline, failure);
		}
	}
	return 0;
}

int stage_before_launch(struct stage *stage, bool baseline, struct outcome *failure)
{
	if (stage_switch_to(stage, baseline && has_two_trees(stage), failure) < 0)
		return -1;
	return run_each(stage, baseline, &stage->sides[baseline].step->fixtures.prepare, "PREPARE",
			failure);
}

int stage_after_launch(struct stage *stage, bool baseline, struct outcome *failure)
{
	if (run_each(stage, baseline, &stage->sides[baseline].step->fixtures.cleanup, "CLEANUP",
		     failure) < 0)
		return -1;
	if (services_check(&stage->services[baseline && has_two_trees(stage)], failure) < 0)
		return blame(stage, baseline, failure);
	return 0;
}

int stage_run_wrapped(struct stage *stage, bool baseline, const struct strlist *wrapper,
		      struct outcome *failure)
{
	const struct side *side = &stage->sides[baseline];
	struct untimed untimed = {side->command, side->step->line, .wrapper = wrapper};
	struct outcome later;

	if (stage_before_launch(stage, baseline, failure) < 0)
		return -1;
	if (untimed_run(side->shell, &untimed, failure) == 0)
		return stage_after_launch(stage, baseline, failure);
	stage_after_launch(stage, baseline, &later);
	return blame(stage, baseline, failure);
}

void stage_close(struct stage *stage)
{
	for (size_t i = 0; i < COUNT_OF(stage->services); i++) {
		services_stop(&stage->services[i]);
		stage->services[i] = (struct services){0};
	}
	stage->alternates = false;
}
