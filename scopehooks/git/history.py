"""Which commits reach which. Git answers, since it knows the refs, and where a shallow clone ends."""

import re
from collections.abc import Iterable

from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import Objects


def between(checkout: Checkout, tip: str, exclude: Iterable[str | None], *options: str) -> list[str]:
    """Commits that `tip` reaches and nothing in `exclude` does, newest first."""
    negatives = "".join(f"^{commit}\n" for commit in exclude if commit)
    query = ("rev-list", "--topo-order", "--ignore-missing", "--stdin", tip, *options, "--")
    return checkout.git(*query, stdin=negatives.encode()).split()


def new_commits(checkout: Checkout, tip: str) -> list[str]:
    """Commits that no ref, reflog or fetch has seen, oldest first."""
    fetched = re.findall(r"^[0-9a-f]{40}", checkout.state_file("FETCH_HEAD") or "", re.M)
    if not between(checkout, tip, fetched, "--not", "--all"):
        return []  # reading the reflogs is the slow part
    return between(checkout, tip, fetched, "--not", "--all", "--reflog")[::-1]


def left_on_no_branch(checkout: Checkout, ref: str, old: str, new: str) -> list[str]:
    """Commits that only `ref` holds, and that it loses by moving from `old` to `new`."""
    others = ("--not", f"--exclude={ref.removeprefix('refs/heads/')}", "--branches", "--remotes")
    lost = between(checkout, old, [new], *others)
    # After a forced push, `git pull --rebase` rightly drops what the remote once had.
    once_remote = checkout.attempt("log", "--walk-reflogs", "--remotes", "--format=%H").stdout if lost else b""
    return between(checkout, old, [new, *once_remote.decode().split()], *others) if once_remote else lost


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


def branches_with(checkout: Checkout, commit: str) -> list[str]:
    return checkout.git(
        "for-each-ref", "--format=%(refname)", "--contains", commit, "refs/heads", "refs/remotes"
    ).split()


def shallow_ends(checkout: Checkout) -> set[str]:
    file = checkout.common_dir / "shallow"
    return set(file.read_text().split()) if file.exists() else set()


def last_change(checkout: Checkout, tip: str, path: str) -> str | None:
    return checkout.git("rev-list", "-1", tip, "--", path).strip() or None


def ever_had(checkout: Checkout, tip: str, path: str, blob: str) -> bool:
    return bool(checkout.git("log", "-1", "--format=%H", f"--find-object={blob}", tip, "--", path))


def with_subject(checkout: Checkout, subject: str, limit: int) -> list[str]:
    query = ("--all", "--no-merges", "--fixed-strings", f"--grep={subject}", f"--max-count={limit}")
    return checkout.git("rev-list", "--exclude=refs/notes/*", *query, "--").split()
