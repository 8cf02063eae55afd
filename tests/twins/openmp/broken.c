/* A clock that runs a tenth fast and has a coarse tick, and constructs that waste time. */
#include <stdbool.h>

#define BARRIER_S 9e-6
#define FORK_S 24e-6
#define TASK_S 15e-6

double __real_omp_get_wtime(void);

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

#ifdef LIBOMP
void __real___kmpc_barrier(void *place, int thread);
void __real___kmpc_fork_call(void *place, int shared_count, void *body, ...);
int __real___kmpc_omp_task(void *place, int thread, void *task);

void __wrap___kmpc_barrier(void *place, int thread)
{
	waste(BARRIER_S);
	__real___kmpc_barrier(place, thread);
}

/* The tests' parallel regions share no variables. */
void __wrap___kmpc_fork_call(void *place, int shared_count, void *body, ...)
{
	waste(FORK_S);
	__real___kmpc_fork_call(place, shared_count, body);
}

int __wrap___kmpc_omp_task(void *place, int thread, void *task)
{
	waste(TASK_S);
	return __real___kmpc_omp_task(place, thread, task);
}
#else
void __real_GOMP_barrier(void);
void __real_GOMP_parallel(void *body, void *data, unsigned threads, unsigned flags);
void __real_GOMP_task(void *body, void *data, void *copy, long size, long alignment, bool deferred,
		      unsigned flags, void **depend, int priority, void *detach);

void __wrap_GOMP_barrier(void)
{
	waste(BARRIER_S);
	__real_GOMP_barrier();
}

void __wrap_GOMP_parallel(void *body, void *data, unsigned threads, unsigned flags)
{
	waste(FORK_S);
	__real_GOMP_parallel(body, data, threads, flags);
}

void __wrap_GOMP_task(void *body, void *data, void *copy, long size, long alignment, bool deferred,
		      unsigned flags, void **depend, int priority, void *detach)
{
	waste(TASK_S);
	__real_GOMP_task(body, data, copy, size, alignment, deferred, flags, depend, priority,
			 detach);
}
#endif
