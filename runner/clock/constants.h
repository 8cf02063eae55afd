/* The corrected clock's numbers, each with its origin. None is a threshold of a verdict. */
#ifndef CLOCK_CONSTANTS_H
#define CLOCK_CONSTANTS_H

#include "base/clock.h"

/* Readings closer together than this skip the kernel's records. Derived: two context switches and
 * another task's turn take longer. */
#define CLOCK_GAP_NS (20 * NS_PER_US)
/* How long to spin for another thread before sleeping. Derived: about what sleeping and waking
 * cost in a virtual machine. */
#define CLOCK_SPIN_NS (60 * NS_PER_US)
/* The longest that an idle machine takes to wake a sleeper whose timer has run out. Measured: about
 * twice the overshoot that `lull doctor` shows in a virtual machine, less the timer's slack. */
#define CLOCK_WAKE_NS (150 * NS_PER_US)
/* How often a sleeper checks on what it waits for. Source: the longest tick, at CONFIG_HZ=100. */
#define CLOCK_TICK_NS (10 * NS_PER_MS)
/* How far ahead a reading vouches for the offset. Chosen: dozens of readings share one write. */
#define CLOCK_LEASE_NS NS_PER_US
/* How often the keeper looks at what the tasks wait for, and the most of a CPU that it spends on
 * that. Derived: a wait for a CPU lasts a time slice, of a millisecond or more. */
#define CLOCK_LOOK_NS NS_PER_MS
#define CLOCK_LOOK_SHARE 10
/* An update's cost grows with the tasks. From so many on, it too keeps to that share, and the time
 * between two updates counts in full. Measured: an update then costs as much as CLOCK_SPIN_NS. */
#define CLOCK_MANY_TASKS 12
/* The part of a test's CPU time that a generous clock leaves out. Measured, with `make gauntlet`: a
 * busy sibling makes an interpreter up to half as slow again. */
#define GENEROUS_PART (1.0 / 3)
/* A replay may show this many times the delay that was recorded, and leaves a thread that was
 * waited for no less than the inverse of the time that it had. Chosen: the smallest whole factor
 * that leaves room for the differences between two runs. */
#define REPLAY_FACTOR 2
/* How long paced threads run between two checks that all still have a CPU. Measured, with
 * `make gauntlet`: longer widens the doubt, and shorter only costs time. */
#define PACE_TURN_NS (200 * NS_PER_US)
/* Pacing goes on without a thread that has not answered for this long. Derived: several periods of
 * a CPU quota, which is the longest that the kernel keeps a runnable thread waiting. */
#define PACE_PATIENCE_NS (500 * NS_PER_MS)
/* The most that loading the library adds to a process, and pacing to the time that it runs.
 * Measured, with `make gauntlet`: corrected launches beside the times on an idle machine. */
#define CLOCK_LOADING_NS (500 * NS_PER_US)
#define PACE_COST_PART 0.03
/* Programs with more code are runtimes and compilers, and are not searched for readings of the
 * processor's counter. Chosen. */
#define CLOCK_INSPECTED_BYTES (16 << 20)

#endif
