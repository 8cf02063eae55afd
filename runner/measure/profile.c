#include "measure/profile.h"

#include "base/digits.h"
#include "base/file.h"
#include "base/text.h"
#include "measure/untimed.h"
#include "shell/command.h"
#include "supervisor/standard.h"

#include <ctype.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PERIOD_NS "250000"
#define PERIOD_S 250e-6

enum {
	ENOUGH_SAMPLES = 1000,
	MOST_LAUNCHES = 8,
	NAMED_FUNCTIONS = 5,
};

struct profile {
	struct stage *stage;
	char *perf, *folder;
	json_t *samples[2]; /* by function */
	size_t totals[2];
	unsigned launches;
	double weights_s[2]; /* of one sample, in a launch or in one iteration of a benchmark */
};

static struct finding *worst_failure(const struct measurement *measurement)
{
	struct finding *worst = NULL;

	for (size_t i = 0; i < measurement->finding_count; i++) {
		struct finding *finding = &measurement->findings[i];

		if (finding->code == CODE_FAIL && finding->relative && !finding->against &&
		    finding->measured && finding->dimension != DIMENSION_BYTES &&
		    (!worst || fabs(log(finding->ratio.value)) > fabs(log(worst->ratio.value))))
			worst = finding;
	}
	return worst;
}

/* The time of the benchmark that a finding is about, as BM_sort is for BM_sort.cpu; or NULL. */
static const struct finding *benchmark_of(const struct measurement *measurement,
					  const struct finding *finding)
{
	for (size_t i = 0; i < measurement->finding_count; i++) {
		const struct finding *whole = &measurement->findings[i];
		const char *rest = text_after(finding->metric, whole->metric);

		if (rest && (!*rest || *rest == '.') && whole->measured && whole->relative &&
		    !whole->against && whole->dimension == DIMENSION_TIME &&
		    !text_ends_with(whole->metric, ".cpu") && !standard_find(whole->metric))
			return whole;
	}
	return NULL;
}

static char *one_benchmark(const char *command, const struct finding *benchmark)
{
	char *pattern = xstrdup(benchmark->metric);

	for (char *at = pattern; *at; at++)
		*at = isalnum((unsigned char)*at) ? *at : '.';
	char *narrowed = xasprintf("%s '--benchmark_filter=^%s$'", command, pattern);

	free(pattern);
	return narrowed;
}

static char *folder_for(const char *root, const char *test, const struct measurement *measurement)
{
	char *name = xasprintf("%.150s-%u%s%.50s", test, measurement->line,
			       measurement->label ? "-" : "", measurement->label ?: "");

	for (char *at = name; *at; at++)
		*at = isalnum((unsigned char)*at) || strchr(".-=", *at) ? *at : '_';
	char *folder = path_join(root, name);

	free(name);
	return folder;
}

/* Each program of a pipeline gets a file of its own. */
static int record(struct profile *profile, bool baseline, struct outcome *failure)
{
	struct strlist wrapper = {0};

	strlist_split(&wrapper,
		      "/bin/sh\n-c\nperf=$1; shift; exec \"$perf\" record -q -N --no-bpf-event -e "
		      "cpu-clock -c " PERIOD_NS " -o \"$0-$$.data\" -- \"$@\"",
		      "\n");
	strlist_adopt(&wrapper, path_join(profile->folder, baseline ? "old" : "new"));
	strlist_add(&wrapper, profile->perf);
	int rc = stage_run_wrapped(profile->stage, baseline, &wrapper, failure);

	strlist_clear(&wrapper);
	return rc;
}

/* Each line is one sample: an address and a function. */
static size_t count_samples(const char *path, json_t *samples)
{
	FILE *file = fopen(path, "re");
	char *line = NULL;
	size_t total = 0;

	json_object_clear(samples);
	for (size_t room = 0; file && getline(&line, &room, file) > 0; total++) {
		const char *address = text_skip_space(line),
			   *rest = address + strcspn(address, " ");
		char *name = text_trimmed(rest, strlen(rest));

		json_object_set_new_nocheck(
			samples, name,
			json_integer(json_integer_value(json_object_get(samples, name)) + 1));
		free(name);
	}
	if (file)
		fclose(file);
	free(line);
	return total;
}

static int read_side(struct profile *profile, bool baseline, struct outcome *failure)
{
	char *stem = path_join(profile->folder, baseline ? "old" : "new"),
	     *list = xasprintf("%s.txt", stem);
	struct buf command = {0};

	buf_add_text(&command, "/bin/sh -c 'for f in \"$0\"-*.data; do \"$1\" script -f -F ip,sym "
			       "-i \"$f\"; done >\"$0.txt\"' ");
	text_add_quoted(&command, stem);
	buf_add_char(&command, ' ');
	text_add_quoted(&command, profile->perf);
	int rc = untimed_run(profile->stage->sides[0].shell,
			     &(struct untimed){.command = command.data}, failure);

	profile->totals[baseline] = count_samples(list, profile->samples[baseline]);
	remove(list);
	buf_clear(&command);
	free(list);
	free(stem);
	return rc;
}

static int sample(struct profile *profile, struct outcome *failure)
{
	path_remove(profile->folder, &failure->note);
	if (folder_create(profile->folder, &failure->note) < 0)
		return -1;
	for (; profile->launches < MOST_LAUNCHES && profile->totals[0] < ENOUGH_SAMPLES;
	     profile->launches++) {
		if (record(profile, true, failure) < 0 || record(profile, false, failure) < 0 ||
		    read_side(profile, false, failure) < 0)
			return -1;
	}
	return read_side(profile, true, failure);
}

static double time_in(const struct profile *profile, bool baseline, const char *function)
{
	return profile->weights_s[baseline] *
	       (double)json_integer_value(json_object_get(profile->samples[baseline], function));
}

/* Google Benchmark runs for a fixed time, in which nothing could grow. So the samples of one of its
 * benchmarks share out the time that was measured for an iteration. */
static void weigh(struct profile *profile, const struct finding *benchmark)
{
	for (int i = 0; i < 2; i++)
		profile->weights_s[i] = !benchmark
						? PERIOD_S / profile->launches
						: (i ? benchmark->baseline : benchmark->raw.value) /
							  fmax((double)profile->totals[i], 1);
}

/* The function whose time grew most, by more than sampling noise; or NULL. */
static const char *most_grown(const struct profile *profile)
{
	const char *best = NULL, *function;
	double most = 0;
	json_t *unused;

	json_object_foreach(profile->samples[0], function, unused)
	{
		double now = time_in(profile, false, function),
		       before = time_in(profile, true, function);

		if (now - before > fmax(most, 2 * sqrt(now * profile->weights_s[0] +
						       before * profile->weights_s[1]))) {
			most = now - before;
			best = function;
		}
	}
	return best;
}

static void describe(struct profile *profile, const struct finding *benchmark,
		     struct strlist *notes)
{
	const char *function;
	size_t named = 0;

	weigh(profile, benchmark);
	for (; named < NAMED_FUNCTIONS && (function = most_grown(profile)); named++) {
		strlist_adopt(
			notes,
			xasprintf("%.200s grew from %s to %s", function,
				  digits_text(time_in(profile, true, function), DIMENSION_TIME, 3)
					  .text,
				  digits_text(time_in(profile, false, function), DIMENSION_TIME, 3)
					  .text));
		json_object_del(profile->samples[0], function);
	}
	strlist_adopt(notes, xasprintf("%sthe profiles are in %s",
				       named ? "" : "no one function clearly took more CPU time; ",
				       profile->folder));
}

void profile_failure(struct stage *stage, struct measurement *measurement, const char *folder,
		     const char *test)
{
	const struct shell *shell = stage->sides[0].shell;
	struct finding *finding = worst_failure(measurement);

	if (!finding || !stage->sides[0].command)
		return;
	struct profile profile = {
		stage, command_find("perf", env_get(&shell->env, "PATH"), shell->cwd),
		folder_for(folder, test, measurement), .samples = {json_object(), json_object()}};
	const struct finding *benchmark =
		stage->sides[0].step->source.kind == SOURCE_GOOGLE_BENCHMARK
			? benchmark_of(measurement, finding)
			: NULL;
	struct side sides[2] = {stage->sides[0], stage->sides[1]};
	char *commands[2] = {NULL};
	struct outcome failure;

	for (int i = 0; benchmark && i < 2; i++)
		stage->sides[i].command = commands[i] = one_benchmark(sides[i].command, benchmark);
	if (!profile.perf)
		strlist_add(&finding->notes, "there is no profile, since perf is not on PATH");
	else if (sample(&profile, &failure) < 0)
		strlist_adopt(&finding->notes, xasprintf("there is no profile (-v shows more): %s",
							 failure.note.text));
	else
		describe(&profile, benchmark, &finding->notes);
	for (int i = 0; i < 2; i++) {
		json_decref(profile.samples[i]);
		stage->sides[i] = sides[i];
		free(commands[i]);
	}
	free(profile.folder);
	free(profile.perf);
}
