"""make install, uninstall and dist, the man page and the completions."""
import re
import tarfile

import pytest

from conftest import ROOT
from installed import Installed, needs


@pytest.fixture
def installed(project):
    return Installed(project)


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def flags_in(help_text):
    lines = re.findall(r"^  (-\S+(?: -\S+)*)", help_text, re.MULTILINE)
    return {name for line in lines for name in line.split(", ")}


def test_uninstall_removes_what_install_added_and_no_more(installed):
    assert files_in(installed.prefix) >= {
        "bin/lull", "include/lull.h", "share/pkgconfig/lull.pc", "share/man/man1/lull.1",
        "share/bash-completion/completions/lull", "share/zsh/site-functions/_lull"}
    assert all(path.stat().st_mode & 0o004 for path in installed.prefix.rglob("*.*"))
    version = installed.run("pkg-config", "--modversion", "lull").strip()
    assert version in installed.run("lull", "--version")

    (installed.prefix / "share/lull/mine").touch()
    installed.make("uninstall")
    assert files_in(installed.stage) == {"opt/lull/share/lull/mine"}


def test_the_man_page_has_every_flag_of_every_command(installed):
    page = (installed.prefix / "share/man/man1/lull.1").read_text().replace("\\-", "-")
    sections = dict(re.findall(r"^\.SH ([^\n]+)\n(.*?)(?=^\.SH |\Z)", page, re.M | re.S))
    for title, command in [("DESCRIPTION", []), ("LULL MEASURE", ["measure"]),
                           ("LULL MERGE", ["merge"]), ("LULL INIT", ["init"])]:
        listed = flags_in(re.sub(r"\\fB\\&|\\fR", "  ", sections[title]))
        assert "--help" in listed
        assert listed == flags_in(installed.run("lull", *command, "--help"))


@needs("groff")
def test_the_man_page_is_clean_roff(installed):
    assert installed.run("groff", "-man", "-ww", "-z",
                         installed.prefix / "share/man/man1/lull.1") == ""


def test_bash_completion(installed):
    script = """. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _lull lull "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    file = installed.prefix / "share/bash-completion/completions/lull"

    def complete(*words):
        return set(installed.run("bash", "-c", script, file, "lull", *words).split())

    assert complete("-") == flags_in(installed.run("lull", "--help"))
    assert complete("me") == {"measure", "merge"}
    assert complete("measure", "--expe") == {"--expect"}
    assert complete("merge", "--expe") == set()
    assert complete("--flaky", "=", "f") == {"fail"}
    assert complete("--junit", "") == set()


@needs("zsh")
def test_zsh_completion(installed):
    script = """_arguments() { print -rl -- "$@" }; fpath=($0); autoload _lull
                words=(lull measure -); CURRENT=3; _lull"""
    specs = installed.run("zsh", "-fc", script, installed.prefix / "share/zsh/site-functions")
    names = set(re.findall(r"^\*(-[\w-]+)[=+]?\[", specs, re.MULTILINE))
    assert names == flags_in(installed.run("lull", "measure", "--help"))


def test_the_tarball_packs_itself_again_without_git(installed):
    def pack(source, build):
        installed.run("make", "-C", source, "dist", f"BUILD={build}")
        with tarfile.open(next(build.glob("lull-*.tar.gz"))) as archive:
            return archive.getnames()

    work = installed.project.path
    names = pack(ROOT, work / "first")
    top = names[0].split("/")[0]
    assert f"{top}/runner/cli/main.c" in names
    assert not [name for name in names if re.match(rf"{top}/(build|\.git)(/|$)", name)]
    installed.run("tar", "-xf", f"first/{top}.tar.gz")
    assert pack(work / top, work / "second") == names
