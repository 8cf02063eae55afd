// A GoogleTest program with every kind of case. TROUBLE names what else goes wrong.
#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

static bool has(const char *trouble)
{
	return getenv("TROUBLE") && strstr(getenv("TROUBLE"), trouble);
}

static bool upset;

TEST(Good, First)
{
	upset = true;
}
TEST(Good, Second)
{
	printf("no line feed");
}
TEST(Good, Skips)
{
	GTEST_SKIP() << "not here";
}
TEST(Good, DISABLED_Off)
{
	abort();
}
TEST(Bad, Wrong)
{
	EXPECT_FALSE(has("wrong")) << "<&\xff";
}
TEST(Bad, Crashes)
{
	if (has("crash"))
		abort();
}
TEST(Bad, Exits)
{
	if (has("exit"))
		exit(0);
}
TEST(Bad, Hangs)
{
	if (has("hang"))
		pause();
}
TEST(Bad, Upset)
{
	EXPECT_FALSE(has("upset") && upset);
}

struct Fixture : testing::Test {
	static void TearDownTestSuite()
	{
		EXPECT_FALSE(has("teardown") || (has("untidy") && upset));
	}
};
TEST_F(Fixture, Case)
{
}

struct Numbers : testing::TestWithParam<int> {
};
TEST_P(Numbers, Case)
{
}
INSTANTIATE_TEST_SUITE_P(Small, Numbers, testing::Values(1, 2));

struct Device : testing::Environment {
	void SetUp() override
	{
		if (has("no-device"))
			GTEST_SKIP();
	}
};

struct Named : testing::Test {
	void TestBody() override
	{
		EXPECT_FALSE(strchr("_ ", testing::UnitTest::GetInstance()->current_test_info()->name()[1]));
	}
};

int main(int argc, char **argv)
{
	testing::InitGoogleTest(&argc, argv);
	testing::AddGlobalTestEnvironment(new Device);
	for (const char *name : {"a-b", "a_b", "a:b", "a b"})
		if (has("names"))
			testing::RegisterTest("Named", name, nullptr, nullptr, __FILE__, __LINE__,
					      [] { return new Named; });
	if (FILE *starts = getenv("STARTS") ? fopen(getenv("STARTS"), "a") : nullptr) {
		fputs("start\n", starts);
		fclose(starts);
	}
	return has("unlistable") ? 3 : RUN_ALL_TESTS();
}
