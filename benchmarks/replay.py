"""Plays a repository's history as parallel work, and counts the agents that have to wait.

Four sessions each type one of four consecutive commits into one checkout. Then they commit, the last first.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from rig import Scratch

AGENTS, MAX_FILES = 4, 12


def changes(repo, commit):
    """Each file's mode, and its content before and after."""
    fields = repo.run("git", "diff-tree", "-r", "-z", "--no-renames", f"{commit}^", commit).split(b"\0")[:-1]
    found = {}
    for record, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, *blobs, _ = record.decode().split()
        found[path.decode()] = mode, *(repo.run("git", "cat-file", "blob", blob, check=False) for blob in blobs)
    return found


def can_be_typed(files):
    def is_plain(content):
        return content.decode(errors="replace").encode() == content and not set(content) & {0, 13}

    return 0 < len(files) <= MAX_FILES and all(mode == "100644" and is_plain(new) for mode, _, new in files.values())


def net_lines(files):
    gained, lost = (Counter((p, line) for p, f in files.items() for line in f[side].splitlines()) for side in (2, 1))
    return gained - lost, lost - gained


class Run:
    """Each session is named after the commit that it types."""

    def __init__(self, repo, originals):
        self.repo, self.originals = repo, originals
        self.pending, self.held_up, self.wrong = [], set(), set()

    def play(self):
        commits = list(self.originals)
        self.repo.run("git", "-c", "core.hooksPath=/dev/null", "checkout", "-qfB", "replay", f"{commits[0]}^")
        self.repo.run("git", "clean", "-qfd")
        for session, files in self.originals.items():
            for path, (_, _, content) in files.items():
                if not self.write(session, path, content):
                    self.held_up.add(session)
                    self.commit(list(self.pending))
                    assert self.write(session, path, content), (session, path)
            self.pending.append(session)
        self.commit(self.pending[::-1])
        self.commit(list(self.pending))
        if self.pending or self.repo.run("git", "diff", "--name-only", "HEAD", commits[-1]):
            self.wrong.add(commits[-1])
        for session in commits:
            self.report(session, "SessionEnd")
        return self

    def write(self, session, path, content):
        file = self.repo.root / path
        call = {"tool_name": "Write", "tool_input": {"file_path": str(file), "content": content.decode()}}
        self.report(session, "PostToolUse", tool_name="Read", tool_input={"file_path": str(file)})
        if b'"deny"' in self.report(session, "PreToolUse", **call):
            return False
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        self.report(session, "PostToolUse", **call)
        return True

    def commit(self, sessions):
        for session in sessions:
            env = self.repo.env | {"CLAUDE_CODE_SESSION_ID": session}
            command = ["scopehooks", "commit", "-m", "Replayed"]
            if subprocess.run(command, cwd=self.repo.root, env=env, capture_output=True).returncode:
                self.held_up.add(session)
                continue
            self.pending.remove(session)
            if net_lines(changes(self.repo, "HEAD")) != net_lines(self.originals[session]):
                self.wrong.add(session)

    def report(self, session, event, **fields):
        payload = {"session_id": session, "cwd": str(self.repo.root), "hook_event_name": event} | fields
        return self.repo.run("scopehooks", "agent-hook", "claude", stdin=json.dumps(payload).encode())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--runs", type=int, default=40)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        repo, runs = Scratch(Path(scratch, "replay")), []
        repo.run("git", "fetch", "-q", str(args.repository.resolve()), "HEAD:refs/remotes/real/main")
        repo.run("scopehooks", "install")
        history = repo.run("git", "rev-list", "--first-parent", "real/main").decode().split()[:-1]
        for start in range(0, len(history) - AGENTS + 1, AGENTS):
            originals = {commit: changes(repo, commit) for commit in reversed(history[start : start + AGENTS])}
            runs += [Run(repo, originals).play()] if all(map(can_be_typed, originals.values())) else []
            if len(runs) == args.runs:
                break
        repo.run("scopehooks", "uninstall")
    held_up, later = sum(len(run.held_up) for run in runs), len(runs) * (AGENTS - 1)
    wrong = sorted(commit for run in runs for commit in run.wrong)
    print(f"From {history[0][:10]}: {held_up} of {later} later agents held up. {len(wrong)} wrong commits", *wrong)


if __name__ == "__main__":
    main()
