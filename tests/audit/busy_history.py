"""A long history of many tasks, with manifests, made quickly."""

import random
import subprocess

from scopehooks.git import notes
from scopehooks.git.checkout import locate
from scopehooks.git.objects import Objects
from scopehooks.model.declaration import Declaration
from scopehooks.model.manifest import FileRecord, Manifest

AREAS = ("orders", "search", "billing", "accounts", "catalog", "shipping", "reviews", "coupons", "mail", "reports")
TASKS = [f"{area}-{side}" for side in ("api", "web", "jobs") for area in AREAS]
BUSY = TASKS[0]  # it declares 30 patterns, and touches only the last


def folder(task):
    area, side = task.split("-")
    return f"{side}/{area}"


def special_commits():
    """By subject: the task, its files, and whether its check passed."""
    own = [f"{folder(BUSY)}/model{n:03}.py" for n in range(350)]
    return {
        "Regenerate the models": (BUSY, [*own, "web/search/zebra.js"], None),
        "Reformat everything": (TASKS[1], [f"vendor{n // 7:02}/lib{n}.js" for n in range(350)], None),
        "Round the totals": (TASKS[2], [f"{folder(TASKS[2])}/Totals Café.py"], False),
        "Cache the lookups": (TASKS[3], [f"{folder(TASKS[3])}/cache.py"], True),
    }


def build(repo, ordinary_commits, tasks=TASKS, special=None):
    rng, plan = random.Random(1), []
    for n in range(ordinary_commits):
        task = tasks[n] if n < len(tasks) else rng.choice(tasks)
        paths = {f"{folder(task)}/part{rng.randrange(12)}.py" for _ in range(rng.randint(1, 4))}
        plan.append((f"{rng.choice(('Add', 'Fix', 'Tidy', 'Test'))} step {n} of {task}", (task, paths, None)))
    for item in (special_commits() if special is None else special).items():
        plan.insert(rng.randrange(len(plan)), item)

    script = ["reset refs/heads/main\nfrom refs/heads/main^0\n"]
    for n, (subject, (_, paths, _)) in enumerate(plan):
        script.append(f"commit refs/heads/main\ncommitter Agent <a@example.com> {1790000000 + 600 * n} +0000\n")
        script.append(f"data <<END\n{subject}\nEND\n")
        script += [f"M 100644 inline {path}\ndata <<END\n{path} {n}\nEND\n" for path in sorted(paths)]
    subprocess.run(
        ["git", "fast-import", "--quiet"], input="".join(script).encode(), cwd=repo.root, env=repo.env, check=True
    )

    checkout = locate(repo.root, repo.env)
    objects, manifests = Objects(checkout), {}
    ids = checkout.git("rev-list", "--reverse", f"-{len(plan)}", "main").split()
    for commit, (_, (task, _, passed)) in zip(map(objects.commit, ids), plan, strict=True):
        changes = objects.changes(commit.parent, commit.id)
        spare = [f"spare/{n}/" for n in range(29)] if task == BUSY else []
        manifests[commit.id] = Manifest(
            commit.id,
            "task",
            task,
            declaration=Declaration((*spare, f"{folder(task)}/")),
            evidence=() if passed is None else ({"command": "pytest", "passed": passed, "tree": commit.tree},),
            files=tuple(FileRecord(c.path, c.status, c.blob, c.mode, "expected", {}) for c in changes),
        ).encode()
    notes.write(checkout, objects, manifests)
