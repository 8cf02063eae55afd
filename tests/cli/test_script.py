"""The script language, from a test file to its result."""
import re
import shutil
import subprocess

import pytest

SAMPLE = "MEASURE: echo lull-sample: took 10ms"


def test_lit_directives_decide_the_result(project):
    project.suite({
        "pass.test": "RUN: test %(line) = \\\nRUN: 1\nEND.\nRUN: false",
        "defined.test": """
            DEFINE: %{n} = 1
            DEFINE: %{is} = test %{n} =
            RUN: %{is} 1
            REDEFINE: %{n} = %(line)
            RUN: %if absent %{ false %} %else %{ %{is} 4 %}
        """,
        "required.test": "REQUIRES: absent\nRUN: false",
        "excluded.test": "UNSUPPORTED: absent, !{{abs.*}}\nRUN: false",
        "xfail.test": "XFAIL: *\nRUN: false",
        "xpass.test": "XFAIL: true\nRUN: true",
        "retried.test": "ALLOW_RETRIES: 1\nRUN: test -e %t || not touch %t",
        "empty.test": "nothing to do",
    })
    assert project.run().codes == {
        "pass.test": "PASS", "defined.test": "PASS", "required.test": "UNSUPPORTED",
        "excluded.test": "UNSUPPORTED", "xfail.test": "XFAIL", "xpass.test": "XPASS",
        "retried.test": "FLAKYPASS", "empty.test": "UNRESOLVED",
    }


def test_files_as_people_save_them_give_one_measurement(project):
    lines = [SAMPLE, "REPEAT: 2", "WARMUP: 0", "EXPECT: took == 10000 µs ± 5 %"]
    project.suite({
        "plain.test": "\n".join(lines).encode(),
        "windows.test": "".join(f"// {line}\r\n" for line in lines).encode("utf-8-sig"),
        "latin1.test": "".join(f"C\t{line}\n" for line in ["café", *lines]).encode("latin-1"),
        "block.test": "".join(f"/* {line} */\n" for line in lines).encode(),
    })
    run = project.run()
    assert list(run.codes.values()) == ["PASS"] * 4, run
    assert [test["metrics"]["took"] for test in run.tests.values()] == [pytest.approx(0.01)] * 4


@pytest.mark.skipif(not shutil.which("localedef"), reason="needs localedef")
def test_a_locale_with_decimal_commas_changes_no_number(project):
    source = project.write("comma.def", """
        LC_NUMERIC
        decimal_point ","
        thousands_sep "."
        grouping 3
        END LC_NUMERIC
        """)
    subprocess.run(["localedef", "-c", "-i", source, project.path / "comma"], capture_output=True)
    env = {"LOCPATH": str(project.path), "LC_NUMERIC": "comma", "LC_ALL": "", "LANG": "C"}
    if subprocess.run(["printf", "%.1f", "1"], env={**project.env, **env},
                      capture_output=True).stdout != b"1,0":
        pytest.skip("needs the character maps of the package locales")
    run = project.run_one("MEASURE: echo lull-sample: took 1.5ms\nEXPECT: took > 1.4ms",
                          "--junit=r.xml", env=env)
    assert run.test["metrics"]["took"] == pytest.approx(0.0015) and "1.5 ms" in run.out, run
    assert re.search(r'time="\d+\.\d{3}"', (project.path / "r.xml").read_text())


def test_mistakes_are_unresolved_with_their_line_and_cause(project):
    mistakes = {
        "EXPECT : took < 1ms": "has a space after it",
        "Expect: took < 1ms": "not in capitals",
        "EXPCT: took < 1ms": "write 'EXPECT:'",
        "EXPECT: took < 1,5ms": "decimal point",
        "EXPECT: wall < 5": "unit",
        "EXPECT: took < 5 KiB": "bytes",
        "EXPECT: absent < 5": "absent",
        "MEASURE: true": "no EXPECT:",
    }
    project.suite({f"{i}.test": f"{SAMPLE}\nREPEAT: 1\nEXPECT: took < 1s\n{line}\n"
                   for i, line in enumerate(mistakes)})
    run = project.run()
    assert run.status == 1
    for i, cause in enumerate(mistakes.values()):
        test = run.tests[f"{i}.test"]
        assert test["code"] == "UNRESOLVED", test
        assert f"{i}.test:4" in test["output"] and cause in test["output"], test["output"]


def test_a_bound_can_come_from_the_suite(project):
    project.suite({"own.test": f"{SAMPLE}\nEXPECT: took < %{{budget}}",
                   "default.test": "MEASURE: echo lull-sample: took 2s"},
                  ini="""
                  [substitutions]
                  %{budget} = 20ms
                  [defaults]
                  repeat = 1
                  expect = max(took) > 1ms
                  """)
    run = project.run()
    assert set(run.codes.values()) == {"PASS"}, run
    assert set(run.tests["own.test"]["metrics"]) == {"took", "max(took)"}


def test_a_filecheck_prefix_is_not_a_keyword(project):
    run = project.run_one("""
        RUN: echo hello | FileCheck %s --check-prefix=EXPECT
        EXPECT: hello
    """)
    assert run.test["code"] == "PASS", run


@pytest.mark.parametrize("external", [False, True])
def test_paths_need_no_care_in_either_shell(project, external):
    project.write("suite/lit.cfg", f"""
        import lit.formats
        config.name = "demo"
        config.suffixes = [".test"]
        config.test_format = lit.formats.ShTest({external})
    """)
    project.write("suite/it's \"é\" $x 100%s [a];/a b.test", """
        RUN: cp %s %t && cmp "%s" '%t' && test -d %T
        RUN: cmp %S/*.test %{t:real}
        RUN: printf word > %t.in
        RUN: test %{readfile:%t.in} = word
        EXPECT: a line for some other tool
    """)
    run = project.run()
    assert run.test["code"] == "PASS", run.test["output"]
