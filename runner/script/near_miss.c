#include "script/near_miss.h"

#include "base/text.h"
#include "script/check_prefix.h"
#include "script/comment.h"
#include "script/plan.h"
#include "script/scan.h"
#include "script/setting.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
	LONGEST_WORD = 40,
	SHORT_KEYWORD = 5, /* letters; many English words are one edit from such a keyword */
};

/* Losing one of these loses a check. */
#define ESSENTIAL_KEYWORDS (STEP_KEYWORDS | KEYWORD_BIT(KEYWORD_EXPECT))

/* The first word of a line or comment, and what follows it. */
struct candidate {
	char word[LONGEST_WORD + 1];
	const char *name;   /* the word without LULL- */
	enum keyword exact; /* the keyword of exactly that name, or KEYWORD_COUNT */
	char *value;        /* owned */
	char mark;          /* the punctuation after the word, or 0 */
	bool spaced;        /* from the mark */
	bool capitals;
	bool prose; /* in a comment or capitalised, so not a label or a variable */
};

/* False for a word that cannot be a near miss. */
static bool read_candidate(const struct line *line, const char *word, struct candidate *out)
{
	const char *end = word ? line_word_end(line, word) : NULL;

	if (end == word || end - word > LONGEST_WORD)
		return false;
	*out = (struct candidate){.capitals = true};
	memcpy(out->word, word, end - word);
	out->name = out->word;
	if (strncasecmp(out->word, "LULL", 4) == 0 && out->word[4] && strchr("-_", out->word[4]))
		out->name += strlen(KEYWORD_PREFIX);
	for (const char *at = word; at < end; at++)
		out->capitals = out->capitals && !islower((unsigned char)*at);
	out->prose = isupper((unsigned char)*word) || word != line_skip_space(line, line->start);

	const char *at = line_skip_space(line, end), *stop = line_comment_end(line, word, true);
	size_t wide = strlen("\uff1a");

	out->spaced = at != end;
	if (at < stop && *at && strchr(":.;", *at)) {
		out->mark = *at++;
	} else if (stop - at >= (ptrdiff_t)wide && memcmp(at, "\uff1a", wide) == 0) {
		out->mark = ';';
		at += wide;
	}
	if (!out->mark && !out->capitals)
		return false;
	out->exact = keyword_find(out->name, strlen(out->name));
	out->value = text_trimmed(at, at < stop ? stop - at : 0);
	return true;
}

static bool is_scan(const char *value)
{
	struct scan scan = {0};
	bool fits = scan_parse(&scan, value, &(struct error){0}) == 0;

	scan_clear(&scan);
	return fits;
}

/* Whether the text could hardly be anything but a value of this keyword. */
static bool is_value_of(enum keyword keyword, const char *value)
{
	struct error ignored;

	if (keyword_in(keyword, COMMAND_KEYWORDS | DEFINITION_KEYWORDS))
		return *value == '%';
	if (keyword == KEYWORD_TIMING_SENSITIVE)
		return !*value;
	if (keyword == KEYWORD_FOR)
		return is_scan(value);
	if (keyword != KEYWORD_CPUS && !keyword_in(keyword, STEP_SETTING_KEYWORDS))
		return false;
	return !setting_has_substitution(keyword, value) &&
	       plan_check_default(keyword_name(keyword), value, &ignored) == 0;
}

static bool misses(const struct candidate *candidate, enum keyword keyword)
{
	const char *name = keyword_name(keyword), *value = candidate->value;
	size_t length = strlen(name);
	bool is_short = length <= SHORT_KEYWORD;

	/* Many ordinary comments start with "For:". */
	if (keyword == KEYWORD_FOR && candidate->name == candidate->word &&
	    !is_value_of(keyword, value))
		return false;
	if (candidate->mark != ':' && !(keyword == KEYWORD_TIMING_SENSITIVE && candidate->mark))
		return candidate->exact == keyword && is_value_of(keyword, value);

	bool extends = !is_short && strncasecmp(candidate->name, name, length) == 0;
	size_t allowed = is_short ? 1 : 2, written = strlen(candidate->name);

	/* Most words are ruled out without the cost of counting edits. */
	if (!extends &&
	    (written + allowed < length || written > length + allowed ||
	     (toupper((unsigned char)candidate->name[0]) != name[0] &&
	      toupper((unsigned char)candidate->name[written - 1]) != name[length - 1])))
		return false;

	size_t distance = text_distance(candidate->name, name);

	if (distance > allowed && !extends)
		return false;
	if (*value && candidate->capitals &&
	    (is_short ? *candidate->name == *name : distance <= (extends ? 2 : 1)))
		return true;
	if (*value && !distance &&
	    keyword_in(keyword, candidate->prose ? LULL_KEYWORDS : ESSENTIAL_KEYWORDS))
		return true;
	return is_value_of(keyword, value);
}

/* The keyword that was meant, KEYWORD_COUNT for none. */
static enum keyword find_meant(const struct candidate *candidate)
{
	bool well_formed = !candidate->spaced && (candidate->name == candidate->word ||
						  text_after(candidate->word, KEYWORD_PREFIX));

	if (well_formed && candidate->exact != KEYWORD_COUNT &&
	    candidate->mark == keyword_terminator(candidate->exact))
		return KEYWORD_COUNT;

	enum keyword meant = KEYWORD_COUNT;

	for (enum keyword keyword = 0; keyword < KEYWORD_COUNT; keyword++)
		if (keyword != KEYWORD_END && misses(candidate, keyword) &&
		    (meant == KEYWORD_COUNT ||
		     strcasecmp(candidate->name, keyword_name(keyword)) == 0))
			meant = keyword;
	return meant;
}

static void explain(const struct candidate *candidate, enum keyword meant, struct error *err)
{
	const char *name = keyword_name(meant), *cause = "is not a keyword";
	char terminator = keyword_terminator(meant);

	if (candidate->exact == meant && candidate->mark != terminator)
		cause = terminator == ':' ? "lacks its colon" : "lacks its full stop";
	else if (candidate->exact == meant && candidate->spaced)
		cause = "has a space after it";
	else if (strcasecmp(candidate->name, name) == 0 && !candidate->capitals)
		cause = "is not in capitals";
	error_format(err,
		     "'%s' %s, so this line would be ignored; write '%s%c', or reword it if "
		     "it is a comment",
		     candidate->word, cause, name, terminator);
}

/* In a file that shows no sign of measuring, only these are near misses. */
static bool is_unmistakable(const struct candidate *candidate, enum keyword meant)
{
	return candidate->name != candidate->word ||
	       (meant == KEYWORD_TIMING_SENSITIVE && candidate->capitals);
}

static bool is_unknown_keyword(const struct candidate *candidate)
{
	return candidate->exact == KEYWORD_COUNT && text_after(candidate->word, KEYWORD_PREFIX) &&
	       candidate->capitals && candidate->mark == ':';
}

struct search {
	const struct strlist *prefixes;
	unsigned missed; /* the keywords that were nearly written */
	unsigned first_line;
	bool certain;
	bool has_bound;    /* an EXPECT:, or a near miss of one, compares something */
	struct error *err; /* of the first near miss, or of the first that is certain */
};

static void inspect(struct search *search, const struct line *line, const char *word)
{
	struct candidate candidate;

	if (!read_candidate(line, word, &candidate))
		return;

	enum keyword meant = find_meant(&candidate);
	bool unknown = meant == KEYWORD_COUNT && is_unknown_keyword(&candidate);

	search->has_bound |= (meant == KEYWORD_EXPECT || strcmp(candidate.word, "EXPECT") == 0) &&
			     strpbrk(candidate.value, "<>=") &&
			     !check_prefixes_have(search->prefixes, candidate.word);
	if ((unknown || meant != KEYWORD_COUNT) &&
	    !check_prefixes_have(search->prefixes, candidate.word)) {
		search->certain = is_unmistakable(&candidate, meant);
		search->missed |= KEYWORD_BIT(meant);
		if (unknown)
			error_format(search->err, "'%s' is not a keyword of lull " LULL_VERSION,
				     candidate.word);
		else if (search->certain || !search->first_line)
			explain(&candidate, meant, search->err);
		if (search->certain || !search->first_line)
			search->first_line = line->number;
	}
	free(candidate.value);
}

/* A file is also searched when it has no step: that may be the mistake. */
static bool may_hold_near_miss(const struct script *script)
{
	return !script->as_lit || (script->present & STEP_KEYWORDS) ||
	       memmem(script->text, script->length, "EXPECT", strlen("EXPECT")) ||
	       memmem(script->text, script->length, "MEAS", strlen("MEAS")) ||
	       memmem(script->text, script->length, "LULL", strlen("LULL")) ||
	       memmem(script->text, script->length, "SENSITIVE", strlen("SENSITIVE"));
}

int near_miss_check(const struct script *script, const struct strlist *prefixes, unsigned *line,
		    struct error *err)
{
	struct search search = {.prefixes = prefixes, .err = err};
	struct line cursor = line_before_first(script->text, script->length);

	if (!may_hold_near_miss(script))
		return 0;
	while (!search.certain && line_advance(&cursor)) {
		inspect(&search, &cursor, line_first_word(&cursor));
		if (!search.certain)
			inspect(&search, &cursor, line_trailing_comment(&cursor));
	}

	unsigned meant = script->present | search.missed;
	bool measures = (script->present & STEP_KEYWORDS) ||
			((meant & STEP_KEYWORDS) &&
			 (script->as_lit ? search.has_bound : keyword_in(KEYWORD_EXPECT, meant)));
	bool empty = !script->as_lit && !keyword_in(KEYWORD_RUN, script->present);

	if (!search.first_line || !(search.certain || measures || empty))
		return 0;
	*line = search.first_line;
	return -1;
}
