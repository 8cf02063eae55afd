#include "schedule/confine.h"

#include "base/mem.h"
#include "exec/tree.h"

#include <stdlib.h>

/* A child that is being forked during one pass keeps the old CPUs, and is met in the next. */
enum {
	PASS_LIMIT = 3
};

/* A thread that chose CPUs of its own. */
struct pinned {
	pid_t thread;
	cpu_set_t chosen, given;
};

struct pass {
	pid_t worker;
	const struct confinement *before;
	struct confinement after;
	bool first, moved;
};

/* The CPUs that a thread chose for itself, or NULL when it just inherited the worker's. */
static const cpu_set_t *choice_of(const struct pass *pass, pid_t thread, const cpu_set_t *current)
{
	for (size_t i = 0; i < pass->before->pinned_count; i++) {
		const struct pinned *known = &pass->before->pinned[i];

		if (known->thread == thread && CPU_EQUAL(&known->given, current))
			return &known->chosen;
	}
	bool inherited = CPU_EQUAL(current, &pass->before->cpus) ||
			 (!pass->first && CPU_EQUAL(current, &pass->after.cpus));

	return inherited || thread == pass->worker ? NULL : current;
}

static void move_thread(pid_t process, pid_t thread, void *context)
{
	struct pass *pass = context;
	cpu_set_t current, given = pass->after.cpus;

	(void)process;
	if (sched_getaffinity(thread, sizeof(current), &current) < 0)
		return;
	const cpu_set_t *chosen = choice_of(pass, thread, &current);

	if (chosen && cpus_overlap(chosen, &given))
		CPU_AND(&given, &given, chosen);
	if (chosen)
		*APPEND(pass->after.pinned, pass->after.pinned_count) =
			(struct pinned){thread, *chosen, given};
	if (!CPU_EQUAL(&current, &given) && sched_setaffinity(thread, sizeof(given), &given) == 0)
		pass->moved = true;
}

void confine_worker(struct confinement *confinement, pid_t worker, const cpu_set_t *cpus)
{
	if (!CPU_EQUAL(&confinement->cpus, cpus))
		sched_setaffinity(worker, sizeof(*cpus), cpus);
	confinement->cpus = *cpus;
}

void confine_tree(struct confinement *confinement, pid_t worker, const cpu_set_t *cpus)
{
	for (int i = 0; i < PASS_LIMIT; i++) {
		struct pass pass = {.worker = worker,
				    .before = confinement,
				    .after.cpus = *cpus,
				    .first = i == 0};

		tree_visit(worker, move_thread, &pass);
		free(confinement->pinned);
		confinement->pinned = pass.after.pinned;
		confinement->pinned_count = pass.after.pinned_count;
		if (!pass.moved)
			break;
	}
	confinement->cpus = *cpus;
}

void confinement_clear(struct confinement *confinement)
{
	free(confinement->pinned);
	*confinement = (struct confinement){0};
}
