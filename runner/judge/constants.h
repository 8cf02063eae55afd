/* Every number that a verdict depends on, with its origin. "Chosen" marks a promise or a price,
 * which no workload was fitted to. The corrected clock's own are in clock/constants.h. */
#ifndef JUDGE_CONSTANTS_H
#define JUDGE_CONSTANTS_H

/* The sequential test */

/* Chosen: the chance of each wrong verdict for a value on its bound, over all looks and rounds. */
#define ERROR_RATE 0.01
/* Source: Pocock (1977) finds little gain from more than about five looks. With this growth the
 * default REPEAT has seven. */
#define LOOK_GROWTH 1.5
/* Chosen: a failure must come back, after a rest, in case something unrecorded caused it. */
#define FAILURES_NEEDED 2
/* Chosen: rounds without a verdict, and the rest before another round. */
#define DOUBTED_ROUNDS 3
#define REST_S 0.2
/* Chosen: from here on a round stops as soon as it is decided, or cannot be. */
#define LONG_ROUND_S 10.0
/* Chosen: a round that has taken this long is judged from its fifth launch on. */
#define COSTLY_ROUND_S 0.3
/* Chosen: a comparison in doubt goes on past the default REPEAT, to at most so many pairs. After
 * this long it does so only if its estimate is outside the bound, or may yet be. */
#define COMPARISON_LAUNCHES 1000
#define LONG_COMPARISON_S 30.0
/* Chosen: a step keeps half of its timeout for the rounds that may follow. A comparison that can
 * launch only its suspects goes on until this part of it is used. */
#define SUSPECTS_TIME_PART 0.75
/* Chosen: brackets that are under this part of an interval are not what keeps it open. */
#define SLIVER_PART 0.1
/* Chosen: a remedy asks for no more launches than this, and no more time. */
#define BEARABLE_LAUNCHES 1000
#define BEARABLE_S 600
/* Chosen: a launch is started if this many times the slowest of late still fits the timeout. */
#define TIME_RESERVE 1.5
/* Derived: with fewer, Student's t is over twice its limit. A REPEAT below this asks for the point
 * estimate. */
#define INTERVAL_LAUNCHES 5
/* Source: Schmeiser (1982) advises 10 to 30 batches for the mean of a correlated series. */
#define BATCHES 10
/* Chosen: a pass must hold even if one launch in five is twice as slow, or has to rule that out.
 * Derived for the first: twice the share that is trimmed by default. */
#define HIDDEN_SHARE 0.2
#define HIDDEN_SLOWDOWN 2.0
/* Chosen: a process whose median is so far from the rest, both as a part of theirs and in their
 * MADs, is in a second cluster. An unlucky address layout doubles a snippet's readings. */
#define CLUSTER_DISTANCE 0.25
#define CLUSTER_DEVIATIONS 10

/* Evidence */

/* Source: USER_HZ in proc(5), the resolution of /proc/stat. */
#define TICK_S 0.010
/* Measured, by `lull doctor` on idle machines: they lose less than this, as a part and in all. */
#define NOTABLE_PART 0.02
#define NOTABLE_DELAY_S 0.001
/* Chosen: a bracket this wide is worth other launches even without a doubt, for a true figure. */
#define WIDE_PART 0.1
/* Chosen: a reported figure may have been slowed by its launch's slowdown to this power, as it is
 * when all of a small loss fell into half of the launch. */
#define LOSS_CONCENTRATION 2
/* Measured, by `make gauntlet`: the other threads of a team that the kernel starts on one CPU wait
 * up to this many times as long as the first. */
#define UNSEEN_WAITS 5
/* Measured, by `lull doctor`: a witness on a core of its own reads above this. */
#define OWN_CORE_SPEED 0.93
/* Derived: a sibling that is away for half of the time, in gaps too short for a launch, is missed
 * so often in a row in under a tenth of the cases. */
#define OWN_CORE_READINGS 4U
/* Measured: the longest visits of another guest to a core take about this long. A step waits no
 * longer in all. */
#define CORE_WAIT_S 8.0
/* Chosen: the same for an experiment in which a shared core has failed a trial. */
#define TRIAL_CORE_WAIT_S 5.0
/* Derived: between two readings of the witness in a trial, which then cost under 1% of its time. */
#define WITNESS_GAP_S 0.004
/* Measured, by `make gauntlet`: a program that shares its CPU runs on cold caches. That adds up to
 * this part of its CPU time, times the part of its time that it waited; usually half as much. */
#define COLD_CACHE_PART 0.25
/* Measured, likewise: it adds up to this many times the gap between the median launch's CPU time
 * and the least. A program that caches do not matter to has no such gap. */
#define COLD_CACHE_GAPS 3
/* Measured: programs lose from none to two thirds as much to a sibling as the witness does. */
#define USUAL_SIBLING_LOSS 0.33
/* Chosen: a program without a deadline needs at least this part of its usual time, however often
 * it is stopped. */
#define STALLED_PART 0.85
/* Measured: the CPU time of starting a process varies by about this much. */
#define START_SPREAD_S 0.00025
/* Chosen: a program that uses less CPU time may end before it can be stopped often. */
#define STALLED_LEAST_CPU_S 0.002

#endif
