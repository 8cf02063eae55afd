/* Recognises a program that loads the library but can read the time without it. */
#include "clock/preload/library.h"

#include "clock/programs.h"

#include <link.h>
#include <string.h>

#if defined(__x86_64__)
/* The two bytes of rdtsc also occur across other instructions. The real one is followed by a move
 * or a fence, and soon by the shift that joins the halves of its result. */
static bool joins_halves(const unsigned char *after, const unsigned char *end)
{
	static const unsigned char starts[] = {0x0f, 0x41, 0x44, 0x48, 0x49, 0x4c, 0x89};

	if (!memchr(starts, *after, sizeof(starts)))
		return false;
	for (const unsigned char *at = after; at + 4 <= end && at < after + 32; at++)
		if ((at[0] & 0xfe) == 0x48 && at[1] == 0xc1 && (at[2] & 0xf8) == 0xe0 &&
		    at[3] == 32)
			return true;
	return false;
}

static bool reads_counter(const unsigned char *code, const unsigned char *end)
{
	for (; end - code > 8 && (code = memchr(code, 0x0f, end - code - 8)); code++)
		if ((code[1] == 0x31 && joins_halves(code + 2, end)) ||
		    (code[1] == 0x01 && code[2] == 0xf9 && joins_halves(code + 3, end)))
			return true;
	return false;
}
#else
/* AArch64's `mrs REGISTER, cntvct_el0`. */
static bool reads_counter(const unsigned char *code, const unsigned char *end)
{
	for (; end - code >= 4; code += 4)
		if ((code[0] & 0xe0) == 0x40 && memcmp(code + 1, "\xe0\x3b\xd5", 3) == 0)
			return true;
	return false;
}
#endif

static int inspect_segments(struct dl_phdr_info *object, size_t size, void *path)
{
	(void)size;
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		const unsigned char *start = (void *)(object->dlpi_addr + segment->p_vaddr);

		/* The note of a Go build ID: its type, and its owner's name. */
		if (segment->p_type == PT_NOTE &&
		    memmem(start, segment->p_filesz, "\4\0\0\0Go\0", 8))
			programs_note(page, path, BYPASS_GO);
		if (segment->p_type == PT_LOAD &&
		    (segment->p_flags & (PF_R | PF_X)) == (PF_R | PF_X) &&
		    segment->p_filesz <= CLOCK_INSPECTED_BYTES &&
		    reads_counter(start, start + segment->p_filesz))
			programs_note(page, path, BYPASS_COUNTER);
	}
	return 1; /* the program comes first; its libraries are left out */
}

void inspect_program(const char *path)
{
	dl_iterate_phdr(inspect_segments, (void *)path);
}
