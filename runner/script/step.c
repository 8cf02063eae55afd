#include "script/step.h"

#include "base/regex.h"
#include "base/text.h"
#include "script/expectation.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
	DEFAULT_TRIM_PERCENT = 10
};

void step_init(struct step *step)
{
	*step = (struct step){
		.repeat_min = DEFAULT_REPEAT_MIN,
		.repeat_max = DEFAULT_REPEAT_MAX,
		.warmup = 1,
		.trim = {TRIM_WORST, DEFAULT_TRIM_PERCENT},
		.source.unit = {1, DIMENSION_COUNT},
	};
}

static int add_expectation(struct step *step, const char *value, unsigned line, struct error *err)
{
	struct expectation parsed;

	if (step->expectation_count + step->growth_count == EXPECTATION_LIMIT)
		return error_set(err, "over the limit of %d in one step", EXPECTATION_LIMIT);
	if (expectation_parse(&parsed, value, err) < 0)
		return -1;
	parsed.line = line;
	if (parsed.growth)
		*APPEND(step->growths, step->growth_count) = parsed;
	else
		*APPEND(step->expectations, step->expectation_count) = parsed;
	return 0;
}

static int add_validation(struct step *step, const char *value, unsigned line, struct error *err)
{
	struct expectation parsed;

	if (step->validation_count == VALIDATION_LIMIT)
		return error_set(err, "over the limit of %d in one step", VALIDATION_LIMIT);
	if (expectation_parse(&parsed, value, err) < 0)
		return -1;
	if (parsed.relative || text_ends_with(parsed.left, ")")) {
		expectation_clear(&parsed);
		return error_set(err, "it holds for each sample, so it takes no statistic and no "
				      "baseline; write it as in 'major-faults == 0'");
	}
	if (parsed.wildcard || strcmp(parsed.metric, SIMULATED_METRIC) == 0) {
		expectation_clear(&parsed);
		return error_set(err, "it takes one metric that each launch gives, so neither a "
				      "wildcard nor " SIMULATED_METRIC);
	}
	parsed.line = line;
	*APPEND(step->validations, step->validation_count) = parsed;
	return 0;
}

static int set_baseline(struct step *step, const char *value, struct error *err)
{
	if (!*text_skip_space(value))
		return error_set(err, "the command is missing");
	free(step->baseline);
	step->baseline = xstrdup(value);
	return 0;
}

static int add_fixture(struct strlist *commands, const char *value, struct error *err)
{
	if (!*text_skip_space(value))
		return error_set(err, "the command is missing");
	strlist_add(commands, value);
	return 0;
}

static int set_repeat(struct step *step, const char *value, struct error *err)
{
	const char *dots = strstr(value, "..");
	char *first = text_trimmed(value, dots ? (size_t)(dots - value) : strlen(value));
	long min = 0, max = 0;
	bool valid = text_to_long(first, 1, REPEAT_LIMIT, &min) &&
		     text_to_long(dots ? dots + 2 : first, min, REPEAT_LIMIT, &max);

	free(first);
	if (!valid)
		return error_set(err,
				 "'%.40s' is not N or a rising MIN..MAX, from 1 to the limit of %d",
				 value, REPEAT_LIMIT);
	step->repeat_min = min;
	step->repeat_max = max;
	return 0;
}

static int set_warmup(struct step *step, const char *value, struct error *err)
{
	long runs;

	if (!text_to_long(value, 0, REPEAT_LIMIT, &runs))
		return error_set(err, "'%.40s' is not a number of runs, from 0 to the limit of %d",
				 value, REPEAT_LIMIT);
	step->warmup = runs;
	return 0;
}

/* What follows the first word when that is `word`, in any letter case; else NULL. */
static const char *after_word(const char *text, const char *word)
{
	size_t length = strlen(word);

	if (strncasecmp(text, word, length) != 0 || isalpha((unsigned char)text[length]))
		return NULL;
	return text_skip_space(text + length);
}

static int set_trim(struct step *step, const char *value, struct error *err)
{
	static const char *const sides[] = {"worst", "both", "high", "low"};
	struct trim trim = {TRIM_WORST, DEFAULT_TRIM_PERCENT};
	const char *amount = isdigit((unsigned char)*value) ? value : NULL;

	if (strcasecmp(value, "none") == 0)
		amount = "0%";
	for (size_t i = 0; i < COUNT_OF(sides) && !amount; i++) {
		amount = after_word(value, sides[i]);
		trim.side = i;
	}
	if (!amount)
		return error_set(err,
				 "'%.40s' is not 'none', or worst, both, high or low with a "
				 "percentage, as in 'worst 10%%'",
				 value);
	if (*amount && percentage_parse(amount, &trim.percent, err) < 0)
		return -1;
	if (trim.percent >= 100)
		return error_set(err, "'%.40s' leaves no sample; trim less than 100%%", value);
	step->trim = trim;
	return 0;
}

static int parse_pattern_source(struct sample_source *source, const char *value, struct error *err)
{
	const char *end = strrchr(value, '/');
	struct regex regex;
	uint32_t names = 0;

	if (end == value)
		return error_set(err, "the pattern lacks its closing '/'");
	if (unit_parse(text_skip_space(end + 1), &source->unit, err) < 0 ||
	    regex_compile(&regex, value + 1, end - value - 1, PCRE2_DUPNAMES, err) < 0)
		return -1;
	pcre2_pattern_info(regex.code, PCRE2_INFO_NAMECOUNT, &names);
	regex_clear(&regex);
	if (!names)
		return error_set(err, "the pattern names no metric; give it a named group, as in "
				      "/took (?<time>\\S+)/ ms");
	source->kind = SOURCE_PATTERN;
	source->argument = xstrndup(value + 1, end - value - 1);
	return 0;
}

/* What follows a hexadecimal address of up to 64 bits, or NULL. */
static const char *after_address(const char *text)
{
	if (strncasecmp(text, "0x", 2) == 0)
		text += 2;

	size_t digits = strspn(text, "0123456789abcdefABCDEF");

	return digits && digits <= 16 ? text + digits : NULL;
}

static int parse_branch_source(struct sample_source *source, const char *branch, struct error *err)
{
	const char *end = after_address(branch);

	end = end && *end == '-' ? after_address(end + 1) : NULL;
	if (!end || *end)
		return error_set(err, "perf-brstack takes a branch as two hexadecimal addresses, "
				      "as in 'perf-brstack 0x401a2c-0x401a00'");
	source->kind = SOURCE_BRANCH_STACKS;
	source->argument = xstrdup(branch);
	return 0;
}

static int set_samples(struct step *step, const char *value, struct error *err)
{
	struct sample_source source = {.unit = {1, DIMENSION_COUNT}};
	const char *branch = after_word(value, "perf-brstack");
	int rc = 0;

	if (*value == '/')
		rc = parse_pattern_source(&source, value, err);
	else if (branch)
		rc = parse_branch_source(&source, branch, err);
	else if (strcasecmp(value, "google-benchmark") == 0)
		source.kind = SOURCE_GOOGLE_BENCHMARK;
	else if (strcasecmp(value, "lull-sample") != 0)
		rc = error_set(err,
			       "unknown source '%.40s'; use /pattern/ with a unit, "
			       "google-benchmark, perf-brstack FROM-TO or lull-sample",
			       value);
	if (rc < 0)
		return -1;
	free(step->source.argument);
	step->source = source;
	return 0;
}

/* A trimmed copy in which no-break spaces, which come with pasted text, are ordinary ones. */
static char *with_plain_spaces(const char *value)
{
	char *copy = xstrdup(value), *to = copy;

	for (const char *from = copy; *from; to++)
		*to = text_take(&from, "\u00a0") ? ' ' : *from++;

	char *plain = text_trimmed(copy, to - copy);

	free(copy);
	return plain;
}

int step_set(struct step *step, const char *keyword, const char *value, unsigned line,
	     struct error *err)
{
	char *plain = with_plain_spaces(value);
	int rc;

	if (strcasecmp(keyword, "expect") == 0)
		rc = add_expectation(step, plain, line, err);
	else if (strcasecmp(keyword, "validate") == 0)
		rc = add_validation(step, plain, line, err);
	else if (strcasecmp(keyword, "baseline") == 0)
		rc = set_baseline(step, value, err);
	else if (strcasecmp(keyword, "repeat") == 0)
		rc = set_repeat(step, plain, err);
	else if (strcasecmp(keyword, "warmup") == 0)
		rc = set_warmup(step, plain, err);
	else if (strcasecmp(keyword, "trim") == 0)
		rc = set_trim(step, plain, err);
	else if (strcasecmp(keyword, "samples") == 0)
		rc = set_samples(step, plain, err);
	else if (strcasecmp(keyword, "prepare") == 0)
		rc = add_fixture(&step->fixtures.prepare, value, err);
	else if (strcasecmp(keyword, "cleanup") == 0)
		rc = add_fixture(&step->fixtures.cleanup, value, err);
	else if (strcasecmp(keyword, "service") == 0)
		rc = add_fixture(&step->fixtures.services, value, err);
	else if (strcasecmp(keyword, "ready") == 0)
		rc = add_fixture(&step->fixtures.ready, value, err);
	else
		rc = error_set(err, "not a setting of a step");
	free(plain);
	return rc < 0 ? error_wrap(err, "%s", keyword) : 0;
}

static bool is_only_simulated(const struct step *step)
{
	for (size_t i = 0; i < step->expectation_count; i++)
		if (strcmp(step->expectations[i].metric, SIMULATED_METRIC) != 0)
			return false;
	return step->expectation_count && !step->growth_count;
}

int step_check(const struct step *step, struct error *err)
{
	if (!step->expectation_count && !step->growth_count && !step->gate.on)
		return error_set(err,
				 "the step has no EXPECT: line, so nothing is judged; add one "
				 "below it, such as 'EXPECT: %s'",
				 step->snippet ? "latency < 4 cycles" : "wall < 100ms");
	for (size_t i = 0; i < step->expectation_count; i++)
		if (step->expectations[i].relative && !step->expectations[i].against &&
		    !step->baseline && !step->gate.on)
			return error_set(
				err,
				"'%s' needs a BASELINE: command to compare with, or `lull compare`",
				step->expectations[i].text);
	if (step->validation_count && is_only_simulated(step))
		return error_set(err, "VALIDATE: does not apply to " SIMULATED_METRIC
				      "; remove it, or add an EXPECT: on another metric");
	if (step->fixtures.ready.count && !step->fixtures.services.count)
		return error_set(err, "READY: has no server to wait for; add SERVICE:");
	if (step->snippet && step->source.kind != SOURCE_LINES)
		return error_set(err, "a SNIPPET: reports its own samples; remove its SAMPLES:");
	return 0;
}

void step_clear(struct step *step)
{
	for (size_t i = 0; i < step->expectation_count; i++)
		expectation_clear(&step->expectations[i]);
	for (size_t i = 0; i < step->validation_count; i++)
		expectation_clear(&step->validations[i]);
	for (size_t i = 0; i < step->growth_count; i++)
		expectation_clear(&step->growths[i]);
	strlist_clear(&step->fixtures.prepare);
	strlist_clear(&step->fixtures.cleanup);
	strlist_clear(&step->fixtures.services);
	strlist_clear(&step->fixtures.ready);
	free(step->growths);
	free(step->written);
	free(step->label);
	free(step->variable);
	free(step->point);
	free(step->expectations);
	free(step->validations);
	free(step->command);
	free(step->snippet);
	free(step->baseline);
	free(step->source.argument);
	*step = (struct step){0};
}
