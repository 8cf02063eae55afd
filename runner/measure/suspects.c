#include "measure/suspects.h"

#include "shell/shell.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
	NAME_BYTES = 200,     /* of a longer name only the start is matched */
	FILTER_BYTES = 16000, /* std::regex recurses over its alternatives */
};

bool suspects_can_be_chosen(const struct metric_set *metrics, const struct strlist *env)
{
	const struct step *step = metrics->step;

	if (step->source.kind != SOURCE_GOOGLE_BENCHMARK || !step->baseline ||
	    step->validation_count || env_get(env, FILTER_VARIABLE))
		return false;
	for (size_t i = 0; i < metrics->criterion_count; i++) {
		const struct criterion *criterion = metrics->criteria[i];

		if (expectation_has_bounds(&criterion->expectation) &&
		    (!criterion->metric->reported || criterion->against))
			return false;
	}
	return true;
}

/* A metric is BENCHMARK or BENCHMARK.PART, and may have _ in place of an unusual character. */
static char *pattern_for(const char *metric)
{
	size_t length = strcspn(metric, ".");
	char *pattern = xasprintf("%.*s", length < NAME_BYTES ? (int)length : NAME_BYTES, metric);

	for (char *at = pattern; *at; at++)
		if (!isalnum((unsigned char)*at))
			*at = '.';
	char *whole = xasprintf("%s%s", pattern, length < NAME_BYTES ? "" : ".*");

	free(pattern);
	return whole;
}

char *suspects_filter(const struct metric_set *metrics)
{
	struct strlist wanted = {0};
	struct buf filter = {0};
	bool saves = false;

	for (size_t i = 0; i < metrics->all_count && filter.length <= FILTER_BYTES; i++) {
		if (metrics->all[i]->left_out)
			continue;
		char *pattern = pattern_for(metrics->all[i]->name);

		if (!strlist_has(&wanted, pattern)) {
			buf_printf(&filter, "%s%s", wanted.count ? "|" : "^(", pattern);
			strlist_add(&wanted, pattern);
		}
		free(pattern);
	}
	for (size_t i = 0; i < metrics->all_count && !saves; i++) {
		char *pattern = pattern_for(metrics->all[i]->name);

		saves = metrics->all[i]->reported && !strlist_has(&wanted, pattern);
		free(pattern);
	}
	buf_add_text(&filter, ")([.].*)?$");
	if (!saves || !wanted.count || filter.length > FILTER_BYTES)
		buf_clear(&filter);
	strlist_clear(&wanted);
	return filter.length ? buf_detach(&filter) : NULL;
}
