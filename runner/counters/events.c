/* Event names: libpfm4's, which include perf's generic ones, and llvm-exegesis's. */
#include "counters/events.h"

#include "base/text.h"
#include "counters/counters.h"
#include "counters/pmu.h"

#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ENCODE_INACTIVE "LIBPFM_ENCODE_INACTIVE"

enum {
	CGROUP_SWITCHES = 11, /* a software event that older headers lack */
	PMU_TYPE_SHIFT = 32   /* where a generic event's config names its PMU */
};

static const struct generic_event {
	const char *name;
	const char *exegesis_name; /* or NULL */
} generic_events[] = {
	{"cycles", NULL},
	{"instructions", "instructions-retired"},
	{"ref-cycles", NULL},
	{"branches", NULL},
	{"branch-misses", "branch-prediction-misses"},
	{"cache-references", NULL},
	{"cache-misses", NULL},
	{"stalled-cycles-frontend", NULL},
	{"stalled-cycles-backend", NULL},
	{"L1-dcache-loads", NULL},
	{"L1-dcache-load-misses", "l1d-cache-load-misses"},
	{"L1-dcache-store-misses", "l1d-cache-store-misses"},
	{"L1-icache-load-misses", "l1i-cache-load-misses"},
	{"LLC-loads", NULL},
	{"LLC-load-misses", NULL},
	{"dTLB-load-misses", "data-tlb-load-misses"},
	{"dTLB-store-misses", "data-tlb-store-misses"},
	{"iTLB-load-misses", "instruction-tlb-load-misses"},
	{"task-clock", NULL},
	{"page-faults", NULL},
	{"minor-faults", NULL},
	{"major-faults", NULL},
	{"context-switches", NULL},
	{"cpu-migrations", NULL},
};

/* Relocating libpfm4's tables is a quarter of lull's start, so it is loaded on first use. */
static struct {
	__typeof__(pfm_initialize) *initialize;
	__typeof__(pfm_find_event) *find_event;
	__typeof__(pfm_get_event_attr_info) *get_event_attr_info;
	__typeof__(pfm_get_event_info) *get_event_info;
	__typeof__(pfm_get_event_next) *get_event_next;
	__typeof__(pfm_get_os_event_encoding) *get_os_event_encoding;
	__typeof__(pfm_get_pmu_info) *get_pmu_info;
} pfm;

static bool load_library(void)
{
#ifdef LULL_PORTABLE /* it is linked in */
#define FIND(name) (pfm.name = pfm_##name)
#else
#define FIND(name) (library && (pfm.name = dlsym(library, "pfm_" #name)))
	void *library = dlopen("libpfm.so.4", RTLD_LAZY);

#endif
	return FIND(initialize) && FIND(find_event) && FIND(get_event_attr_info) &&
	       FIND(get_event_info) && FIND(get_event_next) && FIND(get_os_event_encoding) &&
	       FIND(get_pmu_info);
#undef FIND
}

/* Starts libpfm4 on first use. Other CPUs' tables stay readable, for event_is_foreign. */
static bool library_ready(void)
{
	static int status = 1;

	if (status == 1) {
		bool was_set = getenv(ENCODE_INACTIVE) != NULL;

		setenv(ENCODE_INACTIVE, "1", 0);
		status = load_library() ? pfm.initialize() : PFM_ERR_NOINIT;
		if (!was_set)
			unsetenv(ENCODE_INACTIVE);
	}
	return status == PFM_SUCCESS;
}

static bool table_of(int pmu, pfm_pmu_info_t *table)
{
	*table = (pfm_pmu_info_t){.size = sizeof(*table)};
	return pfm.get_pmu_info(pmu, table) == PFM_SUCCESS;
}

static bool describe(int index, pfm_event_info_t *info)
{
	*info = (pfm_event_info_t){.size = sizeof(*info)};
	return pfm.get_event_info(index, PFM_OS_NONE, info) == PFM_SUCCESS;
}

static const struct error *no_library(void)
{
	static struct error why;

	error_format(&why, "libpfm4 is not installed");
	error_add_remedy(&why, "install the package libpfm4, or with dnf libpfm");
	return &why;
}

/* Why no name can be encoded here, as a cause and a remedy, or NULL. */
static const struct error *general_refusal(void)
{
	static struct error why;
	pfm_pmu_info_t table;

	if (library_ready() && table_of(PFM_PMU_PERF_EVENT, &table) && table.is_present)
		return NULL;
	if (!pfm.get_pmu_info)
		return no_library();
	refusal_explain_no_perf(&why);
	return &why;
}

/* By either of its names, with or without modifiers. */
static const struct generic_event *find_generic(const char *name)
{
	size_t length = strcspn(name, ":");

	for (size_t i = 0; i < 2 * COUNT_OF(generic_events); i++) {
		const struct generic_event *event = &generic_events[i / 2];
		const char *known = i % 2 ? event->exegesis_name : event->name;

		if (known && strlen(known) == length && strncasecmp(name, known, length) == 0)
			return event;
	}
	return NULL;
}

/* The name as libpfm4 knows it, modifiers kept. */
static char *library_name(const char *name)
{
	const struct generic_event *generic = find_generic(name);

	return generic ? xasprintf("%s%s", generic->name, name + strcspn(name, ":"))
		       : xstrdup(name);
}

/* libpfm4 takes words such as "read" and "r2" for raw codes. */
static bool is_raw_code(const char *name)
{
	const char *code = strstr(name, "::") ? strstr(name, "::") + 3 : name + 1;
	size_t length = strcspn(code, ":");

	return length >= 2 && strspn(code, "0123456789abcdefABCDEFx") == length &&
	       strcspn(code, "0123456789") < length;
}

/* These happen inside the kernel: counted in user mode they open, and always read 0. */
static bool needs_kernel(const struct event *event)
{
	return event->type == PERF_TYPE_TRACEPOINT ||
	       (event->type == PERF_TYPE_SOFTWARE &&
		(event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		 event->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
		 event->config == CGROUP_SWITCHES));
}

static void set_unit(struct event *event, const char *library_name)
{
	event->scale = 1;
	if (event->type == PERF_TYPE_SOFTWARE && (event->config == PERF_COUNT_SW_CPU_CLOCK ||
						  event->config == PERF_COUNT_SW_TASK_CLOCK)) {
		event->dimension = DIMENSION_TIME;
		event->scale = 1e-9;
	} else if (strcasestr(library_name, "cycle") || strcasestr(library_name, "clk")) {
		event->dimension = DIMENSION_CYCLES;
	}
}

static void bind_generic(struct event *event, const struct core_pmu *pmu)
{
	struct event_list typed = {{*event}, 1};
	struct error ignored;

	typed.items[0].config |= (uint64_t)pmu->type << PMU_TYPE_SHIFT;
	/* Before Linux 6.6, Arm's PMUs refuse that form. */
	if (events_probe(&typed, &ignored) < 0 && core_pmu_find_code(pmu, event, &event->config))
		event->type = pmu->type;
	else
		*event = typed.items[0];
}

void event_bind(struct event *event, const cpu_set_t *cpus)
{
	struct core_pmus pmus;

	core_pmus_read(&pmus);

	const struct core_pmu *pmu = core_pmus_choose(&pmus, cpus);

	if (!pmu)
		return;
	if (event->type == PERF_TYPE_HARDWARE || event->type == PERF_TYPE_HW_CACHE)
		bind_generic(event, pmu);
	else if (event->type == PERF_TYPE_RAW)
		event->type = pmu->type;
}

bool event_encode(const char *name, const cpu_set_t *cpus, struct event *out)
{
	struct perf_event_attr attr = {.size = sizeof(attr)};
	pfm_perf_encode_arg_t encoding = {.attr = &attr, .size = sizeof(encoding)};
	char *known_as = library_name(name);
	pfm_event_info_t info;
	pfm_pmu_info_t table;
	bool found = library_ready() &&
		     pfm.get_os_event_encoding(known_as, PFM_PLM3, PFM_OS_PERF_EVENT, &encoding) ==
			     PFM_SUCCESS;

	free(known_as);
	/* Another CPU's code would open here and count something else. */
	if (!found || !describe(encoding.idx, &info) || !table_of(info.pmu, &table) ||
	    (!table.is_present && !getenv(ENCODE_INACTIVE)) ||
	    (info.pmu == PFM_PMU_PERF_EVENT_RAW && !is_raw_code(name)))
		return false;
	*out = (struct event){
		.type = attr.type,
		.config = attr.config,
		.config1 = attr.config1,
		.config2 = attr.config2,
		.exclude_user = attr.exclude_user,
		.exclude_kernel = attr.exclude_kernel,
	};
	snprintf(out->name, sizeof(out->name), "%s", name);
	if (needs_kernel(out))
		out->exclude_user = out->exclude_kernel = false;
	set_unit(out, info.name);
	/* A model's own event keeps that model's PMU, and on other cores is reported as not
	 * counted. */
	if (event_is_hardware(out) &&
	    (table.type == PFM_PMU_TYPE_OS_GENERIC || info.pmu == PFM_PMU_INTEL_X86_ARCH))
		event_bind(out, cpus);
	return true;
}

/* Whether `name` is an event, as far as can be told where none can be encoded. */
static bool looks_like_event(const char *name)
{
	if (find_generic(name) || (*name == 'r' && is_raw_code(name)))
		return true;
	if (!library_ready())
		return false;

	char *generic = xasprintf("perf::%.*s", (int)strcspn(name, ":"), name);
	bool found = pfm.find_event(generic) >= 0 || pfm.find_event(name) >= 0;

	free(generic);
	return found;
}

static bool is_of_other_cpu(const char *name, struct error *why)
{
	pfm_pmu_info_t table;

	/* A single word, such as "loads", is more likely a metric that the test failed to print. */
	if (!strpbrk(name, "_:") || !library_ready())
		return false;
	for (int pmu = 0; pmu < PFM_PMU_MAX; pmu++) {
		if (!table_of(pmu, &table) || table.is_present || table.type != PFM_PMU_TYPE_CORE)
			continue;

		char *prefix = xasprintf("%s::", table.name);
		bool is_prefixed = strncasecmp(name, prefix, strlen(prefix)) == 0;
		char *full = xasprintf("%s%s", is_prefixed ? "" : prefix, name);
		bool found = pfm.find_event(full) >= 0;

		free(full);
		free(prefix);
		if (found) {
			error_add_remedy(
				error_format(why,
					     "cannot count '%.80s': libpfm4 knows it for other "
					     "CPUs, such as %s, and not for this one",
					     name, table.desc),
				"use a generic name or a raw code");
			return true;
		}
	}
	return false;
}

bool event_is_foreign(const char *name, struct error *why)
{
	const struct error *refusal = general_refusal();

	if (refusal && looks_like_event(name)) {
		*why = *refusal;
		error_prefix(why, "cannot count '%.80s'", name);
		return true;
	}
	if (!pfm.get_pmu_info)
		fprintf(stderr, "lull: warning: if '%.80s' is an event: %s\n", name,
			no_library()->text);
	return is_of_other_cpu(name, why);
}

/* Adds the event's name, and where `name` starts with it, the name with each unit mask. */
static void add_spellings(struct strlist *names, int index, const char *name)
{
	pfm_event_info_t info;

	if (!describe(index, &info))
		return;
	strlist_add(names, info.name);
	if (strncasecmp(name, info.name, strlen(info.name)) != 0)
		return;
	for (int i = 0; i < info.nattrs; i++) {
		pfm_event_attr_info_t mask = {.size = sizeof(mask)};

		if (pfm.get_event_attr_info(index, i, PFM_OS_NONE, &mask) == PFM_SUCCESS &&
		    mask.type == PFM_ATTR_UMASK)
			strlist_adopt(names, xasprintf("%s:%s", info.name, mask.name));
	}
}

char *event_suggest(const char *name)
{
	struct strlist names = {0};
	pfm_pmu_info_t table;

	for (size_t i = 0; i < COUNT_OF(generic_events); i++) {
		strlist_add(&names, generic_events[i].name);
		if (generic_events[i].exegesis_name)
			strlist_add(&names, generic_events[i].exegesis_name);
	}
	for (int pmu = 0; library_ready() && pmu < PFM_PMU_MAX; pmu++)
		if (table_of(pmu, &table) && table.is_present && pmu != PFM_PMU_PERF_EVENT_RAW)
			for (int i = table.first_event; i != -1; i = pfm.get_event_next(i))
				add_spellings(&names, i, name);

	bool has_mode = text_ends_with(name, ":k") || text_ends_with(name, ":u");
	char *bare = xstrndup(name, strlen(name) - (has_mode ? 2 : 0));
	const char *nearest = text_suggest(bare, (const char *const *)names.items, names.count);
	char *suggestion = nearest ? xasprintf("%s%s", nearest, name + strlen(bare)) : NULL;

	free(bare);
	strlist_clear(&names);
	return suggestion;
}

void events_survey(struct event_survey *out, const cpu_set_t *cpus)
{
	struct event_list one = {.count = 1};
	pfm_pmu_info_t table;
	struct error err;

	*out = (struct event_survey){0};
	if (general_refusal()) {
		out->hardware_refusal = error_copy(general_refusal());
		out->software_refusal = error_copy(general_refusal());
	}
	if (!pfm.get_pmu_info)
		out->tables_refusal = error_copy(no_library());
	for (size_t i = 0; i < COUNT_OF(generic_events); i++) {
		if (!event_encode(generic_events[i].name, cpus, &one.items[0]))
			continue;

		bool hardware = event_is_hardware(&one.items[0]);
		struct error **refusal = hardware ? &out->hardware_refusal : &out->software_refusal;

		if (events_probe(&one, &err) == 0)
			strlist_add(hardware ? &out->hardware : &out->software,
				    generic_events[i].name);
		else if (!*refusal)
			*refusal = error_copy(&err);
	}
	for (int pmu = 0; library_ready() && pmu < PFM_PMU_MAX; pmu++)
		if (table_of(pmu, &table) && table.is_present && table.type == PFM_PMU_TYPE_CORE)
			strlist_adopt(&out->tables,
				      xasprintf("%s (%d events)", table.name, table.nevents));
}

void event_survey_clear(struct event_survey *survey)
{
	strlist_clear(&survey->hardware);
	strlist_clear(&survey->software);
	strlist_clear(&survey->tables);
	free(survey->hardware_refusal);
	free(survey->software_refusal);
	free(survey->tables_refusal);
	*survey = (struct event_survey){0};
}
