"""What git is in the middle of, read from the files that it keeps while it works."""

import re

from scopehooks.git.checkout import Checkout
from scopehooks.model.operation import Operation
from scopehooks.model.refusal import WayBack

_ID = r"[0-9a-f]{40}"
_TODO = re.compile(rf"(\w+)(?: -[Cc])?(?: ({_ID}|[0-9a-f]{{4,}}\b))?")
_ABBREVIATIONS = {"p": "pick", "r": "reword", "e": "edit", "s": "squash", "f": "fixup", "m": "merge"}


def recorded(checkout: Checkout) -> Operation:
    message = checkout.state_file("MERGE_MSG")
    conflicts = re.findall(r"^.\t(.+)$", (message or "").partition(" Conflicts:\n")[2], re.M)
    return _named(checkout, message)._replace(conflicts=frozenset(conflicts))


def forget_message(checkout: Checkout) -> None:
    """As `git reset` does."""
    for name in ("MERGE_MSG", "SQUASH_MSG"):
        (checkout.git_dir / name).unlink(missing_ok=True)


def current(checkout: Checkout) -> Operation:
    found = recorded(checkout)
    # Only its message marks a squash or `cherry-pick -n`, and that stays behind when one is given up.
    is_bare = found.is_only_staged and not found.reverting
    is_given_up = is_bare and not checkout.using(None).attempt("diff-index", "--cached", "--quiet", "HEAD").returncode
    return Operation() if is_given_up else found


def way_back(checkout: Checkout) -> WayBack:
    for directory in ("rebase-merge", "rebase-apply"):
        if name := checkout.state_file(f"{directory}/head-name"):
            start = name if name.startswith("refs/") else checkout.state_file(f"{directory}/orig-head") or ""
            return WayBack(
                start.strip().removeprefix("refs/heads/"), bool(checkout.state_file(f"{directory}/autostash"))
            )
    return WayBack("-", False)


def _named(checkout: Checkout, message: str | None) -> Operation:
    merging = tuple((checkout.state_file("MERGE_HEAD") or "").split())
    if (checkout.git_dir / "rebase-merge").is_dir():
        return _rebase(checkout, merging)
    if original := checkout.state_file("rebase-apply/original-commit"):
        return Operation("rebase", picking=original.strip(), step="pick")
    if merging:
        return Operation("merge", merging)
    if squashed := re.findall(rf"^commit ({_ID})", checkout.state_file("SQUASH_MSG") or "", re.M):
        tips = checkout.attempt("merge-base", "--independent", *squashed[:500]).stdout.decode().split()
        return Operation("squash", squashing=tuple(tips))
    # With reftable CHERRY_PICK_HEAD is no file, but every pick and revert writes MERGE_MSG.
    if message is None:
        return Operation()
    if picking := checkout.resolve("CHERRY_PICK_HEAD"):
        return Operation("cherry-pick", picking=picking)
    reverting = message.startswith(("Revert ", "Reapply ")) or "This reverts commit" in message
    return Operation("revert" if reverting else "cherry-pick", reverting=reverting, is_untraced=True)


def _rebase(checkout: Checkout, merging: tuple[str, ...]) -> Operation:
    done = [line for line in (checkout.state_file("rebase-merge/done") or "").splitlines() if _TODO.match(line)]
    last = _TODO.match(done[-1]) if done else None
    step = _ABBREVIATIONS.get(last[1], last[1]) if last else None
    picking = last[2] if last and step in _ABBREVIATIONS.values() else None
    if step == "edit" and checkout.state_file("rebase-merge/amend"):
        picking = None  # the pick is made, and what follows is the user's own
    if picking and len(picking) < 40:
        picking = checkout.resolve(picking)
    placeholder = (checkout.state_file("rebase-merge/squash-onto") or "").strip() or None
    return Operation("rebase", merging, picking=picking, step=step, placeholder=placeholder)
