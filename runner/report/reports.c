#include "report/reports.h"

#include "base/draft.h"
#include "base/file.h"
#include "history/history.h"
#include "record/fields.h"
#include "record/host.h"
#include "report/formats.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#define PATH_OPTION(member) offsetof(struct report_options, member)

static void add_to_history(FILE *file, const struct report *report)
{
	history_write(file, report->run);
}

static const struct format {
	size_t path_option;
	void (*write)(FILE *file, const struct report *report);
	enum draft_mode mode;
	bool from_lit; /* --report-failures-only applies */
} formats[] = {
	/* First, so that the page's trends end in this run. */
	{PATH_OPTION(history), add_to_history, DRAFT_APPEND, false},
	{PATH_OPTION(json), json_write, DRAFT_REPLACE, true},
	{PATH_OPTION(junit), junit_write, DRAFT_REPLACE, true},
	{PATH_OPTION(html), html_write, DRAFT_REPLACE, false},
	{PATH_OPTION(markdown), markdown_write, DRAFT_APPEND, false},
	{PATH_OPTION(csv), csv_write, DRAFT_REPLACE, false},
	{PATH_OPTION(benchmark), benchmark_write, DRAFT_REPLACE, false},
	{PATH_OPTION(trace), trace_write, DRAFT_REPLACE, true},
	{PATH_OPTION(resultdb), resultdb_write, DRAFT_REPLACE, true},
};

static const char *path_of(const struct report_options *options, const struct format *format)
{
	return *(const char *const *)((const char *)options + format->path_option);
}

int reports_check(const struct report_options *options, struct error *err)
{
	for (size_t i = 0; i < COUNT_OF(formats); i++) {
		const char *path = path_of(options, &formats[i]);

		if (path && draft_check(path, formats[i].mode, err) < 0)
			return -1;
		for (size_t j = 0; path && j < i; j++) {
			const char *other = path_of(options, &formats[j]);

			if (other && !strcmp(path, other) && strncmp(path, "/dev/", 5) != 0)
				return error_set(
					err, "%s is named for two reports; give each its own file",
					path);
		}
	}
	return 0;
}

/* results.xml becomes results.0123456789abcdef.xml. */
static char *unique_path(const char *path)
{
	const char *name = path_name(path), *dot = strrchr(name, '.');
	const char *suffix = dot && dot != name ? dot : name + strlen(name);
	uint64_t mark;

	if (getrandom(&mark, sizeof(mark), 0) != sizeof(mark))
		abort(); /* it cannot fail for so few bytes */
	return xasprintf("%.*s.%016" PRIx64 "%s", (int)(suffix - path), path, mark, suffix);
}

static int write_format(const struct format *format, struct report report, struct error *err)
{
	const struct report_options *options = report.options;
	const char *path = path_of(options, format);
	char *unique =
		options->unique_names && format->mode == DRAFT_REPLACE ? unique_path(path) : NULL;
	bool all = !options->failures_only || !format->from_lit;
	struct draft draft;

	report.results = run_record_sorted(report.run);
	for (size_t i = 0; i < report.run->count; i++)
		if (all || result_fails(report.results[i], options->strictness))
			report.results[report.count++] = report.results[i];

	int rc = draft_open(&draft, unique ? unique : path, format->mode, err);

	if (rc == 0) {
		format->write(draft.file, &report);
		rc = draft_commit(&draft, err);
	}
	free(report.results);
	free(unique);
	return rc;
}

int reports_write(const struct report_options *options, const struct run_record *run,
		  struct error *err)
{
	struct run_record placed = *run;
	struct host here = {0};
	struct buf failures = {0};
	char *revision = NULL;

	for (size_t i = 0; i < COUNT_OF(formats); i++) {
		if (!path_of(options, &formats[i]))
			continue;
		if (!placed.host_count || !placed.hosts->fingerprint) {
			here = placed.host_count ? *placed.hosts : here;
			host_describe(&here);
			placed.hosts = &here;
			placed.host_count = 1;
			if (!run->revision && (options->json || options->html || options->history))
				placed.revision = revision = host_revision(run);
		}
		if (write_format(&formats[i], (struct report){.options = options, .run = &placed},
				 err) < 0)
			buf_printf(&failures, "%s%s", failures.length ? "; " : "", err->text);
	}
	int rc = failures.length ? error_set(err, "%s", failures.data) : 0;

	buf_clear(&failures);
	free(revision);
	here.load.busiest = here.warnings = (struct strlist){0}; /* the run's, like the periods */
	here.periods = NULL;
	here.period_count = 0;
	shape_clear(&host_shape, &here);
	return rc;
}
