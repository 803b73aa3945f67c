"""How many known sweeps `scopehooks audit` flags, and how often it flags a repository's commits at all."""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from rig import Scratch

FLAGGED = ("review", "violation")


def borrow(repo, source):
    """Reads the source's objects where they are, with none of its manifests. Gives its newest commit."""
    query = ("git", "-C", source, "rev-parse", "--path-format=absolute", "--git-path", "objects", "HEAD")
    objects, head = subprocess.run(query, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    (repo.root / ".git/objects/info/alternates").write_bytes(objects + b"\n")
    return head.decode()


def audit(repo, *arguments):
    return json.loads(repo.run("scopehooks", "audit", "--fail-on", "never", "--format", "json", *arguments))["commits"]


def rules_in(commit):
    return sorted({finding["rule"] for finding in commit["findings"] if finding["level"] in FLAGGED})


def rate(name, verdicts):
    flagged, total = sum(verdicts[verdict] for verdict in FLAGGED), verdicts.total()
    counts = f"{flagged:4} of {total:6,} commits, {verdicts['violation']} of them violations"
    print(f"{name:50} {counts}  {1000 * flagged / max(total, 1):5.1f} in 1,000", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, nargs="+", metavar="PATH", help="a whole clone, bare or not")
    parser.add_argument("--commits", type=int, default=3000, help="how many of each one's newest to audit")
    parser.add_argument("--sweeps", type=Path, metavar="FILE", help="full ids of known sweeps. Each is audited alone.")
    args = parser.parse_args()
    sweeps = dict.fromkeys(args.sweeps.read_text().split() if args.sweeps else ())
    in_all = Counter()
    for source in args.repositories:
        with tempfile.TemporaryDirectory() as folder:
            repo = Scratch(Path(folder, "repo"))
            head = borrow(repo, source)
            verdicts = Counter(commit["verdict"] for commit in audit(repo, f"--max-count={args.commits}", head))
            rate(str(source), verdicts)
            in_all += verdicts
            for sweep in sweeps:
                if repo.run("git", "cat-file", "-t", sweep, check=False):
                    [commit] = audit(repo, "-1", sweep)
                    sweeps[sweep] = rules_in(commit)
    rate("in all", in_all)
    for sweep, rules in sweeps.items():
        print(sweep[:10], "in none of these repositories" if rules is None else ", ".join(rules) or "missed")
    if sweeps:
        print(f"{sum(map(bool, sweeps.values()))} of {len(sweeps)} sweeps flagged")
