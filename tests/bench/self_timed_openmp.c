/* A team of two that times itself. Usage: self_timed_openmp BARRIERS AMOUNT LIMIT_US [NOTES] */
#include "self_timed.h"

#include <omp.h>

int main(int argc, char **argv)
{
	if (argc < 4)
		return 2;
	long barriers = strtol(argv[1], NULL, 10), amount = strtol(argv[2], NULL, 10);

	note(argv[4], "run");
#pragma omp parallel num_threads(2)
	work(1);
	double start_s = omp_get_wtime();

#pragma omp parallel num_threads(2)
	for (long i = 0; i < barriers; i++) {
		work(amount / barriers);
#pragma omp barrier
	}
	return report(omp_get_wtime() - start_s, argv[3], argv[4]);
}
