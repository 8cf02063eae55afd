#include "base/regex.h"

enum {
	MATCH_STEP_LIMIT = 10000000,
	MATCH_HEAP_LIMIT_KIB = 32 * 1024,
	/* PCRE2's own limit starts afresh at each place where a match could begin, and does not
	 * count the bytes of a plain repeat. With callouts, the work of the whole search is counted
	 * too. */
	WORK_LIMIT = 1000000000,
	WORK_PER_STEP = 20,
	WORK_ALLOWED_PER_BYTE = 200,
};

struct work {
	int64_t left;
	PCRE2_SIZE position;
};

static int count_work(pcre2_callout_block *step, void *context)
{
	struct work *work = context;

	work->left -= WORK_PER_STEP;
	if (step->current_position > work->position)
		work->left -= (int64_t)(step->current_position - work->position);
	work->position = step->current_position;
	return work->left < 0 ? PCRE2_ERROR_MATCHLIMIT : 0;
}

int regex_compile(struct regex *regex, const char *pattern, size_t length, uint32_t options,
		  struct error *err)
{
	PCRE2_SIZE offset;
	int code;

	*regex = (struct regex){0};
	regex->code = pcre2_compile((PCRE2_SPTR)pattern, length, options, &code, &offset, NULL);
	if (!regex->code) {
		PCRE2_UCHAR cause[160];

		pcre2_get_error_message(code, cause, sizeof(cause));
		return error_set(err, "bad regular expression '%.*s': %s at offset %zu",
				 length > 200 ? 200 : (int)length, pattern, cause, offset);
	}
	regex->match = pcre2_match_data_create_from_pattern(regex->code, NULL);
	return 0;
}

int regex_search(const struct regex *regex, const char *subject, size_t length, size_t from,
		 struct error *err)
{
	static pcre2_match_context *limits;
	static struct work work;

	if (!limits) {
		limits = pcre2_match_context_create(NULL);
		pcre2_set_match_limit(limits, MATCH_STEP_LIMIT);
		pcre2_set_heap_limit(limits, MATCH_HEAP_LIMIT_KIB);
		pcre2_set_callout(limits, count_work, &work);
	}
	work = (struct work){WORK_LIMIT + WORK_ALLOWED_PER_BYTE * (int64_t)(length - from), from};
	int found = pcre2_match(regex->code, (PCRE2_SPTR)subject, length, from, 0, regex->match,
				limits);

	if (found >= 0 || found == PCRE2_ERROR_NOMATCH)
		return found >= 0;

	PCRE2_UCHAR cause[160];

	pcre2_get_error_message(found, cause, sizeof(cause));
	return error_set(err, "the regular expression needs too much work (%s); simplify it",
			 cause);
}

bool regex_group(const struct regex *regex, uint32_t group, size_t *start, size_t *end)
{
	const PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(regex->match);

	if (group >= pcre2_get_ovector_count(regex->match) || offsets[2 * group] == PCRE2_UNSET)
		return false;
	*start = offsets[2 * group];
	*end = offsets[2 * group + 1];
	return true;
}

void regex_clear(struct regex *regex)
{
	pcre2_match_data_free(regex->match);
	pcre2_code_free(regex->code);
	*regex = (struct regex){0};
}
