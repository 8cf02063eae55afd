"""Finds what LLVM's builds keep elsewhere, for bridge.py: lit's package, and site configs."""
from __future__ import annotations

import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Iterator

# Run by a lit script's own interpreter. The script is imported, so it runs no tests.
ASK_SCRIPT = """
import os, runpy, sys
if sys.argv[1]:
    sys.path[0] = os.path.dirname(os.path.realpath(sys.argv[1]))
    runpy.run_path(sys.argv[1], run_name="imported")
else:
    del sys.path[0]
import lit.formats
sys.stdout.buffer.write(b"\\0" + os.fsencode(sys.executable + "\\0" + os.path.dirname(lit.__path__[0])))
"""


def ancestors(folder: str) -> Iterator[str]:
    while True:
        yield folder
        if folder == os.path.dirname(folder):
            return
        folder = os.path.dirname(folder)


def read(path: str, size: int = -1) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read(size))
    except OSError:
        return ""


def behind_script(script: str) -> tuple[str, str] | None:
    """A wrapper in another language is taken to start the python3 beside it."""
    import subprocess
    line = read(script, 512).partition("\n")[0]
    if not line.startswith("#!"):
        return None
    command = [*line[2:].split(), "-c", ASK_SCRIPT, script]
    if "python" not in line:
        command = [os.path.join(os.path.dirname(script), "python3"), "-c", ASK_SCRIPT, ""]
    elif "lit.main" not in read(script):
        return None
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)
        interpreter, folder = os.fsdecode(done.stdout).split("\0")[-2:]
    except (OSError, subprocess.SubprocessError, ValueError):
        return None
    return interpreter, folder


def beside_tools(tools: str) -> list[str]:
    return [f"{tools}/llvm-lit", f"{tools}/lit", f"{tools}/../utils/lit",
            f"{tools}/../build/utils/lit"]


def on_path(name: str) -> list[str]:
    """NAME in each folder of PATH, and then NAME-VERSION, the newest first."""
    found = []
    for folder in filter(os.path.isabs, os.get_exec_path()):
        for entry in os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else ():
            match = re.fullmatch(rf"{name}(?:-(\d+))?", entry)
            if match:
                found.append((-int(match[1] or 1 << 30), os.path.join(folder, entry)))
    return [path for _, path in sorted(found, key=lambda pair: pair[0])]


def places_for_lit(config: object, files: list[str]) -> Iterator[str]:
    """Scripts, and folders that may hold the package: the config's own LLVM comes first."""
    for name in ("llvm_src_root", "llvm_source_dir", "llvm_src_dir"):
        if getattr(config, name, None):
            yield f"{getattr(config, name)}/utils/lit"
    for name in ("llvm_tools_dir", "llvm_tools_binary_dir", "lit_tools_dir"):
        if getattr(config, name, None):
            yield from beside_tools(str(getattr(config, name)))
    if getattr(config, "llvm_obj_root", None):
        yield from beside_tools(f"{getattr(config, 'llvm_obj_root')}/bin")
    for file in reversed(files):
        for folder in ancestors(os.path.dirname(os.path.abspath(file))):
            if is_trusted(f"{folder}/llvm", file):
                yield f"{folder}/llvm/utils/lit"
    yield from on_path("lit")
    yield from on_path("llvm-lit")
    for tool in on_path("llvm-config") + on_path("FileCheck"):
        yield from beside_tools(os.path.dirname(os.path.realpath(tool)))


def is_trusted(path: str, like: str) -> bool:
    """What lies in a shared folder above, such as /tmp, may be anybody's."""
    try:
        return os.stat(path).st_uid in (0, os.getuid(), os.stat(like).st_uid)
    except OSError:
        return False


def find_lit(config: object, files: list[str], interpreter: str) -> tuple[str, str] | None:
    """An interpreter, and the folder from which it imports lit."""
    for place in places_for_lit(config, files):
        if os.path.isfile(f"{place}/lit/formats/__init__.py"):
            return interpreter, os.path.realpath(place)
        found = behind_script(place) if os.path.isfile(place) else None
        if found:
            return found
    return None


def site_config_in(build: str, config: str) -> str | None:
    """By the build's llvm-lit, which is read and never run, or else by CMake's layout."""
    for line in re.findall(r"^\s*map_config\(.*", read(f"{build}/bin/llvm-lit"), re.MULTILINE):
        paths = [os.path.realpath(os.path.join(build, "bin", path))
                 for _, path in re.findall(r"""(['"])(.*?)\1""", line)]
        if len(paths) == 2 and paths[0] == config and os.path.exists(paths[1]):
            return paths[1]
    home = re.search(r"^CMAKE_HOME_DIRECTORY:INTERNAL=(.*)", read(f"{build}/CMakeCache.txt"),
                     re.MULTILINE)
    folder, name = os.path.split(config)
    within = os.path.relpath(folder, os.path.realpath(home[1])) if home else ".."
    if within.split("/")[0] == "..":
        return None
    site = os.path.normpath(f"{build}/{within}/{name.rpartition('.cfg')[0]}.site.cfg")
    return next((path for path in (f"{site}.py", site) if os.path.exists(path)), None)


def has_site_template(config: str) -> bool:
    stem = config.rpartition(".cfg")[0]
    return any(os.path.exists(f"{stem}.site.cfg{ending}") for ending in (".py.in", ".in"))


def site_configs(config: str, here: str) -> list[str]:
    """For a source config: that of the build round the working directory, or, where it plainly
    needs one, those of the builds directly below it."""
    config = os.path.realpath(config)
    for folder in ancestors(here):
        site = site_config_in(folder, config)
        if site and is_trusted(site, config):
            return [site]
    if not has_site_template(config):
        return []
    sites = (site_config_in(os.path.join(here, name), config) for name in sorted(os.listdir(here)))
    return [site for site in sites if site and is_trusted(site, config)]
