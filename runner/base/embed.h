/* Builds a text file into the binary. The Makefile finds the dependency by this macro, so write it
 * at the start of a line, with the path from the project's root. */
#ifndef BASE_EMBED_H
#define BASE_EMBED_H

#define EMBED(name, path)                                                                          \
	__asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection");    \
	extern const char name[] __attribute__((visibility("hidden"))) /* NOLINT: a declarator */

#endif
