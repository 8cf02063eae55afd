// A GoogleTest program whose cases come from the file PROGRAM.script, so that one build serves every
// seed. A line is PLACE, ACTION, SUITE and CASE, with tabs between. The first LEAVE_OUT cases in the
// file are not registered.
#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <unistd.h>

static std::map<std::string, std::string> actions; // by "PLACE SUITE"
static std::set<std::string> spoilt;               // suites
static bool fails_at_exit;

static void act(const std::string &action, const std::string &suite)
{
	if (action == "fail" || (action == "fail-if-spoilt" && spoilt.count(suite)))
		ADD_FAILURE() << "as scripted";
	if (action == "fatal")
		FAIL() << "as scripted";
	if (action == "skip")
		GTEST_SKIP() << "as scripted";
	if (action == "throw")
		throw std::runtime_error("as scripted");
	if (action == "crash" || (action == "crash-if-spoilt" && spoilt.count(suite)))
		raise(SIGKILL);
	if (action == "exit-0" || action == "exit-1")
		exit(action == "exit-1");
	if (action == "spoil")
		spoilt.insert(suite);
	if (action == "print")
		printf("Some words.\n  and more\nwith no line feed");
	if (action == "leak")
		fails_at_exit = true;
}

struct Environment : testing::Environment {
	void SetUp() override
	{
		act(actions["program-set-up "], "");
	}
	void TearDown() override
	{
		act(actions["program-tear-down "], "");
	}
};

struct Case : testing::Test {
	std::string place, action, suite;

	static void act_for_suite(const std::string &where)
	{
		std::string name = testing::UnitTest::GetInstance()->current_test_suite()->name();

		act(actions[where + " " + name], name);
	}
	static void SetUpTestSuite()
	{
		act_for_suite("suite-set-up");
	}
	static void TearDownTestSuite()
	{
		act_for_suite("suite-tear-down");
	}
	void SetUp() override
	{
		act(place == "case-set-up" ? action : "", suite);
	}
	void TestBody() override
	{
		act(place == "case" ? action : "", suite);
	}
	void TearDown() override
	{
		act(place == "case-tear-down" ? action : "", suite);
	}
};

static void read_script(const std::string &path)
{
	std::ifstream file(path);
	std::string place, action, suite, name;
	int leave_out = getenv("LEAVE_OUT") ? atoi(getenv("LEAVE_OUT")) : 0;

	while (getline(file, place, '\t') && getline(file, action, '\t') &&
	       getline(file, suite, '\t') && getline(file, name)) {
		auto make = [=] {
			Case *made = new Case;

			made->place = place, made->action = action, made->suite = suite;
			return made;
		};

		if (name.empty())
			actions[place + " " + suite] = action;
		else if (leave_out-- <= 0)
			testing::RegisterTest(suite.c_str(), name.c_str(), nullptr, nullptr, __FILE__,
					      __LINE__, make);
	}
}

int main(int argc, char **argv)
{
	read_script(std::string(argv[0]) + ".script");
	testing::InitGoogleTest(&argc, argv);
	testing::AddGlobalTestEnvironment(new Environment);
	int status = RUN_ALL_TESTS();

	if (actions.count("chatter "))
		printf("Shutting down.\n  in good order\n");
	if (fails_at_exit)
		printf("a leak\n");
	return fails_at_exit ? 1 : status;
}
