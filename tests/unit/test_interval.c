/* The corrected clock's model, on simulated threads whose time on an idle machine is known. */
#include "testing.h"

#include "base/clock.h"
#include "clock/constants.h"
#include "clock/interval.h"

#include <stdlib.h>
#include <sys/param.h>

#define STEP_NS (50 * NS_PER_US)
#define TICK_STEPS 80

enum {
	THREADS = 3,
	JOBS = 14,
};

enum job_kind {
	JOB_WORK,
	JOB_SLEEP,
	JOB_OUTSIDE,
};

/* A thread does its jobs in order, each once an earlier one of any thread is done. */
struct job {
	enum job_kind kind;
	int thread, after; /* -1 for none */
	int steps;
	bool is_done;
};

enum state {
	WANTS_CPU,
	AWAITS_JOB,
	SLEEPS,
	IS_OUTSIDE,
};

struct thread {
	enum state state;
	int job, steps_left; /* the job has begun unless this is -1 */
	int held_steps;      /* for which other load keeps it from a CPU */
	int64_t pending_ns, deadline_ns;
	struct task_times exact, shown; /* the second is as another process sees it */
};

struct world {
	struct clock_page *page;
	struct job jobs[JOBS];
	struct thread threads[THREADS];
	int64_t real_ns;
	uint64_t seed;
	unsigned load_percent; /* the chance in each step that a thread loses its CPU */
};

static int64_t idle_time_ns(const struct job *jobs)
{
	int ends[JOBS], free_at[THREADS] = {0};

	for (int i = 0; i < JOBS; i++)
		free_at[jobs[i].thread] = ends[i] =
			MAX(free_at[jobs[i].thread], jobs[i].after < 0 ? 0 : ends[jobs[i].after]) +
			jobs[i].steps;
	return ends[JOBS - 1] * STEP_NS;
}

static int64_t update(struct world *world, int self, int64_t due_ns)
{
	for (int i = 0; i < THREADS; i++) {
		struct clock_task *task = &world->page->tasks[i];
		const struct thread *thread = &world->threads[i];

		task->is_exact = self >= 0;
		task->latest = task->is_exact ? thread->exact : thread->shown;
		task->latest.run_ns = MAX(task->latest.run_ns, task->counted.run_ns);
		task->runnable = i != self && thread->state == WANTS_CPU;
		task->asleep = thread->state != WANTS_CPU;
	}
	interval_close(world->page,
		       &(struct interval_end){world->real_ns,
					      self < 0 ? NULL : &world->page->tasks[self],
					      .due_ns = due_ns});
	return world->page->corrected_ns;
}

static void look(struct world *world)
{
	static const enum awaited awaited[] = {[AWAITS_JOB] = AWAITS_TASK,
					       [SLEEPS] = AWAITS_DEADLINE,
					       [IS_OUTSIDE] = AWAITS_OUTSIDE};

	for (int i = 0; i < THREADS; i++) {
		enum state state = world->threads[i].state;

		if (state != WANTS_CPU)
			world->page->tasks[i].awaited = awaited[state];
		if (state == IS_OUTSIDE)
			world->page->tasks[i].saw_outside = true;
	}
}

static bool may_begin(const struct world *world, const struct thread *thread)
{
	int after = thread->job < JOBS ? world->jobs[thread->job].after : 0;

	return thread->job < JOBS && (after < 0 || world->jobs[after].is_done);
}

static void find_job(const struct world *world, struct thread *thread, int number, int from)
{
	for (thread->job = from; thread->job < JOBS && world->jobs[thread->job].thread != number;)
		thread->job++;
	thread->steps_left = -1;
}

/* As the library does: it sleeps in real time, again and again. False once the time has come. */
static bool sleep_on(struct world *world, int number, bool has_begun)
{
	struct thread *thread = &world->threads[number];
	struct clock_wait *wait = &world->page->tasks[number].wait;
	int64_t now_ns = update(world, number, has_begun ? thread->deadline_ns : FAR_NS);

	if (!has_begun)
		thread->deadline_ns = now_ns + world->jobs[thread->job].steps * STEP_NS;
	wait->is_inside = now_ns < thread->deadline_ns;
	wait->due_ns = thread->deadline_ns;
	wait->alarm_ns = wait->is_inside ? world->real_ns + thread->deadline_ns - now_ns : 0;
	thread->state = wait->is_inside ? SLEEPS : WANTS_CPU;
	return wait->is_inside;
}

/* A thread has a CPU for one step. */
static void run(struct world *world, int number)
{
	struct thread *thread = &world->threads[number];
	bool has_begun = thread->steps_left >= 0;

	if (!has_begun && !may_begin(world, thread)) {
		thread->state = AWAITS_JOB;
		return;
	}
	struct job *job = &world->jobs[thread->job];

	thread->steps_left = has_begun ? thread->steps_left : job->steps;
	if (job->kind == JOB_OUTSIDE && !has_begun) {
		thread->state = IS_OUTSIDE;
		return;
	}
	if (job->kind == JOB_SLEEP ? sleep_on(world, number, has_begun) : thread->steps_left-- > 0)
		return;
	job->is_done = true;
	find_job(world, thread, number, thread->job + 1);
}

static void step(struct world *world, int number)
{
	struct thread *thread = &world->threads[number];

	if ((thread->state == AWAITS_JOB && may_begin(world, thread)) ||
	    (thread->state == SLEEPS &&
	     world->real_ns >= world->page->tasks[number].wait.alarm_ns) ||
	    (thread->state == IS_OUTSIDE && --thread->steps_left == 0))
		thread->state = WANTS_CPU;
	if (thread->state != WANTS_CPU)
		return;
	if (!thread->held_steps && random_below(&world->seed, 100) < world->load_percent)
		thread->held_steps = 1 + (int)random_below(&world->seed, 200);
	if (thread->held_steps) {
		thread->held_steps--;
		thread->pending_ns += STEP_NS;
		thread->shown = thread->exact;
		return;
	}
	thread->exact.delay_ns += thread->pending_ns;
	thread->shown.delay_ns = thread->exact.delay_ns;
	thread->pending_ns = 0;
	thread->exact.run_ns += STEP_NS;
	run(world, number);
	if (thread->state != WANTS_CPU || world->real_ns / STEP_NS % TICK_STEPS == 0)
		thread->shown = thread->exact;
}

/* Returns what the thread with the last job reads at its end. */
static int64_t simulate(struct world *world)
{
	static struct clock_page page;

	memset(&page, 0, offsetof(struct clock_page, tasks[THREADS]));
	page.settings.cpus = page.task_count = THREADS;
	page.timers_due_ns = FAR_NS;
	world->page = &page;
	for (int i = 0; i < THREADS; i++) {
		page.tasks[i].thread = i + 1;
		find_job(world, &world->threads[i], i, 0);
	}
	while (!world->jobs[JOBS - 1].is_done) {
		world->real_ns += STEP_NS;
		for (int i = 0; i < THREADS; i++)
			step(world, i);
		if (world->real_ns % CLOCK_LOOK_NS == 0)
			look(world);
		if (random_below(&world->seed, 100) == 0)
			update(world, -1, FAR_NS);
	}
	return update(world, world->jobs[JOBS - 1].thread, FAR_NS);
}

/* A wait for the outside lasts from one of the keeper's looks to the next, or longer. */
static struct world invent(uint64_t seed, unsigned kinds, bool is_chain)
{
	struct world world = {.seed = seed};

	world.load_percent = (unsigned)random_below(&world.seed, 4);
	for (int i = 0; i < JOBS; i++)
		world.jobs[i] =
			(struct job){(enum job_kind)random_below(&world.seed, kinds),
				     (int)random_below(&world.seed, THREADS),
				     is_chain ? i - 1 : (int)random_below(&world.seed, i + 1) - 1,
				     .steps = (int)(CLOCK_LOOK_NS / STEP_NS + 1 +
						    random_below(&world.seed, 300))};
	return world;
}

/* The start of a wait for the outside is known only to within one of the keeper's looks. */
TEST(the_clock_never_reads_less_than_an_idle_machine_would)
{
	for (uint64_t seed = 1; seed <= 3000; seed++) {
		struct world world = invent(seed, 3, seed % 3 == 0);
		int64_t read_ns = simulate(&world), idle_ns = idle_time_ns(world.jobs);

		if (read_ns < idle_ns - CLOCK_LOOK_NS)
			fail_msg("seed %d read %d us of %d", (int)seed, (int)(read_ns / NS_PER_US),
				 (int)(idle_ns / NS_PER_US));
	}
}

TEST(threads_that_take_turns_lose_nearly_all_their_delay)
{
	int64_t read_ns = 0, idle_ns = 0, real_ns = 0;

	for (uint64_t seed = 1; seed <= 300; seed++) {
		struct world world = invent(seed, 2, true);

		world.load_percent = 3;
		read_ns += simulate(&world);
		idle_ns += idle_time_ns(world.jobs);
		real_ns += world.real_ns;
	}
	assert_true(real_ns > 2 * idle_ns);
	assert_true(read_ns < idle_ns + idle_ns / 20);
}

/* One interval of 100 ns, in which each task has run so long and otherwise waited for a CPU. */
static int64_t interval_of(struct clock_page *page, size_t count, const int64_t *runs_ns)
{
	int64_t before_ns = page->corrected_ns;

	page->task_count = (unsigned)count;
	for (size_t i = 0; i < count; i++) {
		struct clock_task *task = &page->tasks[i];

		task->thread = 1;
		task->steady = true;
		task->pace = PACE_HELD;
		task->latest.run_ns += runs_ns[i];
	}
	interval_close(page, &(struct interval_end){page->updated_ns + 100, .due_ns = FAR_NS});
	return page->corrected_ns - before_ns;
}

TEST(work_counts_as_though_none_overlapped_unless_that_is_known)
{
	struct clock_page *page = calloc(1, sizeof(*page));

	page->settings.cpus = 2;
	assert_int_equal(interval_of(page, 2, (int64_t[]){30, 20}), 50);
	assert_int_equal(interval_of(page, 4, (int64_t[]){30, 20, 10, 0}), 30);
	page->in_step = true;
	assert_int_equal(interval_of(page, 2, (int64_t[]){30, 20}), 30);
	/* The one that fell behind catches up for nothing. */
	assert_int_equal(interval_of(page, 2, (int64_t[]){30, 40}), 30);
	assert_int_equal(interval_of(page, 2, (int64_t[]){30, 40}), 40);
	free(page);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_clock_never_reads_less_than_an_idle_machine_would),
		cmocka_unit_test(threads_that_take_turns_lose_nearly_all_their_delay),
		cmocka_unit_test(work_counts_as_though_none_overlapped_unless_that_is_known),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
