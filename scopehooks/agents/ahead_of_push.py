"""Turns a forced push into an effect before git starts, since `--no-verify` and some harnesses skip its hook."""

import os
import re

from scopehooks.agents.checkouts import Place
from scopehooks.agents.shell.git import GitCall
from scopehooks.agents.shell.options import Options
from scopehooks.agents.shell.words import UNKNOWN
from scopehooks.git import pushes
from scopehooks.git.checkout import GitFailed
from scopehooks.git.pushes import BRANCHES, Update
from scopehooks.git.refs import ZERO
from scopehooks.git.remote import default_remote
from scopehooks.guard import pushing
from scopehooks.model.effect import SwitchBranch
from scopehooks.model.notice import Topic

# Only these are passed on. The user has not yet allowed the command, and others could name a program.
_CHOOSES_REFS = ("-f", "--force", "-d", "--delete", "--mirror", "--prune", "--all", "--branches", "--tags")


def judge(place: Place, git: GitCall, given: Options, runs_git_hooks: bool) -> None:
    checkout, workspace = place.checkout, place.workspace
    is_hidden = "core.hookspath" in git.settings or "" in git.changed.values() or given.has("--no-verify")
    skips_hook = is_hidden or not runs_git_hooks
    if given.has("-n", "--dry-run") or not pushes.may_force(checkout, git.arguments, None, git.settings):
        return
    if place.moves_head and not skips_hook:
        return  # the hook will know what this can only predict
    workspace.need_caller()  # for their credentials
    try:
        remote, url = _destination(place, git, given)
        updates = _foreseen(place, git, given, remote, url)
    except GitFailed as failure:
        if skips_hook:
            workspace.tell(Topic.UNGUARDED, failure.cause)
        return
    pushing.require_harmless(place.scene, remote, url, updates)


def _destination(place: Place, git: GitCall, given: Options) -> tuple[str, str]:
    """No host is asked that the repository does not name already."""
    typed = next(iter(given.all_operands), None) or given.value("--repo") or default_remote(place.checkout) or ""
    urls = pushes.urls(place.checkout, for_pushing=True)
    if name := next((name for name in urls if name == typed), None) or {u: n for n, u in urls.items()}.get(typed):
        return name, urls[name]
    if git.cwd and re.fullmatch(r"(?![/\\]{2})(\w:)?[^:\0]+", typed) and os.path.isdir(folder := git.cwd / typed):
        return str(folder), str(folder)
    raise GitFailed("this push is not to one of the repository's remotes")


def _foreseen(place: Place, git: GitCall, given: Options, remote: str, url: str) -> list[Update]:
    checkout, switch = place.checkout, place.will_switch
    here = (switch and switch.branch) or (checkout.branch() or "HEAD").removeprefix(BRANCHES)
    # What cannot be read is most often `$(git branch --show-current)`.
    refspecs = [re.sub(f"{re.escape(UNKNOWN)}+", lambda _: here, word) for word in given.all_operands[1:]]
    flags = [flag for flag in _CHOOSES_REFS if given.has(flag)]
    flags += ["--force"] * given.has("--force-with-lease")  # a fetch may renew the lease at any moment
    if switch and not given.has("--mirror", "--all", "--branches", "--tags"):
        refspecs = [_after(switch, refspec) for refspec in refspecs or ["HEAD"]]
    named = pushes.rehearse(checkout, [*flags, "--", remote, *refspecs], git.settings)
    tips = pushes.tips(checkout, url, is_attended=False) if named else {}
    updates = []
    for source, ref in named:
        local = BRANCHES + here if source == "HEAD" else source
        new = (place.will_point_at.get(local) or checkout.resolve(source)) if source else ZERO
        if new and ref in tips and not (local == BRANCHES + here and _is_taken_in(place, ref)):
            updates.append(Update(source, new, ref, tips[ref]))
    return updates


def _after(switch: SwitchBranch, refspec: str) -> str:
    """What a refspec will mean by then, in names that are there now."""
    source, _, target = refspec.removeprefix("+").partition(":")
    if source not in ("HEAD", switch.branch):
        return refspec
    start = switch.branch if switch.branch and not switch.is_new else switch.start or "HEAD"
    return f"{'+' * refspec.startswith('+')}{start}:{target or BRANCHES + (switch.branch or '')}"


def _is_taken_in(place: Place, ref: str) -> bool:
    """Whether an earlier command of the line pulls that branch, merges it or rebases onto it."""
    branch = ref.removeprefix(BRANCHES)
    return any(word in (branch, "@{u}", "@{upstream}") or word.endswith(f"/{branch}") for word in place.will_take_in)
