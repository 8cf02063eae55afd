/* One test, for the page. */
#ifndef REPORT_PAGE_TEST_H
#define REPORT_PAGE_TEST_H

#include "console/summary.h"
#include "history/history.h"
#include "report/page_step.h"

struct page {
	struct json_out out;
	const struct run_record *run;
	struct strictness strictness;
	struct summary_rows rows;
	struct history history;
	struct plot_counts plots;
};

void page_put_test(struct page *page, const struct result *result);

#endif
