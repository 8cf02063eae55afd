/* The code that a snippet's program times. Each kernel is `void kernel(uint64_t iterations)`, and comes
 * in a short and a long form that differ only in the number of copies of their body.
 *
 * lull writes body.s, setup.s and data.s, which has the numbers of copies, beside this file.
 * The count of iterations is kept in memory, so the snippet has every register but the stack pointer. */
	.include "data.s"
	.set	CHAIN_COPIES, 100

#if defined(__x86_64__)

	.lcomm	iterations_left, 8
	.lcomm	saved_stack, 8
	.lcomm	saved_mxcsr, 4

	.macro	lull_own_syntax
	.att_syntax
	.endm

	.macro	lull_enter
	.irp	r, rbx, rbp, r12, r13, r14, r15
	push	%\r
	.endr
	stmxcsr	saved_mxcsr(%rip)
	mov	%rsp, saved_stack(%rip)
	mov	%rdi, iterations_left(%rip)
	sub	$4096, %rsp
	and	$-64, %rsp
	.endm

	.macro	lull_clear_registers
	.irp	r, eax, ebx, ecx, edx, esi, ebp, r8d, r9d, r10d, r11d, r12d, r13d, r14d, r15d
	xor	%\r, %\r
	.endr
	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	pxor	%xmm\n, %xmm\n
	.endr
	lea	lull_scratch(%rip), %rdi
	.endm

	.macro	lull_fence
	lfence
	.endm

	.macro	lull_begin_iteration label
	.p2align 6
\label:
	.endm

	/* DEC leaves the carry flag alone. */
	.macro	lull_end_iteration label
	decq	iterations_left(%rip)
	jnz	\label
	.endm

	.macro	lull_leave
	mov	saved_stack(%rip), %rsp
	ldmxcsr	saved_mxcsr(%rip)
	cld
	.irp	r, r15, r14, r13, r12, rbp, rbx
	pop	%\r
	.endr
	ret
	.endm

	/* Not an immediate, which some CPUs add while renaming. */
	.macro	lull_one_cycle
	add	%rdi, %rax
	.endm

#elif defined(__aarch64__)

	.arch	armv8.5-a+crypto+fp16+sve

	/* Offsets from the stack pointer, clear of what a snippet would use. */
	.set	ITERATIONS_LEFT, 4080
	.set	SAVED_X28, 4088

	.macro	lull_own_syntax
	.endm

	.macro	lull_enter
	.irp	r, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29, x30, \
		d8, d9, d10, d11, d12, d13, d14, d15
	str	\r, [sp, -16]!
	.endr
	sub	sp, sp, 4096
	str	x0, [sp, ITERATIONS_LEFT]
	.endm

	.macro	lull_clear_registers
	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, \
		16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30
	mov	x\n, 0
	movi	d\n, 0
	.endr
	movi	d31, 0
	adrp	x0, lull_scratch
	add	x0, x0, :lo12:lull_scratch
	.endm

	.macro	lull_fence
	isb
	.endm

	/* The count borrows x28 between two iterations. No flag changes. */
	.macro	lull_begin_iteration label
	str	x28, [sp, SAVED_X28]
	.p2align 6
\label:
	ldr	x28, [sp, SAVED_X28]
	.endm

	.macro	lull_end_iteration label
	str	x28, [sp, SAVED_X28]
	ldr	x28, [sp, ITERATIONS_LEFT]
	sub	x28, x28, 1
	str	x28, [sp, ITERATIONS_LEFT]
	cbnz	x28, \label
	.endm

	.macro	lull_leave
	add	sp, sp, 4096
	.irp	r, d15, d14, d13, d12, d11, d10, d9, d8, \
		x30, x29, x28, x27, x26, x25, x24, x23, x22, x21, x20, x19
	ldr	\r, [sp], 16
	.endr
	ret
	.endm

	.macro	lull_one_cycle
	add	x1, x1, x0
	.endm

#else
#error "SNIPPET works on x86-64 and AArch64 only"
#endif

	.macro	lull_function name
	.text
	.globl	\name
	.type	\name, %function
	.p2align 6
\name:
	lull_enter
	.endm

	.macro	lull_setup
	lull_clear_registers
	.include "setup.s"
	lull_own_syntax
	lull_fence
	.endm

	.macro	lull_body count
	.rept	\count
	.include "body.s"
	.endr
	lull_own_syntax
	.endm

	/* One dependency chain runs through all the iterations. */
	.macro	lull_loop name, copies
	lull_function \name
	lull_setup
	lull_begin_iteration .L\name
	lull_body \copies
	lull_end_iteration .L\name
	lull_fence
	lull_leave
	.endm

	/* Each iteration starts afresh and runs straight through. */
	.macro	lull_duplicate name, copies
	lull_function \name
	lull_begin_iteration .L\name
	lull_setup
	.p2align 6
	lull_body \copies
	lull_fence
	lull_end_iteration .L\name
	lull_leave
	.endm

	.macro	lull_chain name, copies
	lull_function \name
	lull_begin_iteration .L\name
	.rept	\copies
	lull_one_cycle
	.endr
	lull_end_iteration .L\name
	lull_fence
	lull_leave
	.endm

	lull_loop	lull_loop_short, LOOP_COPIES
	lull_loop	lull_loop_long, (2*LOOP_COPIES)
	lull_duplicate	lull_duplicate_short, DUPLICATE_COPIES
	lull_duplicate	lull_duplicate_long, (2*DUPLICATE_COPIES)
	lull_chain	lull_chain_short, CHAIN_COPIES
	lull_chain	lull_chain_long, (2*CHAIN_COPIES)

	.section .rodata
	.globl	lull_copies
	.p2align 3
lull_copies:
	.quad	CHAIN_COPIES, LOOP_COPIES, DUPLICATE_COPIES

	.section .note.GNU-stack, "", %progbits
