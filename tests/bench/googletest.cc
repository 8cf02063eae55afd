// With CASES defined, so many empty cases. Without, cases that time themselves as users' do.
#include <gtest/gtest.h>

#include <chrono>
#include <condition_variable>
#include <ctime>
#include <mutex>
#include <string>
#include <thread>

#ifdef CASES
struct Empty : testing::Test {
	void TestBody() override
	{
	}
};

static const bool registered = [] {
	for (int i = 0; i < CASES; i++)
		testing::RegisterTest(("Suite" + std::to_string(i / 50)).c_str(),
				      ("Case" + std::to_string(i)).c_str(), nullptr, nullptr,
				      __FILE__, __LINE__,
				      []() -> testing::Test * { return new Empty; });
	return true;
}();
#else
using namespace std::chrono;

static double ms_since(steady_clock::time_point start)
{
	return duration<double, std::milli>(steady_clock::now() - start).count();
}

static void compute(long ms)
{
	for (clock_t end = clock() + ms * CLOCKS_PER_SEC / 1000; clock() < end;)
		for (volatile int i = 0; i < 20000; i = i + 1)
			;
}

TEST(Good, Computes)
{
	auto start = steady_clock::now();
	compute(40);
	EXPECT_LT(ms_since(start), 50);
}

TEST(Good, Sleeps)
{
	auto start = steady_clock::now();
	for (int i = 0; i < 10; i++)
		std::this_thread::sleep_for(milliseconds(5));
	EXPECT_LT(ms_since(start), 60);
}

TEST(Good, FinishesBeforeItsDeadline)
{
	std::mutex mutex;
	std::condition_variable changed;
	bool done = false;
	std::thread worker([&] {
		compute(20);
		std::lock_guard<std::mutex> guard(mutex);
		done = true;
		changed.notify_one();
	});
	std::unique_lock<std::mutex> lock(mutex);
	EXPECT_TRUE(changed.wait_for(lock, milliseconds(30), [&] { return done; }));
	lock.unlock();
	worker.join();
}

TEST(Bad, WrongAnswer)
{
	compute(10);
	EXPECT_EQ(2 + 2, 5);
}
#endif
