"""Fetching and pushing the notes ref, and nothing else."""

import os

from scopehooks.git import notes
from scopehooks.git.checkout import Checkout, GitFailed


def default_remote(checkout: Checkout) -> str | None:
    names = checkout.git("remote").split()
    branch = (checkout.branch() or "").removeprefix("refs/heads/")
    keys = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
    wanted = (*map(checkout.setting, keys), "origin", *(names if len(names) == 1 else ()))
    return next((name for name in wanted if name in names), None)


def separate_push_url(checkout: Checkout, remote: str) -> str | None:
    fetches, pushes = (checkout.attempt("remote", "get-url", *flag, "--", remote).stdout for flag in ((), ("--push",)))
    return os.fsdecode(pushes).strip() if pushes != fetches else None


def fetch_notes(checkout: Checkout, remote: str) -> str | None:
    """The remote's notes commit, or None if it has none yet."""
    landing = f"refs/scopehooks/incoming/{os.urandom(6).hex()}"
    quietly = ("--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules", "--no-prune")
    # --no-filter: in a partial clone, each note would otherwise be fetched on its own, later.
    fetch = ("fetch", *quietly, "--no-filter", "--refmap=", "--", remote, f"{notes.REF}:{landing}")
    done = checkout.attempt(*fetch, env={"LC_ALL": "C"})
    if b"couldn't find remote ref" in done.stderr:
        return None
    if done.returncode:
        raise GitFailed("could not fetch manifests", *os.fsdecode(done.stderr).strip().splitlines())
    tip = checkout.resolve(landing)
    checkout.git("update-ref", "-d", landing)
    return tip


def push_notes(checkout: Checkout, remote: str, tip: str) -> str | None:
    """What git said, if it failed."""
    alone = ("--no-follow-tags", "--recurse-submodules=no")
    done = checkout.attempt("push", *alone, "--", remote, f"{tip}:{notes.REF}")
    return os.fsdecode(done.stderr).strip() if done.returncode else None
