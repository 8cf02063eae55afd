/* Carries out decisions about cores: reserves them on the host, keeps the rest of the run off
 * them, and watches them for foreign load before a test gets them. */
#ifndef SCHEDULE_CORES_H
#define SCHEDULE_CORES_H

#include "schedule/admission.h"
#include "schedule/confine.h"
#include "schedule/load.h"
#include "schedule/peers.h"

/* What goes with a seat, beyond what decisions need. */
struct occupant {
	pid_t worker;
	struct confinement confinement;
	struct request for_locks, for_cores;
	struct load_window *window; /* owned; in PHASE_SETTLING only */
	int64_t window_end_ns, quiet_deadline_ns;
};

/* The scheduler's state. Seats and occupants have the same numbers. */
struct allocator {
	struct snapshot snapshot;
	struct occupant *occupants;
	struct peers peers;
	struct quota quota;
	struct patience patience;
	cpu_set_t shared;               /* for ordinary tests, as of the last cores_rearrange */
	struct confinement own_process; /* the main process's affinity */
};

/* Puts the running ordinary tests and the main process where they belong now. */
void cores_rearrange(struct allocator *allocator);

/* Makes a blocked or idle worker's test an ordinary one, giving up any cores. */
void cores_share(struct allocator *allocator, unsigned seat);

/* Gives up the seat's cores, if it has any. The caller sets its next phase. */
void cores_give_up(struct allocator *allocator, unsigned seat);

/* Makes the seat settle on these cores. False when another lull was quicker. */
bool cores_take(struct allocator *allocator, unsigned seat, const struct reservation *cores);

/* At the end of a settling seat's window: grants its cores or better ones, or else begins another
 * window and returns false. */
bool cores_settle(struct allocator *allocator, unsigned seat, struct grant *grant);

/* Notes in every open window where this run's tests are. Call after any of them starts or moves. */
void cores_note_own_load(struct allocator *allocator);

#endif
