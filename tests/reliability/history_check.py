"""Judges a history with git and JSON alone, so that a fault in scopehooks cannot hide itself.

A task owns the directory of its name, and starts each subject with that name and a colon.
"""

import json
import re
import subprocess
from typing import NamedTuple


class Commit(NamedTuple):
    id: str
    message: str
    files: set  # of (path, status, blob)

    @property
    def subject(self):
        return self.message.partition("\n")[0]

    @property
    def task(self):
        return self.subject.partition(":")[0]


def git(repo, *arguments, stdin=""):
    done = subprocess.run(["git", *arguments], cwd=repo.root, env=repo.env, input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def read_commits(repo, ids):
    if not ids:
        return []
    options = ("--stdin", "--no-walk", "--raw", "--no-abbrev", "--no-renames", "--format=%x00%H%x01%B%x01")
    entries = (entry.split("\1") for entry in git(repo, "log", *options, stdin="\n".join(ids)).split("\0")[1:])
    return [Commit(commit, message, _files(raw)) for commit, message, raw in entries]


def _files(raw):
    rows = re.findall(r"^:\d+ \d+ \w+ (\w+) (\w)\t(.+)$", raw, re.M)
    return {(path, status, None if status == "D" else blob) for blob, status, path in rows}


def landed_since(repo, base):
    """Every commit that was ever on a branch, even if an amend or a reset dropped it later."""
    tips = git(repo, "log", "--walk-reflogs", "--branches", "--format=%H")
    return read_commits(repo, git(repo, "rev-list", "--stdin", "--branches", f"^{base}", stdin=tips).split())


def read_manifests(repo, commits):
    blobs = dict(line.split()[::-1] for line in git(repo, "notes", "--ref=scopehooks", "list").splitlines())
    noted = [commit.id for commit in commits if commit.id in blobs]
    batch = git(repo, "cat-file", "--batch", stdin="".join(f"{blobs[commit]}\n" for commit in noted))
    return dict(zip(noted, map(json.loads, re.split(r"^\w{40} blob \d+\n", batch, flags=re.M)[1:]), strict=True))


def faults_in(repo, commits):
    manifests = read_manifests(repo, commits)
    return [
        f"{commit.id} ({commit.subject}): {fault}"
        for commit in commits
        for fault in _faults(commit, manifests.get(commit.id))
    ]


def _faults(commit, manifest):
    yield from (f"foreign file {path}" for path, _, _ in commit.files if not path.startswith(f"{commit.task}/"))
    if set(re.findall(r"^Scope-Task: (.+)$", commit.message, re.M)) - {commit.task}:
        yield "another task's trailer"
    if manifest is None:
        yield "no manifest"
        return
    if manifest["task"] != commit.task:
        yield f"made by {manifest['task']}, with another's message"
    files = {(file["path"], file["status"], file["blob"]) for file in manifest["files"]}
    classes = {file["class"] for file in manifest["files"]}
    if (manifest["commit"], files) != (commit.id, commit.files) or classes - {"expected"}:
        yield f"wrong manifest {manifest}"
