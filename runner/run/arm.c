#include "run/arm.h"

#include "base/clock.h"
#include "kernel/task.h"
#include "run/trial_witness.h"
#include "suite/host.h"

#include <sys/resource.h>

/* Only a test that must pass on the real clock waits for load to pass. */
#define QUIET_NS NS_PER_S

/* A new clock costs half as much as a short test, so a worker keeps its last one. Its keeper has
 * the usual priority, and so is not for a reserved test. */
static struct corrected_clock spare_clock;

static bool is_reserved(const struct context *context)
{
	return context->plan->timing_sensitive || context->trial.mode.arm != ARM_FIRST;
}

static int take_cpus(struct context *context)
{
	struct need need = {.cpus = context->plan->cpus ? context->plan->cpus : CPUS_ALL,
			    .alone = context->trial.mode.arm != ARM_FIRST,
			    .quiet_ns =
				    is_reserved(context) && context->no_correction ? QUIET_NS : 0};

	return context->plan->cpus || is_reserved(context) ? context_reserve(context, &need) : 0;
}

/* The wait is none of the test's time. */
static void await_cores(struct context *context)
{
	int64_t from_ns = clock_now_ns();

	trial_witness_await(context->trial.mode.core_wait_s);
	int64_t waited_ns = clock_now_ns() - from_ns;

	context->trial.core_wait_s = seconds_of(waited_ns);
	if (context->shell.deadline_ns != NO_DEADLINE)
		context->shell.deadline_ns += waited_ns;
}

static bool take_spare_clock(struct context *context, struct clock_settings settings)
{
	if (is_reserved(context) || !corrected_reopen(&spare_clock, settings)) {
		corrected_close(&spare_clock);
		return false;
	}
	context->clock = spare_clock;
	spare_clock = (struct corrected_clock){0};
	return true;
}

void arm_close_clock(struct context *context)
{
	if (context->clock.page && !is_reserved(context) && !context->keeps_leftovers) {
		spare_clock = context->clock;
		context->clock = (struct corrected_clock){0};
	}
	corrected_close(&context->clock);
}

static int open_clock(struct context *context)
{
	static const enum clock_kind kinds[] = {[ARM_FIRST] = KIND_REAL,
						[ARM_CORRECTED] = KIND_CORRECTED,
						[ARM_REPLAYED] = KIND_REPLAYED};
	enum arm arm = context->trial.mode.arm;
	struct clock_settings settings = {.kind = kinds[arm],
					  .records = arm == ARM_FIRST && context->judges_itself,
					  .extends =
						  context->judges_itself && !context->no_correction,
					  .skips = context->skips_sleeps,
					  .paced = context->trial.mode.paced,
					  .generous = context->trial.mode.generous};
	struct error err;

	if (arm != ARM_FIRST)
		await_cores(context);
	settings.cpus = host_cpu_count();
	if (!take_spare_clock(context, settings) &&
	    corrected_open(&context->clock, settings, &err) < 0)
		return context_conclude(context, CODE_UNRESOLVED, 0, "%s", err.text);
	if (arm == ARM_REPLAYED)
		corrected_replay(&context->clock, context->recording);
	context->shell.clock = &context->clock;
	return 0;
}

int arm_run(struct context *context, void (*run)(struct context *context, void *argument),
	    void *argument)
{
	bool needs_clock =
		(context->judges_itself || context->skips_sleeps) && !context->clock.page;
	bool is_favoured = is_reserved(context);
	int usual_nice = is_favoured ? getpriority(PRIO_PROCESS, 0) : 0;

	if (take_cpus(context) < 0)
		return -1;
	context->shell.own_session = is_favoured;
	if (is_favoured) {
		setpriority(PRIO_PROCESS, 0, task_best_nice());
		task_set_slice(0, context->trial.mode.arm == ARM_FIRST ? PROMPT_SLICE_NS : 0);
	}
	int rc = needs_clock ? open_clock(context) : 0;
	struct trial_witness witness = {0};

	if (rc == 0 && context->trial.mode.arm != ARM_FIRST)
		trial_witness_start(&witness, context->clock.page);
	if (rc == 0)
		run(context, argument);
	context->trial.shared_core |= trial_witness_stop(&witness);
	if (is_favoured) {
		setpriority(PRIO_PROCESS, 0, usual_nice);
		task_set_slice(0, 0);
	}
	context->failure.is_own = context->result->code == CODE_FAIL;
	return rc;
}
