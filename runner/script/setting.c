#include "script/setting.h"

#include "base/text.h"
#include "script/plan.h"

#include <ctype.h>
#include <string.h>

enum {
	CPU_LIMIT = 4096,
	LOCK_LIMIT = 64,
	LOCK_NAME_LIMIT = 200,
};

enum keyword setting_find(const char *name, size_t length)
{
	enum keyword keyword = KEYWORD_EXPECT;

	while (keyword < KEYWORD_COUNT && (strlen(keyword_name(keyword)) != length ||
					   strncasecmp(keyword_name(keyword), name, length) != 0))
		keyword++;
	return keyword;
}

bool setting_has_substitution(enum keyword keyword, const char *value)
{
	if (keyword_in(keyword, COMMAND_KEYWORDS))
		return true;
	if (keyword == KEYWORD_SAMPLES && *value == '/')
		return false;
	for (const char *at = value; (at = strchr(at, '%')); at++)
		if (at[1] == '{' || isalpha((unsigned char)at[1]))
			return true;
	return false;
}

int cpus_parse(const char *value, unsigned *cpus, struct error *err)
{
	long count;

	if (strcasecmp(value, "all") == 0)
		*cpus = CPUS_ALL;
	else if (text_to_long(value, 1, CPU_LIMIT, &count))
		*cpus = count;
	else
		return error_set(err, "'%.40s' is not 'all' or a number from 1 to %d", value,
				 CPU_LIMIT);
	return 0;
}

static int add_locks(struct plan *plan, const char *value, struct error *err)
{
	struct strlist names = {0};
	int rc = 0;

	strlist_split(&names, value, ", \t");
	if (!names.count)
		rc = error_set(err, "the name is missing");
	for (size_t i = 0; i < names.count && rc == 0; i++) {
		if (strlist_has(&plan->locks, names.items[i]))
			continue;
		if (plan->locks.count == LOCK_LIMIT || strlen(names.items[i]) > LOCK_NAME_LIMIT)
			rc = error_set(err, "over the limit of %d names of %d bytes", LOCK_LIMIT,
				       LOCK_NAME_LIMIT);
		else
			strlist_add(&plan->locks, names.items[i]);
	}
	strlist_clear(&names);
	return rc;
}

int plan_set(struct plan *plan, const char *keyword, const char *value, struct error *err)
{
	enum keyword setting = setting_find(keyword, strlen(keyword));
	int rc = 0;

	if (setting == KEYWORD_CPUS)
		rc = cpus_parse(value, &plan->cpus, err);
	else if (setting == KEYWORD_LOCK)
		rc = add_locks(plan, value, err);
	else if (setting != KEYWORD_TIMING_SENSITIVE)
		rc = error_set(err, "not a setting of a test");
	else if (!text_to_bool(value, &plan->timing_sensitive))
		rc = error_set(err, "'%.40s' is not yes or no", value);
	return rc < 0 ? error_wrap(err, "%s", keyword) : 0;
}

static int refuse_name(const char *name, struct error *err)
{
	static const char *const names[] = {
		"expect",  "validate", "baseline", "repeat", "warmup",
		"trim",    "samples",  "cpus",     "lock",   "timing-sensitive",
		"prepare", "cleanup",  "service",  "ready"};
	const char *nearest = text_suggest(name, names, COUNT_OF(names));
	struct buf list = {0};

	if (nearest)
		return error_set(err, "unknown setting '%.80s'; did you mean '%s'?", name, nearest);
	for (size_t i = 0; i < COUNT_OF(names); i++)
		buf_printf(&list, "%s%s", i ? ", " : "", names[i]);
	error_format(err, "unknown setting '%.80s'; use one of %s", name, buf_text(&list));
	buf_clear(&list);
	return -1;
}

int plan_check_default(const char *keyword, const char *value, struct error *err)
{
	enum keyword setting = setting_find(keyword, strlen(keyword));
	struct plan plan = {0};
	struct step step;
	int rc;

	if (setting == KEYWORD_COUNT || setting == KEYWORD_FOR)
		return refuse_name(keyword, err);
	if (*value && setting_has_substitution(setting, value))
		return 0;
	step_init(&step);
	rc = keyword_in(setting, TEST_SETTING_KEYWORDS) ? plan_set(&plan, keyword, value, err)
							: step_set(&step, keyword, value, 0, err);
	step_clear(&step);
	plan_clear(&plan);
	return rc;
}
