"""Makes the README's picture: runs a small suite, which gets slower at one revision, twelve times."""
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import browser

TESTS = {
    "timing/poll_interval.test": "MEASURE: sleep $INTERVAL\nEXPECT: wall < 24ms\n",
    "timing/startup.test": "MEASURE: /bin/true\nEXPECT: wall < 10ms\nEXPECT: max-rss < 8MiB\n",
    "timing/wake_up.test": "MEASURE: sleep 0.01\nEXPECT: wall >= 10ms\n",
    "text/sort.test": "RUN: seq 3 | sort -r | FileCheck %s\nCHECK: 3\nCHECK-NEXT: 2\n",
}


def main(lull: Path, picture: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "lull.ini").write_text("[suite]\nname = demo\nsuffixes = .test\n")
        for revision in range(1, 13):
            for path, text in TESTS.items():
                (folder / path).parent.mkdir(exist_ok=True)
                (folder / path).write_text(text.replace("$INTERVAL", "0.02" if revision < 9 else "0.025"))
            subprocess.run([lull, "-q", "--history", "history", "--html", "page.html", "."], cwd=folder,
                           env={**os.environ, "LULL_REVISION": f"v1.{revision}"}, stdout=subprocess.DEVNULL)
        with browser.start() as driver:
            browser.emulate(driver, 1100, 1264)
            driver.get((folder / "page.html").as_uri())
            browser.settle(driver)
            picture.write_bytes(driver.get_screenshot_as_png())


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
