"""A git repository to run `lull compare` in. Its programs print their own figures."""
import re
import subprocess

STEP = "# MEASURE: cat %S/../figures\n"


def figures(**cycles):
    return "".join(f"lull-sample: {name} {value} cycles\n" for name, value in cycles.items())


class Repository:
    def __init__(self, project):
        self.project = project
        self.top = project.path / "my repo"
        self.top.mkdir()
        project.env = {k: v for k, v in project.env.items() if not k.startswith("GIT_")}
        project.env.update(XDG_CACHE_HOME=str(project.path / "cache"), HOME=str(project.path))
        self.git("init", "-q")
        self.git("checkout", "-qb", "main")
        self.write({"suite/lull.ini": "[suite]\nname = demo\nsuffixes = .test\n",
                    ".gitignore": "Output\nout\n.lit_test_times.txt\n"})

    def git(self, *args, check=True):
        return subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *args],
                              cwd=self.top, env=self.project.env, check=check, text=True,
                              capture_output=True).stdout

    def write(self, files):
        for name, text in files.items():
            if text is None:
                (self.top / name).unlink()
            else:
                self.project.write(f"my repo/{name}", text, executable=text.startswith("#!"))

    def commit(self, files, subject="Change"):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-qm", subject, "--allow-empty")

    def change(self, old, new):
        self.commit(old, "Before")
        self.git("checkout", "-qb", "topic")
        self.commit(new, "After")

    def compare(self, *args, paths=("main", "suite"), **options):
        return self.project.lull("compare", "-o", self.project.path / "result.json", "--max-wait=0",
                                 *args, *paths, **{"cwd": self.top, **options})


def rows(run):
    table = run.out[run.out.index("  Test  "):].split("\n\n")[0].splitlines()[1:]
    return [re.split(r"  +", line.strip()) for line in table]
