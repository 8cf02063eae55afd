#include "script/parse.h"

#include "base/text.h"
#include "script/check_prefix.h"
#include "script/directive.h"
#include "script/expand.h"
#include "script/near_miss.h"
#include "script/requirements.h"
#include "script/setting.h"

#include <stdlib.h>
#include <string.h>

#define REPEATABLE_KEYWORDS                                                                        \
	(KEYWORD_BIT(KEYWORD_EXPECT) | KEYWORD_BIT(KEYWORD_VALIDATE) | KEYWORD_BIT(KEYWORD_LOCK) | \
	 FIXTURE_KEYWORDS)

enum {
	SCANNED_LIMIT = 50000 /* steps, and settings, once the scans have repeated them */
};

/* An unsupported test is read too, so that its mistakes show on every machine. It is not
 * substituted, since its substitutions may exist only where it runs. */
struct builder {
	struct plan *plan;
	const struct plan_context *context;
	struct script script;
	struct expander expander;
	struct step *step;  /* the nearest above; of a scan, its last point */
	struct scan scan;   /* that step's */
	size_t first_point; /* among the actions */
	size_t settings, scanned_bytes;
	bool step_partial; /* a setting was skipped, since an unsupported test is not substituted */
	unsigned given;    /* the keywords that the test, and this step, have had */
	unsigned line;     /* where an error is */
	struct error *err;
};

/* The keywords that belong to another tool in this file. */
static unsigned foreign_keywords(const struct strlist *check_prefixes)
{
	unsigned set = 0;

	for (size_t i = 0; i < check_prefixes->count; i++) {
		const char *prefix = check_prefixes->items[i];

		set |= KEYWORD_BIT(keyword_find(prefix, strlen(prefix)));
	}
	return set & LULL_KEYWORDS;
}

/* Scans again without the given keywords, if that makes a difference. */
static int ignore_keywords(struct builder *builder, unsigned keywords)
{
	builder->script.foreign |= keywords;
	if (!(builder->script.present & keywords))
		return 0;
	return script_scan(&builder->script, &builder->line, builder->err);
}

/* Whether an EXPECT: line is lull's beyond doubt, as `wall < 1s` is and `x == 3` is not. */
static bool bounds_a_figure(const struct script *script)
{
	bool found = false;

	for (size_t i = 0; i < script->count && !found; i++) {
		const struct directive *directive = &script->directives[i];
		struct expectation line;

		if (directive->keyword != KEYWORD_EXPECT ||
		    expectation_parse(&line, buf_text(&directive->value), &(struct error){0}) < 0)
			continue;
		found = line.dimension != DIMENSION_COUNT || (line.relative && !line.against);
		expectation_clear(&line);
	}
	return found;
}

static int find_directives(struct builder *builder)
{
	struct script *script = &builder->script;
	struct strlist prefixes = {0};
	unsigned line;
	int rc = script_scan(script, &builder->line, builder->err);

	if (rc == 0 && ((script->present & LULL_KEYWORDS) ||
			near_miss_check(script, &prefixes, &line, builder->err) < 0)) {
		check_prefixes_find(script, builder->context, &prefixes);
		rc = ignore_keywords(builder, foreign_keywords(&prefixes));
		if (rc == 0)
			rc = near_miss_check(script, &prefixes, &builder->line, builder->err);
		if (rc == 0 && script->as_lit && !(script->present & STEP_KEYWORDS) &&
		    !bounds_a_figure(script))
			rc = ignore_keywords(builder, STEP_SETTING_KEYWORDS);
	}
	strlist_clear(&prefixes);
	return rc;
}

static int check_script(struct builder *builder)
{
	const struct script *script = &builder->script;
	const struct strlist *preamble = builder->context->preamble;

	for (size_t i = 0; i < script->count; i++) {
		const char *name = keyword_name(script->directives[i].keyword);

		builder->line = script->directives[i].last_line;
		if (script->directives[i].unfinished)
			return error_set(builder->err,
					 "unterminated '%s:' line: it ends in '\\', but no '%s:' "
					 "line continues it",
					 name, name);
	}
	builder->line = 1;
	if ((script->present &
	     (KEYWORD_BIT(KEYWORD_RUN) | STEP_KEYWORDS | STEP_SETTING_KEYWORDS)) ||
	    (preamble && preamble->count))
		return 0;
	return error_set(builder->err, "Test has no 'RUN:' line, and no 'MEASURE:' or 'SNIPPET:'%s",
			 memchr(script->text, '\0', script->length)
				 ? "; it holds NUL bytes, so if it is UTF-16, save it as UTF-8"
				 : "");
}

static int substitute(struct builder *builder, enum keyword keyword, const char *text, char **out)
{
	if (builder->plan->unsupported)
		*out = xstrdup(text);
	else if (expander_apply(&builder->expander, text, out, builder->err) < 0)
		return error_wrap(builder->err, "%s", keyword_name(keyword));
	return 0;
}

static int add_command(struct builder *builder, const char *text, unsigned line)
{
	struct action *action = APPEND(builder->plan->actions, builder->plan->action_count);

	action->line = line;
	return substitute(builder, KEYWORD_RUN, text, &action->command);
}

/* `step` is NULL for a setting of the whole test. */
static int apply_to(struct builder *builder, struct step *step, enum keyword keyword,
		    const char *value)
{
	const char *name = keyword_name(keyword);
	char *substituted = NULL;
	int rc;

	if (setting_has_substitution(keyword, value)) {
		if (builder->plan->unsupported && !keyword_in(keyword, COMMAND_KEYWORDS)) {
			builder->step_partial = true;
			return 0;
		}
		if (substitute(builder, keyword, value, &substituted) < 0)
			return -1;
		value = substituted;
	}
	if (!step)
		rc = plan_set(builder->plan, name, value, builder->err);
	else if (keyword != KEYWORD_CPUS)
		rc = step_set(step, name, value, builder->line, builder->err);
	else if ((rc = cpus_parse(value, &step->cpus, builder->err)) < 0)
		error_prefix(builder->err, "%s", name);
	free(substituted);
	return rc;
}

/* Makes the scan's variable stand for a point of the nearest step, which it returns. */
static struct step *enter_point(struct builder *builder, size_t point)
{
	builder->expander.scan = &builder->scan;
	builder->expander.point = point;
	return builder->plan->actions[builder->first_point + point].step;
}

/* A CPUS: that names the scan's variable belongs to the step. */
static bool is_for_step(const struct builder *builder, enum keyword keyword, const char *value)
{
	return keyword_in(keyword, STEP_SETTING_KEYWORDS) ||
	       (keyword == KEYWORD_CPUS && scan_is_used_in(&builder->scan, value));
}

static int apply_setting(struct builder *builder, enum keyword keyword, const char *value)
{
	int rc = 0;

	if (!is_for_step(builder, keyword, value))
		return apply_to(builder, NULL, keyword, value);
	builder->settings += scan_size(&builder->scan);
	if (builder->scan.variable && builder->settings > SCANNED_LIMIT)
		return error_set(builder->err, "the scans repeat over %d lines; use fewer values",
				 SCANNED_LIMIT);
	for (size_t i = 0; i < scan_size(&builder->scan) && rc == 0; i++)
		rc = apply_to(builder, enter_point(builder, i), keyword, value);
	builder->expander.scan = NULL;
	return rc;
}

static int apply_defaults(struct builder *builder, unsigned keywords)
{
	const struct strlist *defaults = builder->context->defaults;

	for (size_t i = 0; defaults && i < defaults->count; i++) {
		const char *entry = defaults->items[i];
		size_t length = strcspn(entry, "=");
		enum keyword keyword = setting_find(entry, length);

		if (keyword_in(keyword, keywords) && entry[length] &&
		    apply_setting(builder, keyword, entry + length + 1) < 0)
			return error_wrap(builder->err, "[defaults]");
	}
	return 0;
}

static int finish_step(struct builder *builder)
{
	if (!builder->step || builder->step_partial ||
	    (step_check(builder->step, builder->err) == 0 &&
	     scan_check_growth(&builder->scan, builder->step, builder->err) == 0))
		return 0;
	builder->line = builder->step->line;
	if (!builder->step->expectation_count &&
	    keyword_in(KEYWORD_EXPECT, builder->script.foreign))
		return error_set(builder->err, "the step has no expectation, since EXPECT is a "
					       "FileCheck prefix here; write LULL-EXPECT:");
	return -1;
}

/* Reads the FOR: among a step's settings first, since the others depend on it. */
static int read_scan(struct builder *builder, const struct directive *start)
{
	const struct directive *end = builder->script.directives + builder->script.count;
	const struct directive *directive = start + 1;
	char *value;

	scan_clear(&builder->scan);
	while (directive < end &&
	       !keyword_in(directive->keyword, STEP_KEYWORDS | KEYWORD_BIT(KEYWORD_FOR)))
		directive++;
	if (directive == end || directive->keyword != KEYWORD_FOR)
		return 0;
	builder->line = directive->line;
	if (substitute(builder, KEYWORD_FOR, buf_text(&directive->value), &value) < 0)
		return -1;
	int rc = scan_parse(&builder->scan, value, builder->err);

	builder->step_partial = builder->plan->unsupported && strchr(value, '%');
	free(value);
	if (rc < 0 ||
	    expander_check_variable(&builder->expander, builder->scan.variable, builder->err) < 0)
		return error_wrap(builder->err, "%s", keyword_name(KEYWORD_FOR));
	builder->line = start->line;
	return 0;
}

static int add_point(struct builder *builder, const struct directive *directive, size_t point)
{
	const char *value = buf_text(&directive->value);
	struct step *step = xcalloc(1, sizeof(*step));

	step_init(step);
	step->line = directive->line;
	step->written = xstrdup(value);
	step->gate = (struct gate){builder->context->comparing, INFINITY};
	scan_place(&builder->scan, point, step);
	*APPEND(builder->plan->actions, builder->plan->action_count) =
		(struct action){.line = step->line, .step = step};
	builder->step = enter_point(builder, point);
	if (directive->keyword == KEYWORD_SNIPPET)
		step->snippet = scan_fill(&builder->scan, point, value);
	else if (substitute(builder, KEYWORD_MEASURE, value, &step->command) < 0)
		return -1;
	builder->expander.scan = NULL;
	if (!*text_skip_space(step->snippet ? step->snippet : step->command))
		return error_set(builder->err, "%s: there is nothing to measure",
				 keyword_name(directive->keyword));
	return 0;
}

static int start_step(struct builder *builder, const struct directive *directive)
{
	bool snippet = directive->keyword == KEYWORD_SNIPPET;

	if (finish_step(builder) < 0)
		return -1;
	builder->step_partial = false;
	builder->given &= ~STEP_SETTING_KEYWORDS;
	builder->first_point = builder->plan->action_count;
	if (read_scan(builder, directive) < 0)
		return -1;
	builder->scanned_bytes += scan_size(&builder->scan) * directive->value.length;
	if (builder->scanned_bytes > EXPANSION_LIMIT ||
	    builder->first_point + scan_size(&builder->scan) > SCANNED_LIMIT)
		return error_set(builder->err,
				 "the scans repeat over %d lines or %d MiB; use fewer values",
				 SCANNED_LIMIT, EXPANSION_LIMIT >> 20);
	for (size_t i = 0; i < scan_size(&builder->scan); i++)
		if (add_point(builder, directive, i) < 0)
			return -1;
	return apply_defaults(builder, STEP_SETTING_KEYWORDS &
					       ~(snippet ? KEYWORD_BIT(KEYWORD_SAMPLES) : 0));
}

static int add_definition(struct builder *builder, const struct directive *directive)
{
	const char *value = buf_text(&directive->value);
	int rc = builder->plan->unsupported
			 ? definition_check(value, builder->err)
			 : expander_define(&builder->expander, value,
					   directive->keyword == KEYWORD_REDEFINE, builder->err);

	return rc < 0 ? error_wrap(builder->err, "%s", keyword_name(directive->keyword)) : 0;
}

static int add_setting(struct builder *builder, const struct directive *directive)
{
	enum keyword keyword = directive->keyword;
	const char *name = keyword_name(keyword), *value = buf_text(&directive->value);

	if (keyword_in(keyword, STEP_SETTING_KEYWORDS) && !builder->step)
		return error_set(builder->err,
				 "%s: has no step; put it below a MEASURE: or SNIPPET: line", name);
	if (keyword == KEYWORD_CPUS && is_for_step(builder, keyword, value))
		return apply_setting(builder, keyword, value);
	if (keyword_in(keyword, builder->given & ~REPEATABLE_KEYWORDS))
		return error_set(builder->err, "%s: is given twice in one %s; keep one", name,
				 keyword_in(keyword, STEP_SETTING_KEYWORDS) ? "step" : "test");
	builder->given |= KEYWORD_BIT(keyword);
	if (keyword == KEYWORD_LOCK)
		builder->plan->lock_line = directive->line;
	if (keyword == KEYWORD_FOR)
		return 0;
	if (keyword != KEYWORD_ALLOW_RETRIES)
		return apply_setting(builder, keyword, value);
	if (!text_to_long(value, 0, INT_MAX, &builder->plan->retries))
		return error_set(builder->err, "%s: '%.40s' is not a number of retries", name,
				 value);
	return 0;
}

/* In a file written for lit, a CPUS: or LOCK: that makes no sense is a label or a remark. */
static bool may_be_a_remark(const struct builder *builder, const struct directive *directive)
{
	return builder->script.as_lit && !(builder->script.present & STEP_KEYWORDS) &&
	       !directive->prefixed && keyword_in(directive->keyword, TEST_SETTING_KEYWORDS);
}

static int add_directive(struct builder *builder, const struct directive *directive)
{
	enum keyword keyword = directive->keyword;

	builder->line = directive->line;
	if (keyword == KEYWORD_RUN)
		return add_command(builder, buf_text(&directive->value), directive->line);
	if (keyword_in(keyword, DEFINITION_KEYWORDS))
		return add_definition(builder, directive);
	if (keyword_in(keyword, STEP_KEYWORDS))
		return start_step(builder, directive);
	if (keyword == KEYWORD_TIMING_SENSITIVE)
		builder->plan->timing_sensitive = true;
	else if (!keyword_in(keyword, CONDITION_KEYWORDS) && add_setting(builder, directive) < 0)
		return may_be_a_remark(builder, directive) ? 0 : -1;
	return 0;
}

static int build(struct builder *builder)
{
	const struct strlist *preamble = builder->context->preamble;

	if (find_directives(builder) < 0 || check_script(builder) < 0 ||
	    requirements_apply(builder->plan, &builder->script, builder->context, &builder->line,
			       builder->err) < 0 ||
	    apply_defaults(builder, TEST_SETTING_KEYWORDS) < 0)
		return -1;
	for (size_t i = 0; preamble && i < preamble->count; i++)
		if (add_command(builder, preamble->items[i], 0) < 0)
			return error_wrap(builder->err, "the suite's preamble");
	for (size_t i = 0; i < builder->script.count; i++)
		if (add_directive(builder, &builder->script.directives[i]) < 0)
			return -1;
	return finish_step(builder);
}

int plan_parse(struct plan *plan, const char *text, size_t length,
	       const struct plan_context *context, struct error *err)
{
	struct builder builder = {
		.plan = plan,
		.context = context,
		.script = {.text = length ? text : "",
			   .length = length,
			   .as_lit = context->python_config},
		.expander = {.context = context},
		.line = 1,
		.err = err,
	};

	*plan = (struct plan){.retries = -1};

	int rc = build(&builder);

	if (plan->unsupported)
		plan_clear_actions(plan);
	script_clear(&builder.script);
	scan_clear(&builder.scan);
	expander_clear(&builder.expander);
	return rc < 0 ? error_wrap(err, "%s:%u", context->source, builder.line) : 0;
}
