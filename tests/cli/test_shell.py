"""The language of RUN lines, in the internal shell and in bash."""
import shutil

import pytest

CRASH = "sh -c 'kill -SEGV $$'"
# `is TEXT` passes when its input is TEXT, a printf format.
IS = '#!/bin/sh\ntest "$(od -c)" = "$(printf -- "$1" | od -c)"\n'

PASSING = {
    "and_or": "false && false || true",
    "one_precedence": "true || false && echo a > f; is 'a\\n' < f",
    "semicolon": "false; true",
    "pipeline": "echo abc | tr a x | tr c y | is 'xby\\n'",
    "variables_are_literal": "printf %%s $HOME `a` '#b' | is '$HOME`a`#b'",
    "append": "echo a > f; echo b >> f; sh -c 'echo c >&2' 2>> f; is 'a\\nb\\nc\\n' < f",
    "errors_to_pipe": "sh -c 'echo a; echo b >&2' 2>&1 | is 'a\\nb\\n'",
    "errors_alone_to_pipe": "sh -c 'echo a; echo b >&2' 2>&1 > f | is 'b\\n'",
    "both_to_file": "sh -c 'echo a; echo b >&2' &> f && is 'a\\nb\\n' < f",
    "both_in_order": "sh -c 'echo a; echo b >&2' > f 2>&1 | is '' && is 'a\\nb\\n' < f",
    "output_to_errors": "printf a 2> f >&2 && printf b 2>> f > /dev/stderr && is ab < f",
    "reader_leaves_early": "head -c 1000000 /dev/zero | true",
    "endless_writer": "yes | head -1 | is 'y\\n'",
    "glob": "touch b.x a.x .c.x; basename -a *.x | is 'a.x\\nb.x\\n'",
    "glob_skips_dots": "touch .a && basename -a .* | is '.a\\n'",
    "glob_without_match": "printf %%s *.x | is '*.x'",
    "glob_in_odd_folder": "mkdir 'a [1]*' && cd 'a [1]*' && echo a > f.x && is 'a\\n' < ?.x",
    "not": "not false && ! false && not not true && not not not false",
    "not_builtin": "not rm absent && not cat absent && not diff absent absent",
    "not_crash": f"not --crash {CRASH} && not not --crash true && ! {CRASH}",
    "env": "env A=1 B=2 not env -u A C=3 sh -c 'printf $A$B$C; false' | is 23",
    "env_is_local": "env A=1 true; not printenv A",
    "env_alone": "env -i B=2 A=1 | is 'A=1\\nB=2\\n'",
    "env_empty_keeps_path": "env -i printenv | is ''",
    "export": "export A=1\nprintenv A | is '1\\n'",
    "cd": "mkdir -p a/b\ncd a/b\necho > f\ncd ../..\ntest -f a/b/f",
    "pushd": "mkdir a && pushd a && pushd / && popd && : > f && popd && test -f a/f",
    "mkdir": "mkdir a b && mkdir a && not mkdir c/d && touch f && not mkdir f",
    "rm": "mkdir -p a/b && touch a/b/f g && not rm a && rm -r a g && rm -f a && not ls a",
    "rm_keeps_link_target": "mkdir a && touch a/f && ln -s a l && rm -rf l '' && test -f a/f",
    "umask": "umask 077\ntouch f\nstat -c %%a f | is '600\\n'",
    "ulimit": "ulimit -n 50\nulimit -s 1000\nsh -c 'ulimit -n; ulimit -s' | is '50\\n1000\\n'",
    "echo": "echo -n -x 'a\\n'  b > f && is '-x a\\\\n b' < f",
    "echo_escapes": "echo -e 'a\\tb\\x41\\101\\u00b5\\q\\0' > f && is 'a\\tbAAµ\\\\q\\0\\n' < f",
    "cat": "printf a > f && printf b | cat f - f | cat | is aba",
    "cat_visibly": "printf '\\1\\t\\177\\211\\351\\n' | cat -v | is '^A\\t^?M-^IM-i\\n'",
    "diff_spaces": "echo 'a  b' > f && echo ' a b' | diff -b f - && echo ab | diff -w - f\n"
                   "echo ab | not diff -b - f",
    "diff_cr": "echo a > f && echo -e 'a\\r' > g && not diff f g && diff f g --strip-trailing-cr",
    "diff_ignores": "echo -e 'a\\n#1' > f && echo -e '#2\\na' > g && diff -I '#' f g\n"
                    "not diff -I '[12]' f g",
    "diff_last_newline": "echo a > f && printf a | not diff -U0 f - | grep 'No newline'",
    "diff_folders": "mkdir -p a/d b/d && touch a/d/f b/d/f && diff -r a b && touch b/d/g\n"
                    "not diff -r a b | grep -x 'Only in /.*/b/d: g'\n"
                    "mkdir a/d/g && not diff -r a b | grep 'a/d/g is a directory while'",
    "readfile": "echo -n 'a b' > f && printf %%s. x%{readfile:f} | is 'xa b.'",
    "relative_program": "mkdir a && cp /bin/true a/p && a/p && cd a && ./p",
    "filecheck": "echo 'X: b' > f && echo abc | FileCheck f --check-prefix=X\n"
                 "echo a | not FileCheck f --check-prefix=X",
    "signals_are_default": "grep -E 'Sig(Blk|Ign):.*0000000$' /proc/self/status | wc -l | is '2\\n'",
    "no_stray_descriptors": "ls /proc/self/fd | is '0\\n1\\n2\\n3\\n'",
}

FAILING = {
    "pipefail": ("false | true", "failed with exit status: 1"),
    "stops_at_failure": ("false\ntrue", "command had no output"),
    "not_true": ("not true", "failed with exit status: 1"),
    "not_crash": (f"not {CRASH}", "signal 11"),
    "crash_wanted": ("not --crash false", "failed with exit status: 1"),
    "missing": ("not no-such-program || true", "'no-such-program': command not found"),
    "assignment": ("A=1 true", "write 'env NAME=VALUE COMMAND'"),
    "not_executable": ("echo > f && not ./f", "Permission denied"),
    "no_interpreter": ("echo '#!/absent' > f && chmod +x f && ./f", "interpreter"),
    "missing_folder": ("cd absent && not false", "cannot enter the folder"),
    "background": ("true & true", "unsupported shell operator '&'"),
    "third_descriptor": ("true 3>&1", "unsupported redirection '3>&1'"),
    "bare_not": ("env not --crash", "'not' requires a subcommand"),
    "builtin_in_pipeline": ("true | cd /", "'cd' cannot be part of a pipeline"),
    "builtin_under_env": ("env A=1 echo a", "'env' cannot call 'echo'"),
    "builtin_crash": ("not --crash :", "'not --crash' cannot call ':'"),
    "echo_errors": ("echo a 2> f", "only the standard output"),
    "popd": ("not popd", "no 'pushd' to undo"),
    "rm_option": ("not rm -v f", "does not take '-v'"),
    "diff_option": ("diff --brief a b", "does not take '--brief'"),
    "ulimit": ("ulimit -c 0", "not '-c'"),
    "readfile": ("echo %{readfile:absent}", "No such file"),
    "redirected": ("sh -c 'echo in-$0; false' > f", "from 'f'\n# | in-sh\n"),
}

UNRESOLVED = {
    "syntax": ("true |", "expected a command at the end of the line"),
    "missing_input": ("not true < absent", "cannot open"),
}


def run_cases(project, cases):
    """Runs each case, of one RUN line for each of its lines, in an empty folder."""
    tools = project.write("bin/is", IS, executable=True).parent
    project.suite({f"{name}.test": "RUN: mkdir -p %t && cd %t\n"
                   + "".join(f"RUN: {line}\n" for line in script.split("\n"))
                   for name, script in cases.items()},
                  f"[environment]\nPATH = {tools}:/usr/bin:/bin\n")
    tests = project.run().tests
    return {name: tests[f"{name}.test"] for name in cases}


def test_scripts_that_pass(project):
    results = run_cases(project, PASSING)
    assert {name: test["output"] for name, test in results.items() if test["code"] != "PASS"} == {}


@pytest.mark.parametrize("code, cases", [("FAIL", FAILING), ("UNRESOLVED", UNRESOLVED)])
def test_scripts_that_do_not(project, code, cases):
    results = run_cases(project, {name: script for name, (script, _) in cases.items()})
    for name, (_, cause) in cases.items():
        assert results[name]["code"] == code, name
        assert cause in results[name]["output"], name


def test_a_refused_option_is_not_that_of_an_earlier_test(project):
    project.suite({"a.test": "RUN: rm -v f\n", "b.test": "RUN: mkdir --recursive f\n"})
    run = project.run("-j1", "--order=lexical")
    assert "'mkdir' does not take '--recursive'" in run.tests["b.test"]["output"]


def test_nothing_runs_when_a_later_line_is_malformed(project):
    run = project.run_one(f"RUN: echo > {project.path}/ran\nRUN: true &&\n")
    assert run.test["code"] == "UNRESOLVED"
    assert not (project.path / "ran").exists()


def test_the_log_has_lits_form(project):
    run = project.run_one("RUN: ! false\nRUN: sh -c 'echo a; echo b >&2; exit 3' | cat\n")
    assert """\
# RUN: at line 1
! false
# executed command: ! false
# RUN: at line 2
sh -c 'echo a; echo b >&2; exit 3' | cat
# executed command: sh -c 'echo a; echo b >&2; exit 3'
# .---command stderr------------
# | b
# `-----------------------------
# error: command failed with exit status: 3
# executed command: cat
# .---command stdout------------
# | a
# `-----------------------------
""" in run.test["output"]


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_the_external_shell(project):
    project.write("suite/lit.cfg", """
        import lit.formats
        config.name = "demo"
        config.suffixes = [".test"]
        config.test_format = lit.formats.ShTest(execute_external=True)
        config.environment["PATH"] = "/usr/bin:/bin"
        """)
    for name, content in {
        "state": "RUN: A=$((6 * 7))\nRUN:\nRUN: sleep 600 & kill $!\nRUN: test $A = 42\n",
        "check": "RUN: echo abc | FileCheck %s\nCHECK: b\n",
        "readfile": "RUN: echo a > %t\nRUN: test %{readfile:%t} = a\n",
        "mismatch": "RUN: echo abc | FileCheck %s\nCHECK: x\n",
        "pipefail": "RUN: true\nRUN: false | true\nRUN: true\n",
    }.items():
        project.write(f"suite/{name}.test", content)
    run = project.run()
    assert run.codes == {"state.test": "PASS", "check.test": "PASS", "readfile.test": "PASS",
                         "mismatch.test": "FAIL", "pipefail.test": "FAIL"}, run
    log = run.tests["pipefail.test"]["output"]
    assert "RUN: at line 2" in log and "RUN: at line 3" not in log
