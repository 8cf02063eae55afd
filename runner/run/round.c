#include "run/round.h"

#include "base/clock.h"
#include "judge/loss.h"
#include "run/obstacle.h"

#include <math.h>

#define ROUND_BUDGET_NS (4 * NS_PER_S)
/* For one launch, when waiting for cores that nobody shares. */
#define AWAIT_CORE_NS (300 * NS_PER_MS)
/* From this part of the time lost to others, hidden waits are worth a closer look. */
#define NOTABLE_DISTURBANCE 0.03
#define HEAVY_DISTURBANCE 0.4

/* So a round lasts at most three times its budget. */
#define MOST_TIME_REPAID (2.0 / 3)

enum {
	LAUNCHES_TO_APPEAR = 3, /* a metric that so many have not shown will not appear */
	GLANCE_LAUNCHES = 3,
};

struct round {
	unsigned number, valid, invalid, turns, look;
	int64_t until_ns, overtime_ns;
};

struct evidence round_evidence(const struct rounds *rounds, unsigned round)
{
	const struct measurement *measurement = rounds->sampler.measurement;
	bool needs_ptrace = rounds->clock_use[0] == CLOCK_USE_DEADLINE;

	return (struct evidence){.launches = measurement->launches,
				 .launch_count = measurement->launch_count,
				 .round = round,
				 .clock_use = {rounds->clock_use[0], rounds->clock_use[1]},
				 .no_correction = rounds->no_correction,
				 .obstacle = obstacle_find(needs_ptrace),
				 .large = rounds->sampler.large};
}

struct verdict round_judge(const struct rounds *rounds, const struct trial *trial, unsigned round,
			   unsigned pooled_from, struct finding *finding)
{
	struct question question = {rounds->sampler.step, trial->expectation,
				    &trial->metric->series};
	struct evidence evidence = round_evidence(rounds, round);
	struct verdict verdict = verdict_reach(finding, &question, &evidence);
	struct finding pooled;

	/* Launches on a free core may be rare, so those of the rounds that lacked them add up. */
	if (verdict.doubt != DOUBT_SHARED_CORE || !pooled_from)
		return verdict;
	evidence.earlier_rounds = round - pooled_from;
	struct verdict of_all = verdict_reach(&pooled, &question, &evidence);

	finding_clear(of_all.settled ? finding : &pooled);
	if (of_all.settled)
		*finding = pooled;
	return of_all.settled ? of_all : verdict;
}

bool round_has_time(const struct rounds *rounds, unsigned launches)
{
	const struct sampler *sampler = &rounds->sampler;
	const struct measurement *measurement = sampler->measurement;
	double slowest_s = 0;

	for (size_t i = measurement->launch_count; i-- && i + 20 > measurement->launch_count;)
		slowest_s = fmax(slowest_s, measurement->launches[i].wall_s);
	return seconds_of(sampler->shell->deadline_ns - clock_now_ns()) >
	       0.5 + 2 * slowest_s * (launches + 1) * (sampler->step->baseline ? 2 : 1);
}

/* One launch, or a pair with the baseline in the order AB BA AB..., so that neither always leads.
 */
static enum taken take_turn(struct sampler *sampler, struct round *round)
{
	bool baseline_first = sampler->step->baseline && round->turns % 2;
	enum taken taken = sampler_take(sampler, round->number, baseline_first);

	if (taken < TAKEN_INVALID)
		return taken;
	round->turns++;
	if (!sampler->step->baseline)
		return taken;
	enum taken second = sampler_take(sampler, round->number, !baseline_first);

	return second < taken ? second : taken;
}

static bool may_go_on(const struct rounds *rounds, const struct round *round)
{
	if (round->valid < rounds->sampler.step->repeat_min)
		return true;
	return clock_now_ns() < round->until_ns + round->overtime_ns && round_has_time(rounds, 1) &&
	       !sampler_is_full(&rounds->sampler);
}

/* Whether some line cannot be judged at all, so that more launches would be wasted. */
static bool is_futile(const struct rounds *rounds, const struct round *round)
{
	const struct sampler *sampler = &rounds->sampler;
	size_t countable = 0;

	for (size_t i = 0; i < sampler->metrics.count; i++) {
		const struct metric *metric = &sampler->metrics.items[i];

		if (!metric->seen && !metric->unavailable)
			return round->turns >= LAUNCHES_TO_APPEAR;
		countable += metric->seen;
	}
	return round->turns && !countable;
}

/* Returns 1 on reaching `look` valid launches, and 0 when the round has to end before that. */
static int sample_until(struct rounds *rounds, struct round *round, unsigned look)
{
	struct sampler *sampler = &rounds->sampler;

	while (round->valid < look) {
		if (!may_go_on(rounds, round) || round->invalid > look || is_futile(rounds, round))
			return 0;
		if (clock_now_ns() >= round->until_ns || !round_has_time(rounds, look))
			sampler->order.await_core_ns = 0;
		enum taken taken = take_turn(sampler, round);

		if (taken == TAKEN_FAILED)
			return -1;
		round->valid += taken == TAKEN_VALID;
		round->invalid += taken == TAKEN_INVALID;
	}
	return 1;
}

/* Launches add claims, and may give one another metric. */
static void follow_claims(struct rounds *rounds)
{
	const struct metric_set *metrics = &rounds->sampler.metrics;

	for (size_t i = 0; i < metrics->claim_count; i++) {
		if (i == rounds->trial_count)
			*APPEND(rounds->trials, rounds->trial_count) = (struct trial){
				.expectation = &metrics->claims[i]->expectation, .open = true};
		rounds->trials[i].metric = metrics->claims[i]->metric;
	}
}

/* Returns whether the round has served its purpose. */
static bool judge_open_trials(struct rounds *rounds, const struct round *round)
{
	bool all_settled = true, one_failed = false;

	follow_claims(rounds);
	for (size_t i = 0; i < rounds->trial_count; i++) {
		struct trial *trial = &rounds->trials[i];
		struct finding finding;

		if (!trial->open || (trial->metric->unavailable && !trial->metric->seen))
			continue;
		trial->verdict = round_judge(rounds, trial, round->number,
					     trial->standing.shared_since, &finding);
		trial->code = finding.code;
		finding_clear(&finding);
		all_settled &=
			trial->verdict.settled || !expectation_has_bounds(trial->expectation);
		one_failed |= trial->verdict.settled && trial->code == CODE_FAIL;
	}
	return all_settled || one_failed;
}

static bool any_doubt(const struct rounds *rounds, enum doubt doubt)
{
	for (size_t i = 0; i < rounds->trial_count; i++)
		if (rounds->trials[i].open && rounds->trials[i].verdict.doubt == doubt)
			return true;
	return false;
}

static bool blames_others(const struct rounds *rounds)
{
	return any_doubt(rounds, DOUBT_INTERFERENCE) || any_doubt(rounds, DOUBT_SHARED_CORE) ||
	       any_doubt(rounds, DOUBT_SHARED_MEMORY);
}

/* Asks, once, whether waiting may be subtracted. Returns 1 when there is a new answer. */
static int probe_clock(struct rounds *rounds)
{
	if (rounds->clock_use[0] != CLOCK_USE_UNKNOWN || rounds->no_correction ||
	    !round_has_time(rounds, 10) || !blames_others(rounds))
		return 0;
	for (int baseline = 0; baseline <= !!rounds->sampler.step->baseline; baseline++)
		if (sampler_probe_clock(&rounds->sampler, baseline, &rounds->clock_use[baseline]) <
		    0)
			return -1;
	return 1;
}

/* Whether nothing that is judged was timed by the program itself, whose clock pacing would fool. */
static bool may_pace(const struct rounds *rounds)
{
	for (size_t i = 0; i < rounds->trial_count; i++) {
		const struct trial *trial = &rounds->trials[i];

		if (trial->open &&
		    (trial->metric->reported || trial->metric->series.kind == METRIC_SWITCHES))
			return false;
	}
	return rounds->clock_use[0] == CLOCK_USE_NONE && rounds->clock_use[1] != CLOCK_USE_DEADLINE;
}

/* Whether the step asks for nothing but `wall`, which is all that a private clock gives. */
static bool may_give_private_clock(const struct sampler *sampler)
{
	return sampler->takes_private_clock && !sampler->step->baseline &&
	       sampler->metrics.count == 1 && sampler->metrics.items[0].series.kind == METRIC_WALL;
}

static const struct launch *last_launch(const struct rounds *rounds)
{
	const struct measurement *measurement = rounds->sampler.measurement;

	return &measurement->launches[measurement->launch_count - 1];
}

/* The kind of look that could clear up what the round is in doubt about. */
static enum watch_mode choose_watch(const struct rounds *rounds, const struct round *round)
{
	const struct sampler *sampler = &rounds->sampler;
	struct evidence evidence = round_evidence(rounds, round->number);
	const struct launch *last = last_launch(rounds);
	bool shared = any_doubt(rounds, DOUBT_SHARED_CORE);
	bool disturbed = blames_others(rounds) && loss_disturbance(&evidence) > NOTABLE_DISTURBANCE;
	bool hidden = disturbed && last->several_tasks;

	/* Looks are switches themselves, and leave a delay that only a correction takes out. */
	for (size_t i = 0; i < sampler->metrics.count; i++)
		if (sampler->metrics.items[i].series.kind == METRIC_SWITCHES)
			return WATCH_NONE;
	if (rounds->no_correction || rounds->clock_use[0] == CLOCK_USE_UNKNOWN)
		return WATCH_NONE;
	if (disturbed && may_give_private_clock(sampler))
		return WATCH_PRIVATE_CLOCK;
	if (hidden && last->cpus > 1 && may_pace(rounds))
		return WATCH_PACE;
	return shared || any_doubt(rounds, DOUBT_SHARED_MEMORY) || (hidden && last->cpus == 1)
		       ? WATCH_LOOK
		       : WATCH_NONE;
}

/* A spread narrows with more launches, so the time that others took from them is given back. */
static int64_t overtime_ns(const struct rounds *rounds, const struct round *round)
{
	struct evidence evidence = round_evidence(rounds, round->number);
	double lost = fmin(loss_disturbance(&evidence), MOST_TIME_REPAID);

	if (!rounds->patient ||
	    !(any_doubt(rounds, DOUBT_SPREAD) || any_doubt(rounds, DOUBT_TOO_FEW)))
		return 0;
	return (int64_t)(ROUND_BUDGET_NS * lost / (1 - lost));
}

static struct round start_round(struct sampler *sampler)
{
	sampler->order.await_core_ns = 0;
	return (struct round){.number = ++sampler->measurement->rounds,
			      .until_ns = clock_now_ns() + ROUND_BUDGET_NS};
}

static int warm_up(struct sampler *sampler)
{
	for (unsigned i = 0; i < sampler->step->warmup; i++)
		for (int baseline = 0; baseline <= !!sampler->step->baseline; baseline++)
			if (sampler_warm_up(sampler, baseline) < 0)
				return -1;
	return 0;
}

/* Watches later launches more closely if that could help. Returns whether the round began anew. */
static bool look_closer(struct rounds *rounds, struct round *round)
{
	struct sampler *sampler = &rounds->sampler;
	enum watch_mode watch = choose_watch(rounds, round);

	if (watch <= sampler->order.watch ||
	    !round_has_time(rounds, 3 * sampler->step->repeat_min) || sampler_is_full(sampler))
		return false;
	sampler->order.watch = watch;
	/* Launches whose waits cannot be subtracted would only blur the new ones. */
	if (!last_launch(rounds)->several_tasks && watch != WATCH_PRIVATE_CLOCK)
		return false;
	*round = start_round(sampler);
	return true;
}

/* Under heavy load a team's plain launches are slow and tell nothing, so a few are enough to decide
 * on watching it. No verdict comes of this. */
static int glance(struct rounds *rounds, struct round *round)
{
	if (round->number > 1 || rounds->sampler.step->repeat_min < INTERVAL_PROCESSES)
		return 0;
	int reached = sample_until(rounds, round, GLANCE_LAUNCHES);
	struct evidence evidence = round_evidence(rounds, round->number);

	if (reached <= 0 || !last_launch(rounds)->several_tasks ||
	    loss_disturbance(&evidence) < HEAVY_DISTURBANCE || judge_open_trials(rounds, round))
		return reached;
	if (probe_clock(rounds) < 0)
		return -1;
	if (!judge_open_trials(rounds, round))
		look_closer(rounds, round);
	return 0;
}

/* Samples and judges up to the next look. Returns 1 to go on, and 0 when the round is over. */
static int advance(struct rounds *rounds, struct round *round)
{
	struct sampler *sampler = &rounds->sampler;

	round->look = standing_next_look(sampler->step, round->look);
	int reached = sample_until(rounds, round, round->look);

	if (reached < 0)
		return -1;
	if (judge_open_trials(rounds, round))
		return 0;
	int probed = probe_clock(rounds);

	if (probed < 0)
		return -1;
	if (probed && judge_open_trials(rounds, round))
		return 0;
	round->overtime_ns = overtime_ns(rounds, round);
	sampler->order.await_core_ns =
		rounds->patient && !sampler->step->baseline && any_doubt(rounds, DOUBT_SHARED_CORE)
			? AWAIT_CORE_NS
			: 0;
	return look_closer(rounds, round) || (reached && round->look < sampler->step->repeat_max);
}

int round_run(struct rounds *rounds)
{
	struct sampler *sampler = &rounds->sampler;

	if (warm_up(sampler) < 0)
		return -1;
	struct round round = start_round(sampler);
	int going = glance(rounds, &round) < 0 ? -1 : 1;

	while (going > 0)
		going = advance(rounds, &round);
	if (going < 0)
		return -1;
	for (size_t i = 0; i < rounds->trial_count; i++) {
		struct trial *trial = &rounds->trials[i];

		if (trial->open)
			standing_add_round(&trial->standing, round.number, trial->code,
					   trial->verdict.doubt);
	}
	return 0;
}
