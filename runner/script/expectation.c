#include "script/expectation.h"

#include "base/text.h"
#include "script/metric_name.h"

#include <stdlib.h>
#include <string.h>

const char *expectation_growth_arguments(const char *left)
{
	const char *rest = strncasecmp(left, "growth", strlen("growth")) == 0
				   ? text_skip_space(left + strlen("growth"))
				   : "";

	return *rest == '(' && text_ends_with(rest, ")") ? rest + 1 : NULL;
}

struct expectation expectation_figure(const char *metric, unsigned line)
{
	return (struct expectation){.line = line,
				    .text = name_written(metric),
				    .left = name_written(metric),
				    .metric = xstrdup(metric),
				    .relation = RELATION_AT_MOST,
				    .low = -INFINITY,
				    .high = INFINITY,
				    .implied = true};
}

struct expectation expectation_figure_of(const struct expectation *line)
{
	struct expectation figure = expectation_figure(line->metric, line->line);
	const char *left = line->growth ? expectation_growth_arguments(line->left) : line->left;

	free(figure.text);
	free(figure.left);
	figure.left = text_trimmed(left, line->growth ? (size_t)(strrchr(left, ',') - left)
						      : strlen(left));
	figure.text = xstrdup(figure.left);
	figure.statistic = line->statistic;
	figure.percentile = line->percentile;
	figure.wildcard = line->wildcard;
	return figure;
}

void expectation_gate(struct expectation *figure, double slowdown, bool higher_is_better)
{
	figure->relative = true;
	if (isinf(slowdown))
		return;
	free(figure->text);
	if (higher_is_better) {
		figure->relation = RELATION_AT_LEAST;
		figure->low = 1 / (1 + slowdown);
		figure->text = xasprintf("%s >= %.4g x baseline", figure->left, figure->low);
	} else {
		figure->high = 1 + slowdown;
		figure->text = xasprintf("%s <= %g x baseline", figure->left, figure->high);
	}
}

struct expectation expectation_about(const struct expectation *line, const char *metric)
{
	struct expectation copy = *line;

	if (line->wildcard && strcmp(metric, line->metric) != 0) {
		const char *pattern = strstr(line->left, line->metric);
		char *name = name_written(metric);

		copy.left = xasprintf("%.*s%s%s", (int)(pattern - line->left), line->left, name,
				      pattern + strlen(line->metric));
		copy.wildcard = false;
		free(name);
	} else {
		copy.left = xstrdup(line->left);
	}
	copy.text = xasprintf("%s%s", copy.left, line->text + strlen(line->left));
	copy.metric = xstrdup(metric);
	copy.against = line->against ? xstrdup(line->against) : NULL;
	copy.growth = line->growth ? xstrdup(line->growth) : NULL;
	return copy;
}

void expectation_clear(struct expectation *expectation)
{
	free(expectation->against);
	free(expectation->growth);
	free(expectation->text);
	free(expectation->left);
	free(expectation->metric);
	*expectation = (struct expectation){0};
}
