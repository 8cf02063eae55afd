#include "check/search.h"

#include "base/regex.h"
#include "check/ere.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
	WORKSPACE_INTS = 6000, /* PCRE2 needs six for each state that is live at once */
	SHORT_LINE_BYTES = 512,
	FIRST_SWEEP_BYTES = 64,
	/* Of the work to divide a match among the pieces, in bytes looked at. */
	STEP_LIMIT = 100000000,
	STEPS_PER_ATTEMPT = 8,
};

/* Offsets count from `subject`. The regexes are compiled on first use. */
struct search {
	const struct pattern *pattern;
	const char *subject;
	size_t length;
	bool sweeps; /* trying one start after another could take quadratic time */
	struct regex whole, sweep, *piece_regexes;
	pcre2_match_context *context;
	size_t last_start;     /* that the sweep may try */
	struct extent match;   /* being divided */
	struct extent *spans;  /* of the pieces */
	unsigned char *failed; /* by piece and offset in the match: the rest cannot start here */
	size_t steps;
	struct error *err;
};

static bool is_fixed(const struct piece *piece)
{
	return piece->kind != PIECE_REGEX && piece->kind != PIECE_BACKREFERENCE;
}

/* Compiles `prefix` and `count` pieces. A back-reference is compiled as the piece it names. */
static int compile(struct search *s, struct regex *regex, const char *prefix, size_t first,
		   size_t count)
{
	const struct piece *pieces = s->pattern->pieces;
	struct buf text = {0};

	if (regex->code)
		return 0;
	buf_add_text(&text, "(*LF)");
	buf_add_text(&text, prefix);
	for (size_t i = first; i < first + count; i++) {
		const struct piece *piece =
			&pieces[pieces[i].kind == PIECE_BACKREFERENCE ? pieces[i].refers_to : i];

		if (is_fixed(piece))
			ere_add_literal(&text, piece->text.data, piece->text.length);
		else
			buf_add(&text, piece->text.data, piece->text.length);
	}
	int rc = regex_compile(regex, text.data, text.length,
			       PCRE2_MULTILINE | PCRE2_ALT_CIRCUMFLEX | PCRE2_NO_AUTO_POSSESS |
				       (s->pattern->ignore_case ? PCRE2_CASELESS : 0),
			       s->err);

	buf_clear(&text);
	return rc;
}

static int too_much_work(struct search *s)
{
	return error_set(s->err, "the pattern needs more work than the limit allows; simplify it, "
				 "or split it with -SAME");
}

/* The leftmost and longest match within `window`. Returns as search_pattern does. */
static int run(struct search *s, const struct regex *regex, struct extent window, uint32_t options,
	       struct extent *found)
{
	int workspace[WORKSPACE_INTS];

	if (window.end < s->length && s->subject[window.end] != '\n')
		options |= PCRE2_NOTEOL;

	int rc = pcre2_dfa_match(regex->code, (PCRE2_SPTR)s->subject, window.end, window.start,
				 options, regex->match, s->context, workspace, WORKSPACE_INTS);

	if (rc < 0)
		return rc == PCRE2_ERROR_NOMATCH ? 0 : too_much_work(s);
	return regex_group(regex, 0, &found->start, &found->end);
}

static int stop_after_last_start(pcre2_callout_block *block, void *search)
{
	return block->current_position >= ((struct search *)search)->last_start;
}

/* Whether a match starts from `first` to `last`, trying all of those starts in one pass. */
static int sweep(struct search *s, size_t first, size_t last)
{
	struct extent ignored;

	if (compile(s, &s->sweep, "(?:(?C)(?s:.))*", 0, s->pattern->piece_count) < 0)
		return -1;
	s->last_start = last;
	return run(s, &s->sweep, (struct extent){first, s->length},
		   PCRE2_ANCHORED | PCRE2_DFA_SHORTEST, &ignored);
}

/* Moves *from to where the leftmost match starts: by doubling steps, and then by halving them. */
static int sweep_to_match(struct search *s, size_t *from)
{
	size_t last;
	int rc;

	for (size_t width = FIRST_SWEEP_BYTES;; width *= 2) {
		last = MIN(*from + width, s->length);
		rc = sweep(s, *from, last);
		if (rc || last == s->length)
			break;
		*from = last + 1;
	}
	while (rc > 0 && *from < last) {
		size_t middle = (*from + last) / 2;
		int in_first_half = sweep(s, *from, middle);

		if (in_first_half < 0)
			return -1;
		if (in_first_half)
			last = middle;
		else
			*from = middle + 1;
	}
	return rc;
}

static int find_whole(struct search *s, size_t from)
{
	struct extent window = {from, s->length};

	if (compile(s, &s->whole, "", 0, s->pattern->piece_count) < 0)
		return -1;
	if (!s->sweeps)
		return run(s, &s->whole, window, 0, &s->match);

	int rc = run(s, &s->whole, window, PCRE2_ANCHORED, &s->match);

	if (rc)
		return rc;
	rc = sweep_to_match(s, &window.start);
	return rc <= 0 ? rc : run(s, &s->whole, window, PCRE2_ANCHORED, &s->match);
}

static int spend(struct search *s, size_t steps)
{
	s->steps += steps + STEPS_PER_ATTEMPT;
	return s->steps > STEP_LIMIT ? too_much_work(s) : 0;
}

static bool same_bytes(const char *a, const char *b, size_t length, bool ignore_case)
{
	for (size_t i = 0; i < length; i++)
		if (a[i] != b[i] &&
		    (!ignore_case || tolower((unsigned char)a[i]) != tolower((unsigned char)b[i])))
			return false;
	return true;
}

/* Whether a piece that is no regex matches at the start of `window`. Sets its span. */
static bool match_bytes(struct search *s, size_t index, struct extent window)
{
	const struct piece *piece = &s->pattern->pieces[index];
	struct extent original = s->spans[piece->refers_to];
	bool is_reference = piece->kind == PIECE_BACKREFERENCE;
	size_t length = is_reference ? original.end - original.start : piece->text.length;

	s->spans[index] = (struct extent){window.start, window.start + length};
	return length <= window.end - window.start &&
	       same_bytes(s->subject + window.start,
			  is_reference ? s->subject + original.start : piece->text.data, length,
			  !is_reference && s->pattern->ignore_case);
}

/* The longest match of one piece from the start of `window`. Sets its span. */
static int match_piece(struct search *s, size_t index, struct extent window)
{
	const struct piece *pieces = s->pattern->pieces;

	if (pieces[index].kind != PIECE_REGEX)
		return match_bytes(s, index, window);
	/* It is no use ending where the text that follows does not begin. */
	if (index + 1 < s->pattern->piece_count && is_fixed(&pieces[index + 1]))
		while (window.end > window.start &&
		       !match_bytes(s, index + 1, (struct extent){window.end, s->match.end}))
			window.end--;
	if (compile(s, &s->piece_regexes[index], "", index, 1) < 0)
		return -1;
	return run(s, &s->piece_regexes[index], window, PCRE2_ANCHORED, &s->spans[index]);
}

/* Whether the pieces from `index` on can cover the match from `start` to its end. */
static int divide_from(struct search *s, size_t index, size_t start)
{
	size_t count = s->pattern->piece_count, row = s->match.end - s->match.start + 1;

	if (index == count)
		return start == s->match.end;

	const struct piece *piece = &s->pattern->pieces[index];
	unsigned char *failed = &s->failed[index * row + start - s->match.start];

	for (struct extent window = {start, s->match.end}; !*failed;) {
		size_t stale = piece->is_referenced ? (count - index - 1) * row : 0;
		int rc = match_piece(s, index, window);

		if (spend(s, (is_fixed(piece) ? 0 : window.end - start) + stale / 64) < 0)
			return -1;
		if (rc <= 0) {
			*failed = true;
			return rc;
		}
		/* What failed with another value of this piece may now succeed. */
		memset(s->failed + (index + 1) * row, 0, stale);
		rc = divide_from(s, index + 1, s->spans[index].end);
		if (rc)
			return rc;
		*failed = piece->kind != PIECE_REGEX || s->spans[index].end == start;
		window.end = s->spans[index].end - 1;
	}
	return 0;
}

/* Divides the match among the pieces or, where a back-reference rules it out, a shorter one from
 * its start. */
static int divide(struct search *s)
{
	for (;;) {
		size_t width = s->match.end - s->match.start;
		size_t cells = s->pattern->piece_count * (width + 1);

		if (spend(s, width + cells / 4) < 0)
			return -1;
		free(s->failed);
		s->failed = xcalloc(cells, 1);

		int rc = divide_from(s, 0, s->match.start);

		if (rc || !width)
			return rc;
		rc = run(s, &s->whole, (struct extent){s->match.start, s->match.end - 1},
			 PCRE2_ANCHORED, &s->match);
		if (rc <= 0)
			return rc;
	}
}

static int find_and_capture(struct search *s, const struct variables *variables)
{
	s->spans = xcalloc(s->pattern->piece_count, sizeof(*s->spans));
	s->piece_regexes = xcalloc(s->pattern->piece_count, sizeof(*s->piece_regexes));
	for (size_t from = 0; from <= s->length; from = s->match.start + 1) {
		int rc = find_whole(s, from);

		if (rc <= 0)
			return rc;
		rc = divide(s);
		if (rc > 0 &&
		    pattern_capture(s->pattern, s->subject, s->spans, variables, s->err) < 0)
			return -1;
		if (rc)
			return rc;
	}
	return 0;
}

static int find_regex(struct search *s, bool defines, const struct variables *variables)
{
	s->context = pcre2_match_context_create(NULL);
	pcre2_set_callout(s->context, stop_after_last_start, s);
	/* This limit counts the starts that the DFA tries, so a long input would reach it. */
	pcre2_set_match_limit(s->context, UINT32_MAX);

	int rc = defines ? find_and_capture(s, variables) : find_whole(s, 0);

	for (size_t i = 0; defines && i < s->pattern->piece_count; i++)
		regex_clear(&s->piece_regexes[i]);
	regex_clear(&s->whole);
	regex_clear(&s->sweep);
	pcre2_match_context_free(s->context);
	free(s->piece_regexes);
	free(s->spans);
	free(s->failed);
	return rc;
}

static int find_text(struct search *s)
{
	struct buf text = {0};

	for (size_t i = 0; i < s->pattern->piece_count; i++)
		buf_add(&text, s->pattern->pieces[i].text.data, s->pattern->pieces[i].text.length);

	const char *at = memmem(s->subject, s->length, buf_text(&text), text.length);

	if (at)
		s->match = (struct extent){at - s->subject, at - s->subject + text.length};
	buf_clear(&text);
	return at != NULL;
}

int search_pattern(const struct pattern *pattern, const struct source *input, struct extent range,
		   const struct variables *variables, struct extent *found, struct error *err)
{
	struct search s = {
		.pattern = pattern,
		.subject = input->text.data + range.start,
		.length = range.end - range.start,
		.sweeps = pattern->spans_lines || input->longest_line > SHORT_LINE_BYTES,
		.err = err,
	};
	bool fixed = !pattern->ignore_case, defines = false;

	for (size_t i = 0; i < pattern->piece_count; i++) {
		fixed &= is_fixed(&pattern->pieces[i]);
		defines |= pattern->pieces[i].defines != NULL;
	}
	int rc = fixed && !defines ? find_text(&s) : find_regex(&s, defines, variables);

	*found = (struct extent){range.start + s.match.start, range.start + s.match.end};
	return rc;
}
