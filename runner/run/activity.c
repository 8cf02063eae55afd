#include "run/activity.h"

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
