"""usage: add-launcher.py BINARY

Appends a zip archive to lull, so that `python3 lull ARGS` starts it too: LLVM's CMake starts lit
that way. strip removes the archive, so run this after it.
"""
import sys
import zipfile

LAUNCHER = """\
import os, signal, sys
os.environ.setdefault("LULL_PYTHON", sys.executable)
for number in signal.SIGPIPE, signal.SIGXFSZ:
    signal.signal(number, signal.SIG_DFL)
os.execv(sys.argv[0], sys.argv)
"""

if __name__ == "__main__":
    with open(sys.argv[1], "r+b") as binary:
        binary.seek(0, 2)
        with zipfile.ZipFile(binary, "w") as archive:
            archive.writestr(zipfile.ZipInfo("__main__.py"), LAUNCHER)
