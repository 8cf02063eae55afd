/* The program under test: it sleeps for 20 ms, and tells lull how long that took. */
#include <lull.h>
#include <poll.h>

int main(void)
{
	struct lull_region region;

	lull_begin(&region, "nap");
	poll(NULL, 0, 20);
	lull_end(&region);
	return 0;
}
