/* An event that a PMU or the kernel can count. */
#ifndef COUNTERS_EVENT_H
#define COUNTERS_EVENT_H

#include "base/units.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	COUNTER_LIMIT = 16
};

/* An encoded event. Plain data, which can be sent to another process. */
struct event {
	char name[64]; /* for messages; a long one is cut */
	uint32_t type;
	uint64_t config, config1, config2;
	bool exclude_user, exclude_kernel;
	enum dimension dimension;
	double scale; /* base units for one count */
};

struct event_list {
	struct event items[COUNTER_LIMIT];
	size_t count;
};

#endif
