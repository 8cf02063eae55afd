/* Who runs next, and where. Pure.
 *
 * Requests are served in the order in which they became ready, and nothing is let past the first
 * one if that could keep it waiting, so none starves. A running ordinary test always has a CPU
 * that this run has not reserved. */
#ifndef SCHEDULE_ADMISSION_H
#define SCHEDULE_ADMISSION_H

#include "schedule/need.h"
#include "schedule/placement.h"

enum phase {
	PHASE_IDLE,        /* no test */
	PHASE_WANTS_LOCKS, /* blocked, and its job slot is free for others */
	PHASE_WANTS_CORES, /* the same */
	PHASE_ORDINARY,    /* running on the shared CPUs */
	PHASE_SETTLING,    /* blocked while its cores are checked for foreign load */
	PHASE_RESERVED,    /* running on its cores */
};

/* A worker, as the scheduler sees it. A zeroed struct is idle. */
struct seat {
	enum phase phase;
	int64_t ready_ns; /* its place in the order, and the time before which it is not served */
	int64_t retry_ns; /* another lull has one of its locks: pass over it until then */
	uint32_t *locks;  /* keys: wanted in PHASE_WANTS_LOCKS, otherwise held */
	size_t lock_count;
	bool stalled; /* its test runs a lull that only waits for locks, so it uses no job slot */
	struct need need;
	struct reservation held;
};

/* All that a decision rests on. */
struct snapshot {
	struct seat *seats;
	unsigned seat_count, jobs;
	unsigned quota_cpus;      /* how many CPUs can be busy without throttling; 0: all */
	struct topology topology; /* needed only while a seat wants cores */
	cpu_set_t usable;
	cpu_set_t foreign; /* reserved by other lull processes */
	double busy[CPU_SETSIZE];
	int64_t now_ns;
};

/* The seats, summed up. */
struct census {
	unsigned active;   /* seats that use a job slot */
	unsigned ordinary; /* those of them in PHASE_ORDINARY */
	bool alone;        /* one of them must have no company */
	struct reservation held;
};

enum move {
	MOVE_START, /* no request is served now; new tests may start, as job slots allow */
	MOVE_HOLD,  /* nothing may start */
	MOVE_SERVE, /* the seat gets its locks, or the cores */
	MOVE_DEFER, /* the seat would get cores but for other lull processes; nothing may start */
};

struct decision {
	enum move move;
	unsigned seat;
	struct reservation cores;
};

struct census admission_census(const struct snapshot *snapshot);

struct decision admission_decide(const struct snapshot *snapshot);

/* Where a settling seat would be best off now: its own cores and the free ones are on offer. */
struct reservation admission_reconsider(const struct snapshot *snapshot, unsigned seat);

/* The CPUs for ordinary tests. They include foreign ones only when there are no others, and are
 * none when this run's reservations take the whole machine or quota. */
cpu_set_t admission_shared_cpus(const struct snapshot *snapshot, const struct census *census);

#endif
