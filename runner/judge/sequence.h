/* The judge of a step: from its launches so far and the time left, what to do next. Pure.
 *
 * A round is judged at looks that grow apart. An expectation's k-th look, in whatever round, may be
 * wrong with probability ERROR_RATE / (k x (k + 1)), so that all of them add up to ERROR_RATE. */
#ifndef JUDGE_SEQUENCE_H
#define JUDGE_SEQUENCE_H

#include "judge/budget.h"

enum action_kind {
	ACTION_WARM_UP,
	ACTION_LAUNCH,
	ACTION_PROBE, /* an unmeasured run on the corrected clock, which sets `probed` */
	ACTION_STALL, /* one that is stopped now and then, which sets `stalled` */
	ACTION_REST,  /* then go on, with the CPUs reserved anew */
	ACTION_FINISH,
};

struct step_action {
	enum action_kind kind;
	unsigned round;
	enum launch_mode mode;
	bool baseline_first;
	double counts_from_s; /* a warm-up that takes this long is kept as a launch */
	double await_core_s;  /* how long to wait first for cores that nobody shares */
	double rest_s;
};

/* Where one question stands. */
struct question_state {
	unsigned looks, passes, fails, doubts;
	struct verdict verdict; /* of its latest look */
	double error_rate;      /* likewise */
	unsigned round; /* that its finding describes: the last with a code, or else the last */
	double round_error_rate;
	size_t launch_count;     /* of the evidence, when that round closed */
	unsigned closed_round;   /* the last that has been counted */
	size_t launches_against; /* of the largest round whose own samples kept it from passing */
};

/* What the judge remembers of its own decisions. A zeroed struct is at the start of a step. */
struct sequence {
	unsigned round, warm_ups;
	enum launch_mode mode;
	struct situation at_start; /* of the round; only its numbers are used */
	size_t next_look;
	bool previewed, escalated, awaits_cores, needs_all, out_of_time;
	struct question_state *states; /* owned */
	size_t state_count;
};

struct step_action sequence_next(struct sequence *sequence, const struct situation *now);

/* Whether the next launch has to measure a question, where it can leave some out. */
bool sequence_needs(const struct sequence *sequence, const struct situation *now, size_t question);

/* The finding on a question that can be judged, at any time after the first launch. */
void sequence_finding(const struct sequence *sequence, const struct situation *now, size_t question,
		      struct finding *finding);

void sequence_clear(struct sequence *sequence);

#endif
