/* lull history: what the runs recorded by --history show. */
#include "base/regex.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "history/trends.h"
#include "record/fields.h"
#include "record/host.h"

#include <stdlib.h>
#include <string.h>

struct history_options {
	const char *filter;
	struct trends_options trends;
};

#define OPTION(field) offsetof(struct history_options, field)

static const struct flag flags[] = {
	{"--filter", "REGEX", flag_text, OPTION(filter), "show only the tests whose names match"},
	{"-a, --show-all", NULL, flag_on, OPTION(trends.show_all),
	 "also show the tests that measure nothing and always passed"},
	{"--changes", NULL, flag_on, OPTION(trends.changes),
	 "list where each figure moved to a new level, with the revisions on either side"},
	{"--suggest-bounds", NULL, flag_on, OPTION(trends.suggest_bounds),
	 "propose EXPECT lines that the recorded runs satisfy"},
};

static int load(const char *path, struct history *history, struct error *err)
{
	FILE *file = fopen(path, "re");

	if (!file)
		return error_errno(err, "cannot read %s", path);
	history_read(history, file);

	int rc = ferror(file) ? error_errno(err, "cannot read %s", path) : 0;

	fclose(file);
	if (rc == 0 && history->broken && !history->count && !history->too_new)
		return error_set(err,
				 "%s is not a history; name a file that --history wrote, or read "
				 "a result of -o with `lull merge`",
				 path);
	if (history->broken)
		fprintf(stderr, "lull: warning: %s:%zu: passed over %zu damaged record%s\n", path,
			history->first_broken_line, history->broken,
			history->broken == 1 ? "" : "s");
	if (history->too_new)
		fprintf(stderr, "lull: warning: %s: passed over %zu record%s from a newer lull\n",
			path, history->too_new, history->too_new == 1 ? "" : "s");
	if (rc == 0 && !history->count)
		return error_set(err, "%s holds no results; `lull --history %s` records them", path,
				 path);
	return rc;
}

static int show(const struct history *history, const struct regex *filter,
		struct trends_options options, struct error *err)
{
	const struct track **tracks = xcalloc(history->count, sizeof(const struct track *));
	struct buf out = {0};
	struct host here = {0};
	size_t count = 0;
	int rc = 0;

	for (size_t i = 0; rc >= 0 && i < history->count; i++) {
		const char *name = history->tracks[i].name;

		if ((rc = regex_search(filter, name, strlen(name), 0, err)) > 0)
			tracks[count++] = &history->tracks[i];
	}
	if (rc >= 0 && !count)
		rc = error_set(err, "--filter matches none of the %zu recorded tests",
			       history->count);
	host_describe(&here);
	options.machine = here.fingerprint;
	if (rc >= 0)
		trends_add(&out, tracks, count, &options);
	if (fputs(buf_text(&out), stdout) < 0 || fflush(stdout) != 0)
		rc = error_errno(err, "cannot write to stdout");
	shape_clear(&host_shape, &here);
	buf_clear(&out);
	free(tracks);
	return rc;
}

static int review(const struct strlist *paths, const struct history_options *options)
{
	struct history history = {0};
	struct regex filter = {0};
	struct error err;
	int status = STATUS_OK;

	if (paths->count != 1)
		return complain("name one history: lull history FILE");
	if (regex_compile(&filter, options->filter, strlen(options->filter), PCRE2_CASELESS, &err) <
	    0)
		status = complain("--filter: %s", err.text);
	else if (load(paths->items[0], &history, &err) < 0 ||
		 show(&history, &filter, options->trends, &err) < 0)
		status = complain("%s", err.text);
	regex_clear(&filter);
	history_clear(&history);
	return status;
}

int command_history(int argc, char **argv)
{
	struct history_options options = {.filter = ""};
	const struct syntax syntax = {
		.usage = "usage: lull history [options] FILE\n\n"
			 "Shows each test's trend and headroom, and which tests are excused,\n"
			 "flaky or costly, from the runs that `lull --history FILE` recorded.",
		.groups = &FLAG_GROUP("Options", flags, &options),
		.group_count = 1,
	};
	struct strlist paths = {0};
	int status;

	if (flags_parse(&syntax, argc, argv, &paths, &status))
		status = review(&paths, &options);
	strlist_clear(&paths);
	return status;
}
