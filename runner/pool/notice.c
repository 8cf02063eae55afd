#include "pool/notice.h"

#include "base/clock.h"

#include <stdlib.h>

int64_t notice_update(struct notice *notice, const struct recorder *recorder, const char *awaited,
		      const struct test *test)
{
	if (awaited != notice->awaited)
		*notice = (struct notice){awaited, clock_now_ns() + SILENT_WAIT_NS};
	if (!awaited)
		return NO_DEADLINE;
	if (clock_now_ns() < notice->due_ns)
		return notice->due_ns;
	char *text = test ? xasprintf("lull: note: %s is waiting for %s", test->path, awaited)
			  : xasprintf("lull: note: waiting for %s", awaited);

	console_remark(recorder->console, recorder->shown, text);
	free(text);
	notice->due_ns = NO_DEADLINE;
	return 0; /* so that it is written out */
}
