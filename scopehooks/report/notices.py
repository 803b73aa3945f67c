"""The words for things that are told in passing."""

from scopehooks.model.notice import Notice, Topic
from scopehooks.report.text import listed

_WORDS = {
    Topic.LEASE_RENEWED: "the lease of task {subject} had run out, and is renewed",
    Topic.PATHS_TAKEN: "meanwhile task {subject} took {items}. Your uncommitted files there are still yours",
    Topic.FIRST_USE: "task {subject} is now live, from {items}",
    Topic.WHOLE_FILE: "symbols are not told apart in this version, so these stand for their whole files: {items}",
    Topic.NEEDS_NOT_ENFORCED: "resource needs are recorded, but not enforced in this version: {items}",
    Topic.RESERVED_KEYS: "these settings have no effect in this version: {items}",
    Topic.LEFT_OUT: "left out of the commit: {items}",
    Topic.LEFT_BEHIND: "left out as older than the branch (`git checkout HEAD -- <file>` updates one): {items}",
    Topic.OVERRIDDEN: "allowed on the record: {subject}",
    Topic.MANIFEST_WAITING: "the manifest is saved, and the next command will put it in the notes: {subject}",
    Topic.HOOKS_OFF: "warning: plain git commands are not guarded here: {subject}. Run `{items}`",
    Topic.HOOKS_REMOVED: "the hooks have removed themselves, since their entry is gone from the pre-commit config",
    Topic.NOT_FETCHED: "manifests may not have been fetched into this clone. Run `scopehooks sync`",
    Topic.SHALLOW: "this clone is shallow, so its oldest commits cannot be checked. Run `git fetch --unshallow`",
    Topic.STORE_UNREAD: "going on without this clone's record of claims: {subject}",
    Topic.NOT_SYNCED: "warning: manifests were not sent with this push: {subject}",
    Topic.UNREADABLE_PLAN: "warning: a task file was passed over: {subject}",
}


def line(notice: Notice) -> str:
    return f"scopehooks: {words(notice)}"


def words(notice: Notice) -> str:
    return _WORDS[notice.topic].format(subject=notice.subject, items=listed(notice.items))
