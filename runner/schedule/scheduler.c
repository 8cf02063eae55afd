#include "schedule/scheduler.h"

#include "base/file.h"
#include "schedule/cores.h"
#include "schedule/jobserver.h"
#include "schedule/marks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* How often to poll what other lull processes hold. */
#define POLL_NS (25 * NS_PER_MS)

struct scheduler {
	struct scheduler_options options;
	struct allocator allocator;
	struct jobserver jobserver;
	int64_t courtesy_ns; /* how much longer tests may wait while another lull has every CPU */

	/* Of this pass of the loop. */
	enum move move;
	bool wants_token, keeps_back;
	int64_t poll_ns; /* when to ask the other lull processes again */
};

struct scheduler *scheduler_new(const struct scheduler_options *options, struct error *err)
{
	struct scheduler *scheduler = xcalloc(1, sizeof(*scheduler));
	struct allocator *allocator = &scheduler->allocator;
	struct snapshot *snapshot = &allocator->snapshot;

	scheduler->options = *options;
	scheduler->courtesy_ns = allocator->patience.left_ns = options->max_wait_ns;
	jobserver_connect(&scheduler->jobserver, getenv("MAKEFLAGS"));
	cpus_usable(&snapshot->usable);
	allocator->own_process.cpus = snapshot->usable;
	quota_find(&allocator->quota);
	if (allocator->quota.cpus > 0)
		snapshot->quota_cpus = (unsigned)fmax(1, fmin(allocator->quota.cpus, CPU_SETSIZE));
	snapshot->jobs = options->jobs
				 ? options->jobs
				 : topology_default_jobs(&snapshot->usable, allocator->quota.cpus);
	if (peers_open(&allocator->peers, &snapshot->usable, err) < 0) {
		scheduler_free(scheduler);
		return NULL;
	}
	return scheduler;
}

unsigned scheduler_jobs(const struct scheduler *scheduler)
{
	return scheduler->allocator.snapshot.jobs;
}

unsigned scheduler_core_count(struct scheduler *scheduler)
{
	struct snapshot *snapshot = &scheduler->allocator.snapshot;

	if (!snapshot->topology.core_count)
		topology_load(&snapshot->topology, &snapshot->usable);
	return topology_largest_kind(&snapshot->topology);
}

void scheduler_seat(struct scheduler *scheduler, unsigned seat, pid_t worker)
{
	struct allocator *allocator = &scheduler->allocator;
	unsigned count = allocator->snapshot.seat_count;

	if (seat == count) {
		(void)APPEND(allocator->occupants, count);
		(void)APPEND(allocator->snapshot.seats, allocator->snapshot.seat_count);
	}
	confinement_clear(&allocator->occupants[seat].confinement);
	allocator->occupants[seat] = (struct occupant){
		.worker = worker, .confinement.cpus = allocator->own_process.cpus};
}

void scheduler_disown(struct scheduler *scheduler)
{
	fd_close(&scheduler->allocator.peers.folder_fd);
}

static void answer(const struct scheduler *scheduler, unsigned seat, enum reply reply,
		   const struct grant *grant)
{
	scheduler->options.answer(scheduler->options.context, seat, reply,
				  grant ? grant : &(struct grant){0});
}

static bool get_token(struct scheduler *scheduler)
{
	unsigned active = admission_census(&scheduler->allocator.snapshot).active;

	scheduler->wants_token = !jobserver_cover(&scheduler->jobserver, active + 1);
	return !scheduler->wants_token;
}

/* With jitter, so that two processes that backed off together do not collide again. */
static int64_t next_poll_ns(const struct scheduler *scheduler)
{
	return scheduler->allocator.snapshot.now_ns + POLL_NS + getpid() % 64 * (NS_PER_MS / 16);
}

static void serve_locks(struct scheduler *scheduler, unsigned number)
{
	struct allocator *allocator = &scheduler->allocator;
	struct seat *seat = &allocator->snapshot.seats[number];
	struct request *request = &allocator->occupants[number].for_locks;
	bool taken = peers_take_locks(&allocator->peers, request, seat->locks, seat->lock_count,
				      allocator->snapshot.now_ns);

	if (!taken && !request->overdue) {
		seat->retry_ns = next_poll_ns(scheduler);
		return;
	}
	cores_share(allocator, number);
	answer(scheduler, number, taken ? REPLY_GRANTED : REPLY_OVERDUE, NULL);
}

/* Returns whether there is a new situation to decide on. */
static bool serve_cores(struct scheduler *scheduler, const struct decision *decision)
{
	struct allocator *allocator = &scheduler->allocator;
	struct request *request = &allocator->occupants[decision->seat].for_cores;
	int64_t now_ns = allocator->snapshot.now_ns;
	bool is_next = peers_is_next(&allocator->peers, request, now_ns);

	if (decision->move == MOVE_SERVE && is_next &&
	    cores_take(allocator, decision->seat, &decision->cores))
		return true;
	if (peers_await_cores(&allocator->peers, request, now_ns)) {
		allocator->snapshot.foreign = peers_reserved(&allocator->peers);
		return true;
	}
	/* Each poll may land on a core that is being measured on. */
	scheduler->poll_ns = next_poll_ns(scheduler) + (is_next ? 0 : 2 * POLL_NS);
	return false;
}

/* Serves requests until the first that must wait, and returns what that means for new tests. */
static enum move serve_requests(struct scheduler *scheduler)
{
	const struct snapshot *snapshot = &scheduler->allocator.snapshot;

	for (;;) {
		struct decision decision = admission_decide(snapshot);

		if (decision.move == MOVE_START || decision.move == MOVE_HOLD)
			return decision.move;
		if (!get_token(scheduler))
			return MOVE_HOLD;
		if (snapshot->seats[decision.seat].phase == PHASE_WANTS_LOCKS)
			serve_locks(scheduler, decision.seat);
		else if (!serve_cores(scheduler, &decision))
			return MOVE_DEFER;
	}
}

/* Worth asking only while a test that has a lock waits for cores or a slot. */
static void find_stalled_tests(struct allocator *allocator)
{
	struct seat *seats = allocator->snapshot.seats;
	bool matters = false;

	for (unsigned i = 0; i < allocator->snapshot.seat_count; i++)
		matters |= seats[i].phase == PHASE_WANTS_CORES && seats[i].lock_count;
	for (unsigned i = 0; i < allocator->snapshot.seat_count; i++)
		seats[i].stalled =
			matters && seats[i].phase == PHASE_ORDINARY &&
			peers_stalled_in(&allocator->peers, allocator->occupants[i].worker);
}

static bool only_waits_for_locks(const struct snapshot *snapshot)
{
	for (unsigned i = 0; i < snapshot->seat_count; i++)
		if (snapshot->seats[i].retry_ns > snapshot->now_ns)
			return !admission_census(snapshot).active;
	return false;
}

void scheduler_serve(struct scheduler *scheduler)
{
	struct allocator *allocator = &scheduler->allocator;
	struct snapshot *snapshot = &allocator->snapshot;
	int64_t now_ns = clock_now_ns();
	struct grant grant;

	if (scheduler->keeps_back)
		scheduler->courtesy_ns -= now_ns - snapshot->now_ns;
	scheduler->wants_token = scheduler->keeps_back = false;
	scheduler->poll_ns = NO_DEADLINE;
	snapshot->now_ns = now_ns;
	snapshot->foreign = peers_reserved(&allocator->peers);
	find_stalled_tests(allocator);

	for (unsigned i = 0; i < snapshot->seat_count; i++)
		if (snapshot->seats[i].phase == PHASE_SETTLING &&
		    allocator->occupants[i].window_end_ns <= now_ns &&
		    cores_settle(allocator, i, &grant))
			answer(scheduler, i, REPLY_GRANTED, &grant);
	scheduler->move = serve_requests(scheduler);
	if (scheduler->move != MOVE_DEFER)
		peers_leave_line(&allocator->peers);
	cores_rearrange(allocator);
	cores_note_own_load(allocator);
}

/* Whether a new test would have to run on cores that another lull has reserved. */
static bool would_intrude(const struct scheduler *scheduler)
{
	return scheduler->courtesy_ns > 0 &&
	       cpus_overlap(&scheduler->allocator.shared, &scheduler->allocator.snapshot.foreign);
}

bool scheduler_has_slot(struct scheduler *scheduler)
{
	const struct snapshot *snapshot = &scheduler->allocator.snapshot;

	if (scheduler->move != MOVE_START || admission_census(snapshot).active >= snapshot->jobs)
		return false;
	scheduler->keeps_back = would_intrude(scheduler);
	return !scheduler->keeps_back && get_token(scheduler);
}

/* When the seat needs attention although nothing has happened. */
static int64_t due_ns(const struct allocator *allocator, unsigned number)
{
	const struct seat *seat = &allocator->snapshot.seats[number];
	int64_t eligible_ns = MAX(seat->ready_ns, seat->retry_ns);

	switch (seat->phase) {
	case PHASE_WANTS_LOCKS:
	case PHASE_WANTS_CORES:
		return eligible_ns > allocator->snapshot.now_ns ? eligible_ns : NO_DEADLINE;
	case PHASE_ORDINARY:
		return allocator->snapshot.now_ns + POLL_NS;
	case PHASE_SETTLING:
		return allocator->occupants[number].window_end_ns;
	default:
		return NO_DEADLINE;
	}
}

static const char *find_awaited(const struct scheduler *scheduler, int *waiter)
{
	const struct snapshot *snapshot = &scheduler->allocator.snapshot;

	for (*waiter = 0; *waiter < (int)snapshot->seat_count; ++*waiter)
		if (snapshot->seats[*waiter].phase == PHASE_WANTS_LOCKS &&
		    snapshot->seats[*waiter].retry_ns > snapshot->now_ns)
			return "a LOCK that another lull has, perhaps a suspended one; "
			       "LULL_LOCK_WAIT sets how long";
	*waiter = -1;
	if (scheduler->move == MOVE_DEFER)
		return "cores that another lull has reserved, perhaps a suspended one; "
		       "LULL_LOCK_WAIT sets how long";
	if (scheduler->keeps_back)
		return "another lull, which has reserved every CPU; --max-wait sets how long";
	return NULL;
}

struct pause scheduler_pause(struct scheduler *scheduler)
{
	const struct snapshot *snapshot = &scheduler->allocator.snapshot;
	struct pause pause = {
		.until_ns = scheduler->keeps_back ? next_poll_ns(scheduler) : scheduler->poll_ns,
		.fd = scheduler->wants_token ? scheduler->jobserver.read_fd : -1,
		.uncontended = scheduler->move == MOVE_START && !would_intrude(scheduler),
	};

	pause.awaited = find_awaited(scheduler, &pause.waiter);
	jobserver_trim(&scheduler->jobserver, admission_census(snapshot).active);
	peers_set_stalled(&scheduler->allocator.peers, only_waits_for_locks(snapshot));
	for (unsigned i = 0; i < snapshot->seat_count; i++)
		pause.until_ns = MIN(pause.until_ns, due_ns(&scheduler->allocator, i));
	return pause;
}

void scheduler_share_cpus(struct scheduler *scheduler, unsigned seat)
{
	cores_share(&scheduler->allocator, seat);
}

static void drop_locks(struct allocator *allocator, unsigned number)
{
	struct seat *seat = &allocator->snapshot.seats[number];
	struct occupant *occupant = &allocator->occupants[number];

	peers_drop_locks(&allocator->peers, &occupant->for_locks, seat->locks, seat->lock_count);
	occupant->for_locks = (struct request){.worker = occupant->worker};
	free(seat->locks);
	seat->locks = NULL;
	seat->lock_count = 0;
}

void scheduler_want_locks(struct scheduler *scheduler, unsigned number, const char *names,
			  size_t length)
{
	struct seat *seat = &scheduler->allocator.snapshot.seats[number];

	cores_give_up(&scheduler->allocator, number);
	drop_locks(&scheduler->allocator, number);
	for (const char *name = names; name < names + length; name += strlen(name) + 1)
		*APPEND(seat->locks, seat->lock_count) = marks_key(name, strlen(name));
	seat->phase = PHASE_WANTS_LOCKS;
	seat->ready_ns = clock_now_ns();
}

void scheduler_want_cores(struct scheduler *scheduler, unsigned number, const struct need *need)
{
	struct seat *seat = &scheduler->allocator.snapshot.seats[number];

	if (need->cpus > scheduler_core_count(scheduler) && need->cpus != CPUS_ALL) {
		cores_share(&scheduler->allocator, number);
		answer(scheduler, number, REPLY_TOO_FEW, NULL);
		return;
	}
	cores_give_up(&scheduler->allocator, number);
	scheduler->allocator.occupants[number].for_cores.since_ns = 0;
	seat->phase = PHASE_WANTS_CORES;
	seat->need = *need;
	seat->ready_ns = clock_now_ns() + need->rest_ns;
}

void scheduler_end_test(struct scheduler *scheduler, unsigned seat, struct strlist *warnings)
{
	struct allocator *allocator = &scheduler->allocator;
	struct occupant *occupant = &allocator->occupants[seat];

	if (occupant->for_cores.overdue)
		strlist_add(warnings, "it ran on cores that another lull had reserved and did not "
				      "give up in time; LULL_LOCK_WAIT sets how long to wait");
	cores_give_up(allocator, seat);
	drop_locks(allocator, seat);
	occupant->for_cores = (struct request){0};
	allocator->snapshot.seats[seat] = (struct seat){0};
}

void scheduler_free(struct scheduler *scheduler)
{
	if (!scheduler)
		return;
	struct allocator *allocator = &scheduler->allocator;

	for (unsigned i = 0; i < allocator->snapshot.seat_count; i++) {
		free(allocator->snapshot.seats[i].locks);
		free(allocator->occupants[i].window);
		confinement_clear(&allocator->occupants[i].confinement);
	}
	free(allocator->snapshot.seats);
	free(allocator->occupants);
	topology_clear(&allocator->snapshot.topology);
	confine_worker(&allocator->own_process, 0, &allocator->snapshot.usable);
	peers_close(&allocator->peers);
	jobserver_close(&scheduler->jobserver);
	free(scheduler);
}
