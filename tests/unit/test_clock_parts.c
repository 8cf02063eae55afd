/* The parts of the clock that need no program: replays, file times, skipping, the environment and
 * the reuse of a page. */
#include "testing.h"

#include "base/clock.h"
#include "base/mem.h"
#include "clock/corrected.h"
#include "clock/programs.h"
#include "clock/recording.h"
#include "clock/skip.h"
#include "clock/stamps.h"

#include <stdlib.h>
#include <string.h>

#define MS(count) ((count)*NS_PER_MS)

static struct clock_page *new_page(void)
{
	struct clock_page *page = calloc(1, sizeof(*page));

	assert_non_null(page);
	page->timers_due_ns = FAR_NS;
	return page;
}

TEST(a_replay_adds_no_more_than_the_delay_can_explain)
{
	assert_int_equal(recording_added_ns(30, 36, 10), 6);
	assert_int_equal(recording_added_ns(30, 90, 4), 4);
	assert_int_equal(recording_added_ns(30, 90, -2), 0);
	assert_int_equal(recording_added_ns(30, 25, 0), -5);
}

TEST(a_wait_is_shortened_by_the_delay_in_it_but_leaves_others_half_their_time)
{
	assert_int_equal(recording_wait_ns(MS(1000), MS(1000), MS(1000)), MS(1000));
	assert_int_equal(recording_wait_ns(MS(1000), MS(980), MS(990)), MS(960));
	assert_int_equal(recording_wait_ns(MS(1000), 0, MS(200)), MS(95));
	assert_int_equal(recording_wait_ns(MS(10), 0, MS(2)), 0);
}

TEST(a_replay_finds_its_events_and_shortens_only_timers_that_expired)
{
	struct clock_page *recorded = new_page(), *replay = new_page();
	const struct clock_event events[] = {
		{9, 4, .value_ns = 1},
		{3, 2, .value_ns = 2},
		{5, 0, MS(1000), .expiry_ns = MS(1000), EVENT_TIMER},
		{5, 1, MS(1000), .expiry_ns = 0, EVENT_TIMER},
		{5, 2, MS(1000), .expiry_ns = MS(1500), EVENT_TIMER},
	};

	for (size_t i = 0; i < COUNT_OF(events); i++)
		recording_add(recorded, events[i], false);
	recorded->updated_ns = MS(1000);
	recorded->totals = (struct clock_totals){.elapsed_ns = MS(250) - 1,
						 .least_ns = MS(250),
						 .delay_ns = MS(750),
						 .waited_ns = MS(750)};
	recording_load(replay, recorded);
	assert_int_equal(recording_find(replay, 3, 0)->value_ns, 2);
	assert_int_equal(recording_find(replay, 9, 4)->value_ns, 1);
	assert_in_range(recording_find(replay, 5, 0)->value_ns, MS(119), MS(120));
	assert_null(recording_find(replay, 5, 1));
	assert_null(recording_find(replay, 3, 3));
	assert_int_equal(replay->credit_ns, MS(1500));
	recorded->overslept_ns = MS(900);
	recording_load(replay, recorded);
	assert_int_equal(replay->credit_ns, MS(1800));
	assert_int_equal(recording_delay_ns(recorded), MS(900));
	free(recorded);
	free(replay);
}

TEST(a_file_time_is_what_the_clock_showed)
{
	struct clock_page *page = new_page();

	page->started_ns = MS(100);
	stamps_note(page, MS(200), MS(120), false);
	stamps_note(page, MS(210), MS(130), true);
	stamps_note(page, MS(210), MS(5000), true);
	assert_int_equal(stamps_shown_ns(page, MS(50)), MS(50));
	assert_int_equal(stamps_shown_ns(page, MS(110)), MS(110));
	assert_int_equal(stamps_shown_ns(page, MS(190)), MS(120));
	assert_int_equal(stamps_shown_ns(page, MS(209)), MS(129));
	assert_int_equal(stamps_shown_ns(page, MS(211)), MS(5001));
	assert_true(stamps_cover(page, MS(210)) && !stamps_cover(page, MS(211)));
	free(page);
}

TEST(the_clock_skips_to_the_first_deadline_unless_anything_could_happen)
{
	struct clock_page *page = new_page();
	struct sighting seen[] = {{1, .awaited = AWAITS_DEADLINE}, {2, .awaited = AWAITS_TASK}};
	const enum awaited others[] = {AWAITS_UNKNOWN, AWAITS_REAL_TIME, AWAITS_OUTSIDE};

	page->task_count = 2;
	page->tasks[0] = (struct clock_task){1, 1, true, .wait = {MS(12), .due_ns = MS(900)}};
	page->tasks[1] = (struct clock_task){2, 2, .has_library = true};
	assert_int_equal(skip_length_ns(page, seen, MS(10)), MS(888));
	page->timers_due_ns = MS(500);
	assert_int_equal(skip_length_ns(page, seen, MS(10)), MS(490));
	page->tasks[1].has_library = false;
	assert_int_equal(skip_length_ns(page, seen, MS(10)), 0);
	page->tasks[1].has_library = true;
	for (size_t i = 0; i < COUNT_OF(others); i++) {
		seen[1].awaited = others[i];
		assert_int_equal(skip_length_ns(page, seen, MS(10)), 0);
	}
	/* A deadlock has no deadline. */
	seen[0].awaited = seen[1].awaited = AWAITS_TASK;
	page->timers_due_ns = FAR_NS;
	page->tasks[0].wait.alarm_ns = 0;
	assert_int_equal(skip_length_ns(page, seen, MS(10)), 0);
	free(page);
}

TEST(the_clock_comes_after_a_tests_own_preloads_and_is_then_hidden)
{
	char *own[] = {"LD_PRELOAD=mine.so", "A=1", NULL}, *room[64], *again[64];

	assert_true(programs_environment_size(own, "/c") <= COUNT_OF(room));
	char **env = programs_environment(again, programs_environment(room, own, "/c"), "/c");

	assert_string_equal(env[0], "LD_PRELOAD=mine.so:/c");
	assert_string_equal(env[2], "LULL_CLOCK=/c");
	assert_string_equal(env[3], "ASAN_OPTIONS=verify_asan_link_order=0");
	assert_null(env[4]);
	programs_hide_clock(env, "/c");
	assert_string_equal(env[0], own[0]);
	assert_string_equal(env[1], own[1]);
	assert_null(env[2]);
}

TEST(a_clock_is_used_again_only_if_nothing_waited_and_then_starts_empty)
{
	const size_t from = offsetof(struct clock_page, programs);
	const size_t length = sizeof(struct clock_page) - from;
	struct clock_settings settings = {.kind = KIND_REAL, .skips = true};
	struct clock_page *empty = new_page();
	struct corrected_clock clock = {0};
	struct error err;

	assert_false(corrected_reopen(&clock, settings));
	assert_int_equal(corrected_open(&clock, settings, &err), 0);
	corrected_end(&clock);
	memset((char *)clock.page + from, 1, length);
	clock.page->calls_outside = true;
	clock.page->event_count = 7;
	assert_true(corrected_reopen(&clock, settings));
	assert_false(clock.page->has_ended || clock.page->calls_outside || clock.page->event_count);
	assert_int_equal(memcmp((char *)clock.page + from, (char *)empty + from, length), 0);
	corrected_end(&clock);
	clock.page->totals.has_waited = true;
	assert_false(corrected_reopen(&clock, settings));
	corrected_close(&clock);
	free(empty);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_replay_adds_no_more_than_the_delay_can_explain),
		cmocka_unit_test(
			a_wait_is_shortened_by_the_delay_in_it_but_leaves_others_half_their_time),
		cmocka_unit_test(a_replay_finds_its_events_and_shortens_only_timers_that_expired),
		cmocka_unit_test(a_file_time_is_what_the_clock_showed),
		cmocka_unit_test(
			the_clock_skips_to_the_first_deadline_unless_anything_could_happen),
		cmocka_unit_test(the_clock_comes_after_a_tests_own_preloads_and_is_then_hidden),
		cmocka_unit_test(
			a_clock_is_used_again_only_if_nothing_waited_and_then_starts_empty),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
