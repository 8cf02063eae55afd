#include "pool/worker.h"

#include "exec/interrupt.h"
#include "exec/tree.h"
#include "pool/channel.h"
#include "run/batch.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Whether the main process has to hear of the result before another test starts. */
static bool must_report_back(const struct channel *channel, const struct test *test,
			     const struct result *result, const struct pool_options *options)
{
	return channel->asked || test->group || test->node ||
	       (options->max_failures && result_fails(result, options->strictness));
}

static void conclude(struct channel *channel, const struct queue *queue, size_t index,
		     struct batch *batch, struct result *out)
{
	const char *setup = queue_failed_setup(queue, index);

	if (setup)
		*out = (struct result){
			.code = CODE_UNRESOLVED,
			.reason = xasprintf("it was not run, since its fixture's setup %s failed",
					    setup)};
	else
		batch_conclude(batch, (size_t)(&queue->tests[index] - batch->tests),
			       &channel->broker, out);
}

/* Sends the result of one test of the batch. Returns the test to go on to, or NO_TEST. */
static size_t run_and_report(struct channel *channel, const struct queue *queue, size_t index,
			     struct batch *batch, const struct pool_options *options)
{
	const struct test *test = &queue->tests[index];
	struct message message = {.next_test = NO_TEST};
	struct result result = {0};
	struct buf body = {0};

	conclude(channel, queue, index, batch, &result);
	/* The main process knows better what an interruption means for the test. */
	bool interrupted = interrupt_requested() || result.code == CODE_SKIPPED;

	if (!interrupted && test->followers)
		message.next_test = index + 1;
	else if (!interrupted && !must_report_back(channel, test, &result, options))
		message.next_test = queue_help_self(queue);
	message.topic = interrupted ? TOPIC_STOPPED : TOPIC_RESULT;
	result_encode(&result, &body);
	message.length = body.length;
	bool sent = channel_send(channel, message, body.data, message.next_test == NO_TEST) &&
		    !interrupted;

	buf_clear(&body);
	result_clear(&result);
	if (!sent)
		raise(SIGTERM);
	return sent ? message.next_test : NO_TEST;
}

/* Returns the test to go on to, or NO_TEST. */
static size_t run_batch(struct channel *channel, const struct queue *queue, size_t test,
			const struct pool_options *options)
{
	struct batch batch;

	channel->asked = false;
	batch_run(&batch, &queue->tests[test], &options->test);
	for (size_t i = 0; i < batch.count && test != NO_TEST; i++)
		test = run_and_report(channel, queue, test, &batch, options);
	batch_clear(&batch);
	return test;
}

void worker_main(pid_t parent, int socket, int bell, const struct queue *queue,
		 const struct pool_options *options)
{
	struct channel channel = channel_open(socket, bell);
	struct order order;

	/* Outside the main process's group, it is left to clean up when that group is killed. */
	setpgid(0, 0);
	interrupt_install();
	tree_adopt_orphans();
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	while (getppid() == parent && channel_await(&channel, &order))
		for (size_t test = order.number; test != NO_TEST;)
			test = run_batch(&channel, queue, test, options);
	exit(interrupt_requested() ? 128 + interrupt_signal() : 0);
}
