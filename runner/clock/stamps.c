#include "clock/stamps.h"

#include "base/clock.h"

#include <stdlib.h>
#include <sys/param.h>

/* Points get rarer as the room for them runs out. */
#define FIRST_STEP_NS (100 * NS_PER_US)
#define POINTS_PER_DOUBLING 1024

static struct clock_point point_before(const struct clock_page *page, unsigned index)
{
	return index ? page->points[index - 1]
		     : (struct clock_point){page->started_ns, page->started_ns};
}

void stamps_note(struct clock_page *page, int64_t real_ns, int64_t now_ns, bool always)
{
	unsigned count = page->point_count;
	struct clock_point last = point_before(page, count);
	struct clock_point next = {MAX(real_ns, last.real_ns),
				   MAX(now_ns + page->shift_ns, last.shown_ns)};
	int64_t apart_ns = (next.real_ns - last.real_ns) - (next.shown_ns - last.shown_ns);

	if (!clock_departs(page) ||
	    (!always && llabs(apart_ns) < FIRST_STEP_NS << count / POINTS_PER_DOUBLING))
		return;
	page->point_count = MIN(count + 1, CLOCK_POINT_LIMIT);
	page->points[page->point_count - 1] = next;
}

bool stamps_cover(const struct clock_page *page, int64_t real_ns)
{
	return real_ns <= point_before(page, page->point_count).real_ns;
}

/* Between two points, the clock is taken to have run first and then stood still. */
int64_t stamps_shown_ns(const struct clock_page *page, int64_t real_ns)
{
	unsigned low = 0, high = page->point_count;

	if (real_ns < page->started_ns)
		return real_ns;
	while (low < high) {
		unsigned middle = (low + high) / 2;

		if (page->points[middle].real_ns <= real_ns)
			low = middle + 1;
		else
			high = middle;
	}
	struct clock_point before = point_before(page, low);
	int64_t shown_ns = before.shown_ns + real_ns - before.real_ns;

	return low < page->point_count ? MIN(shown_ns, page->points[low].shown_ns) : shown_ns;
}
