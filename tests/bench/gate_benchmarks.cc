// BENCHMARKS benchmarks of STEPS dependent multiplications each. The iterations are fixed, so that
// the whole program can be timed and counted too.
#include <benchmark/benchmark.h>

#include <string>

static void chain(benchmark::State &state)
{
	unsigned long value = 1;

	for (auto _ : state)
		for (long i = 0; i < STEPS; i++) {
			value = value * 6364136223846793005U + (value >> 29);
			asm volatile("" : "+r"(value));
		}
}

int main(int argc, char **argv)
{
	for (int i = 0; i < BENCHMARKS; i++)
		benchmark::RegisterBenchmark(("BM_chain/" + std::to_string(i)).c_str(), chain)
			->Iterations(10);
	benchmark::Initialize(&argc, argv);
	benchmark::RunSpecifiedBenchmarks();
}
