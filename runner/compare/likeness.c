#include "compare/likeness.h"

#include "base/mem.h"

#include <stdlib.h>
#include <string.h>

struct trigrams {
	uint32_t *sorted;
	size_t count;
};

struct pair {
	double likeness;
	size_t own, old;
};

static int by_value(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return (a > b) - (a < b);
}

static struct trigrams trigrams_of(const char *text)
{
	size_t length = strlen(text);
	struct trigrams trigrams = {xcalloc(length, sizeof(uint32_t)), length};
	uint32_t last = 0;

	for (size_t i = 0; i < length; i++)
		trigrams.sorted[i] = last = (last << 8 | (unsigned char)text[i]) & 0xffffff;
	qsort(trigrams.sorted, length, sizeof(uint32_t), by_value);
	return trigrams;
}

static double likeness_of(struct trigrams a, struct trigrams b)
{
	size_t shared = 0;

	for (size_t i = 0, j = 0; i < a.count && j < b.count;) {
		int order = by_value(&a.sorted[i], &b.sorted[j]);

		shared += order == 0;
		i += order <= 0;
		j += order >= 0;
	}
	return shared ? 2.0 * (double)shared / (double)(a.count + b.count) : 0;
}

static int best_first(const void *left, const void *right)
{
	const struct pair *a = left, *b = right;

	if (a->likeness != b->likeness)
		return a->likeness > b->likeness ? -1 : 1;
	if (a->own != b->own)
		return a->own < b->own ? -1 : 1;
	return a->old < b->old ? -1 : 1;
}

static struct pair *list_pairs(const struct strlist *texts, const struct strlist *old_texts,
			       double least, size_t *count)
{
	struct trigrams *old = xcalloc(old_texts->count, sizeof(*old));
	struct pair *pairs = NULL;

	for (size_t j = 0; j < old_texts->count; j++)
		old[j] = trigrams_of(old_texts->items[j]);
	for (size_t i = 0; i < texts->count; i++) {
		struct trigrams own = trigrams_of(texts->items[i]);

		for (size_t j = 0; j < old_texts->count; j++) {
			struct pair pair = {likeness_of(own, old[j]), i, j};

			if (pair.likeness >= least)
				*APPEND(pairs, *count) = pair;
		}
		free(own.sorted);
	}
	for (size_t j = 0; j < old_texts->count; j++)
		free(old[j].sorted);
	free(old);
	return pairs;
}

size_t *likeness_match(const struct strlist *texts, const struct strlist *old_texts, double least)
{
	size_t *found = xcalloc(texts->count, sizeof(size_t)), count = 0;
	bool *taken = xcalloc(old_texts->count, sizeof(bool));
	struct pair *pairs = list_pairs(texts, old_texts, least, &count);

	for (size_t i = 0; i < texts->count; i++)
		found[i] = NO_MATCH;
	if (count)
		qsort(pairs, count, sizeof(*pairs), best_first);
	for (size_t i = 0; i < count; i++) {
		if (found[pairs[i].own] == NO_MATCH && !taken[pairs[i].old]) {
			found[pairs[i].own] = pairs[i].old;
			taken[pairs[i].old] = true;
		}
	}
	free(pairs);
	free(taken);
	return found;
}
