/* What the console shows. */
#ifndef CONSOLE_OPTIONS_H
#define CONSOLE_OPTIONS_H

#include "record/result.h"

enum output_shown {
	SHOW_NO_OUTPUT,
	SHOW_FAILED_OUTPUT, /* -v */
	SHOW_ALL_OUTPUT,    /* -a */
};

struct console_options {
	bool quiet;           /* -q: lines for failures only, and a terse summary */
	bool succinct;        /* -s: lines for failures only, and progress even off a terminal */
	bool no_progress_bar; /* --no-progress-bar */
	bool failures_only;   /* --print-result-after=failed */
	bool no_results;      /* --print-result-after=off */
	bool terse_summary;   /* --terse-summary */
	bool relative_paths;  /* -r */
	enum output_shown output;
	bool listed[CODE_COUNT]; /* --show-CODE: named in the summary, beside the failures */
	bool time_tests, show_samples, suggest_bounds;
	bool skips_sleeps; /* --skip-sleeps, which is then not suggested */
	bool measure;   /* `lull measure`: one test, always explained, with no header or summary */
	bool tabulated; /* with `measure`: the caller shows the figures of a pass */
	struct strictness strictness;
};

#endif
