"""Seeded CMake projects, and what ctest says of them.

Each test leaves a file in the folder $MARKS, and looks there for those of the tests that must have
run before it. So a wrong order shows in the results. No result depends on the machine's speed.
"""
import re
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import googletest_programs

NAMES = ["plain", "two words", "a-b", "a_b", "é<&>", "sub/name", "Some.Case", "it's", "x" * 90]
PIECES = [*"aaabbc..**++??|^$-{}1d", "(", "(", ")", ")", "[", "]", "\\", "\\d", "\\.", "[a-c]", "[^a]",
          "[]a]", "[a-]", "(a|b)", "(a*)", ".*", ".*?", "{1}", "\n", "(?i)", "[[:alpha:]]", "(.?)" * 10]
PRINTED = [*"aaabbbcd1A.-{}]", "\\n", "\\r\\n", "\\r", "\\0", "\\\\", "\\351", "<CTestLabel>a</CTestLabel>"]
CHANGES = ["set:x", "unset:", "reset:", "string_append:y", "string_prepend:z", "path_list_append:p",
           "path_list_prepend:q", "cmake_list_append:l", "cmake_list_prepend:m"]
CODES = {"Passed": "PASS", "Failed": "FAIL", "Exception": "FAIL", "Timeout": "TIMEOUT",
         "Skipped": "UNSUPPORTED", "Not Run (Disabled)": "UNSUPPORTED", "Not Run": "UNRESOLVED"}


@dataclass
class Test:
    name: str
    number: int
    checks: list[str] = field(default_factory=list)  # shell commands, each of which must succeed
    ending: str = "true"
    properties: dict[str, str] = field(default_factory=dict)
    program: list[str] = field(default_factory=lambda: ["sh", "-c"])

    def add(self, name: str, value: str) -> None:
        self.properties[name] = ";".join(filter(None, [self.properties.get(name), value]))


def quoted(*words: str) -> str:
    return " ".join(f"[===[\n{word}]===]" for word in words)


def search_output(random: Random, test: Test) -> None:
    printed = "".join(random.choices(PRINTED, k=random.randint(0, 8)))
    command = f"printf -- '{printed}' >&{random.choice('112')}"
    test.checks.append(f"{{ (sleep 0.02 && {command}) & }}" if random.random() < 0.1 else command)
    for kind in random.choices(["PASS", "FAIL", "SKIP"], k=random.randint(1, 2)):
        test.add(f"{kind}_REGULAR_EXPRESSION", "".join(random.choices(PIECES, k=random.randint(1, 4))))


def change_environment(random: Random, test: Test) -> None:
    if random.random() < 0.6:
        test.add("ENVIRONMENT", random.choice(["A=1", "A=", "A=x y=z", "OUTER=2", "A"]))
    for change in random.choices(CHANGES, k=random.randint(0, 3)):
        test.add("ENVIRONMENT_MODIFICATION", f"{random.choice(['A', 'OUTER'])}={change}")
    test.checks.append(f'echo "${{A-unset}} ${{OUTER-unset}} $(env | grep ^CTEST_)" >"$MARKS/env{test.number}"')


def run_late(random: Random, test: Test) -> None:
    """It has no time to leave a mark for certain, so it leaves none."""
    test.checks.clear()
    kind = random.randrange(3)
    test.ending = ["exec sleep 20", "while echo; do sleep 0.02; done &", "echo ready && exec sleep 20"][kind]
    test.properties.update({"TIMEOUT": "100", "TIMEOUT_AFTER_MATCH": "0.05;re.dy"} if kind == 2
                           else {"TIMEOUT": "0.05"})


def vary(random: Random, test: Test, trouble: float) -> None:
    def sometimes(chance: float) -> bool:
        return random.random() < chance

    if sometimes(trouble):
        test.ending = random.choice(["exit 1", "exit 77", "exit 255", "kill -KILL $$", "kill -TERM $$"])
    if sometimes(1.5 * trouble):
        search_output(random, test)
    if sometimes(0.15):
        change_environment(random, test)
    for name, values, chance in [
            ("WILL_FAIL", ["ON", "OFF"], trouble / 2), ("DISABLED", ["ON", "NO"], 0.08),
            ("SKIP_RETURN_CODE", ["77", "0", "300"], 0.15), ("LABELS", ["chosen", "a;chosen", "b"], 0.6),
            ("REQUIRED_FILES", ["/bin/sh", "CMakeCache.txt", "absent"], trouble / 3),
            ("WORKING_DIRECTORY", ["/", "CMakeFiles", "/absent"], trouble / 3),
            ("COST", ["0.5", "9"], 0.1), ("TIMEOUT", ["0", "100"], 0.1), ("PROCESSORS", ["2", "99"], 0.02),
            ("RUN_SERIAL", ["ON"], 0.02), ("RESOURCE_GROUPS", ["2,gpus:1"], 0.03),
            ("MEASUREMENT", ["a=1"], 0.03), ("ATTACHED_FILES_ON_FAIL", ["absent"], 0.03),
            ("TIMEOUT_AFTER_MATCH", ["100;a"], 0.03), ("TIMEOUT_SIGNAL_NAME", ["SIGTERM"], 0.1)]:
        if sometimes(chance):
            test.properties[name] = random.choice(values)
    if "DISABLED" in test.properties:  # else ctest may print "Not Run" for a test that it counts as disabled
        test.properties.pop("WORKING_DIRECTORY", None)
    if sometimes(0.1):
        test.add("RESOURCE_LOCK", "port")
        test.checks.insert(0, 'mkdir "$MARKS/busy" && rmdir "$MARKS/busy"')
    if sometimes(0.1):
        test.program = ["@SOURCE@/bare.sh"]
    elif sometimes(trouble / 5):
        test.program = [random.choice(["no-such-program", "@SOURCE@/CMakeLists.txt"])]


def wait_for(test: Test, earlier: Test) -> None:
    test.checks.append(f'ls "$MARKS" | grep -cx {earlier.number} >>"$MARKS/saw{test.number}" || :')


def link(random: Random, tests: list[Test]) -> None:
    """Tests wait only for those before them in this list, so there is no cycle."""
    for number, test in enumerate(tests):
        if number and random.random() < 0.25:
            earlier = random.choice(tests[:number])
            test.add("DEPENDS", earlier.name)
            wait_for(test, earlier)
    for fixture in random.sample(["db", "a server"], random.randint(0, 2) * (len(tests) > 3)):
        chosen = sorted(random.sample(tests, random.randint(3, min(5, len(tests)))), key=tests.index)
        setups = random.randint(1, 2)
        for number, test in enumerate(chosen):
            is_cleanup = test is chosen[-1] and random.random() < 0.7
            test.add("FIXTURES_SETUP" if number < setups else
                     "FIXTURES_CLEANUP" if is_cleanup else "FIXTURES_REQUIRED", fixture)
            for earlier in chosen[:number if is_cleanup else setups] if number >= setups else []:
                wait_for(test, earlier)
        if random.random() < 0.2:
            chosen[0].checks.insert(0, f'cp /bin/sh "$MARKS/../built{chosen[0].number}"')
            chosen[setups].program = [f"@SOURCE@/../scratch/built{chosen[0].number}", "-c"]


def declare(test: Test, is_late: bool) -> str:
    mark = [] if is_late else [f'touch "$MARKS/{test.number}"']
    script = " && ".join([*mark, *(f"({check})" for check in test.checks), test.ending]).replace(";", "\n")
    words = [word for pair in test.properties.items() for word in pair]
    return (f"add_test(NAME {quoted(test.name)} COMMAND {quoted(*test.program, script)})\n"
            + f"set_tests_properties({quoted(test.name)} PROPERTIES {quoted(*words)})\n" * bool(words))


def custom_file(random: Random, tests: list[Test], trouble: float) -> str:
    def commands(name: str) -> str:
        note = f"""sh -c 'ls "$MARKS" >"$MARKS/$0"' {name}"""
        return quoted(f"{note}\\ 1", *["false"] * (random.random() < trouble), f"{note}2")

    lines = [f"set(CTEST_CUSTOM_PRE_TEST {commands('pre')})", f"set(CTEST_CUSTOM_POST_TEST {commands('post')})",
             f"set(CTEST_CUSTOM_TESTS_IGNORE {quoted(random.choice(tests[1:]).name)})"]
    return "\n".join(random.sample(lines, random.randint(1, 3)))


def invent(random: Random, source: Path, scripted: Path) -> list[str]:
    """Writes the project. Returns the flags for both runners."""
    trouble = random.choice([0, 0.1, 0.3, 0.6])
    tests = [Test(f"{random.choice(NAMES)}{number}", number) for number in range(random.randint(2, 9))]
    for test in tests:
        vary(random, test, trouble)
    link(random, tests)
    late = [test for test in tests if random.random() < trouble / 10]
    for test in late:
        run_late(random, test)
    tests.insert(0, Test("always", 99, properties={"LABELS": "chosen"}))
    text = "cmake_minimum_required(VERSION 3.19)\nproject(parity NONE)\nenable_testing()\n"
    text += "".join(declare(test, test in late) for test in random.sample(tests, len(tests)))
    (source / "sub").mkdir(parents=True)
    if random.random() < 0.2:
        text += "add_subdirectory(sub)\n"
        (source / "sub/CMakeLists.txt").write_text('add_test(NAME always COMMAND sh -c "test -f ../CMakeCache.txt")\n')
    if random.random() < 0.4:
        googletest_programs.place(scripted, source / "cases", googletest_programs.invent(random, for_ctest=True))
        text += ("include(GoogleTest)\nadd_executable(cases IMPORTED)\n"
                 'set_target_properties(cases PROPERTIES IMPORTED_LOCATION "@SOURCE@/cases")\n'
                 "gtest_discover_tests(cases DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 100 NO_PRETTY_VALUES)\n")
    if random.random() < 0.15:
        (source / "CTestCustom.cmake").write_text(custom_file(random, tests, trouble), "utf-8")
        text += "configure_file(CTestCustom.cmake CTestCustom.cmake COPYONLY)\n"
    (source / "CMakeLists.txt").write_text(text.replace("@SOURCE@", str(source)), "utf-8")
    (source / "bare.sh").write_text('eval "$1"\n')
    (source / "bare.sh").chmod(0o755)
    return ["-L", "chosen"] if random.random() < 0.2 else []


def run_ctest(ctest: str, build: Path, flags: list[str], env: dict[str, str]) -> tuple[bool, dict[str, str]]:
    """Whether it is red, and each test's result under the name that lull gives it."""
    done = subprocess.run([ctest, *flags], cwd=build, env=env, stdin=subprocess.DEVNULL, capture_output=True,
                          encoding="utf-8", errors="replace", check=False)
    words = "|".join(map(re.escape, CODES))
    found = re.findall(rf"^ *\d+/\d+ +Test +#(\d+): (.*?) \.\.+[\w ]*?(?:   |\*\*\*)({words})", done.stdout,
                       re.MULTILINE)
    uses: Counter[str] = Counter()
    codes = {}
    for _, name, word in sorted(found, key=lambda row: int(row[0])):
        uses[name] += 1
        codes[name if uses[name] == 1 else f"{name} ({uses[name]})"] = CODES[word]
    return done.returncode != 0, codes
