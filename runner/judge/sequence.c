#include "judge/sequence.h"

#include "judge/constants.h"
#include "judge/escalation.h"
#include "judge/loss.h"
#include "judge/verdict.h"
#include "judge/wording.h"

#include <stdlib.h>
#include <sys/param.h>

static double error_rate_at(unsigned look)
{
	return ERROR_RATE / (look * (look + 1.0));
}

static struct evidence evidence_of(const struct situation *now, unsigned round)
{
	struct evidence evidence = now->evidence;

	evidence.round = round;
	return evidence;
}

/* A failure that there was no time to confirm stands, since its round kept to the error rate. */
static enum code code_so_far(const struct question_state *state, bool out_of_time)
{
	if (state->fails >= FAILURES_NEEDED || (out_of_time && state->fails && !state->passes))
		return CODE_FAIL;
	return state->passes > state->fails ? CODE_PASS : CODE_INCONCLUSIVE;
}

/* Whether another round could give it a verdict. Noise passes, and a wide spread seldom does. */
static bool is_open(const struct sequence *sequence, const struct situation *now, size_t i)
{
	const struct question_state *state = &sequence->states[i];
	enum doubt doubt = state->verdict.doubt;
	bool is_always_shared = state->verdict.noise == NOISE_CORE && doubt == DOUBT_NOISE &&
				!budget_may_await_cores(now);
	unsigned rounds = !now->patient || doubt == DOUBT_INVALID || doubt == DOUBT_TOO_FEW ||
					  is_always_shared
				  ? 1
				  : DOUBTED_ROUNDS - (doubt != DOUBT_NOISE);

	return now->questions[i].readiness == CODE_PASS &&
	       expectation_has_bounds(now->questions[i].expectation) &&
	       code_so_far(state, false) == CODE_INCONCLUSIVE &&
	       state->doubts < rounds + state->fails;
}

/* Whether this round's launches are of use to it, for a verdict or for a figure without bounds. */
static bool is_served(const struct sequence *sequence, const struct situation *now, size_t i)
{
	const struct question *question = &now->questions[i];
	unsigned closed = sequence->states[i].closed_round;

	if (question->readiness != CODE_PASS ||
	    !escalation_suits(sequence->mode, question->series->kind))
		return false;
	/* Once it has had its round, plain launches for another's sake would only blur it. */
	if (!expectation_has_bounds(question->expectation))
		return !closed || !(now->can_leave_out ||
				    (sequence->escalated && sequence->mode == LAUNCH_PLAIN));
	return is_open(sequence, now, i) && closed != sequence->round;
}

static void begin_round(struct sequence *sequence, const struct situation *now,
			enum launch_mode mode)
{
	for (size_t i = 0; i < now->question_count; i++)
		if (!sequence->states[i].round && sequence->round && is_served(sequence, now, i))
			sequence->states[i].round = sequence->round;
	sequence->round += !sequence->round || now->launches > sequence->at_start.launches;
	sequence->mode = mode;
	sequence->at_start = *now;
	sequence->warm_ups = sequence->next_look = 0;
	sequence->previewed = sequence->needs_all = false;
	/* What failed among the others and passed without them is settled among them. */
	for (size_t i = 0; i < now->question_count; i++)
		sequence->needs_all |= sequence->states[i].fails && sequence->states[i].passes &&
				       is_open(sequence, now, i);
}

static enum launch_mode mode_for(const struct situation *now, enum metric_kind kind)
{
	return escalation_mode(&now->evidence, now->step->baseline, now->cpus, kind);
}

static struct step_action launch(struct sequence *sequence, const struct situation *now)
{
	const struct step *step = now->step;
	size_t taken = now->launches - sequence->at_start.launches;
	struct step_action action = {ACTION_LAUNCH, sequence->round, sequence->mode,
				     .baseline_first = step->baseline && taken % 2,
				     .counts_from_s = now->left_s / (INTERVAL_LAUNCHES + 1)};

	if (!taken && sequence->warm_ups < step->warmup &&
	    (!now->launch_s || budget_has_time_for(now, INTERVAL_LAUNCHES))) {
		action.kind = ACTION_WARM_UP;
		sequence->warm_ups++;
	} else if (sequence->awaits_cores && budget_may_await_cores(now) &&
		   budget_has_spare_time(now)) {
		action.await_core_s =
			fmax(fmin(CORE_WAIT_S - now->core_wait_s, now->left_s / 4), 0);
	}
	return action;
}

/* Goes for narrower brackets where waits leave a doubt, or a figure that is far from the truth.
 * Returns whether that gives an action. */
static bool escalate(struct sequence *sequence, const struct situation *now,
		     struct step_action *action)
{
	struct evidence evidence = evidence_of(now, sequence->round);
	bool is_loaded = fmax(loss_disturbance(&evidence), loss_load(&evidence)) > WIDE_PART &&
			 now->step->repeat_max >= INTERVAL_LAUNCHES;

	if (evidence.no_correction || !budget_has_time_for(now, INTERVAL_LAUNCHES))
		return false;
	for (size_t i = 0; i < now->question_count; i++) {
		const struct verdict *verdict = &sequence->states[i].verdict;
		enum metric_kind kind = now->questions[i].series->kind;
		/* Waits widen a count's bracket only until a probe has shown that it does not spin.
		 */
		bool waits_leave_doubt =
			kind == METRIC_EFFORT
				? verdict->doubt && verdict->wait_part > 0
				: verdict->doubt == DOUBT_NOISE && verdict->noise <= NOISE_OUTSIDE;

		if (!is_served(sequence, now, i) || kind == METRIC_SWITCHES ||
		    !((waits_leave_doubt && sequence->next_look) ||
		      (is_loaded && verdict->wait_part > WIDE_PART)))
			continue;
		enum launch_mode mode = mode_for(now, kind);

		sequence->escalated = true;
		*action = (struct step_action){.kind = ACTION_PROBE};
		if (!evidence.traits[0].probed)
			return true;
		action->kind = ACTION_STALL;
		if (mode == LAUNCH_PLAIN && !evidence.traits[0].stalled)
			return true;
		if (mode == LAUNCH_PLAIN || sequence->mode != LAUNCH_PLAIN)
			continue;
		begin_round(sequence, now, mode);
		*action = launch(sequence, now);
		return true;
	}
	return false;
}

/* A smaller round may pass only because it missed the rare samples that a larger one has seen. */
static struct verdict reach(const struct question_state *state, const struct question *question,
			    const struct evidence *evidence, double error_rate,
			    struct finding *finding)
{
	struct verdict verdict = verdict_reach(question, evidence, error_rate, finding);

	if (verdict.code == CODE_PASS && verdict.launches < state->launches_against) {
		verdict.code = CODE_INCONCLUSIVE;
		verdict.doubt = DOUBT_OUTLIERS;
		verdict.launches_needed = (double)state->launches_against;
	}
	return verdict;
}

/* A look that cannot place both ends of the interval spends nothing. If all did so, the last may
 * spend everything. */
static void look(struct question_state *state, const struct question *question,
		 const struct evidence *evidence, bool is_last)
{
	state->error_rate = error_rate_at(state->looks + 1);
	state->verdict = reach(state, question, evidence, state->error_rate, NULL);
	if (state->verdict.doubt != DOUBT_TOO_FEW) {
		state->looks++;
	} else if (is_last && !state->looks) {
		state->error_rate = ERROR_RATE;
		state->verdict = verdict_reach(question, evidence, ERROR_RATE, NULL);
		if (state->verdict.code == CODE_INCONCLUSIVE)
			state->verdict.doubt = DOUBT_TOO_FEW;
	}
}

/* Whether the round's latest look leaves anything that more of its launches could settle. */
static bool wants_more(const struct sequence *sequence, const struct situation *now)
{
	bool wants = false,
	     is_early = budget_valid_launches(&sequence->at_start, now) < now->step->repeat_min;

	for (size_t i = 0; i < now->question_count; i++) {
		const struct verdict *verdict = &sequence->states[i].verdict;

		if (!is_served(sequence, now, i))
			continue;
		if (!is_open(sequence, now, i)) {
			wants |= is_early && now->question_count == 1;
			continue;
		}
		if (verdict->code == CODE_FAIL && !now->step->gate.on)
			return false;
		if (verdict->doubt == DOUBT_NONE || verdict->doubt == DOUBT_INVALID)
			continue;
		wants |= is_early || budget_is_worth_more(&sequence->at_start, now, verdict);
	}
	return wants;
}

/* Counts the round for one question. */
static void close_question(struct sequence *sequence, const struct situation *now, size_t i,
			   bool counts_doubt)
{
	struct question_state *state = &sequence->states[i];
	enum code code = state->verdict.code;
	bool is_spread = state->verdict.doubt == DOUBT_SPREAD;
	/* A round that the timeout cut short gives a worse estimate than the one before. */
	bool is_best = !(state->passes + state->fails) &&
		       (!is_spread || 2 * state->verdict.launches > state->launches_against);

	if (code != CODE_INCONCLUSIVE || is_best) {
		state->round = sequence->round;
		state->round_error_rate = state->error_rate;
		state->launch_count = now->evidence.launch_count;
	}
	if (code == CODE_FAIL || is_spread)
		state->launches_against = MAX(state->launches_against, state->verdict.launches);
	state->passes += code == CODE_PASS;
	state->fails += code == CODE_FAIL;
	if (code == CODE_INCONCLUSIVE && counts_doubt)
		state->doubts += 1 + (is_spread && budget_is_thorough(&sequence->at_start, now));
	state->closed_round = sequence->round;
}

/* Frees the rest of the round's launches for the questions that are still in doubt. */
static void close_decided(struct sequence *sequence, const struct situation *now)
{
	for (size_t i = 0; i < now->question_count; i++)
		if (is_served(sequence, now, i) &&
		    !budget_is_worth_more(&sequence->at_start, now, &sequence->states[i].verdict))
			close_question(sequence, now, i, true);
}

/* Returns the first question that needs another round, or their count. */
static size_t close_round(struct sequence *sequence, const struct situation *now)
{
	bool one_failed = false, has_failed = false;

	for (size_t i = 0; i < now->question_count; i++)
		one_failed |= is_open(sequence, now, i) && is_served(sequence, now, i) &&
			      sequence->states[i].verdict.code == CODE_FAIL;
	for (size_t i = 0; i < now->question_count; i++) {
		if (is_served(sequence, now, i))
			close_question(sequence, now, i, !one_failed || now->step->gate.on);
		has_failed |= code_so_far(&sequence->states[i], false) == CODE_FAIL;
	}
	/* Once the step is red, only a comparison goes on, to confirm its other failures. */
	for (size_t i = 0; i < now->question_count; i++)
		if (is_open(sequence, now, i) &&
		    (!has_failed || (now->step->gate.on && sequence->states[i].fails)))
			return i;
	return now->question_count;
}

static struct step_action end_round(struct sequence *sequence, const struct situation *now)
{
	size_t open = close_round(sequence, now);
	bool is_owed = false;

	if (open == now->question_count)
		return (struct step_action){.kind = ACTION_FINISH};
	for (size_t i = 0; i < now->question_count; i++)
		is_owed |= is_open(sequence, now, i) &&
			   (sequence->states[i].fails || !sequence->states[i].doubts);
	sequence->out_of_time =
		!budget_has_time_for(now, FIRST_LOOK) || !(is_owed || budget_has_spare_time(now));
	if (sequence->out_of_time)
		return (struct step_action){.kind = ACTION_FINISH};
	begin_round(sequence, now,
		    sequence->escalated ? mode_for(now, now->questions[open].series->kind)
					: LAUNCH_PLAIN);
	return (struct step_action){.kind = ACTION_REST, .rest_s = REST_S};
}

/* A metric that several launches have not shown will not appear. */
static bool is_futile(const struct situation *now)
{
	bool can_judge = false;

	for (size_t i = 0; i < now->question_count; i++) {
		if (now->questions[i].readiness == CODE_UNRESOLVED)
			return now->launches > FIRST_LOOK || now->launches >= now->step->repeat_max;
		can_judge |= now->questions[i].readiness == CODE_PASS;
	}
	return now->launches && !can_judge;
}

/* Under load, plain launches would only show that the corrected clock is needed, and a team's take
 * a hundred times as long. The probe counts as a warm-up. */
static struct step_action begin(struct sequence *sequence, const struct situation *now)
{
	bool is_wary = now->busy && !now->evidence.no_correction &&
		       now->step->repeat_max >= INTERVAL_LAUNCHES &&
		       (now->cpus > 1 || (now->step->warmup && budget_judges_only_wall(now)));

	if (is_wary && !now->evidence.traits[0].probed)
		return (struct step_action){.kind = ACTION_PROBE};
	enum launch_mode mode = mode_for(now, METRIC_WALL);

	sequence->escalated = mode != LAUNCH_PLAIN;
	begin_round(sequence, now, mode);
	sequence->warm_ups = is_wary;
	return launch(sequence, now);
}

static bool is_in_vain(const struct sequence *sequence, const struct situation *now)
{
	if (now->evidence.traits[0].refuses[sequence->mode] ||
	    now->evidence.traits[1].refuses[sequence->mode])
		return true;
	for (size_t i = 0; i < now->question_count; i++)
		if (is_served(sequence, now, i) || now->questions[i].readiness == CODE_UNRESOLVED)
			return false;
	return sequence->mode != LAUNCH_PLAIN && now->launches > sequence->at_start.launches;
}

/* Without `looks` it is a preview. */
static void judge_all(struct sequence *sequence, const struct situation *now, bool looks,
		      bool is_last)
{
	struct evidence evidence = evidence_of(now, sequence->round);

	for (size_t i = 0; i < now->question_count; i++) {
		struct question_state *state = &sequence->states[i];

		if (!is_served(sequence, now, i))
			continue;
		if (looks)
			look(state, &now->questions[i], &evidence, is_last);
		else
			state->verdict =
				verdict_reach(&now->questions[i], &evidence, ERROR_RATE, NULL);
		sequence->awaits_cores |=
			looks && state->verdict.code == CODE_INCONCLUSIVE &&
			(state->verdict.core_part > NOTABLE_PART || state->verdict.shared_launches);
	}
}

struct step_action sequence_next(struct sequence *sequence, const struct situation *now)
{
	struct step_action action;

	while (sequence->state_count < now->question_count)
		(void)APPEND(sequence->states, sequence->state_count);
	if (!sequence->round)
		return begin(sequence, now);
	if (is_futile(now))
		return (struct step_action){.kind = ACTION_FINISH};
	if (is_in_vain(sequence, now))
		begin_round(sequence, now,
			    mode_for(now, METRIC_WALL) == sequence->mode
				    ? LAUNCH_PLAIN
				    : mode_for(now, METRIC_WALL));
	size_t valid = budget_valid_launches(&sequence->at_start, now);
	bool is_last = !budget_has_room(&sequence->at_start, now),
	     looks = is_last ||
		     budget_is_time_to_look(&sequence->at_start, now, sequence->next_look);

	/* A preview gives no verdict. It spares the launches that load would make useless. */
	if (!looks && (sequence->previewed || valid < FIRST_LOOK))
		return launch(sequence, now);
	size_t last_look = sequence->next_look;

	judge_all(sequence, now, looks, is_last);
	sequence->next_look = looks ? MAX(valid, 1) : last_look;
	if (escalate(sequence, now, &action))
		return action;
	sequence->previewed = true;
	if (!looks)
		return launch(sequence, now);
	sequence->next_look = (size_t)ceil((double)valid * LOOK_GROWTH);
	if (!is_last && wants_more(sequence, now)) {
		if (now->can_leave_out && valid >= now->step->repeat_min)
			close_decided(sequence, now);
		return launch(sequence, now);
	}
	bool was_cut_short = valid < now->step->repeat_max && !budget_has_spare_time(now);

	action = end_round(sequence, now);
	sequence->out_of_time |= action.kind == ACTION_FINISH && was_cut_short;
	return action;
}

bool sequence_needs(const struct sequence *sequence, const struct situation *now, size_t question)
{
	return sequence->needs_all || is_served(sequence, now, question);
}

void sequence_finding(const struct sequence *sequence, const struct situation *now, size_t question,
		      struct finding *finding)
{
	struct question_state state = question < sequence->state_count ? sequence->states[question]
								       : (struct question_state){0};
	const struct launch *last = &now->evidence.launches[now->evidence.launch_count - 1];
	struct evidence evidence = evidence_of(now, state.round ?: last->round);

	if (state.launch_count)
		evidence.launch_count = state.launch_count;
	struct grounds grounds = {.verdict = reach(&state, &now->questions[question], &evidence,
						   state.round_error_rate ?: error_rate_at(1),
						   finding),
				  .passes = state.passes,
				  .fails = state.fails,
				  .out_of_time = sequence->out_of_time,
				  .launch_s = now->launch_s};

	if (expectation_has_bounds(now->questions[question].expectation))
		finding->code = code_so_far(&state, sequence->out_of_time);
	else if (finding->measured)
		finding->code = CODE_PASS;
	wording_explain(finding, &now->questions[question], &evidence, &grounds);
}

void sequence_clear(struct sequence *sequence)
{
	free(sequence->states);
	*sequence = (struct sequence){0};
}
