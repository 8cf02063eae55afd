/* Launches that the gauntlet recorded in every condition, judged again with no clock involved.
 * tests/bench/gauntlet_record.py writes them. A step's launches are dealt out again by their mode,
 * from a different start on each pass, so the judge may ask for more or fewer than it once did.
 * The memory-bound workload is left out: other guests move its truth, and leave no evidence. */
#include "stepping.h"

#include <stdio.h>

#define FIXTURE "tests/fixtures/launches.txt"

enum {
	PASSES = 5,
};

struct pool {
	struct recorded {
		double value;
		struct launch launch;
	} * items;
	size_t count, next;
};

static struct recording {
	char name[64], truth[8], bound[64];
	unsigned cpus;
	struct traits traits;
	struct pool pools[LAUNCH_MODE_COUNT];
} * recordings, *playing;
static size_t recording_count;

static double next_number(char **text)
{
	const char *word = strsep(text, " \n");

	assert_non_null(word);
	return strcmp(word, "-") ? strtod(word, NULL) : NAN;
}

static void add_launch(struct recording *recording, char *line)
{
	struct recorded one = {.launch = launch_unknown()};
	struct launch *launch = &one.launch;
	double *times[] = {&one.value,         &launch->wall_s,           &launch->cpu_s,
			   &launch->delay_s,   &launch->observer_delay_s, &launch->steal_s,
			   &launch->foreign_s, &launch->throttled_s,      &launch->asleep_s,
			   &launch->private_s, &launch->active_s,         &launch->together_s,
			   &launch->outside_s, &launch->tracing_s};

	for (size_t i = 0; i < COUNT_OF(times); i++)
		*times[i] = next_number(&line) / 1e6;
	launch->cpus = recording->cpus;
	launch->paced = next_number(&line) > 0;
	launch->several_tasks = next_number(&line) > 0;
	launch->voluntary_switches = next_number(&line);
	launch->involuntary_switches = next_number(&line);
	launch->core_share = next_number(&line);
	launch->cache_share = next_number(&line);
	struct pool *pool = &recording->pools[launch->paced              ? LAUNCH_PACED
					      : isnan(launch->private_s) ? LAUNCH_PLAIN
									 : LAUNCH_CORRECTED];

	*APPEND(pool->items, pool->count) = one;
	/* What the probes must have found, going by the modes that followed. */
	recording->traits.several_tasks |= launch->several_tasks;
	recording->traits.may_have_deadline |= !isnan(launch->private_s) && !launch->several_tasks;
}

static int read_recordings(void **state)
{
	FILE *file = fopen(FIXTURE, "r");
	char line[512];

	(void)state;
	while (file && fgets(line, sizeof(line), file)) {
		struct recording heading = {0};
		char cpus[4];

		if (sscanf(line, "step %63s %7s %3s %63[^\n]", heading.name, heading.truth, cpus,
			   heading.bound) == 4) {
			heading.cpus = (unsigned)strtoul(cpus, NULL, 10);
			*APPEND(recordings, recording_count) = heading;
		} else if (recording_count) {
			add_launch(&recordings[recording_count - 1], line);
		}
	}
	return file ? fclose(file) : -1;
}

static int free_recordings(void **state)
{
	(void)state;
	for (size_t i = 0; i < recording_count; i++)
		for (int mode = 0; mode < LAUNCH_MODE_COUNT; mode++)
			free(recordings[i].pools[mode].items);
	free(recordings);
	return 0;
}

static double deal(struct scenario *scenario, enum launch_mode mode, struct launch *launch)
{
	struct pool *pool = &playing->pools[mode];

	(void)scenario;
	/* A team under load was paced from its first launch. */
	if (!pool->count && mode == LAUNCH_PLAIN)
		pool = &playing->pools[LAUNCH_PACED];
	if (!pool->count)
		return NAN;
	const struct recorded *one = &pool->items[pool->next++ % pool->count];

	*launch = one->launch;
	return one->value;
}

struct tally {
	size_t verdicts, undecided, wrong, by_mode[LAUNCH_MODE_COUNT];
};

static struct tally replay(void)
{
	struct tally tally = {0};

	for (size_t i = 0; i < recording_count * PASSES; i++) {
		playing = &recordings[i / PASSES];
		struct scenario scenario = {deal,
					    playing->bound,
					    .traits = playing->traits,
					    .cpus = playing->cpus,
					    .busy = !playing->pools[LAUNCH_PLAIN].count,
					    .timeout_s = 300};

		for (int mode = 0; mode < LAUNCH_MODE_COUNT; mode++)
			playing->pools[mode].next =
				playing->pools[mode].count * (i % PASSES) / PASSES;
		enum code code = scenario_run(&scenario);
		bool is_wrong = code == (strcmp(playing->truth, "good") ? CODE_PASS : CODE_FAIL);

		if (is_wrong)
			print_message("wrong: %s %s\n", playing->truth, playing->name);
		tally.verdicts++;
		tally.wrong += is_wrong;
		tally.undecided += code == CODE_INCONCLUSIVE;
		for (int mode = 0; mode < LAUNCH_MODE_COUNT; mode++)
			tally.by_mode[mode] += scenario.by_mode[mode];
		finding_clear(&scenario.finding);
	}
	print_message("%zu verdicts, %zu undecided\n", tally.verdicts, tally.undecided);
	return tally;
}

TEST(no_recorded_step_gets_a_wrong_verdict)
{
	struct tally tally = replay();

	assert_true(recording_count > 100);
	assert_int_equal(tally.wrong, 0);
	assert_true(tally.by_mode[LAUNCH_CORRECTED] > 0 && tally.by_mode[LAUNCH_PACED] > 0);
}

/* They were recorded beside a sibling that came and went, which is the cause of most doubts. */
TEST(but_for_a_shared_core_nine_in_ten_get_a_verdict)
{
	struct tally tally = replay();

	assert_in_range(tally.undecided, 0, tally.verdicts / 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_recorded_step_gets_a_wrong_verdict),
		cmocka_unit_test(but_for_a_shared_core_nine_in_ten_get_a_verdict),
	};

	return cmocka_run_group_tests(tests, read_recordings, free_recordings);
}
