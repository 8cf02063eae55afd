#include "measure/simulation.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "exec/interrupt.h"
#include "exec/tree.h"
#include "judge/figure.h"
#include "judge/stats.h"
#include "kernel/proc.h"
#include "script/expectation.h"
#include "shell/command.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* Two launches that differ by less than this part show that the count repeats. */
#define REPEATABLE 1e-4

enum {
	MOST_LAUNCHES = 10,
	ORPHAN_WAIT_S = 30, /* for what the command left running */
};

/* Each process leaves a file that ends in "summary: COUNT". */
static double read_count(const char *folder, const char *name)
{
	char *path = path_join(folder, name), *line = NULL;
	FILE *file = fopen(path, "re");
	double count = 0;

	for (size_t room = 0; file && getline(&line, &room, file) > 0;)
		if (text_after(line, "summary:"))
			count = strtod(text_after(line, "summary:"), NULL);
	if (file)
		fclose(file);
	free(line);
	free(path);
	return count;
}

static double sum_counts(const char *folder)
{
	DIR *listing = opendir(folder);
	double sum = 0;

	for (struct dirent *entry; listing && (entry = readdir(listing));)
		if (text_ends_with(entry->d_name, ".counts"))
			sum += read_count(folder, entry->d_name);
	if (listing)
		closedir(listing);
	return sum;
}

static struct strlist cachegrind_command(const char *valgrind, const char *folder)
{
	struct strlist words = {0};
	struct buf option = {0};

	strlist_add(&words, valgrind);
	strlist_split(&words,
		      "-q --tool=cachegrind --cache-sim=no --branch-sim=no --vgdb=no "
		      "--trace-children=yes --command-line-only=yes",
		      " ");
	buf_add_text(&option, "--cachegrind-out-file=");
	for (const char *at = folder; *at; at++)
		buf_add(&option, *at == '%' ? "%%" : at, *at == '%' ? 2 : 1);
	buf_add_text(&option, "/%p.counts");
	strlist_adopt(&words, buf_detach(&option));
	return words;
}

static void note_simulated(pid_t process, pid_t thread, void *found)
{
	struct task_stat stat;

	if (process == thread && task_read_stat(thread, &stat) && stat.state != 'Z')
		*(bool *)found |=
			text_after(stat.name, "cachegrind-") || text_after(stat.name, "valgrind");
}

/* A process leaves its count only when it ends. Returns whether all did. */
static bool await_orphans(int64_t deadline_ns)
{
	int64_t until_ns = MIN(clock_now_ns() + ORPHAN_WAIT_S * NS_PER_S, deadline_ns);

	for (;; clock_sleep_ns(20 * NS_PER_MS)) {
		bool found = false;

		tree_visit(getpid(), note_simulated, &found);
		if (!found || interrupt_requested() || clock_now_ns() > until_ns)
			return !found;
	}
}

static int count_once(struct stage *stage, bool baseline, const char *valgrind, double *count,
		      struct outcome *failure)
{
	char *folder = xasprintf("%s.cachegrind", stage->sides[0].shell->tmp_base);
	struct strlist wrapper = cachegrind_command(valgrind, folder);
	struct outcome trouble = {ENDING_ERROR, .line = stage->sides[0].step->line};

	path_remove(folder, &(struct error){0});
	*failure = trouble;
	int rc = folder_create(folder, &failure->note);

	if (rc == 0 && (rc = stage_run_wrapped(stage, baseline, &wrapper, failure)) < 0)
		error_prefix(&failure->note, "%s under valgrind",
			     baseline ? "the baseline" : "the command");
	if (rc == 0 && !await_orphans(stage->sides[0].shell->deadline_ns)) {
		*failure = trouble;
		failure->ending = interrupt_requested() ? ENDING_INTERRUPTED : ENDING_ERROR;
		rc = error_set(&failure->note,
			       "the command left a process running, whose work cannot be counted; "
			       "have it wait for that process, or start a server with SERVICE:");
	}
	*count = sum_counts(folder);
	if (rc == 0 && !*count) {
		*failure = trouble;
		rc = error_set(&failure->note, "valgrind counted nothing; if the command is one of "
					       "lull's builtins, name the program by its path");
	}
	path_remove(folder, &(struct error){0});
	strlist_clear(&wrapper);
	free(folder);
	return rc;
}

/* The interval is the range of the counts. */
static int count_side(struct stage *stage, bool baseline, const char *valgrind,
		      struct estimate *figure, size_t *launches, struct outcome *failure)
{
	size_t most = MIN(stage->sides[0].step->repeat_max, MOST_LAUNCHES), taken = 0;
	double counts[MOST_LAUNCHES] = {0};

	do {
		if (count_once(stage, baseline, valgrind, &counts[taken++], failure) < 0)
			return -1;
	} while (taken < most && (taken != 2 || fabs(counts[1] / counts[0] - 1) > REPEATABLE));
	stats_sort(counts, taken);
	*figure =
		(struct estimate){round(stats_median(counts, taken)), counts[0], counts[taken - 1]};
	*launches += taken;
	return 0;
}

static void judge(struct measurement *measurement, const struct step *step,
		  const struct expectation *stated, const struct estimate figures[2])
{
	struct expectation line = expectation_about(stated, stated->metric);

	if (line.implied && step->baseline)
		expectation_gate(&line, step->gate.on ? step->gate.slowdown : INFINITY, false);
	if (!step->baseline && (line.relative || (line.implied && step->gate.on))) {
		expectation_clear(&line);
		line = expectation_figure_of(stated);
		line.presence = PRESENCE_NEW;
	}
	figure_judge(APPEND(measurement->findings, measurement->finding_count), &line,
		     DIMENSION_COUNT, figures[0], figures[1],
		     "the count varies between launches; fix the program's seeds and inputs");
	expectation_clear(&line);
}

static void judge_all(struct measurement *measurement, const struct step *step,
		      const struct estimate figures[2])
{
	struct expectation gate = expectation_figure(SIMULATED_METRIC, step->line);
	bool has_gate = false;

	for (size_t i = 0; i < step->expectation_count; i++) {
		const struct expectation *line = &step->expectations[i];

		judge(measurement, step, line, figures);
		has_gate |= line->implied ||
			    (line->relative && (!step->baseline || isinf(step->gate.slowdown)));
	}
	if (step->gate.on && !has_gate)
		judge(measurement, step, &gate, figures);
	expectation_clear(&gate);
}

int simulation_run(struct stage *stage, const struct step *step, struct measurement *measurement,
		   struct outcome *failure)
{
	const struct shell *shell = stage->sides[0].shell;
	char *valgrind = command_find("valgrind", env_get(&shell->env, "PATH"), shell->cwd);
	struct estimate figures[2] = {{0}};
	size_t launches = 0;
	int rc = 0;

	if (!valgrind) {
		struct finding *finding = APPEND(measurement->findings, measurement->finding_count);

		finding_start(finding, &step->expectations[0], CODE_UNSUPPORTED);
		finding->cause = xstrdup(SIMULATED_METRIC " needs valgrind, which is not on PATH");
		finding->remedy = xstrdup("install it");
		return 0;
	}
	for (int baseline = 0; baseline <= !!step->baseline && rc == 0; baseline++)
		rc = count_side(stage, baseline, valgrind, &figures[baseline], &launches, failure);
	free(valgrind);
	if (rc < 0)
		return -1;
	judge_all(measurement, step, figures);
	strlist_adopt(&measurement->notes,
		      xasprintf(SIMULATED_METRIC " took %zu launch%s under cachegrind", launches,
				launches == 1 ? "" : "es"));
	return 0;
}
