/* Finds GoogleTest programs, and asks each for its cases. */
#include "base/file.h"
#include "base/text.h"
#include "format/child.h"
#include "format/formats.h"
#include "format/gtest.h"
#include "suite/paths.h"
#include "suite/test_list.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A program holds the library's help text, or names the shared library's function. The marks are
 * in halves, or lull would find them in itself. */
static bool has_mark(const char *bytes, size_t size)
{
	static const char *const marks[][2] = {
		{"_ZN7testing8internal23", "MakeAndRegisterTestInfo"}, {"_list_", "tests@D"}};
	bool found = false;

	for (size_t i = 0; !found && i < COUNT_OF(marks); i++) {
		char *mark = xasprintf("%s%s", marks[i][0], marks[i][1]);

		found = memmem(bytes, size, mark, strlen(mark));
		free(mark);
	}
	return found;
}

enum program_kind gtest_recognise(const char *file)
{
	int fd = access(file, X_OK) < 0 ? -1 : open(file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	enum program_kind kind = PROGRAM_NONE;
	struct stat status;

	if (fd >= 0 && fstat(fd, &status) == 0 && status.st_size > SELFMAG) {
		size_t size = (size_t)status.st_size;
		char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

		if (bytes != MAP_FAILED && memcmp(bytes, ELFMAG, SELFMAG) == 0)
			kind = has_mark(bytes, size) ? PROGRAM_GTEST : PROGRAM_OTHER;
		if (bytes != MAP_FAILED)
			munmap(bytes, size);
	}
	fd_close(&fd);
	return kind;
}

static void free_program(void *pointer)
{
	struct gtest_program *program = pointer;

	strlist_clear(&program->argv);
	strlist_clear(&program->names);
	free(program->members);
	free(program->file);
	free(program->path);
	free(program->folder);
	free(program);
}

/* Lists again, so that the result shows what the program has to say. */
static void run_unlisted(struct context *context, void *unused __attribute__((unused)))
{
	const struct gtest_member *member = context->test->detail;
	struct strlist argv = {0};
	struct outcome outcome;

	gtest_complete_environment(&context->shell.env, member->program->takes_environment);
	strlist_add_all(&argv, &member->program->argv);
	strlist_add(&argv, "--gtest_list_tests");
	child_attempt(context, &argv, &outcome);
	context->failure.status = -1; /* no interference excuses it */
	if (outcome.ending == ENDING_INTERRUPTED)
		child_conclude(context, &outcome);
	else
		context_conclude(context, CODE_FAIL, 0, "its cases could not be listed: %s",
				 child_succeeded(&outcome) ? "see the warning at the run's start"
							   : outcome.note.text);
	strlist_clear(&argv);
}

/* A program that cannot list its cases must not go unnoticed. The name is lit's. */
static int add_unlisted(const struct site *site, struct gtest_program *program, struct error *err)
{
	static const struct format unlisted = {.prepare = gtest_prepare, .run = run_unlisted};

	strlist_adopt(&site->catalog->warnings,
		      xasprintf("cannot list the cases of %s: %s", program->file, err->text));
	program->members = xcalloc(1, sizeof(*program->members));
	program->members->program = program;
	return test_list_add(site->catalog, site->settings,
			     (struct test){.format = &unlisted,
					   .path = path_join(program->path,
							     "failed_to_discover_tests_from_gtest"),
					   .file = program->file,
					   .detail = program->members},
			     err);
}

static void count_lookalikes(struct gtest_member *member)
{
	const struct strlist *names = &member->program->names;
	const char *name = names->items[member->index];

	for (size_t i = 0; i < names->count; i++) {
		if (!gtest_pattern_selects(name, names->items[i]) ||
		    !gtest_is_enabled(member->program, names->items[i]))
			continue;
		member->lookalikes++;
		member->lookalike_index += i < member->index;
	}
}

static int add_cases(const struct site *site, struct gtest_program *program, struct error *err)
{
	char **names = program->names.items;
	json_t *uses = json_object();
	int rc = 0;

	program->members = xcalloc(program->names.count, sizeof(*program->members));
	for (size_t i = 0; rc == 0 && i < program->names.count; i++) {
		struct gtest_member *member = &program->members[i];
		bool goes_on = i && gtest_share_suite(names[i - 1], names[i]);

		*member = (struct gtest_member){
			.program = program,
			.index = i,
			.first_of_suite = goes_on ? member[-1].first_of_suite : member};
		if (strpbrk(names[i], ":-*?"))
			count_lookalikes(member);
		bool may_share = gtest_is_enabled(program, names[i]) && member->lookalikes < 2;

		rc = test_list_add(
			site->catalog, site->settings,
			(struct test){.format = &gtest_format,
				      .path = test_list_unique_path(
					      uses, gtest_case_path(program->path, names[i])),
				      .file = program->file,
				      .detail = member,
				      .batch_key = may_share ? program : NULL},
			err);
	}
	json_decref(uses);
	return rc;
}

/* The list as JSON is exact, but slower, and old programs write none. */
static int list_exactly(struct gtest_program *program, const struct strlist *argv,
			struct strlist *env, struct error *err)
{
	char *file = gtest_request_report(env, err);
	struct gtest_report report = {0};
	struct buf ignored = {0};
	int rc = file ? child_ask(argv, env, program->folder, &ignored, err) : -1;

	if (file && gtest_collect_report(file, &report))
		strlist_clear(&program->names);
	for (size_t i = 0; i < report.count; i++)
		strlist_add(&program->names, report.cases[i].name);
	gtest_report_clear(&report);
	buf_clear(&ignored);
	return rc;
}

static int list_cases(struct gtest_program *program, const struct config *config, bool as_lit,
		      struct error *err)
{
	struct strlist argv = {0}, env = {0};
	struct buf list = {0};

	strlist_add_all(&env, &config->environment);
	gtest_complete_environment(&env, program->takes_environment);
	const char *disabled = env_get(&env, "GTEST_ALSO_RUN_DISABLED_TESTS");

	program->runs_disabled = disabled && strcmp(disabled, "0") != 0;
	env_unset(&env, "GTEST_OUTPUT");
	strlist_add_all(&argv, &program->argv);
	strlist_add(&argv, "--gtest_list_tests");
	if (as_lit)
		strlist_add(&argv, "--gtest_filter=-*DISABLED_*");
	int rc = child_ask(&argv, &env, program->folder, &list, err);

	if (rc == 0 && !gtest_read_list(buf_text(&list), list.length, &program->names) && !as_lit)
		rc = list_exactly(program, &argv, &env, err);
	buf_clear(&list);
	strlist_clear(&argv);
	strlist_clear(&env);
	return rc;
}

/* The arguments of a Python config's GoogleTest(...), or NULL. */
static const json_t *lit_format(const struct site *site)
{
	return json_object_get(site->settings->python, "googletest");
}

static void compose_command(struct gtest_program *program, const json_t *lit)
{
	python_list(lit, "run_under", &program->argv);
	if (lit && text_ends_with(program->file, ".py"))
		strlist_adopt(&program->argv, python_text(json_object_get(lit, "python")));
	strlist_add(&program->argv, program->file);
	program->folder = lit ? path_absolute(NULL, ".") : path_folder(program->file);
}

/* A shard runs many cases as one test, so there are none when lull must treat cases one by one. */
static bool keeps_shards(const struct site *site)
{
	const struct settings *settings = site->settings;

	return lit_format(site) && !site->catalog->options->by_case && !settings->has_ini_format &&
	       !settings->sensitive_count && !settings->config.deflake &&
	       !settings->config.skip_sleeps;
}

static int add_program(const struct site *site, const char *path, struct error *err)
{
	const struct config *config = &site->settings->config;
	char *file = path_absolute(config->suite->source_root, path);
	struct gtest_program *program = xcalloc(1, sizeof(*program));
	char *key = xasprintf("%p %s", (const void *)config->suite, file);

	program->file = file;
	bool is_new = catalog_keep(site->catalog, key, program, free_program);

	free(key);
	if (!is_new)
		return 0;
	program->path = xstrdup(path);
	program->takes_environment = known_suite_of(config)->loose;
	compose_command(program, lit_format(site));
	if (list_cases(program, config, keeps_shards(site), err) < 0)
		return add_unlisted(site, program, err);
	if (!program->names.count)
		strlist_adopt(&site->catalog->warnings,
			      xasprintf("%s has no cases%s", file,
					env_get(&config->environment, "GTEST_FILTER")
						? " that GTEST_FILTER matches"
						: ""));
	return keeps_shards(site) ? gtest_add_shards(site, program, err)
				  : add_cases(site, program, err);
}

static bool has_affix(const json_t *lit, const char *key, const char *name)
{
	struct strlist affixes = {0};

	python_list(lit, key, &affixes);
	bool found = !affixes.count;

	for (size_t i = 0; i < affixes.count; i++)
		found |= strcmp(key, "prefixes") == 0 ? text_after(name, affixes.items[i]) != NULL
						      : text_ends_with(name, affixes.items[i]);
	strlist_clear(&affixes);
	return found;
}

static bool is_library(const char *name)
{
	return text_ends_with(name, ".so") || strstr(name, ".so.");
}

static bool accepts(const struct site *site, const char *path)
{
	const struct settings *settings = site->settings;
	const json_t *lit = lit_format(site);
	const char *name = path_name(path);

	if (lit)
		return name[0] != '.' && has_affix(lit, "suffixes", name) &&
		       has_affix(lit, "prefixes", name);
	if (settings->has_ini_format && settings->has_ini_suffixes)
		return settings_accept_program(settings, path);

	char *file = path_join(settings->config.suite->source_root, path);
	bool is_gtest = !is_library(name) && !settings_exclude(settings, path) &&
			gtest_recognise(file) == PROGRAM_GTEST;

	free(file);
	return is_gtest;
}

static int find_among(const struct site *site, const char *folder, const struct strlist *files,
		      struct error *err)
{
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < files->count; i++) {
		char *path = path_join(folder, files->items[i]);

		if (accepts(site, path))
			rc = add_program(site, path, err);
		free(path);
	}
	return rc;
}

/* lit looks in the subfolders that the config names, of which "." may be one. */
static int find_below(const struct site *site, const char *subfolder, struct error *err)
{
	char *path = path_join(site->path, subfolder);
	char *folder = path_join(site->settings->config.suite->source_root, path);
	struct listing listing = {0};
	int rc = path_is_folder(folder) ? listing_read(&listing, folder, err) : 0;

	if (rc == 0)
		rc = find_among(site, path, &listing.files, err);
	listing_clear(&listing);
	free(folder);
	free(path);
	return rc;
}

int gtest_find(const struct site *site, struct error *err)
{
	struct strlist subfolders = {0};
	int rc = 0;

	if (!site->files)
		return accepts(site, site->path) ? add_program(site, site->path, err) : 0;
	if (!lit_format(site))
		return find_among(site, site->path, site->files, err);
	python_list(lit_format(site), "subfolders", &subfolders);
	for (size_t i = 0; rc == 0 && i < subfolders.count; i++)
		rc = find_below(site, subfolders.items[i], err);
	strlist_clear(&subfolders);
	return rc;
}
