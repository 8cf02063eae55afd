#include "schedule/scheduler.h"

#include "base/file.h"
#include "schedule/board.h"
#include "schedule/cores.h"
#include "schedule/jobserver.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* How often to look at what other lull processes hold. */
#define LOOK_NS (25 * NS_PER_MS)

struct scheduler {
	struct scheduler_options options;
	struct floor floor;
	struct jobserver jobserver;
	int64_t courtesy_ns; /* what is left for keeping tests back while others have every CPU */

	/* Of this turn of the loop. */
	enum move move;
	bool wants_token, keeps_back;
	int64_t look_ns; /* when to ask the other lull processes again */
};

struct scheduler *scheduler_new(const struct scheduler_options *options, struct error *err)
{
	struct scheduler *scheduler = xcalloc(1, sizeof(*scheduler));
	struct floor *floor = &scheduler->floor;
	struct outlook *outlook = &floor->outlook;

	scheduler->options = *options;
	scheduler->courtesy_ns = floor->patience.left_ns = options->max_wait_ns;
	jobserver_connect(&scheduler->jobserver, getenv("MAKEFLAGS"));
	cpus_usable(&outlook->usable);
	floor->own_process.cpus = outlook->usable;
	quota_find(&floor->quota);
	if (floor->quota.cpus > 0)
		outlook->quota_cpus = (unsigned)fmax(1, fmin(floor->quota.cpus, CPU_SETSIZE));
	outlook->jobs = options->jobs ? options->jobs
				      : topology_default_jobs(&outlook->usable, floor->quota.cpus);
	if (peers_open(&floor->peers, &outlook->usable, err) < 0) {
		scheduler_free(scheduler);
		return NULL;
	}
	return scheduler;
}

unsigned scheduler_jobs(const struct scheduler *scheduler)
{
	return scheduler->floor.outlook.jobs;
}

unsigned scheduler_core_count(struct scheduler *scheduler)
{
	struct outlook *outlook = &scheduler->floor.outlook;

	if (!outlook->topology.core_count)
		topology_load(&outlook->topology, &outlook->usable);
	return topology_largest_kind(&outlook->topology);
}

void scheduler_seat(struct scheduler *scheduler, unsigned seat, pid_t worker)
{
	struct floor *floor = &scheduler->floor;
	unsigned count = floor->outlook.seat_count;

	if (seat == count) {
		(void)APPEND(floor->occupants, count);
		(void)APPEND(floor->outlook.seats, floor->outlook.seat_count);
	}
	confinement_clear(&floor->occupants[seat].confinement);
	floor->occupants[seat] =
		(struct occupant){.worker = worker, .confinement.cpus = floor->own_process.cpus};
}

void scheduler_disown(struct scheduler *scheduler)
{
	fd_close(&scheduler->floor.peers.board);
}

static void answer(const struct scheduler *scheduler, unsigned seat, enum reply reply,
		   const struct grant *grant)
{
	scheduler->options.answer(scheduler->options.context, seat, reply,
				  grant ? grant : &(struct grant){0});
}

static bool get_token(struct scheduler *scheduler)
{
	unsigned active = admission_census(&scheduler->floor.outlook).active;

	scheduler->wants_token = !jobserver_cover(&scheduler->jobserver, active + 1);
	return !scheduler->wants_token;
}

/* Two processes that backed off from the same thing must not meet again. */
static int64_t next_look_ns(const struct scheduler *scheduler)
{
	return scheduler->floor.outlook.now_ns + LOOK_NS + getpid() % 64 * (NS_PER_MS / 16);
}

static void serve_locks(struct scheduler *scheduler, unsigned number)
{
	struct floor *floor = &scheduler->floor;
	struct seat *seat = &floor->outlook.seats[number];

	if (!peers_take_locks(&floor->peers, &floor->occupants[number].for_locks, seat->locks,
			      seat->lock_count, floor->outlook.now_ns)) {
		seat->retry_ns = next_look_ns(scheduler);
		return;
	}
	cores_share(floor, number);
	answer(scheduler, number, REPLY_GRANTED, NULL);
}

/* Returns whether there is a new situation to decide on. */
static bool serve_cores(struct scheduler *scheduler, const struct decision *decision)
{
	struct floor *floor = &scheduler->floor;
	struct claim *claim = &floor->occupants[decision->seat].for_cores;
	int64_t now_ns = floor->outlook.now_ns;
	bool turn = peers_is_turn(&floor->peers, claim, now_ns);

	if (decision->move == MOVE_SERVE && turn &&
	    cores_take(floor, decision->seat, &decision->cores))
		return true;
	if (peers_await_cores(&floor->peers, claim, now_ns)) {
		floor->outlook.foreign = peers_reserved(&floor->peers);
		return true;
	}
	/* Each look may land on a core that is being measured on. */
	scheduler->look_ns = next_look_ns(scheduler) + (turn ? 0 : 2 * LOOK_NS);
	return false;
}

/* Serves requests until the first that must wait, and returns what that means for new tests. */
static enum move serve_requests(struct scheduler *scheduler)
{
	const struct outlook *outlook = &scheduler->floor.outlook;

	for (;;) {
		struct decision decision = admission_decide(outlook);

		if (decision.move == MOVE_START || decision.move == MOVE_HOLD)
			return decision.move;
		if (!get_token(scheduler))
			return MOVE_HOLD;
		if (outlook->seats[decision.seat].phase == PHASE_WANTS_LOCKS)
			serve_locks(scheduler, decision.seat);
		else if (!serve_cores(scheduler, &decision))
			return MOVE_DEFER;
	}
}

/* Worth asking only while a test that has a lock waits for cores or a slot. */
static void find_stalled_tests(struct floor *floor)
{
	struct seat *seats = floor->outlook.seats;
	bool matters = false;

	for (unsigned i = 0; i < floor->outlook.seat_count; i++)
		matters |= seats[i].phase == PHASE_WANTS_CORES && seats[i].lock_count;
	for (unsigned i = 0; i < floor->outlook.seat_count; i++)
		seats[i].stalled = matters && seats[i].phase == PHASE_ORDINARY &&
				   peers_stalled_in(&floor->peers, floor->occupants[i].worker);
}

static bool only_waits_for_locks(const struct outlook *outlook)
{
	for (unsigned i = 0; i < outlook->seat_count; i++)
		if (outlook->seats[i].retry_ns > outlook->now_ns)
			return !admission_census(outlook).active;
	return false;
}

void scheduler_serve(struct scheduler *scheduler)
{
	struct floor *floor = &scheduler->floor;
	struct outlook *outlook = &floor->outlook;
	int64_t now_ns = clock_now_ns();
	struct grant grant;

	if (scheduler->keeps_back)
		scheduler->courtesy_ns -= now_ns - outlook->now_ns;
	scheduler->wants_token = scheduler->keeps_back = false;
	scheduler->look_ns = NO_DEADLINE;
	outlook->now_ns = now_ns;
	outlook->foreign = peers_reserved(&floor->peers);
	find_stalled_tests(floor);

	for (unsigned i = 0; i < outlook->seat_count; i++)
		if (outlook->seats[i].phase == PHASE_SETTLING &&
		    floor->occupants[i].window_end_ns <= now_ns && cores_settle(floor, i, &grant))
			answer(scheduler, i, REPLY_GRANTED, &grant);
	scheduler->move = serve_requests(scheduler);
	if (scheduler->move != MOVE_DEFER)
		peers_leave_line(&floor->peers);
	cores_rearrange(floor);
	cores_note_own_load(floor);
}

/* Whether a new test would have to run on cores that another lull has reserved. */
static bool would_intrude(const struct scheduler *scheduler)
{
	return scheduler->courtesy_ns > 0 &&
	       cpus_overlap(&scheduler->floor.shared, &scheduler->floor.outlook.foreign);
}

bool scheduler_has_slot(struct scheduler *scheduler)
{
	const struct outlook *outlook = &scheduler->floor.outlook;

	if (scheduler->move != MOVE_START || admission_census(outlook).active >= outlook->jobs)
		return false;
	scheduler->keeps_back = would_intrude(scheduler);
	return !scheduler->keeps_back && get_token(scheduler);
}

/* When the seat needs attention although nothing has happened. */
static int64_t due_ns(const struct floor *floor, unsigned number)
{
	const struct seat *seat = &floor->outlook.seats[number];
	int64_t eligible_ns = MAX(seat->ready_ns, seat->retry_ns);

	switch (seat->phase) {
	case PHASE_WANTS_LOCKS:
	case PHASE_WANTS_CORES:
		return eligible_ns > floor->outlook.now_ns ? eligible_ns : NO_DEADLINE;
	case PHASE_ORDINARY:
		return floor->outlook.now_ns + LOOK_NS;
	case PHASE_SETTLING:
		return floor->occupants[number].window_end_ns;
	default:
		return NO_DEADLINE;
	}
}

static const char *find_awaited(const struct scheduler *scheduler, int *waiter)
{
	const struct outlook *outlook = &scheduler->floor.outlook;

	for (*waiter = 0; *waiter < (int)outlook->seat_count; ++*waiter)
		if (outlook->seats[*waiter].phase == PHASE_WANTS_LOCKS &&
		    outlook->seats[*waiter].retry_ns > outlook->now_ns)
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
	const struct outlook *outlook = &scheduler->floor.outlook;
	struct pause pause = {
		.until_ns = scheduler->keeps_back ? next_look_ns(scheduler) : scheduler->look_ns,
		.fd = scheduler->wants_token ? scheduler->jobserver.read_fd : -1,
		.uncontended = scheduler->move == MOVE_START && !would_intrude(scheduler),
	};

	pause.awaited = find_awaited(scheduler, &pause.waiter);
	jobserver_trim(&scheduler->jobserver, admission_census(outlook).active);
	peers_set_stalled(&scheduler->floor.peers, only_waits_for_locks(outlook));
	for (unsigned i = 0; i < outlook->seat_count; i++)
		pause.until_ns = MIN(pause.until_ns, due_ns(&scheduler->floor, i));
	return pause;
}

void scheduler_begin_test(struct scheduler *scheduler, unsigned seat)
{
	cores_share(&scheduler->floor, seat);
}

static void drop_locks(struct floor *floor, unsigned number)
{
	struct seat *seat = &floor->outlook.seats[number];
	struct occupant *occupant = &floor->occupants[number];

	peers_drop_locks(&floor->peers, &occupant->for_locks, seat->locks, seat->lock_count);
	occupant->for_locks = (struct claim){.worker = occupant->worker};
	free(seat->locks);
	seat->locks = NULL;
	seat->lock_count = 0;
}

void scheduler_want_locks(struct scheduler *scheduler, unsigned number, const char *names,
			  size_t length)
{
	struct seat *seat = &scheduler->floor.outlook.seats[number];

	cores_give_up(&scheduler->floor, number);
	drop_locks(&scheduler->floor, number);
	for (const char *name = names; name < names + length; name += strlen(name) + 1)
		*APPEND(seat->locks, seat->lock_count) = board_key(name, strlen(name));
	seat->phase = PHASE_WANTS_LOCKS;
	seat->ready_ns = clock_now_ns();
}

void scheduler_want_cores(struct scheduler *scheduler, unsigned number, const struct need *need)
{
	struct seat *seat = &scheduler->floor.outlook.seats[number];

	if (need->cpus > scheduler_core_count(scheduler) && need->cpus != CPUS_ALL) {
		cores_share(&scheduler->floor, number);
		answer(scheduler, number, REPLY_TOO_FEW, NULL);
		return;
	}
	cores_give_up(&scheduler->floor, number);
	scheduler->floor.occupants[number].for_cores.since_ns = 0;
	seat->phase = PHASE_WANTS_CORES;
	seat->need = *need;
	seat->ready_ns = clock_now_ns() + need->rest_ns;
}

void scheduler_release_cores(struct scheduler *scheduler, unsigned seat)
{
	cores_share(&scheduler->floor, seat);
}

void scheduler_end_test(struct scheduler *scheduler, unsigned seat, struct strlist *warnings)
{
	struct floor *floor = &scheduler->floor;
	struct occupant *occupant = &floor->occupants[seat];

	if (occupant->for_locks.overdue)
		strlist_add(warnings, "it ran while another lull had its LOCK, which was not given "
				      "up in time; LULL_LOCK_WAIT sets how long to wait");
	if (occupant->for_cores.overdue)
		strlist_add(warnings, "it ran on cores that another lull had reserved and did not "
				      "give up in time; LULL_LOCK_WAIT sets how long to wait");
	cores_give_up(floor, seat);
	drop_locks(floor, seat);
	occupant->for_cores = (struct claim){0};
	floor->outlook.seats[seat] = (struct seat){0};
}

void scheduler_free(struct scheduler *scheduler)
{
	if (!scheduler)
		return;
	struct floor *floor = &scheduler->floor;

	for (unsigned i = 0; i < floor->outlook.seat_count; i++) {
		free(floor->outlook.seats[i].locks);
		free(floor->occupants[i].window);
		confinement_clear(&floor->occupants[i].confinement);
	}
	free(floor->outlook.seats);
	free(floor->occupants);
	topology_clear(&floor->outlook.topology);
	confine_worker(&floor->own_process, 0, &floor->outlook.usable);
	peers_close(&floor->peers);
	jobserver_close(&scheduler->jobserver);
	free(scheduler);
}
