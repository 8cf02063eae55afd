#include "schedule/peers.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "kernel/proc.h"
#include "schedule/marks.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	CORES_WAIT_S = 60,
	LOCKS_WAIT_S = 600,
	LONGEST_WAIT_S = 1000000,
};

int peers_open(struct peers *peers, const cpu_set_t *usable, struct error *err)
{
	const char *folder = getenv("LULL_LOCK_DIR"), *wait = getenv("LULL_LOCK_WAIT");
	bool chosen = folder && *folder;
	long wait_s;

	*peers = (struct peers){
		.folder_fd = open(chosen ? folder : "/sys/devices/system/cpu",
				  O_RDONLY | O_DIRECTORY | O_CLOEXEC),
		.queue_key = marks_key(usable, sizeof(*usable)),
		.cores_wait_ns = CORES_WAIT_S * NS_PER_S,
		.locks_wait_ns = LOCKS_WAIT_S * NS_PER_S,
	};
	if (chosen && peers->folder_fd < 0)
		return error_errno(err, "LULL_LOCK_DIR must name a readable folder: %s", folder);
	if (!wait || !*wait)
		return 0;
	if (!text_to_long(wait, 0, LONGEST_WAIT_S, &wait_s))
		return error_set(err, "LULL_LOCK_WAIT must be whole seconds from 0 to %d, not '%s'",
				 LONGEST_WAIT_S, wait);
	peers->cores_wait_ns = peers->locks_wait_ns = wait_s * NS_PER_S;
	return 0;
}

static pid_t parent_of(pid_t process)
{
	struct task_stat stat;

	return task_read_stat(process, &stat) ? stat.parent : 0;
}

static bool marked_for_ancestor(const struct peers *peers, uint32_t row)
{
	for (size_t i = 0; i < peers->ancestor_count; i++)
		if (marks_has(peers->folder_fd, row, peers->ancestors[i]))
			return true;
	return false;
}

static void learn_ancestors(struct peers *peers)
{
	if (peers->ancestors_known)
		return;
	peers->ancestors_known = true;
	for (pid_t process = getppid(); process > 1; process = parent_of(process))
		*APPEND(peers->ancestors, peers->ancestor_count) = process;
	peers->inside_reservation = marked_for_ancestor(peers, ROW_HOLDERS);
}

static void mark_ancestors(struct peers *peers, uint32_t row, bool marked)
{
	learn_ancestors(peers);
	for (size_t i = 0; i < peers->ancestor_count; i++)
		marks_set(peers->folder_fd, row, peers->ancestors[i], marked);
}

static void collect_cpus(int folder_fd, struct columns range, cpu_set_t *cpus)
{
	struct columns found = range;

	if (!marks_find(folder_fd, ROW_CPUS, &found))
		return;
	for (int64_t cpu = found.start; cpu < found.end; cpu++)
		CPU_SET(cpu, cpus);
	collect_cpus(folder_fd, (struct columns){range.start, found.start}, cpus);
	collect_cpus(folder_fd, (struct columns){found.end, range.end}, cpus);
}

cpu_set_t peers_reserved(struct peers *peers)
{
	cpu_set_t cpus = {0};

	collect_cpus(peers->folder_fd, (struct columns){0, CPU_SETSIZE}, &cpus);
	if (CPU_COUNT(&cpus))
		learn_ancestors(peers);
	if (peers->inside_reservation)
		CPU_ZERO(&cpus);
	CPU_AND(&peers->stuck_cpus, &peers->stuck_cpus, &cpus);
	cpus_remove(&cpus, &peers->stuck_cpus);
	return cpus;
}

static int64_t ticket_at(int64_t ns)
{
	return COLUMN_FIRST_TICKET + (ns > 0 ? ns / NS_PER_MS : 0);
}

/* A ticket older than the longest wait belongs to a process that has been stopped. */
static bool someone_is_ahead(const struct peers *peers, uint32_t key, const struct request *request,
			     int64_t now_ns, int64_t wait_ns)
{
	struct columns earlier = {ticket_at(now_ns - wait_ns),
				  ticket_at(request->since_ns ? request->since_ns : now_ns)};

	return marks_find(peers->folder_fd, key, &earlier);
}

bool peers_is_next(const struct peers *peers, const struct request *request, int64_t now_ns)
{
	return peers->inside_reservation ||
	       !someone_is_ahead(peers, peers->queue_key, request, now_ns, peers->cores_wait_ns);
}

void peers_leave_line(struct peers *peers)
{
	if (peers->queued_ns)
		marks_set(peers->folder_fd, peers->queue_key, ticket_at(peers->queued_ns), false);
	peers->queued_ns = 0;
}

bool peers_await_cores(struct peers *peers, struct request *request, int64_t now_ns)
{
	if (!request->since_ns)
		request->since_ns = now_ns;
	if (peers->queued_ns != request->since_ns) {
		peers_leave_line(peers);
		peers->queued_ns = request->since_ns;
		marks_set(peers->folder_fd, peers->queue_key, ticket_at(request->since_ns), true);
	}
	if (now_ns - request->since_ns < peers->cores_wait_ns)
		return false;
	cpu_set_t in_the_way = peers_reserved(peers);

	cpus_add(&peers->stuck_cpus, &in_the_way);
	request->overdue |= CPU_COUNT(&in_the_way) > 0;
	return CPU_COUNT(&in_the_way) > 0;
}

/* Marks or unmarks the CPUs of `cpus` that are not in `except`. */
static void mark_cpus(const struct peers *peers, const cpu_set_t *cpus, const cpu_set_t *except,
		      bool marked)
{
	for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, cpus) && !CPU_ISSET(cpu, except))
			marks_set(peers->folder_fd, ROW_CPUS, cpu, marked);
}

bool peers_trade_cores(struct peers *peers, pid_t worker, const cpu_set_t *held,
		       const cpu_set_t *wanted)
{
	if (!peers->announced)
		mark_ancestors(peers, ROW_NESTS, true);
	peers->announced = true;

	mark_cpus(peers, wanted, held, true);
	cpu_set_t foreign = peers_reserved(peers);

	if (cpus_overlap(wanted, &foreign)) {
		mark_cpus(peers, wanted, held, false);
		return false;
	}
	mark_cpus(peers, held, wanted, false);
	marks_set(peers->folder_fd, ROW_HOLDERS, worker, CPU_COUNT(wanted) > 0);
	return true;
}

/* Whether the key has outlasted a wait, and has been held at every poll since. */
static bool is_stuck(struct peers *peers, uint32_t key, bool held)
{
	for (size_t i = 0; i < peers->stuck_count; i++) {
		if (peers->stuck_keys[i] != key)
			continue;
		if (!held)
			peers->stuck_keys[i] = peers->stuck_keys[--peers->stuck_count];
		return held;
	}
	return false;
}

static bool may_have_lock(struct peers *peers, struct request *request, uint32_t key,
			  int64_t now_ns)
{
	bool held = marks_has(peers->folder_fd, key, 0), stuck = is_stuck(peers, key, held);

	if (!held)
		return !someone_is_ahead(peers, key, request, now_ns, peers->locks_wait_ns);
	learn_ancestors(peers);
	if (marked_for_ancestor(peers, key))
		return true;
	if (!stuck && now_ns - request->since_ns < peers->locks_wait_ns)
		return false;
	if (!stuck)
		*APPEND(peers->stuck_keys, peers->stuck_count) = key;
	request->overdue = true;
	return false;
}

static bool may_have_locks(struct peers *peers, struct request *request, const uint32_t *keys,
			   size_t count, int64_t now_ns)
{
	request->overdue = false;
	for (size_t i = 0; i < count; i++)
		if (!may_have_lock(peers, request, keys[i], now_ns))
			return false;
	return true;
}

static void mark_keys(const struct peers *peers, const uint32_t *keys, size_t count, int64_t column,
		      bool marked)
{
	for (size_t i = 0; i < count; i++)
		marks_set(peers->folder_fd, keys[i], column, marked);
}

bool peers_take_locks(struct peers *peers, struct request *request, const uint32_t *keys,
		      size_t count, int64_t now_ns)
{
	if (!request->since_ns)
		request->since_ns = now_ns;
	/* Looking first keeps those who wait from showing as holders. */
	bool taken = may_have_locks(peers, request, keys, count, now_ns);

	if (taken) {
		mark_keys(peers, keys, count, 0, true);
		taken = may_have_locks(peers, request, keys, count, now_ns);
		mark_keys(peers, keys, count, taken ? request->worker : 0, taken);
	}
	mark_keys(peers, keys, count, ticket_at(request->since_ns), !taken && !request->overdue);
	return taken;
}

void peers_drop_locks(struct peers *peers, const struct request *request, const uint32_t *keys,
		      size_t count)
{
	mark_keys(peers, keys, count, 0, false);
	mark_keys(peers, keys, count, request->worker, false);
	mark_keys(peers, keys, count, ticket_at(request->since_ns), false);
}

bool peers_nested_in(const struct peers *peers, pid_t worker)
{
	return marks_has(peers->folder_fd, ROW_NESTS, worker);
}

void peers_set_stalled(struct peers *peers, bool stalled)
{
	if (peers->stalled != stalled)
		mark_ancestors(peers, ROW_STALLS, stalled);
	peers->stalled = stalled;
}

bool peers_stalled_in(const struct peers *peers, pid_t worker)
{
	return marks_has(peers->folder_fd, ROW_STALLS, worker);
}

void peers_close(struct peers *peers)
{
	fd_close(&peers->folder_fd);
	free(peers->ancestors);
	free(peers->stuck_keys);
	*peers = (struct peers){.folder_fd = -1};
}
