/* Tiny workloads of known behaviour, which show interference that the kernel does not record: a
 * busy SMT sibling, perhaps another guest's, and memory traffic. */
#ifndef MEASURE_WITNESS_H
#define MEASURE_WITNESS_H

/* A zeroed struct has seen nothing yet. */
struct witness {
	double best_width;
	unsigned char *memory; /* mapped on first use, for the life of the process */
};

/* How many independent additions this core completes in the time of one multiplication. The clock's
 * frequency cancels out, and a busy sibling takes up to half. Takes 10 microseconds. NAN on other
 * processors than x86-64. */
double witness_width(struct witness *witness);

/* A width as a part of the best that this core is known to give. */
double witness_core_share(const struct witness *witness, double width);

/* The speed of re-reading memory after others have had a few milliseconds to evict it, as a part of
 * the speed of re-reading it at once. */
double witness_cache_share(struct witness *witness);

#endif
