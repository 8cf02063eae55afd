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

/* Marks the nodes by their numbers, and queues those that had no mark yet. */
static void mark_needed(const struct node_list *nodes, bool *needed, struct node_list *queue)
{
	for (size_t i = 0; i < nodes->count; i++) {
		if (!needed[nodes->items[i]->number])
			node_list_add(queue, nodes->items[i]);
		needed[nodes->items[i]->number] = true;
	}
}

size_t graph_complete(struct test *tests, size_t count)
{
	bool *needed = xcalloc(count, sizeof(*needed));
	struct node_list queue = {0};
	size_t added = 0;

	for (size_t i = 0; i < count; i++)
		if (tests[i].node && !tests[i].excluded)
			node_list_add(&queue, tests[i].node);
	for (size_t i = 0; i < queue.count; i++) {
		mark_needed(&queue.items[i]->setups, needed, &queue);
		mark_needed(&queue.items[i]->cleanups, needed, &queue);
	}
	for (size_t i = 0; i < count; i++) {
		if (tests[i].excluded && tests[i].node && needed[tests[i].node->number]) {
			tests[i].excluded = false;
			added++;
		}
	}
	free(queue.items);
	free(needed);
	return added;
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
