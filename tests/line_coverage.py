"""Sums up gcov's counts for a build: each folder of runner/, and the lines that never ran."""
from __future__ import annotations

import json
import subprocess
import sys
from pathlib import Path


def main(build: Path) -> None:
    notes = sorted(map(str, build.glob("runner/*/*.gcno")))
    output = subprocess.run(["gcov", "--json-format", "--stdout", *notes], check=True, text=True,
                            capture_output=True).stdout
    counts: dict[str, dict[int, int]] = {}
    for file in (file for line in output.splitlines() for file in json.loads(line)["files"]):
        lines = counts.setdefault(file["file"], {})
        for line in file["lines"]:
            lines[line["line_number"]] = lines.get(line["line_number"], 0) + line["count"]
    counts = {name: lines for name, lines in sorted(counts.items()) if name.startswith("runner/")}
    for folder in [*dict.fromkeys(str(Path(name).parent) for name in counts), "runner"]:
        own = [count for name, lines in counts.items() if name.startswith(f"{folder}/")
               for count in lines.values()]
        print(f"{folder:20} {sum(map(bool, own)) / len(own):6.1%} of {len(own)} lines")
    missed = build / "missed.txt"
    missed.write_text("".join(f"{name}:{number}\n" for name, lines in counts.items()
                              for number in sorted(lines) if not lines[number]))
    print(f"The lines that never ran are in {missed}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
