#include "suite/graph.h"

#include <stdlib.h>

void node_list_add(struct node_list *nodes, struct node *node)
{
	*APPEND(nodes->items, nodes->count) = node;
}

struct node *node_leader(struct node *node)
{
	for (; node->partner; node = node->partner)
		if (node->partner->partner)
			node->partner = node->partner->partner;
	return node;
}

void node_join(struct node *a, struct node *b)
{
	a = node_leader(a);
	b = node_leader(b);
	if (a != b)
		a->partner = b;
}

/* Maps a node's number to its test's index. The caller frees the array; NULL without nodes. */
static size_t *graph_index(const struct test *tests, size_t count)
{
	size_t *index = NULL;

	for (size_t i = 0; i < count; i++) {
		if (!tests[i].node)
			continue;
		if (!index)
			index = xcalloc(count, sizeof(*index));
		index[tests[i].node->number] = i;
	}
	return index;
}

struct completion {
	struct test *tests;
	size_t *index;
	struct node_list unvisited;
	size_t added;
};

static void select_all(struct completion *completion, const struct node_list *nodes)
{
	for (size_t i = 0; i < nodes->count; i++) {
		struct test *test = &completion->tests[completion->index[nodes->items[i]->number]];

		if (!test->excluded)
			continue;
		test->excluded = false;
		completion->added++;
		node_list_add(&completion->unvisited, test->node);
	}
}

size_t graph_complete(struct test *tests, size_t count)
{
	struct completion completion = {.tests = tests, .index = graph_index(tests, count)};

	if (!completion.index)
		return 0;
	for (size_t i = 0; i < count; i++)
		if (tests[i].node && !tests[i].excluded)
			node_list_add(&completion.unvisited, tests[i].node);
	for (size_t i = 0; i < completion.unvisited.count; i++) {
		const struct node *node = completion.unvisited.items[i];

		select_all(&completion, &node->setups);
		select_all(&completion, &node->cleanups);
	}
	free(completion.unvisited.items);
	free(completion.index);
	return completion.added;
}

/* A node's place in a depth-first search that needs no stack. */
struct visit {
	const struct node *from;
	size_t next;
	bool entered, left;
};

static const struct node *search_cycle(const struct node *node, struct visit *visits)
{
	while (node) {
		struct visit *visit = &visits[node->number];

		visit->entered = true;
		if (visit->next == node->after.count) {
			visit->left = true;
			node = visit->from;
			continue;
		}
		const struct node *earlier = node->after.items[visit->next++];

		if (visits[earlier->number].left)
			continue;
		if (visits[earlier->number].entered)
			return earlier;
		visits[earlier->number].from = node;
		node = earlier;
	}
	return NULL;
}

const struct node *graph_find_cycle(const struct test *tests, size_t count)
{
	struct visit *visits = xcalloc(count, sizeof(*visits));
	const struct node *found = NULL;

	for (size_t i = 0; !found && i < count; i++)
		if (tests[i].node && !visits[tests[i].node->number].entered)
			found = search_cycle(tests[i].node, visits);
	free(visits);
	return found;
}

void node_clear(struct node *node)
{
	free(node->after.items);
	free(node->before.items);
	free(node->setups.items);
	free(node->cleanups.items);
	*node = (struct node){0};
}
