/* Shares cores and LOCK names with the other lull processes on this host.
 *
 * Waiters are served in order of arrival. A wait is bounded; what outlasted one is not waited for
 * again until it is seen free. What an enclosing test holds counts as this process's own. */
#ifndef SCHEDULE_PEERS_H
#define SCHEDULE_PEERS_H

#include "base/error.h"
#include "schedule/cpus.h"

#include <stdint.h>
#include <sys/types.h>

struct peers {
	int folder_fd;      /* a forked child must close it, or the marks outlive this process */
	uint32_t queue_key; /* processes that have the same CPUs wait in one line */
	int64_t cores_wait_ns, locks_wait_ns;
	pid_t *ancestors; /* read on demand */
	size_t ancestor_count;
	bool ancestors_known, inside_reservation, announced, stalled;
	int64_t queued_ns; /* the ticket for cores, or 0 */
	cpu_set_t stuck_cpus;
	uint32_t *stuck_keys;
	size_t stuck_count;
};

/* One worker's attempts to get something. Zero `since_ns` before the first. */
struct request {
	pid_t worker;
	int64_t since_ns;
	bool overdue; /* the wait ran out: cores are then taken anyway, and locks are refused */
};

/* Reads LULL_LOCK_DIR and LULL_LOCK_WAIT, and fails only when one of them is wrong. */
int peers_open(struct peers *peers, const cpu_set_t *usable, struct error *err);

/* The CPUs to keep off. */
cpu_set_t peers_reserved(struct peers *peers);

/* Joins or stays in the line for cores. True when the wait has just run out, after which
 * peers_reserved leaves out what is in the way. */
bool peers_await_cores(struct peers *peers, struct request *request, int64_t now_ns);
void peers_leave_line(struct peers *peers);

/* Whether nobody has been in the line for longer. */
bool peers_is_next(const struct peers *peers, const struct request *request, int64_t now_ns);

/* Exchanges the worker's CPUs for others; either set may be empty. False, with nothing changed,
 * when another lull has one of them. */
bool peers_trade_cores(struct peers *peers, pid_t worker, const cpu_set_t *held,
		       const cpu_set_t *wanted);

/* Takes all the keys, or joins the line for each, or finds the request overdue. */
bool peers_take_locks(struct peers *peers, struct request *request, const uint32_t *keys,
		      size_t count, int64_t now_ns);
/* Gives up the keys, or the places in line for them. */
void peers_drop_locks(struct peers *peers, const struct request *request, const uint32_t *keys,
		      size_t count);

/* Whether the worker's test runs a lull that reserves cores, and so places its own processes. */
bool peers_nested_in(const struct peers *peers, pid_t worker);

/* Tells the enclosing runs whether this one does nothing but wait for locks. The holder may be one
 * of their tests, which in turn waits for the enclosing test to end. */
void peers_set_stalled(struct peers *peers, bool stalled);
bool peers_stalled_in(const struct peers *peers, pid_t worker);

void peers_close(struct peers *peers);

#endif
