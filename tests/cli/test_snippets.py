"""SNIPPET steps. A snippet checks its own state and traps if it is wrong."""
import platform
import shutil

import pytest
from conftest import ROOT

x86_64 = pytest.mark.skipif(platform.machine() != "x86_64", reason="x86-64 assembly")


def once(assembly):
    lines = "".join(f"SNIPPET: {line.strip()}\n" for line in assembly.strip().splitlines())
    return lines + "REPEAT: 1\nWARMUP: 0\nEXPECT: latency > 0 cycles\n"


@x86_64
def test_registers_and_memory_start_as_asked(project):
    run = project.run_one(once("""
        # LLVM-EXEGESIS-LIVEIN RDI
        # LLVM-EXEGESIS-DEFREG R8 80
        # LLVM-EXEGESIS-DEFREG XMM3 2a
        # LLVM-EXEGESIS-MEM-DEF table 8192 0102
        # LLVM-EXEGESIS-MEM-MAP table 1048576
        setup: lea 1(%r8), %r9
        .intel_syntax noprefix
        cmp r9, 0x81; jne 1f
        test r15, r15; jne 1f
        movq rax, xmm3; cmp rax, 42; jne 1f
        lea rax, [rdi + 1048568]; cmp rax, [rax]; jne 1f
        cmp dword ptr [1048576 + 8188], 0x01020102; je 2f
        1: ud2
        2:
        """), "-v", name="a 'quoted' é.test")
    assert run.test["code"] == "PASS", run


@x86_64
def test_a_snippet_may_overwrite_every_register(project):
    names = "rax rbx rcx rdx rsi rdi rbp r8 r9 r10 r11 r12 r13 r14 r15".split()
    run = project.run_one(once("\n".join(f"mov $-1, %{name}" for name in names)), "-v")
    assert run.test["code"] == "PASS", run


@x86_64
@pytest.mark.parametrize("assembly, signal", [
    ("ud2", "Illegal instruction"),
    ("mov (%rax), %rax", "Segmentation fault"),
])
def test_a_trap_is_a_failure(project, assembly, signal):
    run = project.run_one(once(assembly), "-v")
    assert run.test["code"] == "FAIL", run
    assert signal in run.out


@pytest.mark.parametrize("assembly, place, cause", [
    ("nop\nnop\nfrobnicate", "one.test:3", "frobnicate"),
    ("nop\nsetup: frobnicate", "one.test:2", "frobnicate"),
    ("nop\nagain: nop", "one.test:2", "labels such as 1:"),
    ("nop\n# LLVM-EXEGESIS-DEFREG RAX", "one.test:2", "REGISTER HEX-VALUE"),
])
def test_a_mistake_is_unresolved_at_its_line(project, assembly, place, cause):
    run = project.run_one(once(assembly), "-v")
    assert run.test["code"] == "UNRESOLVED", run
    assert place in run.out and cause in run.out
    assert len(run.out) < 2000


def test_a_missing_compiler_is_named(project):
    run = project.run_one(once("nop"), "-v", env={"LULL_SNIPPET_CC": "no-such-cc"})
    assert run.test["code"] == "UNRESOLVED", run
    assert "no-such-cc" in run.out and "LULL_SNIPPET_CC" in run.out


@pytest.mark.skipif(not (shutil.which("aarch64-linux-gnu-gcc") and shutil.which("qemu-aarch64")),
                    reason="needs gcc-aarch64-linux-gnu and qemu-user")
def test_aarch64_under_an_emulator(project):
    # X28 is the register that the loop borrows: it must come back from every turn unchanged.
    project.suite({"state.test": once("""
        // LLVM-EXEGESIS-DEFREG X28 1234
        // LLVM-EXEGESIS-DEFREG V31 2a
        setup: mov x27, 0x1234
        cmp x27, x28; b.ne 1f
        add x27, x27, 3; add x28, x28, 3
        fmov x1, d31; cmp x1, 42; b.ne 1f
        ldr x1, [x0]; cmp x1, x0; b.eq 2f
        1: udf 0
        2: crc32cw w2, w2, w1
        """ + "; ".join(f"mov x{n}, -1" for n in [*range(3, 27), 29, 30])),
        "trap.test": once("udf 0")}, ini="""
        [environment]
        LULL_SNIPPET_CC = aarch64-linux-gnu-gcc -static
        LULL_SNIPPET_LAUNCHER = qemu-aarch64
        """)
    run = project.run("-v")
    assert run.codes == {"state.test": "PASS", "trap.test": "FAIL"}, run


def test_the_twins_of_the_suite_fail(project):
    run = project.lull("-o", "result.json", "--max-wait=0", "--output-dir", "out",
                       ROOT / "tests/twins/latency")
    assert set(run.codes.values()) - {"UNSUPPORTED"} == {"FAIL"}, run
    # Each fails by its latency, which is a whole number of cycles.
    add = run.tests["add.test" if platform.machine() == "x86_64" else "add_aarch64.test"]
    assert round(add["metrics"]["latency"]) == 2, run
    for test in (test for test in run.tests.values() if test["code"] == "FAIL"):
        finding = test["lull"]["measurements"][0]["findings"][0]
        assert not (finding["bound_low"] or 0) <= finding["corrected"]["value"] <= (finding["bound_high"] or 1e9), run
