/* Two threads each do STEPS of work, meeting at BARRIERS barriers on the way.
 * Usage: workload_openmp STEPS BARRIERS */
#include "workload.h"

#include <stdlib.h>

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	long steps = strtol(argv[1], NULL, 10), barriers = strtol(argv[2], NULL, 10);

#pragma omp parallel num_threads(2)
	for (long i = 0; i < barriers; i++) {
		work(steps / barriers);
#pragma omp barrier
	}
	return 0;
}
