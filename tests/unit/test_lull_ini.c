#include "suite/settings.h"

#include "base/buf.h"
#include "testing.h"

#include <stdlib.h>

/* A suite's lull.ini, and perhaps a subfolder's. */
struct loaded {
	struct ini inis[2];
	struct settings *root, *inner;
	struct error err;
};

static struct settings *load_one(struct loaded *loaded, struct ini *ini, const char *text,
				 const struct suite_options *options)
{
	const struct ini *chain = ini;

	if (ini_read_text(ini, "/my suite/lull.ini", text, strlen(text), &loaded->err) < 0)
		return NULL;
	return settings_new(NULL, loaded->root, NULL, &chain, 1, options, &loaded->err);
}

/* The innermost config, or NULL. `given` is a -D, and it and `inner` may be NULL. */
static const struct config *load(struct loaded *loaded, const char *root, const char *inner,
				 const char *given)
{
	struct suite_options options = {.parameters = {(char **)&given, given != NULL}};

	*loaded = (struct loaded){0};
	loaded->root = load_one(loaded, &loaded->inis[0], root, &options);
	if (loaded->root && inner)
		loaded->inner = load_one(loaded, &loaded->inis[1], inner, &options);

	const struct settings *last = inner ? loaded->inner : loaded->root;

	return last ? &last->config : NULL;
}

static void unload(struct loaded *loaded)
{
	if (loaded->inner)
		settings_free(loaded->inner);
	if (loaded->root)
		settings_free(loaded->root);
	ini_clear(&loaded->inis[0]);
	ini_clear(&loaded->inis[1]);
}

static void assert_substitutions(const char *root, const char *inner, const char *given,
				 const char *expected)
{
	struct loaded loaded;
	const struct config *config = load(&loaded, root, inner, given);
	struct buf all = {0};

	for (size_t i = 0; config && i < config->substitution_count; i++)
		buf_printf(&all, "<%s=%s>", config->substitutions[i].pattern,
			   config->substitutions[i].replacement);
	assert_string_equal(config ? buf_text(&all) : loaded.err.text, expected);
	buf_clear(&all);
	unload(&loaded);
}

TEST(files_as_people_save_them_mean_the_same)
{
	const char *const texts[] = {
		"[substitutions]\n%a = x ; y # z\n%B = 2\n",
		"\xef\xbb\xbf[substitutions]\r\n%a = x ; y # z\r\n%B = 2\r\n",
		"[substitutions]\r%a = x ; y # z\r%B = 2",
		"[substitutions] ; note\n%a: x ; y # z\n%B : 2\n",
		"# caf\xe9\n[ Substitutions ]  \n\n  %a=x ; y # z  \n\t; note\n\t%B\t=\t2\t\n",
	};

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		assert_substitutions(texts[i], NULL, NULL, "<%a=x ; y # z><%B=2>");
}

TEST(a_name_may_hold_a_colon)
{
	assert_substitutions("[substitutions]\n%{cc:fast} = cc -Da=b:c\r\n", NULL, NULL,
			     "<%{cc:fast}=cc -Da=b:c>");
}

TEST(a_long_line_is_read_whole)
{
	char *text = xasprintf("[environment]\nLONG = a%*sz\nNEXT = 1\n", 100000, "");
	struct loaded loaded;
	const struct config *config = load(&loaded, text, NULL, NULL);

	assert_int_equal(strlen(env_get(&config->environment, "LONG")), 100002);
	assert_string_equal(env_get(&config->environment, "NEXT"), "1");
	unload(&loaded);
	free(text);
}

TEST(a_subfolder_builds_on_its_parents_substitutions)
{
	assert_substitutions("[substitutions]\n%build = %cc %s\n%cc = cc\n",
			     "[substitutions]\n%go = %build\n%cc = %cc -g\n%too = %cc\n", NULL,
			     "<%go=%build><%too=%cc><%build=%cc %s><%cc=cc -g>");
}

TEST(the_command_line_overrides_a_subfolder_which_overrides_its_parent)
{
	const char *root = "[substitutions]\n%cc = %{cc} %{other} -I%{config-dir}\n"
			   "[parameters]\ncc = gcc\n";
	const char *inner = "[parameters]\ncc = %{env:LULL_NEVER_SET:-clang}\n";

	assert_substitutions(root, NULL, NULL, "<%cc=gcc %{other} -I'/my suite'><%{cc}=gcc>");
	assert_substitutions(root, inner, NULL, "<%cc=clang %{other} -I'/my suite'><%{cc}=clang>");
	assert_substitutions(root, inner, "cc=icx", "<%cc=icx %{other} -I'/my suite'><%{cc}=icx>");
}

TEST(files_are_chosen_by_suffix_name_and_path)
{
	struct loaded loaded;

	assert_non_null(load(&loaded,
			     "[suite]\nsuffixes = .c, .f90\nexcludes = old*.c sub/b.c\n"
			     "timing-sensitive = ^api/\n",
			     "[suite]\nsuffixes = .s\nexcludes = x.s\n", NULL));
	assert_true(settings_accept_file(loaded.root, "b.c"));
	assert_true(settings_accept_file(loaded.root, "sub/a.f90"));
	assert_false(settings_accept_file(loaded.root, "sub/b.c"));
	assert_false(settings_accept_file(loaded.root, "sub/older.c"));
	assert_false(settings_accept_file(loaded.root, "sub/.hidden.c"));
	assert_true(settings_accept_file(loaded.inner, "in/a.s"));
	assert_false(settings_accept_file(loaded.inner, "in/a.c"));
	assert_false(settings_accept_file(loaded.inner, "in/x.s"));
	assert_true(settings_mark_sensitive(loaded.inner, "api/a.s"));
	assert_false(settings_mark_sensitive(loaded.inner, "old/api/a.s"));
	assert_near(loaded.inner->config.timeout_s, 300, 0);
	unload(&loaded);
}

TEST(mistakes_give_the_line_and_a_remedy)
{
	const char *const cases[][2] = {
		{"[suite]\nsufixes = .c\n", ":2: unknown key 'sufixes'; did you mean 'suffixes'?"},
		{"[suite]\ntiming_sensitive = a\n", "did you mean 'timing-sensitive'?"},
		{"[suite]\ncolour = red\n", "use one of name, source,"},
		{"[enviroment]\nA = 1\n", "did you mean 'environment'?"},
		{"name = a\n", ":1: 'name' is in no section"},
		{"[suite]\n\njust words\n", ":3: expected [section] or KEY = VALUE"},
		{"[suite\nname = a\n", ":1: expected [section]"},
		{"[suite]\nname = a\nName = b\n", ":3: 'name' is already set on line 2"},
		{"[suite]\nsuffixes = *.c\n", "write .c, not *.c"},
		{"[suite]\nsuffixes = ['.c']\n", "without quotes"},
		{"[suite]\nsuffixes = .c # sources\n", "on a line of its own"},
		{"[suite]\ntimeout = soon\n", ":2: timeout: "},
		{"[suite]\nname =\xc2\xa0x\n", "no-break space"},
		{"[suite]\nshell = zsh\n", "internal or bash"},
		{"[suite]\ntiming-sensitive = (\n", "bad regular expression"},
		{"[environment]\nexport A = 1\n", "'export A' cannot be a name"},
		{"[environment]\nA = %{who}\n", ":2: no parameter 'who'"},
		{"[features]\navx =\n", "a command is missing"},
		{"[substitutions]\n= x\n", "a name is missing"},
		{"[defaults]\nrepaet = 5\n", "repeat"},
		{"[defaults]\nrepeat = many\n", ":2: repeat: "},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct loaded loaded;

		assert_null(load(&loaded, cases[i][0], NULL, NULL));
		assert_contains(loaded.err.text, cases[i][1]);
		unload(&loaded);
	}
}

TEST(values_that_double_and_endless_files_are_refused)
{
	struct buf doubling = {0}, endless = {0};
	struct loaded loaded;

	buf_add_text(&doubling, "[parameters]\np0 = x\n");
	buf_add_text(&endless, "[environment]\n");
	for (int i = 0; i < 60; i++)
		buf_printf(&doubling, "p%d = %%{p%d}%%{p%d}\n", i + 1, i, i);
	for (int i = 0; i <= INI_ENTRY_LIMIT; i++)
		buf_printf(&endless, "V%d = 1\n", i);

	assert_null(load(&loaded, doubling.data, NULL, NULL));
	assert_contains(loaded.err.text, "grows past the limit");
	unload(&loaded);
	assert_null(load(&loaded, endless.data, NULL, NULL));
	assert_contains(loaded.err.text, "limit of 2000 settings");
	unload(&loaded);
	buf_clear(&doubling);
	buf_clear(&endless);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(files_as_people_save_them_mean_the_same),
		cmocka_unit_test(a_name_may_hold_a_colon),
		cmocka_unit_test(a_long_line_is_read_whole),
		cmocka_unit_test(a_subfolder_builds_on_its_parents_substitutions),
		cmocka_unit_test(the_command_line_overrides_a_subfolder_which_overrides_its_parent),
		cmocka_unit_test(files_are_chosen_by_suffix_name_and_path),
		cmocka_unit_test(mistakes_give_the_line_and_a_remedy),
		cmocka_unit_test(values_that_double_and_endless_files_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
