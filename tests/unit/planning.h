/* Compares the plan of a script with its outline, in which | separates the parts. */
#ifndef TESTS_PLANNING_H
#define TESTS_PLANNING_H

#include "testing.h"

#include "base/buf.h"
#include "script/parse.h"
#include "script/plan.h"

/* An outline that starts with ! is a part of the expected error. */
struct example {
	const char *script, *outline;
};

static inline struct plan_context plain_context(void)
{
	static char *names[] = {"linux", "target=x86_64-pc", "c++17", NULL};
	static const struct strlist features = {names, 3};

	return (struct plan_context){
		.source = "/src/dir/a.c",
		.tmp_base = "/out/dir/Output/a.c",
		.features = &features,
		.recursion_limit = -1,
	};
}

static inline void outline_step(struct buf *out, const struct step *step)
{
	buf_printf(out, "|%s %s", step->snippet ? "snippet" : "measure",
		   step->snippet ? step->snippet : step->command);
	for (size_t i = 0; i < step->expectation_count; i++)
		buf_printf(out, " [%s]", step->expectations[i].text);
	if (step->baseline)
		buf_printf(out, " against %s", step->baseline);
	if (step->repeat_max != 100)
		buf_printf(out, " x%u", step->repeat_max);
}

static inline void outline_plan(struct buf *out, const struct plan *plan)
{
	if (plan->unsupported)
		buf_printf(out, "|unsupported%s", strrchr(plan->unsupported, ':'));
	for (size_t i = 0; i < plan->action_count; i++) {
		if (plan->actions[i].step)
			outline_step(out, plan->actions[i].step);
		else
			buf_printf(out, "|%s", plan->actions[i].command);
	}
	buf_add_text(out, plan->expects_failure ? "|xfail" : "");
	buf_add_text(out, plan->timing_sensitive ? "|sensitive" : "");
	if (plan->retries >= 0)
		buf_printf(out, "|retries %ld", plan->retries);
	if (plan->cpus)
		buf_printf(out, "|cpus %d", (int)plan->cpus);
	for (size_t i = 0; i < plan->locks.count; i++)
		buf_printf(out, "|lock %s", plan->locks.items[i]);
}

static inline void assert_outline(const struct plan_context *context, const char *script,
				  const char *outline)
{
	struct buf actual = {0};
	struct error err;
	struct plan plan;

	if (plan_parse(&plan, script, strlen(script), context, &err) < 0)
		buf_printf(&actual, "|!%s", err.text);
	else
		outline_plan(&actual, &plan);

	const char *text = buf_text(&actual) + !!actual.length;

	if (*outline == '!' ? *text != '!' || !strstr(text, outline + 1)
			    : strcmp(text, outline) != 0)
		fail_msg("%.300s\ngives: %.300s\nnot:   %.300s", script, text, outline);
	buf_clear(&actual);
	plan_clear(&plan);
}

#define assert_examples(context, examples)                                                         \
	for (size_t example = 0; example < COUNT_OF(examples); example++)                          \
	assert_outline((context), (examples)[example].script, (examples)[example].outline)

#endif
