#include "exec/footprint.h"

#include "base/mem.h"
#include "kernel/syscall.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define RESET_PEAK "5"

static int add_object(struct dl_phdr_info *object, size_t size, void *context)
{
	struct footprint *footprint = context;
	uintptr_t page = (uintptr_t)getpagesize();

	(void)size;
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		uintptr_t start = object->dlpi_addr + segment->p_vaddr;
		uintptr_t end = (start + segment->p_memsz) / page * page;

		start = (start + page - 1) / page * page;
		if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) && start < end)
			*APPEND(footprint->parts, footprint->count) = (struct pages){
				(char *)start, end - start}; /* NOLINT(performance-no-int-to-ptr) */
	}
	return 0;
}

void footprint_find(struct footprint *footprint)
{
	dl_iterate_phdr(add_object, footprint);
}

/* It calls the kernel itself, since each function would bring its part of libc back. */
void footprint_exec(const struct footprint *footprint, const char *path, char *const *argv,
		    char *const *envp)
{
	if (!footprint->count) {
		execve(path, argv, envp);
		return;
	}
	int fd = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);

	for (size_t i = 0; i < footprint->count; i++)
		KERNEL(madvise, footprint->parts[i].start, footprint->parts[i].length,
		       MADV_DONTNEED);
	KERNEL(write, fd, RESET_PEAK, 1);
	long result = KERNEL(execve, path, argv, envp);

	errno = (int)-result;
}

void footprint_clear(struct footprint *footprint)
{
	free(footprint->parts);
	*footprint = (struct footprint){0};
}
