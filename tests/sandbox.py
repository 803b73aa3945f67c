"""A scratch repository in a sealed environment, and the shells that act in it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parent.parent
TOOLS = str(Path(sys.executable).parent)
STARTING_FILES = {
    ".gitignore": "*.log\n",
    "README.md": "shop\n",
    "api/orders.py": "".join(f"line {n}\n" for n in range(1, 21)),
    "api/users.py": "users\n",
    "web/cart.js": "".join(f"cart {n}\n" for n in range(1, 21)),
    "web/theme.css": "theme\n",
    "docs/intro.md": "intro\n",
    "schema/order.json": "{}\n",
}
NO_HOOKS = "git -c core.hooksPath=/dev/null"
# What package installers need to reach their index.
_PASSED_THROUGH = (
    "PIP_",
    "UV_",
    "SSL_",
    "REQUESTS_CA",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "SCOPEHOOKS_WORKER",
)


def sealed_environment(home):
    home.mkdir(exist_ok=True)
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
        '[protocol "file"]\nallow = always\n[gc]\nauto = 0\n[maintenance]\nauto = false\n'
    )
    inherited = {name: value for name, value in os.environ.items() if name.upper().startswith(_PASSED_THROUGH)}
    fixed = {
        "HOME": str(home),
        "TMPDIR": str(home),
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_EDITOR": "true",
    }
    return inherited | fixed | {"PATH": TOOLS + os.pathsep + os.environ["PATH"]}


class Shell:
    """One actor in one directory. Calling it runs a script that must succeed, and returns its stdout."""

    def __init__(self, repo, directory, variables):
        self.repo, self.directory, self.variables = repo, directory, variables

    def at(self, directory):
        return Shell(self.repo, self.directory / directory, self.variables)

    def start(self, script):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        env = self.repo.env | self.variables
        return subprocess.Popen(
            ["bash", "-ec", script], cwd=self.directory, env=env, text=True, errors="replace", **pipes
        )

    def run(self, script, stdin=""):
        return finish(self.start(script), stdin)

    def __call__(self, script):
        done = self.run(script)
        assert done.returncode == 0, f"{script}\n{done.said}"
        return done.stdout

    def says(self, script, status, *words):
        done = self.run(script)
        assert done.returncode == status, f"{script}\n{done.said}"
        assert [word for word in words if word not in done.said] == [], done.said
        return done.said

    def refused(self, script, *words):
        """The command fails, explains itself, and leaves refs, index and files as they were."""
        before = self.repo.snapshot()
        done = self.run(script)
        assert done.returncode != 0, f"let through: {script}\n{done.said}"
        assert [word for word in ("next: ", *words) if word not in done.said] == [], done.said
        assert "--no-verify" not in done.said
        assert self.repo.snapshot() == before
        return done.said

    def obey(self, refusal, **blanks):
        """Run the `next:` command, with its angle brackets filled in."""
        command = re.findall(r"^\s*next: (.+)$", refusal, re.M)[-1]
        for blank, value in blanks.items():
            command = re.sub(f"<{blank.replace('_', '[ |]')}>", lambda _, value=value: value, command)
        return self(command)

    def commit(self, path, line="more"):
        self(
            f"mkdir -p \"$(dirname '{path}')\"; echo {line} >> '{path}'; git add '{path}'; git commit -qm 'Edit {path}' '{path}'"
        )
        return self.rev()

    def rev(self, name="HEAD"):
        return self(f"git rev-parse {name}").strip()

    def changed(self, name="HEAD"):
        return set(self(f"git diff --name-only --no-renames -z {name}^ {name} --").split("\0")[:-1])

    def added(self, name="HEAD"):
        lines = self(f"git show --format= -U0 {name}").splitlines()
        return [line[1:] for line in lines if line.startswith("+") and not line.startswith("+++")]

    def json(self, command):
        return json.loads(self.run(f"scopehooks {command} --format json").stdout)

    def audit(self, arguments="-1"):
        """Each commit's verdict, and its findings as (rule, path)."""
        commits = json.loads(self.run(f"scopehooks audit --format json {arguments}").stdout)["commits"]
        return [
            (c["verdict"], {(f["rule"], f["path"]) for f in c["findings"] if f["rule"] != "no-manifest"})
            for c in commits
        ]

    def manifest(self, name="HEAD"):
        return json.loads(self(f"git notes --ref scopehooks show {name}"))

    def classes(self, name="HEAD"):
        return {file["path"]: file["class"] for file in self.manifest(name)["files"]}


class Repo:
    def __init__(self, scratch, init=""):
        self.scratch = scratch
        self.root = scratch / "the shop"
        self.env = sealed_environment(scratch / "home")
        for path, text in STARTING_FILES.items():
            self.write(path, text)
        self.person = Shell(self, self.root, {})
        self.api, self.web = self.task("api"), self.task("web")
        self.person(f"git init -q {init}; git add .; git commit -qm start")

    def task(self, name):
        return Shell(self, self.root, {"SCOPEHOOKS_TASK": name})

    def session(self, name, variable="CLAUDE_CODE_SESSION_ID"):
        return Shell(self, self.root, {variable: name})

    def write(self, path, content, executable=False):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        file.chmod(0o755 if executable else 0o644)

    def read(self, path):
        return (self.root / path).read_text()

    def settle(self, path, content):
        """A person commits a file."""
        self.write(path, content)
        self.person(f"git add '{path}'; git commit -qm 'Settle {path}' '{path}'")

    def snapshot(self):
        roots = re.findall(r"^worktree (.+)$", self.person("git worktree list --porcelain"), re.M)
        look = "git rev-parse HEAD; git for-each-ref refs/heads refs/stash; git ls-files -s"
        paths = [(path, root) for root in roots for path in Path(root).rglob("*") if path.is_file()]
        files = {path: path.read_bytes() for path, root in paths if ".git" not in path.relative_to(root).parts}
        return [self.person.at(root)(look) for root in roots], files


def finish(process, stdin=""):
    out, err = process.communicate(stdin, timeout=300)
    done = subprocess.CompletedProcess(process.args, process.returncode, out, err)
    done.said = out + err
    assert "Traceback" not in done.said and "fault in scopehooks" not in done.said, done.said
    return done


def git_version():
    return tuple(map(int, subprocess.check_output(["git", "version"], text=True).split()[2].split(".")[:2]))


def blocks(page, language):
    """The code blocks of one of the project's pages."""
    return re.findall(rf"```{language}\n(.*?)```", (PROJECT / page).read_text(), re.S)
