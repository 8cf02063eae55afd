#include "record/host.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "exec/git.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static char *cpuinfo_value(const char *cpuinfo, const char *label)
{
	const char *line = strstr(cpuinfo, label);
	const char *colon = line ? strchr(line, ':') : NULL;

	return colon ? text_trimmed(colon + 1, strcspn(colon + 1, "\n")) : NULL;
}

/* AArch64 names no model, only the numbers of its maker and design. */
static char *cpu_model(void)
{
	char cpuinfo[2048];

	file_peek("/proc/cpuinfo", cpuinfo, sizeof(cpuinfo));

	char *model = cpuinfo_value(cpuinfo, "model name");
	char *maker = cpuinfo_value(cpuinfo, "CPU implementer");
	char *part = cpuinfo_value(cpuinfo, "CPU part");

	if (!model)
		model = maker && part ? xasprintf("implementer %s part %s", maker, part)
				      : xstrdup("unknown");
	free(part);
	free(maker);
	return model;
}

/* FNV-1a. Stored histories are matched by it, so neither it nor its input may change. */
static char *fingerprint(const struct host *host)
{
	char *traits = xasprintf("%s\n%s\n%u\n%u", host->architecture, host->cpu_model, host->cpus,
				 host->memory_gib);
	uint64_t hash = hash_add(HASH_START, traits, strlen(traits));

	free(traits);
	return xasprintf("%016llx", (unsigned long long)hash);
}

void host_describe(struct host *host)
{
	struct utsname system = {0};
	double memory_bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);

	uname(&system);
	host->name = xstrdup(system.nodename);
	host->architecture = xstrdup(system.machine);
	host->cpu_model = cpu_model();
	host->kernel = xstrdup(system.release);
	host->cpus = (unsigned)sysconf(_SC_NPROCESSORS_ONLN);
	host->memory_gib = (unsigned)ceil(memory_bytes / 0x1p30);
	host->fingerprint = fingerprint(host);
}

char *host_revision(const struct run_record *run)
{
	static const char *const variables[] = {"LULL_REVISION", "GITHUB_SHA", "CI_COMMIT_SHA",
						"GIT_COMMIT"};

	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		char *revision = getenv(variables[i]);

		if (revision && *revision)
			return xstrdup(revision);
	}
	char *folder = run->count && run->results->file ? path_folder(run->results->file) : NULL;
	char *head = (folder ? git_find_head(folder) : NULL) ?: git_find_head(".");

	free(folder);
	return head;
}
