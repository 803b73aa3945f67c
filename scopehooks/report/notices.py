"""The words for things that are told in passing."""

from scopehooks.model.notice import Notice, Topic
from scopehooks.report.text import listed

_WORDS = {
    Topic.LEASE_RENEWED: "the lease of task {subject} had run out, and is renewed",
    Topic.PATHS_TAKEN: "meanwhile task {subject} took {items}. Your uncommitted files there are still yours",
    Topic.FIRST_USE: "task {subject} is now live, from {items}",
    Topic.WHOLE_FILE: "{subject}, so it is judged whole",
    Topic.NO_GRAPH: "calls between this task and others were not looked at. `scopehooks overlap` does that",
    Topic.NO_CHECK: "warning: no check is run, as the config has no verify.run and no command was given",
    Topic.NOT_LANDED: "task {subject} has uncommitted work, which does not land",
    Topic.READ_SET_CHANGED: "files that task {subject} relies on have changed, so read them again: {items}",
    Topic.NUMBER_TAKEN: "{subject} has the same number as {items}. Renumber one before both are merged",
    Topic.RESOURCE_LOST: "a resource was cleared while the lease was out, so do not use it: {subject}",
    Topic.LEFT_OUT: "left out: {items}",
    Topic.LEFT_BEHIND: "left out as older than the branch (`git checkout HEAD -- <file>` updates one): {items}",
    Topic.STILL_ON_DISK: "not deleted, as they are on the disk (to untrack one, add it to .gitignore): {items}",
    Topic.OVERRIDDEN: "allowed on the record: {subject}",
    Topic.MANIFEST_WAITING: "the manifest is saved, and the next command will put it in the notes: {subject}",
    Topic.HOOKS_OFF: "warning: plain git commands are not guarded here: {subject}. Run `{items}`",
    Topic.HOOKS_REMOVED: "the hooks have removed themselves, since their entry is gone from the pre-commit config",
    Topic.NOT_FETCHED: "manifests may not have been fetched into this clone. Run `scopehooks sync`",
    Topic.SHALLOW: "this clone is shallow, so its oldest commits cannot be checked. Run `git fetch --unshallow`",
    Topic.STORE_UNREAD: "going on without this clone's record of claims: {subject}",
    Topic.NOT_SYNCED: "warning: manifests were not sent with this push: {subject}",
    Topic.NOT_SHARED: "warning: not shared with the team, so {items}: {subject}. `scopehooks sync` tries again",
    Topic.NOT_HEARD: "warning: going by the claims of other clones as they were last fetched: {subject}",
    Topic.CLAIM_LOST: (
        "task {subject} has lost paths to another clone, whose claim reached the remote first: {items}. Its uncommitted"
        " files there are still its own to commit. Leave the rest alone, and expect a merge conflict"
    ),
    Topic.ENDED_ELSEWHERE: "a person in another clone ended the lease of task {subject}. Its uncommitted work is kept",
    Topic.ALSO_PUBLISHED: "this push also publishes commits that are not yours: {items}",
    Topic.NOT_COPIED: "warning: no copy of uncommitted work was made: {subject}",
    Topic.ALSO_EDITED: "{subject} is also being edited in another worktree, by {items}. Expect a merge conflict",
    Topic.READ_CHANGED: "changed since you read it, so read it again before you rely on it: {items}",
    Topic.INTRUDED: (
        "your call changed files that others have work in. Leave them, and tell the user that `scopehooks recover` has"
        " copies: {items}"
    ),
    Topic.VANISHED: "others' work vanished during your command: {items}. Run `scopehooks recover` now",
    Topic.DROPPED: "you took others' commits off the branch (it was at {subject}). Tell the user: {items}",
    Topic.UNSURE: (
        "changed during your call, and nothing shows by whom: {items}. When you commit, add `--unsure take` if you"
        " made those changes, or else `--unsure leave`"
    ),
    Topic.AWAITED: "{subject} is waiting for {items}. Commit your work there, or release it, as soon as you can",
    Topic.YOUR_TURN: "what you waited for is free now: {items}",
    Topic.RECOVERED_IN_CONFLICT: "the copy conflicts with what was committed since, so go through it: {items}",
    Topic.LINES_LOST: "someone else took lines of yours off the disk. If not on purpose, `scopehooks recover` {items}",
    Topic.LINES_CHANGED: "someone has changed your lines since. This commit has them as you wrote them: {items}",
    Topic.MADE_BY_HOOK: (
        "a hook added {subject} to this commit. Check that it was not made from others' unfinished work in: {items}"
    ),
    Topic.LANDED_WRONG: "commit {subject} is flagged for what it should not hold. Tell the user: {items}",
    Topic.WELCOME: (
        "other agents may work in this checkout, and you are {subject}. Each uncommitted line is its writer's."
        " Never stage, stash, restore or clean what you did not change. `scopehooks commit -m MESSAGE` commits your"
        " lines, and nobody else's"
    ),
    Topic.REMINDER: "{subject}",
    Topic.HOLDINGS: "{subject}: {items}",
    Topic.UNGUARDED: "this call was not checked, though commits still are: {subject}",
    Topic.UNREADABLE_PLAN: "warning: a task file was passed over: {subject}",
    Topic.CONFIG_PASSED_OVER: "warning: the config was passed over, so no other clone has this claim: {subject}",
    Topic.UNREADABLE_CONFIG: "commits with no manifest could not be checked against their config: {subject}",
    Topic.UNREADABLE_CLAIMS: "warning: commits were not checked against the team's claims: {subject}",
    Topic.NO_SUCH_TASK: "none of these commits belongs to task {subject}",
}


def line(notice: Notice) -> str:
    return f"scopehooks: {words(notice)}"


def words(notice: Notice) -> str:
    return _WORDS[notice.topic].format(subject=notice.subject, items=listed(notice.items))
