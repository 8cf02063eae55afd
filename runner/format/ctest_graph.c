#include "format/ctest.h"

#include <stdlib.h>

struct fixture {
	struct node_list setups, users;
	struct node_list cleanups;
};

static struct ctest_entry *entry_of(struct node *node)
{
	return (struct ctest_entry *)((char *)node - offsetof(struct ctest_entry, node));
}

static void add_link(struct node *from, struct node_list *list, struct node *to)
{
	node_list_add(list, to);
	if (list == &from->after)
		node_list_add(&to->before, from);
	entry_of(from)->is_linked = entry_of(to)->is_linked = true;
}

static void link_all(struct node *from, struct node_list *list, const struct node_list *to)
{
	for (size_t i = 0; i < to->count; i++)
		if (from != to->items[i])
			add_link(from, list, to->items[i]);
}

/* `role` is the offset of one of a fixture's lists. */
static void enrol(struct table *fixtures, const struct strlist *names, size_t role,
		  struct node *node)
{
	for (size_t i = 0; i < names->count; i++) {
		struct fixture *fixture = table_get(fixtures, names->items[i]);

		if (!fixture) {
			fixture = xcalloc(1, sizeof(*fixture));
			table_put(fixtures, names->items[i], fixture);
		}
		node_list_add((struct node_list *)((char *)fixture + role), node);
	}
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

/* A name that no test has is passed over, as in CTest. Every shard runs the fixtures that it needs,
 * so these join no others. */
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
		const struct ctest_properties *properties = &entries[i].kind->properties;
		struct node *node = &entries[i].node;

		node->number = first_number + i;
		node->name = entries[i].name;
		enrol(&fixtures, &properties->sets_up, offsetof(struct fixture, setups), node);
		if (!properties->disabled)
			enrol(&fixtures, &properties->requires, offsetof(struct fixture, users),
			      node);
		enrol(&fixtures, &properties->cleans_up, offsetof(struct fixture, cleanups), node);
	}
	table_clear(&fixtures, apply_fixture);
	apply_depends(entries, count);
}
