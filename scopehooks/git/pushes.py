"""What a push would do to a remote's branches, and which commits a remote has."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from scopehooks.git.checkout import Checkout, GitFailed
lazy from scopehooks.git import unattended

BRANCHES = "refs/heads/"
_FORCING_WORD = re.compile(r"-[46nquv]*[fd]\w*|--(forc|mi|de|pru).*|\+.*|:.+")
_FORCING_SETTING = re.compile(r"^remote\.(\S+)\.(?:push \+|mirror(?: true| yes| on| 1)?$)", re.M | re.I)
_REPORT = re.compile(r"^[ +\-=]\t([^\t]*):(refs/heads/[^\t]+)\t", re.M)


class Update(NamedTuple):
    """As git tells the pre-push hook. An id is all zeros where there is no such ref."""

    source: str
    new: str
    ref: str
    old: str


def updates_in(stdin: str) -> list[Update]:
    return [Update(*line.rsplit(" ", 3)) for line in stdin.split("\n") if line]


def may_force(
    checkout: Checkout, arguments: Sequence[str], remote: str | None, settings: Mapping[str, str] | None = None
) -> bool:
    """Whether such a push could replace or delete a ref, which git does not tell the hook. No remote means any."""
    if any(map(_FORCING_WORD.fullmatch, arguments)):
        return True
    query = (*_given(settings or {}), "config", "--get-regexp", r"^remote\..*\.(push|mirror)$")
    forced = _FORCING_SETTING.findall(os.fsdecode(checkout.attempt(*query).stdout))
    return remote in forced if remote else bool(forced)


def is_dry_run(arguments: Sequence[str]) -> bool:
    return any(re.fullmatch(r"-[46dfquv]*n\w*|--dr.*", word) for word in arguments)


def rehearse(checkout: Checkout, words: Sequence[str], settings: Mapping[str, str]) -> list[tuple[str, str]]:
    """Each source, which is empty for a deletion, with the branch that it would update. Nothing is sent."""
    alone = ("--dry-run", "--porcelain", "--no-verify", "--no-signed", "--recurse-submodules=no")
    said = unattended.run(checkout, (*_given(settings), "push", *alone, *words)).out
    if not said.startswith("To ") and "\nTo " not in said:
        raise GitFailed("the remote did not say what this push would do")
    return _REPORT.findall(said)


def tips(checkout: Checkout, url: str, is_attended: bool = True) -> dict[str, str]:
    """Each ref that the remote has now."""
    query = ("ls-remote", "--", url)
    listed = checkout.git(*query) if is_attended else unattended.run(checkout, query).out
    return {ref: commit for commit, ref in re.findall(r"^([0-9a-f]{40})\t(.+)$", listed, re.M)}


def fetch_objects(checkout: Checkout, url: str, refs: Collection[str]) -> None:
    """No ref moves, since that would let a `--force-with-lease` through. The caller sees what has come."""
    alone = ("--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules", "--no-prune")
    unattended.run(checkout, ("fetch", "-q", *alone, "--refmap=", "--", url, *refs))


def urls(checkout: Checkout, for_pushing: bool = False) -> dict[str, str]:
    """By the name of each remote."""
    kind = "push" if for_pushing else "fetch"
    return dict(re.findall(rf"^(\S+)\t(.*) \({kind}\)", checkout.git("remote", "-v"), re.M))


class Tracked(NamedTuple):
    """A remote's branch, as this clone last saw it."""

    remote: str
    ref: str  # as the remote names it
    tip: str
    is_default: bool


def tracked(checkout: Checkout) -> list[Tracked]:
    listed = checkout.git(
        "for-each-ref", "--format=%(refname:lstrip=2) %(objectname) %(symref:lstrip=2)", "refs/remotes"
    )
    rows = [line.split(" ") for line in listed.split("\n") if line]
    defaults = {name.removesuffix("/HEAD"): target for name, _, target in rows if target}
    found = []
    for name, tip, target in rows:
        remote, _, branch = name.partition("/")
        is_default = defaults[remote] == name if remote in defaults else branch in ("main", "master")
        found += [] if target else [Tracked(remote, BRANCHES + branch, tip, is_default)]
    return found


def _given(settings: Mapping[str, str]) -> list[str]:
    """Of the settings given with `git -c`, those that choose refs. Others could name a program."""
    chosen = (key for key in settings if re.fullmatch(r"push\.default|remote\..*\.(push|mirror)", key))
    return [word for key in chosen for word in ("-c", f"{key}={settings[key]}")]
