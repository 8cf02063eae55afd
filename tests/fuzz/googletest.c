/* What a GoogleTest program prints and writes: as its list, its report and its log. */
#include "format/gtest_text.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct logged_case cases[] = {{.name = "A.b"}, {.name = "A.c"}};
	struct gtest_log log = {.cases = cases, .count = COUNT_OF(cases)};
	struct gtest_report report = {0};
	struct strlist names = {0};
	struct buf text = {0};

	buf_add(&text, data, size);
	gtest_read_list(buf_text(&text), size, &names);
	for (size_t i = 0; i < names.count; i++)
		free(gtest_case_path("program", names.items[i]));
	gtest_read_report(&report, buf_text(&text), size);
	gtest_log_add(&log, buf_text(&text), size / 2);
	gtest_log_add(&log, buf_text(&text) + size / 2, size - size / 2);
	gtest_log_end(&log);
	free(gtest_reason(buf_text(&text), size % 2 ? CODE_FAIL : CODE_UNSUPPORTED));
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		capture_clear(&cases[i].output);
	capture_clear(&log.between);
	gtest_report_clear(&report);
	strlist_clear(&names);
	buf_clear(&text);
	return 0;
}
