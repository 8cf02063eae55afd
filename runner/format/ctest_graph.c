#include "format/ctest.h"

#include <stdlib.h>

struct fixture {
	struct node_list setups, users, cleanups;
};

static struct fixture *find_fixture(struct table *fixtures, const char *name)
{
	struct fixture *fixture = table_get(fixtures, name);

	if (!fixture) {
		fixture = xcalloc(1, sizeof(*fixture));
		table_put(fixtures, name, fixture);
	}
	return fixture;
}

static void add_to_fixtures(struct table *fixtures, struct ctest_entry *entry)
{
	const struct ctest_properties *p = &entry->kind->properties;
	struct node *node = &entry->node;

	for (size_t i = 0; i < p->sets_up.count; i++)
		node_list_add(&find_fixture(fixtures, p->sets_up.items[i])->setups, node);
	for (size_t i = 0; !p->disabled && i < p->requires.count; i++)
		node_list_add(&find_fixture(fixtures, p->requires.items[i])->users, node);
	for (size_t i = 0; i < p->cleans_up.count; i++)
		node_list_add(&find_fixture(fixtures, p->cleans_up.items[i])->cleanups, node);
}

/* `list` is one of `from`'s own. */
static void add_link(struct node *from, struct node_list *list, struct node *to)
{
	node_list_add(list, to);
	if (list == &from->after)
		node_list_add(&to->before, from);
}

static void link_all(struct node *from, struct node_list *list, const struct node_list *to)
{
	for (size_t i = 0; i < to->count; i++)
		if (from != to->items[i])
			add_link(from, list, to->items[i]);
}

/* Links its tests, and frees it. */
static void apply_fixture(void *pointer)
{
	struct fixture *fixture = pointer;

	for (size_t i = 0; i < fixture->users.count; i++) {
		struct node *user = fixture->users.items[i];

		link_all(user, &user->after, &fixture->setups);
		link_all(user, &user->setups, &fixture->setups);
		link_all(user, &user->cleanups, &fixture->cleanups);
	}
	for (size_t i = 0; i < fixture->cleanups.count; i++) {
		struct node *cleanup = fixture->cleanups.items[i];

		link_all(cleanup, &cleanup->after, &fixture->setups);
		link_all(cleanup, &cleanup->after, &fixture->users);
	}
	free(fixture->setups.items);
	free(fixture->users.items);
	free(fixture->cleanups.items);
	free(fixture);
}

static bool serves_fixture(const struct ctest_entry *entry)
{
	return entry->kind->properties.sets_up.count || entry->kind->properties.cleans_up.count;
}

/* A name that no test has is passed over, as in CTest. DEPENDS keeps two tests in one shard,
 * unless one is a setup or a cleanup: every shard runs those that it needs. */
static void apply_depends(struct ctest_entry *entries, size_t count)
{
	json_t *numbers = json_object();

	for (size_t i = count; i-- > 0;)
		json_object_set_new_nocheck(numbers, entries[i].name, json_integer((json_int_t)i));
	for (struct ctest_entry *entry = entries; entry < entries + count; entry++) {
		const struct strlist *names = &entry->kind->properties.depends;

		for (size_t i = 0; i < names->count; i++) {
			const json_t *number = json_object_get(numbers, names->items[i]);
			struct ctest_entry *earlier = &entries[json_integer_value(number)];

			if (number)
				add_link(&entry->node, &entry->node.after, &earlier->node);
			if (number && !serves_fixture(entry) && !serves_fixture(earlier))
				node_join(&entry->node, &earlier->node);
		}
	}
	json_decref(numbers);
}

void ctest_link(struct ctest_entry *entries, size_t count, size_t first_number)
{
	struct table fixtures = {0};

	for (size_t i = 0; i < count; i++) {
		entries[i].node.number = first_number + i;
		entries[i].node.name = entries[i].name;
		add_to_fixtures(&fixtures, &entries[i]);
	}
	table_clear(&fixtures, apply_fixture);
	apply_depends(entries, count);
}
