#include "script/requirements.h"

#include "base/text.h"
#include "script/condition.h"

#include <stdlib.h>
#include <string.h>

struct query {
	const struct script *script;
	const struct strlist *features;
	unsigned *line;
	struct error *err;
};

static void add_to_list(struct buf *list, const char *item)
{
	buf_printf(list, "%s%s", list->length ? ", " : "", item);
}

/* Lists the conditions of one directive whose value is `wanted`. */
static int collect_line(const struct query *query, const struct directive *directive, bool wanted,
			struct buf *found)
{
	int value = 0;

	for (const char *at = buf_text(&directive->value); *at && value >= 0; at += *at == ',') {
		size_t length = strcspn(at, ",");
		char *condition = text_trimmed(at, length);
		bool always = directive->keyword == KEYWORD_XFAIL && strcmp(condition, "*") == 0;

		if (*condition) {
			value = always ? 1
				       : condition_evaluate(condition, query->features, query->err);
			if (value == wanted)
				add_to_list(found, condition);
		}
		free(condition);
		at += length;
	}
	return value < 0 ? -1 : 0;
}

static int collect(const struct query *query, enum keyword keyword, bool wanted, struct buf *found)
{
	for (size_t i = 0; i < query->script->count; i++) {
		const struct directive *directive = &query->script->directives[i];

		if (directive->keyword == keyword &&
		    collect_line(query, directive, wanted, found) < 0) {
			*query->line = directive->line;
			return error_wrap(query->err, "%s", keyword_name(keyword));
		}
	}
	return 0;
}

/* With limit_to_features, a test runs only if it could not run without them. */
static int apply_limits(struct plan *plan, struct query query, const struct strlist *limits)
{
	struct strlist others = {0};
	struct buf missing = {0}, names = {0};

	for (size_t i = 0; query.features && i < query.features->count; i++)
		if (!strlist_has(limits, query.features->items[i]))
			strlist_add(&others, query.features->items[i]);
	query.features = &others;

	int rc = collect(&query, KEYWORD_REQUIRES, false, &missing);

	for (size_t i = 0; i < limits->count; i++)
		add_to_list(&names, limits->items[i]);
	if (!missing.length)
		plan->unsupported =
			xasprintf("The run is limited to tests that require: %s", buf_text(&names));
	buf_clear(&names);
	buf_clear(&missing);
	strlist_clear(&others);
	return rc;
}

int requirements_apply(struct plan *plan, const struct script *script,
		       const struct plan_context *context, unsigned *line, struct error *err)
{
	struct query query = {script, context->features, line, err};
	struct buf missing = {0}, excluding = {0}, failing = {0};
	int rc = 0;

	if (collect(&query, KEYWORD_REQUIRES, false, &missing) < 0 ||
	    collect(&query, KEYWORD_UNSUPPORTED, true, &excluding) < 0 ||
	    collect(&query, KEYWORD_XFAIL, true, &failing) < 0)
		rc = -1;
	else if (missing.length)
		plan->unsupported = xasprintf(
			"Test requires the following unavailable features: %s", missing.data);
	else if (excluding.length)
		plan->unsupported =
			xasprintf("Test does not support the following features and/or targets: %s",
				  excluding.data);
	else if (context->required_features && context->required_features->count)
		rc = apply_limits(plan, query, context->required_features);
	plan->expects_failure = failing.length > 0;
	buf_clear(&missing);
	buf_clear(&excluding);
	buf_clear(&failing);
	return rc;
}

void plan_used_features(const char *text, size_t length, struct strlist *out)
{
	struct script script = {.text = length ? text : "", .length = length};
	struct strlist used = {0};
	struct error ignored;
	unsigned line;

	script_scan(&script, &line, &ignored);
	for (size_t i = 0; i < script.count; i++)
		if (keyword_in(script.directives[i].keyword, CONDITION_KEYWORDS))
			condition_list_features(buf_text(&script.directives[i].value), &used);
	strlist_sort_unique(&used);
	strlist_add_all(out, &used);
	strlist_clear(&used);
	script_clear(&script);
}
