#include "suite/host.h"

#include "base/file.h"

#include <fnmatch.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* lit's list for Linux, and what a nested run needs to share reservations. */
static const char passed_names[] =
	"ADB ADB_SERVER_SOCKET ANDROID_SERIAL ASAN_OPTIONS ASAN_SYMBOLIZER_PATH AVRLIT_BOARD "
	"AVRLIT_PORT CLANG CLANG_TOOLCHAIN_PROGRAM_TIMEOUT DFLTCC FILECHECK_OPTS GTEST_FILTER HOME "
	"HWASAN_OPTIONS HWASAN_SYMBOLIZER_PATH LD_LIBRARY_PATH LD_PRELOAD LIBRARY_PATH LLDB "
	"LLVM_PROFILE_FILE LLVM_SYMBOLIZER_PATH LSAN_OPTIONS LSAN_SYMBOLIZER_PATH MSAN_OPTIONS "
	"MSAN_SYMBOLIZER_PATH QEMU_CPU QEMU_LD_PREFIX RTSAN_OPTIONS SANITIZER_IGNORE_CVE_2016_2143 "
	"SOURCE_DATE_EPOCH SSH_AUTH_SOCK TEMP TEMPDIR TERM TMP TMPDIR TSAN_OPTIONS "
	"TSAN_SYMBOLIZER_PATH UBSAN_OPTIONS UBSAN_SYMBOLIZER_PATH LULL_LOCK_DIR LULL_LOCK_WAIT";

static void set_path(const struct suite_options *options, struct strlist *env)
{
	const char *inherited = getenv("PATH");
	struct buf path = {0};

	for (size_t i = 0; i < options->path.count; i++)
		buf_printf(&path, "%s:", options->path.items[i]);
	buf_add_text(&path, inherited ? inherited : "/usr/bin:/bin");
	env_set(env, "PATH", buf_text(&path));
	buf_clear(&path);
}

void host_environment(const struct suite_options *options, struct strlist *env)
{
	struct strlist names = {0};

	set_path(options, env);
	env_set(env, "LLVM_DISABLE_CRASH_REPORT", "1");
	strlist_split(&names, passed_names, " ");
	for (size_t i = 0; i < names.count; i++) {
		const char *value = getenv(names.items[i]);

		if (value && *value)
			env_set(env, names.items[i], value);
	}
	strlist_clear(&names);
}

void host_whole_environment(const struct suite_options *options, struct strlist *env)
{
	host_pass_variables("*", env);
	set_path(options, env);
}

void host_add_missing_variables(struct strlist *env)
{
	for (char **entry = environ; *entry; entry++) {
		char *name = xstrndup(*entry, strcspn(*entry, "="));

		if (!env_get(env, name))
			strlist_add(env, *entry);
		free(name);
	}
}

const char *host_temporary_folder(const struct strlist *env)
{
	const char *folder = env_get(env, "TMPDIR");

	return folder && *folder == '/' && access(folder, W_OK) == 0 ? folder : "/tmp";
}

size_t host_cpu_count(void)
{
	cpu_set_t cpus;

	return sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : 1;
}

void host_pass_variables(const char *glob, struct strlist *env)
{
	for (char **entry = environ; *entry; entry++) {
		size_t length = strcspn(*entry, "=");
		char *name = xstrndup(*entry, length);

		if ((*entry)[length] && fnmatch(glob, name, 0) == 0)
			env_set(env, name, *entry + length + 1);
		free(name);
	}
}

void host_lit_features(const struct suite_options *options, struct strlist *features)
{
	if (options->valgrind.count)
		strlist_add(features, "valgrind");
	if (options->valgrind.count && options->leak_check)
		strlist_add(features, "vg_leak");
}

/* The first CPU's entry is enough, and all that the kernel makes for a read of this size. */
static void add_cpu_flags(struct strlist *features)
{
	struct strlist flags = {0};
	char text[4096];

	file_peek("/proc/cpuinfo", text, sizeof(text));
	char *line = strstr(text, "\nflags\t");

	if (!line)
		line = strstr(text, "\nFeatures\t");
	if (!line)
		return;
	*strchrnul(line + 1, '\n') = '\0';
	strlist_split(&flags, line + 1, " \t:");
	for (size_t i = 1; i < flags.count; i++)
		strlist_adopt(features, xasprintf("cpu-%s", flags.items[i]));
	strlist_clear(&flags);
}

void host_machine_features(struct strlist *features)
{
	struct utsname system;

	strlist_split(features, "lull linux system-linux", " ");
	if (uname(&system) == 0)
		strlist_add(features, system.machine);
	add_cpu_flags(features);
}
