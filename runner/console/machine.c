#include "console/machine.h"

#include "record/legible.h"

#include <math.h>

/* Less than this shows as 0.0. */
#define LEAST_CPUS 0.05

static void add_busiest(struct buf *out, const struct strlist *busiest)
{
	for (size_t i = 0; i < busiest->count; i++) {
		buf_add_text(out, i ? ", " : "");
		legible_add(out, busiest->items[i], CONTROLS_NONE);
	}
}

void machine_add_load(struct buf *out, const struct cpu_use *load)
{
	if (!isfinite(load->foreign_cpus)) {
		buf_add_text(out,
			     load->busiest.count ? "not measured; also running: " : "not measured");
		add_busiest(out, &load->busiest);
		return;
	}
	buf_printf(out, "other programs used %.1f of %u CPU%s", load->foreign_cpus, load->cpus,
		   load->cpus == 1 ? "" : "s");
	if (load->busiest.count) {
		buf_add_text(out, " (");
		add_busiest(out, &load->busiest);
		buf_add_char(out, ')');
	}
	buf_printf(out, ", this run %.1f", load->own_cpus);
	if (load->stolen_cpus >= LEAST_CPUS)
		buf_printf(out, "; the hypervisor took %.1f", load->stolen_cpus);
	if (load->throttled_cpus >= LEAST_CPUS)
		buf_printf(out, "; a CPU quota held back %.1f", load->throttled_cpus);
}

static bool is_known(const struct cpu_use *load)
{
	return load->cpus && (isfinite(load->foreign_cpus) || load->busiest.count);
}

void machine_add_test_line(struct buf *out, const struct result *result)
{
	if (!is_known(&result->load))
		return;
	buf_add_text(out, "load during this test: ");
	machine_add_load(out, &result->load);
	buf_add_char(out, '\n');
}

static void start_remark(struct buf *out, const char *topic, const struct run_record *run,
			 const struct host *host)
{
	buf_add_text(out, topic);
	if (run->host_count > 1) {
		buf_add_text(out, " on ");
		legible_add(out, host->name, CONTROLS_NONE);
	}
	buf_add_text(out, ": ");
}

static struct strlist remarks_on(const struct run_record *run, bool load, bool warnings)
{
	struct strlist remarks = {0};
	struct buf text = {0};

	for (size_t i = 0; i < run->host_count; i++) {
		const struct host *host = &run->hosts[i];

		if (load && is_known(&host->load)) {
			start_remark(&text, "Load", run, host);
			machine_add_load(&text, &host->load);
			strlist_adopt(&remarks, buf_detach(&text));
		}
		for (size_t j = 0; warnings && j < host->warnings.count; j++) {
			start_remark(&text, "Doctor", run, host);
			legible_add(&text, host->warnings.items[j], CONTROLS_NONE);
			strlist_adopt(&remarks, buf_detach(&text));
		}
	}
	return remarks;
}

struct strlist machine_remarks(const struct run_record *run)
{
	return remarks_on(run, true, true);
}

static void add_lines(struct buf *out, const char *opening, struct strlist lines)
{
	for (size_t i = 0; i < lines.count; i++)
		buf_printf(out, "%s%s\n", i ? "" : opening, lines.items[i]);
	strlist_clear(&lines);
}

void machine_add_summary(struct buf *out, const struct run_record *run)
{
	bool notable = run->cut_short, timing_in_doubt = false;

	for (size_t i = 0; i < run->count; i++) {
		const struct result *result = &run->results[i];
		bool doubtful = result->code >= CODE_INCONCLUSIVE || result->code == CODE_FLAKYPASS;

		notable |= result->timing || doubtful;
		timing_in_doubt |= result->timing && doubtful;
	}
	add_lines(out, "\n", remarks_on(run, notable, timing_in_doubt));
}

void machine_add_warnings(struct buf *out, const struct run_record *run)
{
	add_lines(out, "", remarks_on(run, false, true));
}
