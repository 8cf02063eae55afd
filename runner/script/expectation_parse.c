/* Reads the text of an EXPECT or VALIDATE line: `left op value`. */
#include "script/expectation.h"

#include "base/text.h"
#include "script/metric_name.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Longer spellings come first. */
static const struct comparison {
	const char *text;
	enum relation relation;
} comparisons[] = {
	{"<=", RELATION_AT_MOST},      {">=", RELATION_AT_LEAST}, {"==", RELATION_EQUAL},
	{"<", RELATION_LESS},          {">", RELATION_GREATER},   {"\u2264", RELATION_AT_MOST},
	{"\u2265", RELATION_AT_LEAST},
};

static const char *const statistics[] = {
	[STAT_MEAN] = "mean",
	[STAT_MEDIAN] = "median",
	[STAT_MIN] = "min",
	[STAT_MAX] = "max",
	[STAT_STDDEV] = "stddev",
	[STAT_PERCENTILE] = "pNN",
	[STAT_MIN_VARIANCE] = "min-variance",
};

/* The last is the sign in Latin-1. */
static const char *const plus_minus_signs[] = {"+-", "+/-", "\u00b1", "\xb1"};
static const char *const times_signs[] = {"x", "X", "*", "\u00d7"};

/* The last operator with space on both sides, outside quotes and a C++ type's < >; or NULL. */
static const char *find_spaced_comparison(const char *text, const struct comparison **found)
{
	const char *last = NULL;
	bool quoted = false;
	int depth = 0;

	for (const char *at = text; *at; at++) {
		bool may_start = !depth && !quoted && at > text && isspace((unsigned char)at[-1]);

		for (size_t i = 0; may_start && last != at && i < COUNT_OF(comparisons); i++) {
			const char *end = text_after(at, comparisons[i].text);

			if (end && isspace((unsigned char)*end)) {
				*found = &comparisons[i];
				last = at;
			}
		}
		quoted ^= *at == '"';
		if (last != at && !quoted)
			depth += (*at == '<') - (*at == '>');
	}
	return depth || quoted ? NULL : last;
}

/* Without spaces, the last one counts: a number holds none, but `BM_sort<int>` does. */
static const char *find_comparison(const char *text, const struct comparison **found)
{
	const char *spaced = find_spaced_comparison(text, found);

	if (spaced)
		return spaced;
	for (size_t end = strlen(text); end; end--) {
		for (size_t i = 0; i < COUNT_OF(comparisons); i++) {
			size_t length = strlen(comparisons[i].text);

			if (length <= end && text_after(text + end - length, comparisons[i].text)) {
				*found = &comparisons[i];
				return text + end - length;
			}
		}
	}
	return NULL;
}

static int parse_metric(struct expectation *out, const char *text, size_t length, struct error *err)
{
	char *name = out->metric = text_trimmed(text, length);

	length = strlen(name);
	if (length > 2 && name[0] == '"' && strchr(name + 1, '"') == name + length - 1) {
		memmove(name, name + 1, length - 2);
		name[length - 2] = '\0';
		return 0;
	}
	if (!length)
		return error_set(err, "the metric is missing; write it first, as in 'wall < 10ms'");
	out->wildcard = name_kind(name) == NAME_WILDCARD;
	if (name_kind(name) != NAME_UNUSUAL)
		return 0;
	if (strpbrk(name, "<>") || text_ends_with(name, "="))
		return error_set(err, "write one of <, <=, >, >= and ==, once; a range takes two "
				      "lines, or '== 10ms +- 5%%'");
	return error_set(err, "'%.80s' is not a metric; put an unusual name in double quotes",
			 name);
}

static int parse_statistic(struct expectation *out, const char *name, struct error *err)
{
	if (tolower((unsigned char)name[0]) == 'p' && isdigit((unsigned char)name[1])) {
		char *end;

		out->statistic = STAT_PERCENTILE;
		out->percentile = strtod(name + 1, &end);
		if (*end || !(out->percentile > 0 && out->percentile <= 100))
			return error_set(err,
					 "'%.40s' is not a percentile; write one above 0 and up "
					 "to 100, such as p90 or p99.9",
					 name);
		return 0;
	}
	for (size_t i = 0; i < COUNT_OF(statistics); i++) {
		if (i != STAT_PERCENTILE && strcasecmp(name, statistics[i]) == 0) {
			out->statistic = i;
			return 0;
		}
	}

	const char *nearest = text_suggest(name, statistics, COUNT_OF(statistics));

	if (nearest)
		return error_set(err, "unknown statistic '%.40s'; did you mean '%s'?", name,
				 nearest);
	return error_set(err,
			 "unknown statistic '%.40s'; use mean, median, min, max, stddev, "
			 "min-variance or a percentile such as p90",
			 name);
}

static int parse_figure(struct expectation *out, const char *left, struct error *err)
{
	size_t length = strlen(left), open = strcspn(left, "(<\"");

	if (left[open] != '(')
		return parse_metric(out, left, length, err);
	if (left[length - 1] != ')')
		return error_set(err, "'%.80s' does not end in ')'", left);

	char *name = text_trimmed(left, open);
	int rc = parse_statistic(out, name, err);

	free(name);
	return rc < 0 ? -1 : parse_metric(out, left + open + 1, length - open - 2, err);
}

static int parse_left(struct expectation *out, struct error *err)
{
	const char *arguments = expectation_growth_arguments(out->left);
	const char *comma = arguments ? strrchr(arguments, ',') : NULL;

	if (!arguments)
		return parse_figure(out, out->left, err);
	if (!comma)
		return error_set(err, "write a metric and a variable, as in 'growth(wall, n)'");
	char *figure = text_trimmed(arguments, comma - arguments);
	int rc = parse_figure(out, figure, err);

	free(figure);
	out->growth = text_trimmed(comma + 1, strlen(comma + 1) - 1);
	return rc;
}

/* Cuts `ending`, in any letter case, and the space before it off text that ends so. */
static bool cut_ending(char *text, const char *ending)
{
	size_t length = strlen(text), tail = strlen(ending);

	if (length < tail || strcasecmp(text + length - tail, ending) != 0)
		return false;
	for (length -= tail; length && isspace((unsigned char)text[length - 1]);)
		length--;
	text[length] = '\0';
	return true;
}

int percentage_parse(const char *text, double *percent, struct error *err)
{
	char *number = text_trimmed(text, strlen(text));
	struct quantity amount = {0};
	bool has_sign = cut_ending(number, "%");
	int rc = quantity_parse(number, &amount, err);

	free(number);
	if (rc == 0 && (!has_sign || amount.dimension != DIMENSION_COUNT || amount.value < 0))
		return error_set(err, "'%.40s' is not a percentage, such as 5%%", text);
	*percent = amount.value;
	return rc;
}

/* What follows "12 x " or "", if that could be a metric; else NULL. */
static const char *find_other_metric(const char *text)
{
	const char *name = text + strspn(text, "0123456789.");
	struct quantity unit;

	if (name > text) {
		const char *sign = text_skip_space(name);

		name = NULL;
		for (size_t i = 0; i < COUNT_OF(times_signs) && !name; i++)
			name = text_after(sign, times_signs[i]);
		if (!name || (isalpha((unsigned char)*sign) && !isspace((unsigned char)*name)))
			return NULL;
		name = text_skip_space(name);
	}
	char *end;

	strtod(name, &end); /* as in "inf" */
	if ((!isalpha((unsigned char)*name) && *name != '_' && *name != '"') || !*end ||
	    text_distance(name, "baseline") <= 2 ||
	    unit_parse(name, &unit, &(struct error){0}) == 0)
		return NULL;
	return name_kind(name) == NAME_BARE || strchr(")\"", name[strlen(name) - 1]) ? name : NULL;
}

static int parse_other_metric(struct expectation *out, const char *text, const char *name,
			      struct error *err)
{
	struct expectation other = {0};
	char *end = NULL;
	int rc = parse_figure(&other, name, err);

	out->against = other.metric;
	out->relative = true;
	out->low = out->high = name > text ? strtod(text, &end) : 1;
	if (rc < 0)
		return -1;
	if (!(out->low > 0) || isinf(out->low) || (end && *end == '.'))
		return error_set(err, "the factor is a number above 0, as in '12 x %.80s'", name);
	if (other.wildcard)
		return error_set(err, "a wildcard goes on the left only");
	if (other.statistic != out->statistic || other.percentile != out->percentile)
		return error_set(err, "write the same statistic on both sides");
	return 0;
}

/* Reads "10 ms", "baseline" or "1.05 x baseline" into both ends of the range. Cuts the text. */
static int parse_target(struct expectation *out, char *text, struct error *err)
{
	struct quantity target = {1, DIMENSION_COUNT};

	if (!*text)
		return error_set(err, "the value is missing, as in 'wall < 10ms'");
	const char *other = find_other_metric(text);

	if (other)
		return parse_other_metric(out, text, other, err);
	out->relative = cut_ending(text, "baseline");
	if (!out->relative && strcasestr(text, "baseline"))
		return error_set(err, "write the factor first, as in '1.05 x baseline'");
	if (out->relative && *text) {
		size_t i = 0;

		while (i < COUNT_OF(times_signs) && !cut_ending(text, times_signs[i]))
			i++;
		if (i == COUNT_OF(times_signs) || !*text)
			return error_set(err, "write a factor, as in '1.05 x baseline'");
	}
	if (*text && quantity_parse(text, &target, err) < 0)
		return -1;
	if (out->relative && (target.dimension != DIMENSION_COUNT || target.value <= 0))
		return error_set(err, "the baseline's factor is a number above 0, without a unit");
	out->low = out->high = target.value;
	out->dimension = target.dimension;
	return 0;
}

static int apply_tolerance(struct expectation *out, const char *text, struct error *err)
{
	struct quantity margin = {0, out->dimension};

	if (out->relation != RELATION_EQUAL)
		return error_set(err, "a tolerance goes with == only; move the bound instead");
	if (!*text)
		return error_set(err, "the tolerance is missing, as in '+- 5%%' or '+- 1ms'");
	if (strchr(text, '%')) {
		if (percentage_parse(text, &margin.value, err) < 0)
			return -1;
		margin.value = fabs(out->low) * margin.value / 100;
	} else if (quantity_parse(text, &margin, err) < 0) {
		return -1;
	}
	/* Cycles are counted, so their unit may be left out. */
	if (margin.dimension != out->dimension &&
	    (margin.dimension != DIMENSION_COUNT || out->dimension != DIMENSION_CYCLES))
		return error_set(err,
				 "mismatched dimensions: the value is in %s and the tolerance in "
				 "%s; give both a unit, or write a percentage",
				 dimension_name(out->dimension), dimension_name(margin.dimension));
	if (margin.value < 0)
		return error_set(err, "the tolerance '%.40s' is negative", text);
	out->low -= margin.value;
	out->high += margin.value;
	return 0;
}

static int parse_right(struct expectation *out, const char *text, struct error *err)
{
	const char *tolerance = NULL;
	size_t length = strlen(text);

	for (size_t i = 0; i < COUNT_OF(plus_minus_signs) && !tolerance; i++) {
		const char *sign = strstr(text, plus_minus_signs[i]);

		if (sign) {
			length = sign - text;
			tolerance = text_skip_space(sign + strlen(plus_minus_signs[i]));
		}
	}

	char *target = text_trimmed(text, length);
	int rc = parse_target(out, target, err);

	free(target);
	if (rc < 0 || (tolerance && apply_tolerance(out, tolerance, err) < 0))
		return -1;
	if (out->relation == RELATION_LESS || out->relation == RELATION_AT_MOST)
		out->low = -INFINITY;
	else if (out->relation != RELATION_EQUAL)
		out->high = INFINITY;
	return 0;
}

static int check_sides(const struct expectation *line, struct error *err)
{
	bool simulated = strcmp(line->metric, SIMULATED_METRIC) == 0;

	if (line->growth &&
	    (line->wildcard || line->relative || line->dimension != DIMENSION_COUNT))
		return error_set(err, "growth() is the exponent of one metric, so its bound is a "
				      "plain number, as in 'growth(wall, n) <= 1.1'");
	if (line->against && (simulated || strcmp(line->against, SIMULATED_METRIC) == 0))
		return error_set(err,
				 SIMULATED_METRIC " is compared with a number or the baseline");
	if (simulated && (line->statistic != STAT_MEAN || line->dimension != DIMENSION_COUNT))
		return error_set(err, SIMULATED_METRIC " is one count, with no statistic or unit");
	return 0;
}

int expectation_parse(struct expectation *out, const char *text, struct error *err)
{
	const struct comparison *comparison = NULL;

	*out = (struct expectation){0};
	if (strlen(text) > EXPECTATION_LENGTH_LIMIT)
		return error_set(err, "longer than the limit of %d bytes",
				 EXPECTATION_LENGTH_LIMIT);

	const char *at = find_comparison(text, &comparison);

	if (!at)
		return error_set(err,
				 "'%.80s' compares nothing; use <, <=, >, >= or ==, as in "
				 "'wall < 10ms'",
				 text);
	out->text = text_trimmed(text, strlen(text));
	out->left = text_trimmed(text, at - text);
	out->relation = comparison->relation;
	if (parse_left(out, err) < 0 || parse_right(out, at + strlen(comparison->text), err) < 0 ||
	    check_sides(out, err) < 0) {
		error_prefix(err, "'%.80s'", out->text);
		expectation_clear(out);
		return -1;
	}
	return 0;
}
