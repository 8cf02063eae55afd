/* Reads the witness of shared cores on the CPUs that a trial runs on, for as long as it runs. */
#ifndef RUN_TRIAL_WITNESS_H
#define RUN_TRIAL_WITNESS_H

#include "clock/page.h"

#include <pthread.h>

/* A zeroed struct is stopped. */
struct trial_witness {
	struct clock_page *page;
	pthread_t thread;
	_Atomic uint32_t must_stop;
	bool saw_sharing;
};

/* Returns once nobody shares the cores that the caller may run on, or after `patience_s`. */
void trial_witness_await(double patience_s);

/* The page must outlive it. */
void trial_witness_start(struct trial_witness *witness, struct clock_page *page);

/* Returns whether other work shared a core while the test was on it. */
bool trial_witness_stop(struct trial_witness *witness);

#endif
