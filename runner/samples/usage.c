#include "samples/usage.h"

#include "base/text.h"
#include "script/expectation.h"
#include "script/metric_name.h"
#include "supervisor/standard.h"

#include <stdlib.h>
#include <string.h>

static const struct expectation *nth_line(const struct step *step, size_t n)
{
	if (n < step->expectation_count)
		return &step->expectations[n];
	n -= step->expectation_count;
	return n < step->validation_count ? &step->validations[n] : NULL;
}

static bool is_named(const char *written, const char *name, bool with_parts)
{
	const char *rest = written ? text_after(written, name) : NULL;

	return rest && (!*rest || (with_parts && *rest == '.'));
}

static bool is_matched(const char *pattern, const char *name, bool with_parts)
{
	const char *part = with_parts ? strrchr(pattern, '.') : NULL;
	char *longer = part ? xasprintf("%s%s", name, part) : NULL;
	bool matched =
		wildcard_matches(pattern, name) || (longer && wildcard_matches(pattern, longer));

	free(longer);
	return matched;
}

static enum usage find_usage(const struct step *step, const char *name, bool with_parts)
{
	bool matched = step->gate.on;
	const struct expectation *line;

	for (size_t i = 0; (line = nth_line(step, i)); i++) {
		if (is_named(line->metric, name, with_parts) ||
		    is_named(line->against, name, with_parts))
			return USAGE_NAMED;
		matched = matched || (line->wildcard && is_matched(line->metric, name, with_parts));
	}
	return matched ? USAGE_MATCHED : USAGE_NONE;
}

enum usage usage_of(const struct step *step, const char *name)
{
	return find_usage(step, name, false);
}

enum usage usage_of_family(const struct step *step, const char *name)
{
	return find_usage(step, name, true);
}

bool usage_of_part(const struct step *step, const char *name, enum dimension dimension)
{
	const char *dot = strrchr(name, '.');
	const struct expectation *line;

	for (size_t i = 0; (line = nth_line(step, i)); i++) {
		if (!line->wildcard || !wildcard_matches(line->metric, name))
			continue;
		for (const char *tail = line->metric; (tail = strchr(tail, '.')); tail++)
			if (wildcard_matches(tail, dot))
				return true;
	}
	return usage_of(step, name) == USAGE_NAMED ||
	       (step->gate.on && dimension != DIMENSION_COUNT);
}

bool usage_of_process(const struct step *step)
{
	const struct expectation *line;

	for (size_t i = 0; (line = nth_line(step, i)); i++)
		if (standard_find(line->metric))
			return true;
	return false;
}
