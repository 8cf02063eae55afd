// BENCHMARKS benchmarks of the C++ library, each of UNITS units of work; the last has LAST_UNITS.
// The iterations are fixed, so that the whole program can be timed and counted too.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <random>
#include <string>
#include <vector>

static void sort_numbers(std::minstd_rand &random)
{
	std::vector<unsigned> numbers(64);

	std::generate(numbers.begin(), numbers.end(), std::ref(random));
	std::sort(numbers.begin(), numbers.end());
	benchmark::DoNotOptimize(numbers.data());
}

static void fill_map(std::minstd_rand &random)
{
	std::map<unsigned, int> counts;

	for (int i = 0; i < 32; i++)
		counts[random() % 100]++;
	benchmark::DoNotOptimize(counts);
}

static void print_numbers(std::minstd_rand &random)
{
	char text[32];

	for (int i = 0; i < 8; i++)
		benchmark::DoNotOptimize(std::snprintf(text, sizeof(text), "%g", random() / 7.0));
}

static void run(benchmark::State &state, void (*unit)(std::minstd_rand &), int units)
{
	static std::minstd_rand random;

	for (auto _ : state)
		for (int i = 0; i < units; i++)
			unit(random);
}

int main(int argc, char **argv)
{
	void (*const kinds[])(std::minstd_rand &) = {sort_numbers, fill_map, print_numbers};

	for (int i = 0; i < BENCHMARKS; i++)
		benchmark::RegisterBenchmark(("BM_library/" + std::to_string(i)).c_str(), run,
					     kinds[i % 3], i == BENCHMARKS - 1 ? LAST_UNITS : UNITS)
			->Iterations(5);
	benchmark::Initialize(&argc, argv);
	benchmark::RunSpecifiedBenchmarks();
}
