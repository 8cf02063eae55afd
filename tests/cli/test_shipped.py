"""The examples in the docs, and the suites that ship with lull."""
import re

import pytest
from bounds import widen
from conftest import ROOT

EXAMPLE = re.compile(r"^```\w+ file=(\S+)\n(.*?)^```$", re.M | re.S)
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
         if EXAMPLE.search(page.read_text("utf-8"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page_form_a_suite_that_passes(project, page):
    files = dict(EXAMPLE.findall(page.read_text("utf-8")))
    if not {"lull.ini", "lit.cfg"} & set(files):
        project.suite({})
    for name, content in files.items():
        project.write(f"suite/{name}", widen(content).encode())
    run = project.run()
    assert run.status == 0, run
    for name in (name for name in files if name.endswith((".c", ".cc", ".test"))):
        needs_hardware = page.name == "counters.md" and run.codes[name] == "UNSUPPORTED"
        assert run.codes[name] == "PASS" or needs_hardware, run


def test_links_between_pages_lead_somewhere():
    def anchors(page):
        return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
                for title in re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)}

    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (page, path, anchor)


def test_every_timing_test_has_a_broken_twin(project):
    def planned(folder, *names):
        run = project.lull("--no-execute", "--output-dir=out", "-o", "result.json",
                           *(ROOT / folder / name for name in names))
        assert run.status == 0, run
        return {test["name"].replace("-twins", ""): test["code"] for test in run.report["tests"]}

    assert planned("tests/twins", "timing", "openmp", "libomp") == planned("suites", "timing", "openmp")
