/* A step's samples in words. */
#ifndef CONSOLE_EXPLAIN_SAMPLES_H
#define CONSOLE_EXPLAIN_SAMPLES_H

#include "record/result.h"

/* Every sample with its evidence, validation counts and fate, for --show-samples. */
void explain_samples(struct buf *out, const struct measurement *measurement);

/* A sample's value, with the digits that tell it from the finding's bounds. */
struct quantity_text explain_sample_value(const struct finding *finding, double value);

/* What the kernel had on record against a launch: "waited 3.1 ms for a CPU, core at 60%". */
void explain_evidence(struct buf *out, const struct launch *launch);

/* The spread of the samples that a finding's figure describes, beside its bound. */
void explain_histogram(struct buf *out, const struct measurement *measurement,
		       const struct finding *finding);

#endif
