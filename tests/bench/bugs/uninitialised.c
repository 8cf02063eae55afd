/* Trusts a new block to be zero. It holds an old address, which differs from run to run. */
#include "bug.h"

struct node {
	uintptr_t links[2], flags;
};

static void test(void)
{
	/* Called through a pointer, so that the compiler leaves the bug alone. */
	void *(*volatile allocate)(size_t) = malloc;
	volatile struct node *node = allocate(sizeof(*node));

	node->flags = (uintptr_t)node >> 12;
	free((void *)node);
	node = allocate(sizeof(*node));
	/* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the bug itself */
	check_answer(EXITS, node->flags % 3 != 1);
}
