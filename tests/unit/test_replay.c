/* Launches that the gauntlet recorded in every condition, judged again with no clock involved.
 * tests/bench/gauntlet_record.py writes them. A step's launches are dealt out again by their mode,
 * from a different start on each pass, so the judge may ask for more or fewer than it once did. */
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
static bool has_witness;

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
	launch->core_share = has_witness ? launch->core_share : NAN;
	return one->value;
}

struct tally {
	size_t verdicts, undecided, good_red, slow_green, by_mode[LAUNCH_MODE_COUNT];
};

static struct tally replay(bool with_witness)
{
	struct tally tally = {0};

	has_witness = with_witness;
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
		const struct finding *finding = &scenario.finding;
		bool is_good = strcmp(playing->truth, "good") == 0;
		bool is_green =
			code == CODE_PASS || (code == CODE_INCONCLUSIVE && finding->measured &&
					      finding->corrected.value >= finding->bound_low &&
					      finding->corrected.value <= finding->bound_high);

		tally.verdicts++;
		tally.good_red += is_good && !is_green;
		tally.slow_green += !is_good && is_green;
		tally.undecided += code == CODE_INCONCLUSIVE;
		for (int mode = 0; mode < LAUNCH_MODE_COUNT; mode++)
			tally.by_mode[mode] += scenario.by_mode[mode];
		finding_clear(&scenario.finding);
	}
	print_message("%zu results: %zu good and red, %zu slow and green, %zu undecided\n",
		      tally.verdicts, tally.good_red, tally.slow_green, tally.undecided);
	return tally;
}

/* Half of the steps are good, with 15% to 25% of headroom, and half are 10% to 25% slow. The
 * memory-bound workload once changed speed after its truth was taken. */
TEST(recorded_steps_end_in_the_right_colour)
{
	struct tally tally = replay(true);

	assert_true(recording_count > 100);
	assert_in_range(tally.good_red, 0, tally.verdicts / 2 / 200);
	assert_in_range(tally.slow_green, 0, tally.verdicts / 2 / 90);
	assert_in_range(tally.undecided, 0, tally.verdicts / 8);
	assert_true(tally.by_mode[LAUNCH_CORRECTED] > 0 && tally.by_mode[LAUNCH_PACED] > 0);
}

TEST(without_the_witness_of_shared_cores_more_good_steps_are_red)
{
	assert_true(replay(false).good_red > replay(true).good_red);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(recorded_steps_end_in_the_right_colour),
		cmocka_unit_test(without_the_witness_of_shared_cores_more_good_steps_are_red),
	};

	return cmocka_run_group_tests(tests, read_recordings, free_recordings);
}
