#include "check/verify.h"

#include "check/search.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct verifier {
	struct checks *checks;
	struct diagnostics *d;
	const struct check_options *options;
	const struct source *input;
	struct extent rest; /* of the block, after the last match */
	/* The -NOTs that wait for the next match to end their range. */
	struct check *nots;
	size_t not_count;
	bool implicit_nots_wait;
};

/* The matches of one group of -DAGs, in input order. */
struct dag_matches {
	struct extent *spans;
	size_t count;
};

/* An empty line is found, with no length, after the newline that comes before it. */
static int find_empty_line(const char *text, struct extent range, struct extent *found)
{
	for (size_t at = range.start + 1; at <= range.end; at++) {
		if (text[at - 1] == '\n' && (at == range.end || text[at] == '\n')) {
			*found = (struct extent){at, at};
			return 1;
		}
	}
	return 0;
}

/* Returns 1, 0 for no match, or -1 after reporting why it could not search. */
static int find(struct verifier *v, struct check *check, struct extent range, struct extent *found)
{
	struct variables *variables = &v->checks->variables;
	struct error err;

	if (check->kind == CHECK_EMPTY)
		return find_empty_line(v->input->text.data, range, found);

	int rc = -1;

	if (pattern_substitute(&check->pattern, variables, &err) == 0)
		rc = search_pattern(&check->pattern, v->input, range, variables, found, &err);
	if (rc < 0)
		diagnose_failure(v->d, check, err.text, (struct extent){range.start, range.start},
				 "scanning from here");
	return rc;
}

static bool require(struct verifier *v, struct check *check, struct extent range, long matched,
		    struct extent *found)
{
	int rc = find(v, check, range, found);

	if (rc == 0)
		diagnose_missing(v->d, check, range, matched);
	return rc > 0;
}

static void remark_found(struct verifier *v, const struct check *check, struct extent found)
{
	if (v->options->verbose)
		diagnose_remark(v->d, check, "expected string found in input", found);
}

static bool exclude(struct verifier *v, struct check *nots, size_t count, struct extent range)
{
	bool passed = true;

	for (size_t i = 0; i < count; i++) {
		struct extent found;
		int rc = find(v, &nots[i], range, &found);

		if (rc > 0)
			diagnose_failure(v->d, &nots[i], "excluded string found in input", found,
					 "found here");
		else if (rc == 0 && v->options->very_verbose)
			diagnose_remark(v->d, &nots[i], "excluded string not found in input",
					range);
		passed &= rc == 0;
	}
	return passed;
}

/* Checks the waiting -NOTs against the input before `match`, and moves past it. */
static bool advance_over(struct verifier *v, struct extent match)
{
	struct extent skipped = {v->rest.start, match.start};
	size_t implicit_count = v->implicit_nots_wait ? v->checks->implicit_count : 0;
	bool passed = exclude(v, v->checks->implicit_nots, implicit_count, skipped);

	passed &= exclude(v, v->nots, v->not_count, skipped);
	v->not_count = 0;
	v->implicit_nots_wait = false;
	v->rest.start = match.end;
	return passed;
}

/* A CR breaks a line too, and makes one break with an LF beside it. */
static size_t count_line_breaks(const char *text, struct extent range)
{
	size_t count = 0;

	for (size_t at = range.start; at < range.end; at++) {
		if (text[at] != '\n' && text[at] != '\r')
			continue;
		count++;
		at += text[at + 1] == (text[at] == '\n' ? '\r' : '\n');
	}
	return count;
}

static bool on_right_line(struct verifier *v, const struct check *check, struct extent match)
{
	if (check->kind == CHECK_PLAIN || check->kind == CHECK_LABEL)
		return true;

	size_t breaks =
		count_line_breaks(v->input->text.data, (struct extent){v->rest.start, match.start});
	const char *message = "is not on the line after the previous match";

	if (breaks == (check->kind == CHECK_SAME ? 0 : 1))
		return true;
	if (check->kind == CHECK_SAME)
		message = "is not on the same line as the previous match";
	else if (!breaks)
		message = "is on the same line as the previous match";
	diagnose_failure(v->d, check, message, match, "found here");
	diagnose_note(v->d, check, v->rest.start, "the previous match ended here");
	return false;
}

static bool verify_ordered(struct verifier *v, struct check *check)
{
	struct extent all = {0, v->rest.start};

	for (long i = 0; i < check->count; i++) {
		struct extent found;

		if (!require(v, check, (struct extent){all.end, v->rest.end}, i, &found))
			return false;
		remark_found(v, check, found);
		if (!i)
			all.start = found.start;
		if (all.end == found.end)
			break; /* an empty match would only repeat itself */
		all.end = found.end;
	}
	if (!on_right_line(v, check, all) || !advance_over(v, all))
		return false;
	v->implicit_nots_wait = true;
	return true;
}

/* Finds the first match of a -DAG that overlaps none of its group's, and adds it to them. */
static bool match_dag(struct verifier *v, struct check *check, struct dag_matches *matches)
{
	struct extent range = v->rest, found;
	size_t place = 0;

	for (;; place++) {
		if (!require(v, check, range, 0, &found))
			return false;
		while (place < matches->count && matches->spans[place].end <= found.start)
			place++;
		if (place == matches->count || found.end <= matches->spans[place].start ||
		    v->options->allow_dag_overlap)
			break;
		if (v->options->very_verbose)
			diagnose_remark(v->d, check, "match discarded: an earlier -DAG has it",
					found);
		range.start = matches->spans[place].end;
	}
	remark_found(v, check, found);
	(void)APPEND(matches->spans, matches->count);
	memmove(&matches->spans[place + 1], &matches->spans[place],
		(matches->count - 1 - place) * sizeof(found));
	matches->spans[place] = found;
	return true;
}

static bool verify_dags(struct verifier *v, struct check *dags, size_t count)
{
	struct dag_matches matches = {0};
	struct extent all = {SIZE_MAX, 0};
	bool passed = true;

	for (size_t i = 0; passed && i < count; i++)
		passed = match_dag(v, &dags[i], &matches);
	for (size_t i = 0; i < matches.count; i++)
		all = (struct extent){MIN(all.start, matches.spans[i].start),
				      MAX(all.end, matches.spans[i].end)};
	free(matches.spans);
	return passed && advance_over(v, all);
}

/* The checks from `first` up to `end` have `block` to match in. */
static bool verify_block(struct verifier *v, size_t first, size_t end, struct extent block)
{
	struct check *checks = v->checks->items;

	v->rest = block;
	v->not_count = 0;
	v->implicit_nots_wait = true;
	for (size_t i = first, run; i < end; i += run) {
		enum check_kind kind = checks[i].kind;

		run = 1;
		while (!check_is_ordered(&checks[i]) && i + run < end &&
		       checks[i + run].kind == kind)
			run++;
		if (kind == CHECK_NOT) {
			v->nots = &checks[i];
			v->not_count = run;
		} else if (kind == CHECK_DAG ? !verify_dags(v, &checks[i], run)
					     : !verify_ordered(v, &checks[i])) {
			return false;
		}
	}
	return true;
}

bool verify_input(struct checks *checks, struct diagnostics *d)
{
	struct verifier v = {.checks = checks, .d = d, .options = d->options, .input = d->input};
	struct extent rest = {0, d->input->text.length}, label;
	size_t first = 0;
	bool passed = true;

	/* A block ends with its label's match, which is found before the block's other checks. */
	for (size_t i = 0; i < checks->count; i++) {
		if (checks->items[i].kind != CHECK_LABEL)
			continue;
		if (!require(&v, &checks->items[i], rest, 0, &label))
			return false;
		passed &= verify_block(&v, first, i + 1, (struct extent){rest.start, label.end});
		checks->variables.scope += d->options->scope_variables;
		first = i + 1;
		rest.start = label.end;
	}
	return verify_block(&v, first, checks->count, rest) &&
	       advance_over(&v, (struct extent){rest.end, rest.end}) && passed;
}
