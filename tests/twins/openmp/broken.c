/* A clock that runs a tenth fast and has a coarse tick, and constructs that waste time. */
#include <stdbool.h>

typedef void outlined(void *);

double __real_omp_get_wtime(void);
void __real_GOMP_barrier(void);
void __real_GOMP_parallel(outlined *body, void *data, unsigned threads, unsigned flags);
void __real_GOMP_task(outlined *body, void *data, void *copy, long size, long alignment,
		      bool deferred, unsigned flags, void **depend, int priority, void *detach);

static void waste(double seconds)
{
	for (double until = __real_omp_get_wtime() + seconds; __real_omp_get_wtime() < until;)
		continue;
}

double __wrap_omp_get_wtime(void)
{
	return 1.1 * __real_omp_get_wtime();
}

double __wrap_omp_get_wtick(void)
{
	return 0.004;
}

void __wrap_GOMP_barrier(void)
{
	waste(9e-6);
	__real_GOMP_barrier();
}

void __wrap_GOMP_parallel(outlined *body, void *data, unsigned threads, unsigned flags)
{
	waste(24e-6);
	__real_GOMP_parallel(body, data, threads, flags);
}

void __wrap_GOMP_task(outlined *body, void *data, void *copy, long size, long alignment,
		      bool deferred, unsigned flags, void **depend, int priority, void *detach)
{
	waste(15e-6);
	__real_GOMP_task(body, data, copy, size, alignment, deferred, flags, depend, priority,
			 detach);
}
