/* Fresh memory that faults once for each page. */
#ifndef PAGES_H
#define PAGES_H

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static inline volatile char *pages_map(long count)
{
	size_t size = (size_t)(count * sysconf(_SC_PAGESIZE));
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		abort();
	madvise(pages, size, MADV_NOHUGEPAGE);
	return pages;
}

static inline void pages_touch(volatile char *pages, long first, long count)
{
	long page_size = sysconf(_SC_PAGESIZE);

	for (long i = first; i < first + count; i++)
		pages[i * page_size] = 1;
}

#endif
