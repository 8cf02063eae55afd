#include "pool/usage.h"

#include "base/clock.h"
#include "base/file.h"
#include "kernel/proc.h"

#include <dirent.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
	NAMED_LIMIT = 3,
	DEPTH_LIMIT = 256, /* a table that is read over time may hold a loop of parents */
};

#define NAMED_LEAST_CPUS 0.05

static void read_process(struct usage_table *table, pid_t pid, const cpu_set_t *cpus)
{
	struct task_stat stat;

	if (!process_read_stat(pid, &stat))
		return;
	struct usage_process *process = APPEND(table->items, table->count);

	*process = (struct usage_process){pid, stat.parent, .running = stat.state == 'R',
					  .near = CPU_ISSET((size_t)stat.cpu, cpus),
					  .cpu_s = (double)stat.cpu_ticks /
						   (double)sysconf(_SC_CLK_TCK)};
	snprintf(process->name, sizeof(process->name), "%.15s", stat.name);
}

static int compare_pids(const void *a, const void *b)
{
	return ((const struct usage_process *)a)->pid - ((const struct usage_process *)b)->pid;
}

static void read_table(struct usage_table *table, const cpu_set_t *cpus)
{
	DIR *folder = opendir("/proc");

	if (!folder)
		return;
	for (struct dirent *entry; (entry = readdir(folder));)
		if (entry->d_name[0] >= '1' && entry->d_name[0] <= '9')
			read_process(table, (pid_t)strtol(entry->d_name, NULL, 10), cpus);
	closedir(folder);
	if (table->count)
		qsort(table->items, table->count, sizeof(*table->items), compare_pids);
}

void usage_read(struct usage_mark *mark, struct usage_table *table, const cpu_set_t *cpus,
		const struct quota *quota)
{
	struct machine_reading reading;

	if (table)
		read_table(table, cpus);
	machine_read(&reading, quota);
	struct cpu_times times = machine_sum(&reading, cpus);
	bool known = times.idle_ns || times.busy_ns; /* a sandbox may give zeroes */

	*mark = (struct usage_mark){
		.at_s = seconds_of(reading.at_ns),
		.idle_s = known ? seconds_of(times.idle_ns) : NAN,
		.stolen_s = known ? seconds_of(times.steal_ns) : NAN,
		.throttled_s = reading.throttled_ns >= 0 ? seconds_of(reading.throttled_ns) : NAN,
		.own_s = table ? usage_mark_own(table, getpid()) : seconds_of(reading.own_cpu_ns),
	};
}

static struct usage_process *find(const struct usage_table *table, pid_t pid)
{
	return table->count ? bsearch(&(struct usage_process){.pid = pid}, table->items,
				      table->count, sizeof(*table->items), compare_pids)
			    : NULL;
}

double usage_mark_own(struct usage_table *table, pid_t root)
{
	double own_s = 0;

	for (size_t i = 0; i < table->count; i++) {
		const struct usage_process *above = &table->items[i];

		for (int depth = 0; above && above->pid != root && depth < DEPTH_LIMIT; depth++)
			above = find(table, above->parent);
		table->items[i].own = above && above->pid == root;
		own_s += table->items[i].own ? table->items[i].cpu_s : 0;
	}
	return own_s;
}

struct programs {
	struct usage_program *items;
	size_t count;
};

static struct usage_program *program_named(struct programs *programs, const char *name)
{
	for (size_t i = 0; i < programs->count; i++)
		if (strcmp(programs->items[i].name, name) == 0)
			return &programs->items[i];

	struct usage_program *program = APPEND(programs->items, programs->count);

	snprintf(program->name, sizeof(program->name), "%s", name);
	return program;
}

static int compare_busiest_first(const void *left, const void *right)
{
	const struct usage_program *a = left, *b = right;

	return a->cpu_s != b->cpu_s ? (a->cpu_s < b->cpu_s ? 1 : -1) : strcmp(a->name, b->name);
}

static void rank(struct programs *programs)
{
	if (programs->count)
		qsort(programs->items, programs->count, sizeof(*programs->items),
		      compare_busiest_first);
}

/* A process that has ended gave all its time to the one that reaped it, which is not new use. */
static void pass_on_times(struct usage_table *before, const struct usage_table *after)
{
	for (size_t i = 0; i < before->count; i++) {
		struct usage_process *heir = &before->items[i];

		for (int depth = 0; heir && !find(after, heir->pid) && depth < DEPTH_LIMIT; depth++)
			heir = find(before, heir->parent);
		if (heir && heir != &before->items[i])
			heir->cpu_s += before->items[i].cpu_s;
	}
}

void usage_blame(struct usage_mark *mark, struct usage_table *before,
		 const struct usage_table *after, double span_s)
{
	struct programs programs = {0};

	pass_on_times(before, after);
	for (size_t i = 0; i < after->count; i++) {
		const struct usage_process *now = &after->items[i], *then = find(before, now->pid);
		double used_s = now->cpu_s - (then ? then->cpu_s : 0);

		if (!before->count)
			used_s = now->running ? fmin(used_s, span_s) : 0;
		if (now->own || !now->near || used_s < 0.005)
			continue;
		struct usage_program *program = program_named(&programs, now->name);

		program->processes++;
		program->cpu_s += used_s;
	}
	rank(&programs);
	for (size_t i = 0; i < programs.count && i < COUNT_OF(mark->busiest); i++)
		mark->busiest[i] = programs.items[i];
	free(programs.items);
}

static void name_busiest(struct cpu_use *use, const struct usage_mark *first,
			 const struct usage_mark *last)
{
	struct programs programs = {0};

	for (const struct usage_mark *mark = first + 1; mark <= last; mark++) {
		for (size_t i = 0; i < COUNT_OF(mark->busiest) && mark->busiest[i].processes; i++) {
			struct usage_program *sum = program_named(&programs, mark->busiest[i].name);

			sum->processes = MAX(sum->processes, mark->busiest[i].processes);
			sum->cpu_s += mark->busiest[i].cpu_s;
		}
	}
	rank(&programs);
	for (size_t i = 0; i < programs.count && i < NAMED_LIMIT; i++) {
		const struct usage_program *program = &programs.items[i];

		if (program->cpu_s <
		    fmax(NAMED_LEAST_CPUS * use->span_s, programs.items->cpu_s / 20))
			break;
		strlist_adopt(&use->busiest,
			      program->processes > 1
				      ? xasprintf("%s x%u", program->name, program->processes)
				      : xstrdup(program->name));
	}
	free(programs.items);
}

/* NAN stays NAN. */
static double within(double value, double most)
{
	return value < 0 ? 0 : value > most ? most : round(value * 1e3) / 1e3;
}

/* The number of marks up to a moment. */
static size_t marks_until(const struct usage_mark *marks, size_t count, double at_s)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (marks[middle].at_s <= at_s)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

struct cpu_use usage_between(const struct usage_mark *marks, size_t count, unsigned cpus,
			     double start_s, double end_s)
{
	const struct usage_mark *first = &marks[MAX(marks_until(marks, count, start_s), 1) - 1];
	const struct usage_mark *last = &marks[MIN(marks_until(marks, count, end_s), count - 1)];

	while (first > marks && last->at_s - first->at_s < USAGE_LEAST_SPAN_S)
		first--;

	struct cpu_use use = {.cpus = cpus, .span_s = last->at_s - first->at_s};
	double span_s = use.span_s >= USAGE_LEAST_SPAN_S ? use.span_s : NAN;
	double idle_cpus = (last->idle_s - first->idle_s) / span_s;

	use.own_cpus = within((last->own_s - first->own_s) / span_s, cpus);
	use.stolen_cpus = within((last->stolen_s - first->stolen_s) / span_s, cpus);
	use.throttled_cpus = within((last->throttled_s - first->throttled_s) / span_s, cpus);
	use.foreign_cpus = within(cpus - idle_cpus - use.stolen_cpus - use.own_cpus, cpus);
	if (!(use.foreign_cpus < NAMED_LEAST_CPUS))
		name_busiest(&use, first, last);
	return use;
}
