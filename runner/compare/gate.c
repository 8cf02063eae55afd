#include "compare/gate.h"

#include "base/text.h"
#include "suite/discover.h"
#include "suite/paths.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Whether the path is the build's to make, or holds a template for the build to fill in. */
static bool awaits_build(const char *path)
{
	struct listing listing = {0};
	bool awaits = access(path, F_OK) < 0;

	if (path_is_folder(path))
		listing_read(&listing, path, &(struct error){0});
	for (size_t i = 0; i < listing.files.count; i++)
		awaits |= text_after(listing.files.items[i], "lit.") ||
			  text_after(listing.files.items[i], INI_NAME ".");
	listing_clear(&listing);
	return awaits;
}

int gate_check_suite(const struct suite_options *options, const struct strlist *paths, bool built,
		     struct error *err)
{
	struct suite_options silent = *options;
	struct catalog catalog;
	bool ready = paths->count;

	for (size_t i = 0; !built && i < paths->count; i++)
		ready &= !awaits_build(paths->items[i]);
	if (!ready)
		return 0;
	silent.verbosity = VERBOSITY_ERRORS;
	catalog_init(&catalog, &silent);
	int rc = discover_tests(&catalog, paths, err) < 0 ? -1 : catalog.count > 0;
	/* A Python config, or a suite of test programs, may need what the build makes. */
	bool final =
		rc < 0 ? !catalog.python.pid && strstr(err->text, INI_NAME) : !catalog.suites.count;
	const struct strlist *warnings = &catalog.warnings;

	if (rc == 0)
		rc = error_set(err, "%s",
			       warnings->count ? warnings->items[warnings->count - 1]
					       : "no tests were found");
	catalog_clear(&catalog);
	return rc < 0 && !built && !final ? 0 : rc;
}

struct census {
	size_t figures, compared;
};

static void count(struct census *census, const struct measurement *measurement)
{
	for (size_t i = 0; i < measurement->finding_count; i++) {
		const struct finding *finding = &measurement->findings[i];

		census->figures += finding->measured;
		census->compared += measurement->compared && finding->measured &&
				    finding->relative && !finding->against &&
				    finding_has_bounds(finding);
	}
}

const char *gate_check_compared(struct run_record *run)
{
	struct census census = {0};
	bool unsupported = false;

	for (size_t i = 0; i < run->count; i++) {
		const struct result *result = &run->results[i];

		if (code_is_failure(result->code) || run->cut_short)
			return NULL;
		unsupported |= result->code == CODE_UNSUPPORTED;
		for (size_t j = 0; j < result->measurement_count; j++)
			count(&census, &result->measurements[j]);
	}
	if (census.compared)
		return NULL;
	const char *why = census.figures ? "no figure that it applies to was measured on both "
					   "sides; leave out --max-slowdown until the baseline "
					   "has these steps"
			  : unsupported ? "no test measured anything, and some are UNSUPPORTED here"
					: "no MEASURE: step was run";

	run->results = xrealloc(run->results, run->count + 1, sizeof(*run->results));
	run->results[run->count] =
		(struct result){.suite = xstrdup("lull"),
				.path = xstrdup("gate"),
				.code = CODE_UNRESOLVED,
				.reason = xasprintf("the gate compared nothing: %s", why)};
	return run->results[run->count++].reason;
}
