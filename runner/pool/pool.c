#include "pool/pool.h"

#include "base/clock.h"
#include "exec/interrupt.h"
#include "pool/monitor.h"
#include "pool/recorder.h"
#include "pool/worker_set.h"
#include "schedule/stress.h"

#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEFAULT_MAX_WAIT_S 10
/* For a dismissed worker to end its test and itself, before it is killed. */
#define GRACE_NS (5 * NS_PER_S)

struct pool {
	struct pool_options options;
	struct printer *printer;
	struct recorder recorder;
	struct queue queue;
	struct scheduler *scheduler;
	struct worker_set worker_set;
	struct monitor monitor;
	int64_t deadline_ns; /* of the run; once it is ending, of the workers' grace */
	bool ending;
};

static int64_t ns_of(double seconds)
{
	return (int64_t)(fmin(seconds, 1e9) * 1e9);
}

/* Every run ends here. `cause` is NULL when nothing is left to do. */
static void end_run(struct pool *pool, const char *cause)
{
	if (pool->ending)
		return;
	pool->ending = true;
	pool->deadline_ns = clock_now_ns() + GRACE_NS;
	pool->recorder.run->cut_short = cause ? xstrdup(cause) : NULL;
	queue_offer(&pool->queue, false);
	worker_set_dismiss(&pool->worker_set, cause ? SIGTERM : 0);
}

/* Ends the run if anything cuts it short. */
static void check_limits(struct pool *pool)
{
	unsigned max_failures = pool->options.max_failures;
	int number = interrupt_signal();
	struct error cause;

	if (!number && !pool->recorder.owed)
		return;
	if (number)
		error_format(&cause, "interrupted by SIG%s",
			     number == SIGINT    ? "INT"
			     : number == SIGTERM ? "TERM"
						 : "HUP");
	else if (pool->printer->failure)
		error_format(&cause, "cannot write to stdout: %s",
			     strerror(pool->printer->failure));
	else if (max_failures && pool->recorder.failures >= max_failures)
		error_format(&cause, "reached --max-failures=%u", max_failures);
	else if (clock_now_ns() >= pool->deadline_ns)
		error_format(&cause, "reached --max-time=%g", pool->options.max_time_s);
	else
		return;
	end_run(pool, cause.text);
}

static void answer(void *context, unsigned seat, enum reply reply, const struct grant *grant)
{
	struct pool *pool = context;

	inbox_reply(&pool->worker_set.workers[seat].inbox,
		    &(struct order){.reply = reply, .grant = *grant});
}

/* Takes the result of the worker's test, after which it has `next_test`. */
static void finish_test(struct pool *pool, unsigned seat, struct result *result, size_t next_test)
{
	struct worker *worker = &pool->worker_set.workers[seat];

	result->worker = seat;
	monitor_describe(&pool->monitor, result);
	if (next_test == NO_TEST)
		scheduler_end_test(pool->scheduler, seat, &result->warnings);
	if (recorder_enter(&pool->recorder, worker->test, result))
		queue_repeat(&pool->queue, worker->test);
	else
		queue_done(&pool->queue, worker->test,
			   code_is_failure(pool->recorder.run->results[worker->test].code));
	worker->test = next_test;
	worker->since_ns = clock_now_ns();
}

/* A worker that was stopped by anything but the run's end is dealt with when it has died. */
static void finish_stopped_test(struct pool *pool, unsigned seat, struct result *result)
{
	check_limits(pool);
	if (pool->recorder.run->cut_short) {
		monitor_mark_stopped(result, pool->recorder.run->cut_short);
		finish_test(pool, seat, result, NO_TEST);
	} else {
		result_clear(result);
	}
}

static void handle_message(struct pool *pool, unsigned seat, const struct message *message,
			   const char *body)
{
	const struct inbox *inbox = &pool->worker_set.workers[seat].inbox;
	struct result result;
	struct need need;
	struct error err;

	switch (message->topic) {
	case TOPIC_RESULT:
		if (result_decode(&result, body, message->length, &err) < 0)
			result = (struct result){.code = CODE_UNRESOLVED,
						 .reason = xstrdup(err.text)};
		finish_test(pool, seat, &result, message->next_test);
		break;
	case TOPIC_STOPPED:
		if (result_decode(&result, body, message->length, &err) == 0)
			finish_stopped_test(pool, seat, &result);
		break;
	case TOPIC_LOCK:
		scheduler_want_locks(pool->scheduler, seat, body, message->length);
		break;
	case TOPIC_RESERVE:
		memcpy(&need, body, sizeof(need));
		scheduler_want_cores(pool->scheduler, seat, &need);
		break;
	case TOPIC_RELEASE:
		scheduler_share_cpus(pool->scheduler, seat);
		inbox_reply(inbox, &(struct order){0});
		break;
	case TOPIC_CORE_COUNT:
		inbox_reply(inbox,
			    &(struct order){.number = scheduler_core_count(pool->scheduler)});
		break;
	}
}

static void read_messages(struct pool *pool, unsigned seat)
{
	struct inbox *inbox = &pool->worker_set.workers[seat].inbox;
	struct message message;

	inbox_fill(inbox);
	for (const char *body; (body = inbox_next(inbox, &message));)
		handle_message(pool, seat, &message, body);
}

static void bury_worker(struct pool *pool, unsigned seat, int status)
{
	struct worker *worker = &pool->worker_set.workers[seat];
	int number = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128;
	struct result result = {
		.code = CODE_UNRESOLVED,
		.start_s = seconds_of(worker->since_ns - pool->options.test.epoch_ns),
		.elapsed_s = seconds_of(clock_now_ns() - worker->since_ns),
	};

	if (worker->test == NO_TEST)
		return;
	if (pool->ending) {
		finish_stopped_test(pool, seat, &result);
		return;
	}
	if (pool->recorder.tests[worker->test].followers)
		queue_repeat(&pool->queue, worker->test + 1);
	if (WIFEXITED(status) && WEXITSTATUS(status) == STATUS_OVERRAN) {
		result.code = CODE_TIMEOUT;
		result.reason = xasprintf("reached the timeout of %g seconds in lull's own work on "
					  "the test's commands or samples",
					  pool->recorder.tests[worker->test].config->timeout_s);
	} else if (number > 0) {
		result.reason = xasprintf("the lull process that ran this test got signal %d (%s); "
					  "does the test signal its parent?",
					  number, strsignal(number));
	} else {
		result.reason = xasprintf("the lull process that ran this test exited with %d",
					  WEXITSTATUS(status));
	}
	finish_test(pool, seat, &result, NO_TEST);
}

static void handle_signals(struct pool *pool)
{
	struct signalfd_siginfo info;
	int status;

	while (read(pool->worker_set.signals, &info, sizeof(info)) > 0) {
		if (info.ssi_signo != SIGTSTP)
			continue;
		/* The running tests finish: stopped halfway, they would fail or time out. */
		queue_offer(&pool->queue, false);
		raise(SIGSTOP);
	}
	for (int seat; (seat = worker_set_reap(&pool->worker_set, &status)) >= 0;) {
		read_messages(pool, (unsigned)seat);
		check_limits(pool); /* a signal for the whole run reaches the workers too */
		bury_worker(pool, (unsigned)seat, status);
		inbox_close(&pool->worker_set.workers[seat].inbox);
	}
}

static void start_tests(struct pool *pool)
{
	struct error err;

	while (queue_has_next(&pool->queue) && worker_set_has_room(&pool->worker_set) &&
	       scheduler_has_slot(pool->scheduler)) {
		int seat = worker_set_enlist(&pool->worker_set, &err);

		if (seat < 0 && !pool->worker_set.alive)
			end_run(pool, err.text);
		if (seat < 0)
			return;
		struct worker *worker = &pool->worker_set.workers[seat];

		worker->test = queue_take(&pool->queue);
		if (worker->test == NO_TEST)
			return;
		worker->since_ns = clock_now_ns();
		scheduler_share_cpus(pool->scheduler, (unsigned)seat);
		inbox_reply(&worker->inbox, &(struct order){.number = worker->test});
	}
}

static bool is_at_work(const struct worker *worker)
{
	return worker->pid && worker->test != NO_TEST;
}

static bool has_work(struct pool *pool)
{
	for (unsigned i = 0; i < pool->worker_set.count; i++)
		if (is_at_work(&pool->worker_set.workers[i]))
			return true;
	return queue_has_next(&pool->queue);
}

static int64_t tell_of_wait(struct pool *pool, const struct pause *pause)
{
	if (pool->recorder.run->cut_short)
		return monitor_note_wait(&pool->monitor, "the running tests to end", NO_TEST);
	size_t test = pause->waiter < 0 ? NO_TEST : pool->worker_set.workers[pause->waiter].test;

	return monitor_note_wait(&pool->monitor, pause->awaited, test);
}

static struct pause schedule(struct pool *pool)
{
	struct pause pause = {.until_ns = NO_DEADLINE, .fd = -1, .waiter = -1};

	check_limits(pool);
	if (!pool->ending && !has_work(pool))
		end_run(pool, pool->recorder.owed ? "a worker died between two tests" : NULL);
	if (!pool->ending) {
		scheduler_serve(pool->scheduler);
		start_tests(pool);
		pause = scheduler_pause(pool->scheduler);
		queue_offer(&pool->queue,
			    pause.uncontended && !pool->options.stress && !pool->ending);
	} else if (clock_now_ns() >= pool->deadline_ns) {
		worker_set_dismiss(&pool->worker_set, SIGKILL);
		pool->deadline_ns = NO_DEADLINE;
	}
	int64_t notice_ns = tell_of_wait(pool, &pause);

	pause.until_ns = MIN(MIN(pause.until_ns, notice_ns), pool->deadline_ns);
	return pause;
}

static void await_events(struct pool *pool, const struct pause *pause, bool backlog)
{
	struct pollfd fds[] = {
		{.fd = pool->worker_set.bell, .events = POLLIN},
		{.fd = pool->worker_set.signals, .events = POLLIN},
		{.fd = pool->ending ? -1 : interrupt_fd(), .events = POLLIN},
		{.fd = pause->fd, .events = POLLIN},
		{.fd = backlog ? STDOUT_FILENO : -1, .events = POLLOUT},
	};
	struct timespec span = timespec_of(pause->until_ns - clock_now_ns());
	eventfd_t rings;

	ppoll(fds, COUNT_OF(fds), pause->until_ns == NO_DEADLINE ? NULL : &span, NULL);
	if (fds[0].revents)
		eventfd_read(pool->worker_set.bell, &rings);
	for (unsigned i = 0; i < pool->worker_set.count; i++)
		if (is_at_work(&pool->worker_set.workers[i]))
			read_messages(pool, i);
	if (fds[1].revents)
		handle_signals(pool);
}

/* Workers beyond `jobs` stand in for those that wait. With one job, tests never overlap. */
static int open_worker_set(struct pool *pool, unsigned jobs, struct error *err)
{
	pool->worker_set = (struct worker_set){
		.queue = &pool->queue,
		.options = &pool->options,
		.scheduler = pool->scheduler,
		.ends_orphans = pool->queue.dependents != NULL,
		.limit = MIN(jobs > 1 ? 2 * jobs + 4 : 1, worker_set_capacity()),
	};
	if (worker_set_open(&pool->worker_set, err) < 0 ||
	    (jobs && worker_set_enlist(&pool->worker_set, err) < 0))
		return error_wrap(err, "too few descriptors or processes (see ulimit -n and -u)");
	return 0;
}

static int run_tests(struct pool *pool, struct error *err)
{
	unsigned jobs = MIN(scheduler_jobs(pool->scheduler), worker_set_capacity());

	jobs = (unsigned)MIN(jobs, pool->recorder.selected);
	int rc = open_worker_set(pool, jobs, err);

	if (rc == 0)
		recorder_announce(&pool->recorder, jobs);
	while (rc == 0) {
		int64_t poll_ns = monitor_update(&pool->monitor);
		bool backlog = printer_flush(pool->printer);
		struct pause pause = schedule(pool);

		pause.until_ns = MIN(pause.until_ns, poll_ns);
		if (pool->ending && !pool->worker_set.alive)
			break;
		await_events(pool, &pause, backlog);
	}
	worker_set_close(&pool->worker_set);
	return rc;
}

static int prepare(struct pool *pool, struct stressors *stressors, struct error *err)
{
	const struct pool_options *options = &pool->options;
	double max_wait_s = options->stress ? 0 : DEFAULT_MAX_WAIT_S;
	struct scheduler_options wanted = {
		.jobs = options->jobs,
		.max_wait_ns = ns_of(options->max_wait_s < 0 ? max_wait_s : options->max_wait_s),
		.answer = answer,
		.context = pool,
	};

	pool->options.test.impatient = wanted.max_wait_ns == 0;
	if (options->stress && stressors_start(stressors, err) < 0)
		return -1;
	pool->scheduler = scheduler_new(&wanted, err);
	if (!pool->scheduler)
		return -1;
	interrupt_install();
	return queue_init(&pool->queue, pool->recorder.tests, pool->recorder.run->count, err);
}

int pool_run(const struct test *tests, size_t count, const struct pool_options *options,
	     struct console *console, struct printer *printer, struct run_record *run,
	     struct error *err)
{
	struct pool pool = {
		.options = *options,
		.printer = printer,
		.recorder = {.tests = tests,
			     .options = &pool.options,
			     .console = console,
			     .shown = &printer->text,
			     .run = run},
		.deadline_ns = NO_DEADLINE,
	};
	struct stressors stressors = {0};

	pool.options.test.epoch_ns = clock_now_ns();
	if (options->max_time_s > 0)
		printer->give_up_ns = pool.deadline_ns =
			clock_now_ns() + ns_of(options->max_time_s);
	recorder_open(&pool.recorder, count);
	activities_open(&pool.options.test.activities, tests, count);
	monitor_open(&pool.monitor, &pool.recorder, &pool.worker_set);
	int rc = prepare(&pool, &stressors, err) < 0 ? -1 : run_tests(&pool, err);

	stressors_stop(&stressors);
	scheduler_free(pool.scheduler);
	queue_clear(&pool.queue);
	monitor_close(&pool.monitor);
	activities_close(&pool.options.test.activities);
	if (rc == 0) {
		recorder_close(&pool.recorder);
		printer_drain(printer);
	}
	return rc;
}
