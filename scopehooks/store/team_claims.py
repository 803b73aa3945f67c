"""The commits of the claims ref."""

import os

from scopehooks.git.objects import Objects
from scopehooks.model import team_claims
from scopehooks.model.team_claims import FILE, DamagedClaims, TeamClaims

MAX_DEPTH = 100  # commits, after which the history starts again


def read(objects: Objects, commit: str | None) -> TeamClaims:
    """The claims at one commit of the ref. None stands for a remote that has no such ref."""
    if commit is None:
        return TeamClaims()
    entry = objects.entry(commit, FILE) if objects.kind_and_size(commit)[0] == "commit" else None
    kind, size = objects.kind_and_size(entry.blob) if entry else ("", 0)
    if kind != "blob":
        raise DamagedClaims(f"it is not a commit with a file {FILE}")
    team_claims.require_size(size)
    return team_claims.decode(objects.content(entry))


def write(objects: Objects, claims: TeamClaims, parent: str | None) -> str:
    """No two commits are the same, as git would report success to both of two clones that pushed one commit."""
    return objects.anonymous_commit(FILE, team_claims.encode(claims), f"Claims {os.urandom(8).hex()}\n", parent)
