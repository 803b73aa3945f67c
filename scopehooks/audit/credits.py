"""Whose work each file of a commit is, where that is not simply the commit's one maker."""

from collections.abc import Mapping

from scopehooks.audit.originals import Originals
from scopehooks.model import patterns
from scopehooks.model.audit import Audited, Credit
from scopehooks.model.declaration import Declaration
from scopehooks.model.finding import Rule
from scopehooks.model.manifest import FileClass, Manifest

_MERGED_IN = Credit(None)
_NOT_KNOWN = Credit("unknown")


def with_credits(audited: Audited, originals: Originals) -> Audited:
    logged, scopes, carried = audited.logged, audited.scopes, _carried(audited)
    by_trailers = bool(scopes) and not (audited.manifest and audited.manifest.task)
    if not (carried or by_trailers):
        return audited
    # What a merge carries is credited in the commits that made it. Those of a squash have left the history.
    doubted = [] if logged.is_merge else [c for c in logged.changes if by_trailers or c.path in carried]
    recorded = originals.by_path(logged, doubted, list(scopes))
    credits = {}
    for path in (change.path for change in logged.changes):
        original = recorded.get(path)
        if original and (path in carried or original.task in scopes or original.actor == "person"):
            credits[path] = _by_manifest(original)
        elif path in carried:
            credits[path] = _MERGED_IN if logged.is_merge else _NOT_KNOWN
        elif len(scopes) > 1:
            credits[path] = _by_declaration(scopes, path)
    return audited._replace(credits=credits)


def _carried(audited: Audited) -> set[str]:
    """Also those whose class does not say so: a finding came with them, or a shallow clone cannot check them."""
    manifest, classes = audited.manifest, audited.classes
    found = {path for path, file_class in classes.items() if file_class == FileClass.CARRIED}
    if manifest and manifest.actor != "unknown":
        inherited = [data.get("path") for data in manifest.inherited]
        claimed = (file.path for file in manifest.files if file.file_class == FileClass.CARRIED)
        found.update(path for path in claimed if path not in classes or path in inherited)
    elif audited.logged.is_merge and any(flag.finding.rule == Rule.SHALLOW for flag in audited.flags):
        found.update(change.path for change in audited.logged.changes)
    return found


def _by_manifest(manifest: Manifest) -> Credit:
    return Credit(manifest.actor, manifest.task, manifest.declaration)


def _by_declaration(scopes: Mapping[str, Declaration | None], path: str) -> Credit:
    """A file that several of the tasks declared, or none, is laid at nobody's door."""
    known = {name: declared for name, declared in scopes.items() if declared}
    names = [name for name, declared in known.items() if patterns.covers(declared.write, path)]
    names = names or [name for name, declared in known.items() if patterns.covers(declared.shared, path)]
    return Credit("task", names[0], known[names[0]]) if len(names) == 1 else _NOT_KNOWN
