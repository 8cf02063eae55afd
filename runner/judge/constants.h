/* Every number that a verdict depends on, with its origin. */
#ifndef JUDGE_CONSTANTS_H
#define JUDGE_CONSTANTS_H

#define NOTABLE_PART 0.02
#define FAILURES_NEEDED 2
#define REAL_TRIES 6
#define LEAST_CORE_SPEED 0.5
#define OWN_CORE_SPEED 0.93
#define AWAIT_CORE_NS INT64_C(1500000000)
#define NOTABLE_DELAY_S 0.001

#endif
