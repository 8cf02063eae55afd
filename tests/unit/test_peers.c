/* Marks belong to a descriptor, so one process can stand for three. */
#include "machines.h"

#include "base/clock.h"
#include "schedule/marks.h"
#include "schedule/peers.h"

#include <stdlib.h>
#include <unistd.h>

#define T0 (1000 * NS_PER_S)

static const uint32_t x[] = {100}, y[] = {200}, both[] = {100, 200};
static struct peers a, b, c;
static char folder[32];

static int open_all(void **state)
{
	cpu_set_t usable = cpus_of("0-255");
	struct error err;

	(void)state;
	snprintf(folder, sizeof(folder), "/tmp/lull-peers-XXXXXX");
	assert_non_null(mkdtemp(folder));
	setenv("LULL_LOCK_DIR", folder, 1);
	setenv("LULL_LOCK_WAIT", "10", 1);
	return peers_open(&a, &usable, &err) || peers_open(&b, &usable, &err) ||
	       peers_open(&c, &usable, &err);
}

static int close_all(void **state)
{
	(void)state;
	peers_close(&a);
	peers_close(&b);
	peers_close(&c);
	return rmdir(folder); /* which also shows that no file was made */
}

static bool trade_for(struct peers *peers, pid_t worker, const char *held, const char *wanted)
{
	cpu_set_t from = cpus_of(held), to = cpus_of(wanted);

	return peers_trade_cores(peers, worker, &from, &to);
}

static bool trade(struct peers *peers, const char *held, const char *wanted)
{
	return trade_for(peers, getpid(), held, wanted);
}

TEST(cores_have_one_owner_and_go_with_it)
{
	assert_true(trade(&a, "", "2-3,130"));
	assert_false(trade(&b, "", "0-2"));
	assert_true(trade(&b, "", "4,255"));
	assert_true(cpus_are(peers_reserved(&c), "2-4,130,255"));
	assert_true(cpus_are(peers_reserved(&a), "4,255"));
	assert_false(trade(&a, "2-3,130", "3-4"));
	assert_true(trade(&a, "2-3,130", "1-2"));
	peers_close(&b);
	assert_true(cpus_are(peers_reserved(&c), "1-2"));
}

TEST(the_line_for_cores_is_in_order_of_arrival)
{
	struct request first = {0}, second = {0}, newcomer = {0};

	assert_false(peers_await_cores(&b, &first, T0));
	assert_false(peers_await_cores(&c, &second, T0 + NS_PER_S));
	assert_true(peers_is_next(&b, &first, T0 + 2 * NS_PER_S));
	assert_false(peers_is_next(&c, &second, T0 + 2 * NS_PER_S));
	peers_leave_line(&b);
	assert_true(peers_is_next(&c, &second, T0 + 2 * NS_PER_S));
	assert_false(peers_is_next(&a, &newcomer, T0 + 2 * NS_PER_S));
	assert_true(peers_is_next(&a, &newcomer, T0 + 12 * NS_PER_S));
}

TEST(cores_that_outlast_a_wait_are_disregarded_until_seen_free)
{
	struct request request = {0};

	assert_true(trade(&a, "", "0"));
	assert_false(peers_await_cores(&b, &request, T0));
	assert_true(peers_await_cores(&b, &request, T0 + 10 * NS_PER_S));
	assert_true(request.overdue);
	assert_true(trade(&b, "", "0") && trade(&b, "0", "") && trade(&a, "0", ""));
	assert_true(cpus_are(peers_reserved(&b), ""));
	assert_true(trade(&a, "", "0"));
	assert_false(trade(&b, "", "0"));
}

TEST(locks_are_taken_all_at_once_and_in_order_of_arrival)
{
	struct request first = {.worker = getpid()}, second = first, third = first;

	assert_true(peers_take_locks(&a, &first, y, 1, T0));
	assert_false(peers_take_locks(&b, &second, both, 2, T0 + NS_PER_S));
	assert_false(marks_has(c.folder_fd, x[0], 0));
	assert_false(peers_take_locks(&c, &third, x, 1, T0 + 2 * NS_PER_S));
	peers_drop_locks(&a, &first, y, 1);
	assert_true(peers_take_locks(&b, &second, both, 2, T0 + 3 * NS_PER_S));
	assert_false(peers_take_locks(&c, &third, x, 1, T0 + 3 * NS_PER_S));
	peers_close(&b);
	assert_true(peers_take_locks(&c, &third, x, 1, T0 + 3 * NS_PER_S));
	assert_false(third.overdue);
}

TEST(a_stuck_lock_is_waited_for_once)
{
	struct request holder = {.worker = getpid()}, first = holder, second = holder;

	assert_true(peers_take_locks(&a, &holder, x, 1, T0));
	assert_false(peers_take_locks(&b, &first, x, 1, T0));
	assert_false(first.overdue);
	assert_false(peers_take_locks(&b, &first, x, 1, T0 + 10 * NS_PER_S));
	peers_drop_locks(&b, &first, x, 1);
	assert_false(peers_take_locks(&b, &second, x, 1, T0 + 11 * NS_PER_S));
	assert_true(first.overdue && second.overdue);
}

TEST(what_an_enclosing_test_holds_is_not_waited_for)
{
	struct request outer = {.worker = getppid()}, inner = {.worker = getpid()};

	if (getppid() <= 1)
		skip();
	assert_true(peers_take_locks(&a, &outer, x, 1, T0));
	assert_true(trade_for(&a, getppid(), "", "1"));
	assert_false(peers_nested_in(&a, getppid()));
	assert_true(peers_take_locks(&b, &inner, x, 1, T0));
	assert_false(inner.overdue);
	assert_true(trade(&b, "", "1"));
	assert_true(peers_nested_in(&a, getppid()));
}

/* Other versions of lull must arrive at the same row. */
TEST(keys_are_stable)
{
	assert_int_equal(marks_key("a", 1), 16 + 0xaf63dc4c8601ec8c % ((1 << 22) - 16));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
#define WITH_PEERS(test) cmocka_unit_test_setup_teardown(test, open_all, close_all)
		WITH_PEERS(cores_have_one_owner_and_go_with_it),
		WITH_PEERS(the_line_for_cores_is_in_order_of_arrival),
		WITH_PEERS(cores_that_outlast_a_wait_are_disregarded_until_seen_free),
		WITH_PEERS(locks_are_taken_all_at_once_and_in_order_of_arrival),
		WITH_PEERS(a_stuck_lock_is_waited_for_once),
		WITH_PEERS(what_an_enclosing_test_holds_is_not_waited_for),
		cmocka_unit_test(keys_are_stable),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
