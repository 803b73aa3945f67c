"""What each finding means to a reviewer. All formats use these words."""

from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.report.findings import place_of, protected_because

_FIXED = {
    (Rule.OUT_OF_SCOPE, None): "is outside what the task declared",
    (Rule.SHARED_UNAPPROVED, None): "is shared, and was not approved",
    (Rule.SHARED_UNAPPROVED, Why.APPROVAL_UNKNOWN): "is shared, and no manifest shows its approval",
    (Rule.CONCURRENT, None): "also holds another session's edits",
    (Rule.PRE_EXISTING, None): "held someone else's uncommitted work",
    (Rule.UNSURE, None): "holds a change whose writer was not known",
    (Rule.GENERATED, None): "is generated from a source that the task does not own",
    (Rule.ADOPTED, None): "holds others' changes, which the committer adopted",
    (Rule.WIDENED, None): "is in a scope that the task widened itself",
    (Rule.MANIFEST_MISMATCH, Why.NOT_LISTED): "is in the commit, but not in its manifest",
    (Rule.MANIFEST_MISMATCH, Why.NOT_CHANGED): "is in the manifest, but not in the commit",
    (Rule.MANIFEST_MISMATCH, Why.OTHER_CONTENT): "is not as the manifest recorded it",
    (Rule.NO_MANIFEST, None): "No manifest: made before scopehooks, with the hooks off, or by a forge",
    (Rule.NO_MANIFEST, Why.COPY): "No manifest of its own: judged by that of a commit with the very same change",
    (Rule.UNDOES_WORK, Why.DROPPED_FROM_MERGE): "loses the other side's change in this merge",
    (Rule.SHALLOW, None): "This shallow clone lacks its ancestors, so its changes cannot be worked out",
}
_STRAY: dict[Why | None, str] = {
    Why.IGNORED: 'is new, though this commit\'s .gitignore ignores it by "{}"',
    Why.LARGE: "is a new file of {} that the message does not name",
    Why.SCRATCH: "is new, and has the name of a scratch file",
    Why.NOT_PROSE: "is not documentation, though the subject says that this commit is",
    Why.UNRELATED: "is new, and neither the message nor the files that it names speak of it",
    Why.UNRELATED_DELETION: "is deleted, and neither the message nor the other changes speak of it",
}
_UNDONE: dict[Why | None, str] = {
    Why.DELETES_NEW_FILE: "is deleted without a word, soon after it was added by",
    Why.RESTORES_OLD_FILE: "is put back without a word to how it was before",
    Why.TAKES_BACK_LINES: "loses without a word most of the edit made by",
}


def sentence(finding: Finding) -> str:
    if finding.why == Why.WHOLE_FILE:
        return f"{place_of(finding)} {_predicate(finding._replace(why=None))}"
    return f"{place_of(finding)} {_predicate(finding)}" if finding.path else _predicate(finding)


def _predicate(finding: Finding) -> str:
    if fixed := _FIXED.get((finding.rule, finding.why)):
        return fixed
    match finding.rule:
        case Rule.FOREIGN:
            return f"belongs to {f'task {finding.owner}' if finding.owner else 'another task'}"
        case Rule.BUILDS_ON:
            return f"builds on lines that {finding.owner or 'a person'} had not committed"
        case Rule.PROTECTED:
            return protected_because(finding.why)
        case Rule.UNDOES_WORK:
            return f'{_UNDONE.get(finding.why, "silently undoes")} {(finding.commit or "")[:10]} "{finding.detail}"'
        case Rule.STRAY_FILE:
            return _STRAY.get(finding.why, "seems to have no part in this commit").format(finding.detail)
        case Rule.WRONG_TRAILER:
            return f"The message names task {finding.owner}, and the manifest does not"
        case Rule.MANIFEST_MISMATCH:
            return f"The manifest was written for another commit, {(finding.commit or '')[:10]}"
        case Rule.NO_MANIFEST:
            return f"It takes in {(finding.commit or '')[:10]}, which no hook checked"
        case Rule.BAD_MANIFEST:
            return f"The manifest {finding.detail}"
        case Rule.OVERRIDE:
            return f'A person overrode the hooks: "{finding.detail}"'
        case _:
            return "was let through"
