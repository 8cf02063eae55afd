/* The group code runs for real on software events. Hardware is played by libpfm4's encodings, by
 * pipes in place of a group's descriptor, and by seccomp filters that make the kernel refuse. */
#include "testing.h"

#include "base/draft.h"
#include "base/file.h"
#include "counters/counters.h"
#include "counters/events.h"
#include "counters/pmu.h"
#include "refusing.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	PAGES = 500
};

static struct event encoded(const char *name)
{
	struct event event;

	if (!event_encode(name, NULL, &event))
		fail_msg("%s is no event", name);
	event.config &= UINT32_MAX; /* the rest names a PMU, on a hybrid CPU */
	return event;
}

TEST(generic_and_exegesis_names)
{
	static const struct {
		const char *name;
		uint32_t type;
		uint64_t config;
	} cases[] = {
		{"CYCLES", 0, 0},
		{"instructions-retired", 0, 0x1},
		{"branch-prediction-misses", 0, 0x5},
		{"l1d-cache-load-misses", 3, 0x10000},
		{"l1d-cache-store-misses", 3, 0x10100},
		{"l1i-cache-load-misses", 3, 0x10001},
		{"data-tlb-load-misses", 3, 0x10003},
		{"data-tlb-store-misses", 3, 0x10103},
		{"instruction-tlb-load-misses", 3, 0x10004},
		{"page-faults", 1, 2},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct event event = encoded(cases[i].name);

		assert_int_equal(event.type, cases[i].type);
		assert_int_equal(event.config, cases[i].config);
		assert_true(event.exclude_kernel && !event.exclude_user);
	}
	assert_int_equal(encoded("r00c0").config, 0xc0);
}

TEST(modes_and_units)
{
	assert_true(encoded("instructions-retired:k").exclude_user);
	assert_false(encoded("instructions-retired:k").exclude_kernel);
	assert_false(encoded("cycles:u:k").exclude_user || encoded("cycles:u:k").exclude_kernel);
	assert_false(encoded("cpu-migrations").exclude_kernel);
	assert_false(encoded("context-switches:u").exclude_kernel);
	assert_int_equal(encoded("ref-cycles").dimension, DIMENSION_CYCLES);
	assert_int_equal(encoded("branches").dimension, DIMENSION_COUNT);
	assert_int_equal(encoded("task-clock").dimension, DIMENSION_TIME);
	assert_near(encoded("task-clock").scale, 1e-9, 0);
}

TEST(ordinary_words_are_not_events)
{
	static const char *const words[] = {
		"",        "read",     "result",     "r2",         "r10ms",
		"latency", "k.cycles", "cycles:zzz", "cycles.cpu", "cycles,branches"};
	struct event event;
	struct error why;

	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (event_encode(words[i], NULL, &event) || event_is_foreign(words[i], &why))
			fail_msg("'%s' is taken for an event", words[i]);
}

TEST(another_cpus_event_is_never_counted_here)
{
#ifdef __x86_64__
	const char *name = "knc::DATA_READ_MISS";
	struct event event;
	struct error why;

	assert_false(event_encode(name, NULL, &event));
	assert_true(event_is_foreign(name, &why));
	assert_true(event_is_foreign("VPU_ELEMENTS_ACTIVE", &why));
	assert_contains(why.text, "not for this one; use a generic name");

	setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
	event = encoded("skl::MEM_LOAD_RETIRED:L1_MISS");
	assert_int_equal(event.config & 0xffff, 0x08d1);
	assert_int_equal(encoded("skl::OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE").config1,
			 0x10001);
	assert_int_equal(encoded("skl::CPU_CLK_UNHALTED:THREAD_P").dimension, DIMENSION_CYCLES);
	unsetenv("LIBPFM_ENCODE_INACTIVE");
#else
	skip();
#endif
}

TEST(suggestions)
{
	static const char *const cases[][2] = {
		{"instrutcions", "instructions"},
		{"cylces:k", "cycles:k"},
		{"l1d-cache-load-miss", "l1d-cache-load-misses"},
		{"task_clock", "task-clock"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char *suggestion = event_suggest(cases[i][0]);

		assert_non_null(suggestion);
		assert_string_equal(suggestion, cases[i][1]);
		free(suggestion);
	}
	assert_null(event_suggest("time-to-first-byte"));
}

static void put(const char *root, const char *pmu, const char *attribute, const char *text)
{
	char *path = xasprintf("%s/sys/bus/event_source/devices/%s/%s", root, pmu, attribute);
	char *parent = path_folder(path);
	struct error err;

	assert_int_equal(folder_create(parent, &err), 0);
	assert_int_equal(draft_replace(path, text, strlen(text), &err), 0);
	free(parent);
	free(path);
}

static void enter_root(char *root)
{
	assert_non_null(mkdtemp(root));
	setenv("HWLOC_FSROOT", root, 1);
}

static void leave_root(const char *root)
{
	struct error err;

	unsetenv("HWLOC_FSROOT");
	assert_int_equal(path_remove(root, &err), 0);
}

static struct event bound(unsigned cpu, uint32_t type, uint64_t config)
{
	struct event event = {.type = type, .config = config};
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	event_bind(&event, &cpus);
	return event;
}

TEST(events_follow_the_kind_of_core)
{
	char root[] = "/tmp/lull-pmus-XXXXXX";
	struct core_pmus pmus;

	enter_root(root);
	put(root, "software", "type", "1\n");
	put(root, "uncore_imc", "type", "12\n");
	put(root, "uncore_imc", "cpumask", "0\n");
	core_pmus_read(&pmus);
	assert_int_equal(pmus.count, 0);

	put(root, "cpu_core", "type", "4\n");
	put(root, "cpu_core", "cpus", "0-11,20\n");
	assert_int_equal(bound(3, PERF_TYPE_HARDWARE, 1).config, 1);

	put(root, "cpu_atom", "type", "10\n");
	put(root, "cpu_atom", "cpus", "12-19\n");
	assert_int_equal(bound(20, PERF_TYPE_HARDWARE, 1).config, 0x400000001);
	assert_int_equal(bound(12, PERF_TYPE_HW_CACHE, 0x10000).config, 0xa00010000);
	assert_int_equal(bound(19, PERF_TYPE_RAW, 0xc0).type, 10);
	assert_int_equal(bound(19, PERF_TYPE_SOFTWARE, 2).config, 2);
	leave_root(root);
}

/* This kernel has no PMUs of these types, so it refuses them in `config` as an old one does. */
TEST(an_arm_pmu_that_refuses_a_generic_event_gets_its_own_code)
{
	char root[] = "/tmp/lull-pmus-XXXXXX";

	enter_root(root);
	put(root, "armv8_cortex_a55", "type", "9001\n");
	put(root, "armv8_cortex_a55", "cpus", "0-3\n");
	put(root, "armv8_cortex_a55", "events/inst_retired", "event=0x0008\n");
	put(root, "armv8_cortex_a76", "type", "9002\n");
	put(root, "armv8_cortex_a76", "cpus", "4-7\n");
	put(root, "armv8_cortex_a76", "events/l1d_tlb_refill", "event=0x05\n");

	struct event little = bound(0, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
	struct event big = bound(7, PERF_TYPE_HW_CACHE, 0x10003);

	assert_true(little.type == 9001 && little.config == 8);
	assert_true(big.type == 9002 && big.config == 5);
	assert_int_equal(bound(0, PERF_TYPE_HW_CACHE, 0x10003).config, 9001ULL << 32 | 0x10003);
	leave_root(root);
}

static void check_refusal(const char *name, struct refusal refusal, const char *part)
{
	struct event event = encoded(name);
	struct error err;

	refusal_explain(&event, refusal, &err);
	assert_contains(err.text, name);
	assert_contains(err.text, part);
	assert_contains(err.text, "; ");
}

TEST(refusals_name_their_cause)
{
	check_refusal("cycles", (struct refusal){ENOENT, 2, false, false}, "has no PMU");
	check_refusal("cycles", (struct refusal){ENOENT, 2, true, false}, "CPU does not have");
	check_refusal("cycles", (struct refusal){EINVAL, 2, true, true}, "does not fit");
	check_refusal("cycles", (struct refusal){EACCES, 3, true, false}, "paranoid=2");
	check_refusal("cycles:k", (struct refusal){EACCES, 4, true, false}, "paranoid=1");
	check_refusal("cycles:k", (struct refusal){EACCES, 2, false, false}, "also shows no PMU");
	check_refusal("cpu-migrations", (struct refusal){EACCES, 2, false, false}, "paranoid=1");
	check_refusal("cycles", (struct refusal){EACCES, 2, true, false}, "SELinux");
	check_refusal("cycles", (struct refusal){EPERM, 2, true, false}, "seccomp");
}

TEST(a_capability_is_advised_only_where_it_helps)
{
	struct event event = encoded("cycles:k");
	struct error err;

	for (long paranoid = 2; paranoid <= 4; paranoid++) {
		refusal_explain(&event, (struct refusal){EACCES, paranoid, true, false}, &err);
		assert_int_equal(strstr(err.text, "PERFMON") != NULL, paranoid == 2);
		refusal_explain(&event, (struct refusal){EPERM, paranoid, true, false}, &err);
		assert_int_equal(strstr(err.text, "sysctl") != NULL, paranoid > 2);
	}
}

static struct event_list software_events(void)
{
	return (struct event_list){{encoded("task-clock"), encoded("minor-faults")}, 2};
}

/* Probes in a child in which perf_event_open gives `code`. False without seccomp. */
static bool probe_refused(int code, struct error *shared)
{
	struct event_list events = software_events();
	pid_t child = fork();
	int status;

	if (child == 0) {
		if (!refuse_call(SYS_perf_event_open, code))
			_exit(2);
		_exit(events_probe(&events, shared) == 0);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_true(WIFEXITED(status) && WEXITSTATUS(status) != 1);
	return WEXITSTATUS(status) == 0;
}

TEST(each_errno_of_the_kernel_is_explained)
{
	static const struct {
		int code;
		const char *part;
	} cases[] = {
		{ENOENT, "does not have"}, {ENODEV, "does not have"}, {EOPNOTSUPP, "does not have"},
		{EINVAL, "does not have"}, {EACCES, "paranoid is"},   {EPERM, "seccomp"},
		{EBUSY, "holds the PMU"},  {EMFILE, "ulimit -n"},     {ESRCH, "process ended"},
		{E2BIG, "no usable"},      {ENOSYS, "no usable"},     {ENOMEM, "allocate memory"},
	};
	struct error *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
				    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		if (!probe_refused(cases[i].code, shared))
			skip();
		assert_contains(shared->text, cases[i].part);
	}
	munmap(shared, sizeof(*shared));
}

/* Reads a group of two whose leader returns these words. */
static int read_injected(const uint64_t *words, size_t word_count, uint64_t *counts,
			 struct error *err)
{
	struct counters counters = {.count = 2};

	assert_int_equal(pipe(counters.fds), 0);
	assert_int_equal(fd_write_all(counters.fds[1], words, word_count * sizeof(*words)), 0);
	fd_close(&counters.fds[1]);

	int rc = counters_read(&counters, counts, err);

	counters_clear(&counters);
	return rc;
}

TEST(only_a_whole_count_is_returned)
{
	static const struct {
		uint64_t words[6];
		size_t word_count;
		const char *part;
	} cases[] = {
		{{2, 1000, 400, 7, 8}, 5, "multiplexed, and ran for 40%"},
		{{2, 1000, 999, 7, 8}, 5, "multiplexed, and ran for 99%"},
		{{2, 1000, 0, 0, 0}, 5, "multiplexed, and ran for 0%"},
		{{2, 0, 0, 0, 0}, 5, "never started"},
		{{2, 1000, 1000, 7}, 4, "only a part"},
		{{1, 1000, 1000, 7, 8}, 5, "only a part"},
		{{0}, 0, "only a part"},
	};
	uint64_t counts[2] = {0};
	struct error err;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_int_equal(read_injected(cases[i].words, cases[i].word_count, counts, &err),
				 -1);
		assert_contains(err.text, cases[i].part);
		assert_int_equal(counts[0], 0);
	}
	assert_int_equal(counters_read(&(struct counters){{-1}, 1}, counts, &err), -1);
	assert_int_equal(read_injected((uint64_t[]){2, 9, 9, 7, 8}, 5, counts, &err), 0);
	assert_int_equal(counts[0], 7);
	assert_int_equal(counts[1], 8);
}

/* Uninstrumented, so that a sanitizer's own pages do not count. */
__attribute__((no_sanitize("address", "undefined"))) static void touch_pages(size_t count)
{
	size_t page = sysconf(_SC_PAGESIZE);
	volatile char *memory = mmap(NULL, count * page, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise((void *)memory, count * page, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < count; i++)
		memory[i * page] = 1;
}

/* The child has a grandchild touch 4 x PAGES, then perhaps becomes `true`. */
static int count_child(bool at_exec, bool execs, uint64_t *counts, struct error *err)
{
	struct event_list events = software_events();
	struct counters counters;
	int gate[2];

	if (events_probe(&events, err) < 0)
		skip();
	assert_int_equal(pipe(gate), 0);

	pid_t child = fork();

	if (child == 0) {
		close(gate[1]);
		if (read(gate[0], &(char){0}, 1) == 0 && fork() == 0)
			touch_pages(4 * PAGES);
		else if (wait(NULL) > 0 && execs)
			execlp("true", "true", NULL);
		_exit(0);
	}
	assert_int_equal(counters_attach(&counters, &events, child, at_exec, err), 0);
	close(gate[0]);
	close(gate[1]);
	assert_int_equal(waitpid(child, NULL, 0), child);

	int rc = counters_read(&counters, counts, err);

	counters_clear(&counters);
	return rc;
}

TEST(a_group_covers_descendants_and_starts_at_exec)
{
	uint64_t counts[2];
	struct error err;

	assert_int_equal(count_child(false, false, counts, &err), 0);
	assert_true(counts[0] > 0);
	assert_in_range(counts[1], 4 * PAGES, 40 * PAGES);
	assert_int_equal(count_child(true, true, counts, &err), 0);
	assert_in_range(counts[1], 1, PAGES);
	assert_int_equal(count_child(true, false, counts, &err), -1);
	assert_contains(err.text, "never started");
}

TEST(a_refused_member_is_named_and_leaves_nothing_open)
{
	struct event_list events = software_events();
	struct counters counters;
	struct error err;

	if (events_probe(&events, &err) < 0)
		skip();

	int next_fd = dup(0);

	close(next_fd);
	events.items[1].config = 9999;
	assert_int_equal(counters_attach(&counters, &events, 0, false, &err), -1);
	assert_contains(err.text, "cannot count 'minor-faults'");
	assert_int_equal(dup(0), next_fd);
}

TEST(the_survey_agrees_with_a_probe)
{
	struct event_list cycles = {.count = 1}, software = software_events();
	struct event_survey survey;
	struct error err;

	assert_true(event_encode("cycles", NULL, &cycles.items[0]));
	events_survey(&survey, NULL);
	assert_int_equal(strlist_has(&survey.software, "task-clock"),
			 events_probe(&software, &err) == 0);
	assert_int_equal(strlist_has(&survey.hardware, "cycles"), events_probe(&cycles, &err) == 0);
	assert_true(survey.hardware.count || survey.hardware_refusal);
	event_survey_clear(&survey);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(generic_and_exegesis_names),
		cmocka_unit_test(modes_and_units),
		cmocka_unit_test(ordinary_words_are_not_events),
		cmocka_unit_test(another_cpus_event_is_never_counted_here),
		cmocka_unit_test(suggestions),
		cmocka_unit_test(events_follow_the_kind_of_core),
		cmocka_unit_test(an_arm_pmu_that_refuses_a_generic_event_gets_its_own_code),
		cmocka_unit_test(refusals_name_their_cause),
		cmocka_unit_test(a_capability_is_advised_only_where_it_helps),
		cmocka_unit_test(each_errno_of_the_kernel_is_explained),
		cmocka_unit_test(only_a_whole_count_is_returned),
		cmocka_unit_test(a_group_covers_descendants_and_starts_at_exec),
		cmocka_unit_test(a_refused_member_is_named_and_leaves_nothing_open),
		cmocka_unit_test(the_survey_agrees_with_a_probe),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
