#include "run/activity.h"

#include "base/clock.h"
#include "run/context.h"

#include <math.h>
#include <stdio.h>
#include <sys/mman.h>

void activities_open(struct activities *activities, const struct test *tests, size_t count)
{
	void *items = mmap(NULL, count * sizeof(struct activity), PROT_READ | PROT_WRITE,
			   MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (items != MAP_FAILED)
		*activities = (struct activities){tests, items, count};
}

void activities_close(struct activities *activities)
{
	if (activities->items)
		munmap(activities->items, activities->count * sizeof(struct activity));
	*activities = (struct activities){0};
}

static void tell(const struct context *context, size_t launches, const char *awaited)
{
	const struct activities *activities = &context->options->activities;

	if (!activities->items)
		return;
	struct activity *activity = &activities->items[context->test - activities->tests];

	activity->launches = (unsigned)launches;
	activity->cpus = context->holds_cpus ? (unsigned)CPU_COUNT(&context->grant.cpus) : 0;
	snprintf(activity->awaited, sizeof(activity->awaited), "%s", awaited);
}

void activity_step(const struct context *context, size_t launches, const char *awaited)
{
	tell(context, launches, awaited);
}

static size_t launches_of(const struct result *result)
{
	size_t count = result->measurement_count;

	return count ? result->measurements[count - 1].launch_count : 0;
}

static const char *object_of(const struct need *need)
{
	if (!need)
		return "a lock";
	if (need->alone)
		return "the other tests to finish";
	if (need->rest_ns)
		return "a pause between rounds to pass";
	return need->quiet_ns ? "free and quiet CPUs" : "free CPUs";
}

void activity_wait(const struct context *context, const struct need *need)
{
	struct result *result = context->result;

	*APPEND(result->waits, result->wait_count) =
		(struct wait){.start_s = seconds_of(clock_now_ns() - context->options->epoch_ns),
			      .end_s = NAN,
			      .awaited = xstrdup(object_of(need))};
	tell(context, launches_of(result), object_of(need));
}

void activity_resume(const struct context *context)
{
	struct result *result = context->result;
	struct wait *last = result->wait_count ? &result->waits[result->wait_count - 1] : NULL;

	if (last && isnan(last->end_s))
		last->end_s = seconds_of(clock_now_ns() - context->options->epoch_ns);
	if (last)
		tell(context, context->holds_cpus ? launches_of(result) : 0, "");
}
