"""Which commits reach which. Git answers, since it knows the refs, and where a shallow clone ends."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable

from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import Objects
from scopehooks.model.change import Commit


def between(checkout: Checkout, tip: str, exclude: Iterable[str | None], *options: str) -> list[str]:
    """Commits that `tip` reaches and nothing in `exclude` does, newest first."""
    negatives = "".join(f"^{commit}\n" for commit in exclude if commit)
    query = ("rev-list", "--topo-order", "--ignore-missing", "--stdin", tip, *options, "--")
    return checkout.git(*query, stdin=negatives.encode()).split()


def reached(checkout: Checkout, commits: Collection[str], tips: Iterable[str]) -> set[str]:
    """Those of these commits that some tip reaches. A tip that this clone lacks is passed over."""
    lines = "".join([*(f"{commit}\n" for commit in commits), *(f"^{tip}\n" for tip in tips)])
    beyond = checkout.git("rev-list", "--ignore-missing", "--stdin", stdin=lines.encode()) if commits else ""
    return set(commits).difference(beyond.split())


def new_commits(checkout: Checkout, tip: str) -> list[str]:
    """Commits that no ref, reflog or fetch has seen, oldest first."""
    fetched = _fetched(checkout)
    if not between(checkout, tip, fetched, "--not", "--all"):
        return []  # reading the reflogs is the slow part
    return between(checkout, tip, fetched, "--not", "--all", "--reflog")[::-1]


def tips(checkout: Checkout) -> list[str]:
    return checkout.git("for-each-ref", "--format=%(objectname)", "refs/heads", "refs/stash").split()


def recent_branches(checkout: Checkout, limit: int) -> dict[str, str]:
    query = ("--sort=-committerdate", f"--count={limit}", "--format=%(refname:short) %(objectname)", "refs/heads")
    return dict(line.split(" ") for line in checkout.git("for-each-ref", *query).splitlines())


def made_here_since(checkout: Checkout, before: Iterable[str | None], since: float) -> list[str]:
    """Commits that the branches gained by no fetch, and that are no older than that, oldest first."""
    recent = ("--branches", f"--max-age={int(since) - 1}", "--not", "--remotes")
    return between(checkout, "HEAD", [*before, *_fetched(checkout)], *recent)[::-1]


def left_on_no_branch(checkout: Checkout, ref: str, old: str, new: str) -> list[str]:
    """Commits that only `ref` holds, and that it loses by moving from `old` to `new`."""
    lost = between(checkout, old, [new], *_other_than(ref))
    # After a forced push, a pull or reset rightly drops what the remote once had.
    once_remote = _once_remote(checkout, ref) if lost else []
    return between(checkout, old, [new, *once_remote], *_other_than(ref)) if once_remote else lost


def held_only_by(checkout: Checkout, refs: Collection[str], tip: str, head: str) -> list[str]:
    """Commits of `tip` that go when these branches are deleted. One that was just fetched can be fetched again."""
    return between(checkout, tip, [head, *_fetched(checkout)], *_other_than(*refs), "--tags")


def with_equal_patch(checkout: Checkout, old: str, new: str) -> set[str]:
    """Commits of `old` whose patch is also among the commits of `new`."""
    marked = checkout.git("rev-list", "--cherry-mark", "--left-only", f"{old}...{new}", "--").split()
    return {line[1:] for line in marked if line.startswith("=")}


def changes_are_in(objects: Objects, commit_id: str, base: str | None, old: str, new: str) -> bool:
    """Whether `new` holds all that a commit changed, as it does after a squash of `base..old`."""
    commit = objects.commit(commit_id)
    changes = objects.changes(commit.parent, commit.id)
    for change in changes:
        before, last, now = (objects.entry(revision, change.path) for revision in (base, old, new))
        if not (objects.holds_change(change.old, change.new, now) or objects.holds_change(before, last, now)):
            return False
    return bool(changes)


def merge_bases(checkout: Checkout, one: str, other: str) -> list[str]:
    return checkout.attempt("merge-base", "--all", one, other).stdout.decode().split()


def is_ancestor(checkout: Checkout, commit: str, of: str) -> bool:
    return checkout.attempt("merge-base", "--is-ancestor", commit, of).returncode == 0


def descendants(checkout: Checkout, commit: str, tips: Collection[str]) -> set[str]:
    """What builds on a commit, as far as these tips."""
    query = ("rev-list", "--ancestry-path", "--stdin", f"^{commit}")
    return set(checkout.git(*query, stdin="".join(f"{tip}\n" for tip in tips).encode()).split() if tips else ())


def branches_with(checkout: Checkout, commit: str) -> list[str]:
    return checkout.git(
        "for-each-ref", "--format=%(refname)", "--contains", commit, "refs/heads", "refs/remotes"
    ).split()


def shallow_ends(checkout: Checkout) -> set[str]:
    file = checkout.common_dir / "shallow"
    return set(file.read_text().split()) if file.exists() else set()


def last_change(checkout: Checkout, tip: str, path: str) -> str | None:
    return checkout.git("rev-list", "-1", tip, "--", path).strip() or None


def changing(checkout: Checkout, tip: str, base: str | None, path: str) -> list[str]:
    """The commits since `base` that change a path, oldest first."""
    return checkout.git("rev-list", "--reverse", tip, *([f"^{base}"] if base else []), "--", path).split()


def bringing_in(checkout: Checkout, path: str, blob: str) -> list[str]:
    """The commits on any branch that add or remove this content there."""
    query = ("--branches", "--remotes", "--no-show-signature", "--no-follow", "--format=%H", f"--find-object={blob}")
    return checkout.git("log", *query, "--", path).split()


def elsewhere(checkout: Checkout, head: str, paths: Collection[str], limit: int, tips: Iterable[str] = ()) -> list[str]:
    """The latest commits that `head` lacks and that change any of these paths, oldest first."""
    query = ("rev-list", "--stdin", "--full-history", "--no-merges", "--reverse", f"--max-count={limit}")
    lines = [f"^{head}", *tips, *_fetched(checkout), "--", *(path for path in paths if "\n" not in path), ""]
    refs = ("--ignore-missing", "--branches", "--remotes", "--tags")
    return checkout.git(query[0], *refs, *query[1:], stdin=os.fsencode("\n".join(lines))).split()


def by_same_authors(checkout: Checkout, commits: Collection[Commit], tip: str) -> list[str]:
    """Commits that `tip` lacks and that these could be copies of, oldest first."""
    authors = {f"--author=<{commit.email}>" for commit in commits}
    since = f"--max-age={max(min(commit.author_time for commit in commits) - 1, 0)}"
    query = ("--ignore-missing", "--reverse", "--fixed-strings", *authors, since, "--branches", "--remotes", "--tags")
    lines = "\n".join([*_fetched(checkout), f"^{tip}", ""])
    return checkout.git("rev-list", *query, "--stdin", stdin=lines.encode()).split()


def is_on_a_branch(checkout: Checkout, commit: str, ref: str, new: str) -> bool:
    """Once `ref` has moved to `new`."""
    return not between(checkout, commit, [new], "--max-count=1", *_other_than(ref))


def _other_than(*refs: str) -> tuple[str, ...]:
    return "--not", *(f"--exclude={ref.removeprefix('refs/heads/')}" for ref in refs), "--branches", "--remotes"


def _fetched(checkout: Checkout) -> list[str]:
    files = [checkout.common_dir / "FETCH_HEAD", *checkout.common_dir.glob("worktrees/*/FETCH_HEAD")]
    listed = b"".join(file.read_bytes() for file in files if file.is_file())
    return [commit.decode() for commit in re.findall(rb"^[0-9a-f]{40}", listed, re.M)]


def _once_remote(checkout: Checkout, ref: str) -> list[str | None]:
    entries = os.fsdecode(checkout.attempt("log", "--walk-reflogs", "--remotes", "--format=%H %gD").stdout).split()
    logs = Counter(name.rpartition("@{")[0] for name in entries[1::2])
    # What a clone started with is only the old value of a log's oldest entry.
    namesakes = [name for name in logs if name.endswith(ref.removeprefix("refs/heads"))]
    return [*entries[::2], *(checkout.resolve(f"{name}@{{{logs[name]}}}") for name in namesakes)]
