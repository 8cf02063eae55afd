"""Makes the README's picture. It runs a small suite twelve times; one test gets slower on the way,
and some of the runs have other programs beside them."""
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import browser

TESTS = {
    "timing/poll_interval.test": "MEASURE: sleep $INTERVAL\nEXPECT: wall < 24ms\n",
    "timing/startup.test": "MEASURE: /bin/true\nEXPECT: wall < 10ms\nEXPECT: max-rss < 8MiB\n",
    "timing/deadline.test": "TIMING-SENSITIVE.\nRUN: %S/../deadline\n",
    "text/sort.test": "RUN: seq 3 | sort -r | FileCheck %s\nCHECK: 3\nCHECK-NEXT: 2\n",
}
DEADLINE = r"""
#include <stdio.h>
#include <time.h>
int main(void)
{
	struct timespec start, end;
	clock_gettime(CLOCK_MONOTONIC, &start);
	for (clock_t first = clock(); clock() < first + CLOCKS_PER_SEC / 25;)
		;
	clock_gettime(CLOCK_MONOTONIC, &end);
	double ms = 1e3 * (end.tv_sec - start.tv_sec) + (end.tv_nsec - start.tv_nsec) / 1e6;
	printf("took %.0f ms, and may take 55\n", ms);
	return ms > 55;
}
"""
# Where it may, lull would outrank the other programs.
UNPRIVILEGED = ["setpriv", "--bounding-set=-sys_nice"] * (os.geteuid() == 0)


def run(lull: Path, folder: Path, revision: int) -> None:
    for path, text in TESTS.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text.replace("$INTERVAL", "0.02" if revision < 9 else "0.025"))
    rivals = [subprocess.Popen(["timeout", "60", "sh", "-c", "while :; do :; done"])
              for _ in range(3 * len(os.sched_getaffinity(0)) * (revision % 4 == 0))]
    subprocess.run([*UNPRIVILEGED, lull, "-q", "--max-wait=0", "--history=history", "--html=page.html", "."],
                   cwd=folder, env={**os.environ, "LULL_REVISION": f"v1.{revision}"}, stdout=subprocess.DEVNULL)
    for rival in rivals:
        rival.terminate()
        rival.wait()


def main(lull: Path, picture: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "lull.ini").write_text("[suite]\nname = demo\nsuffixes = .test\n")
        subprocess.run(["cc", "-xc", "-", "-o", folder / "deadline"], input=DEADLINE, text=True, check=True)
        for revision in range(1, 13):
            run(lull, folder, revision)
        with browser.start() as driver:
            browser.emulate(driver, 1100, 1400)
            driver.get((folder / "page.html").as_uri())
            browser.settle(driver)
            picture.write_bytes(driver.get_screenshot_as_png())


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
