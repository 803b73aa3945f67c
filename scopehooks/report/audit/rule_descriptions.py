"""Each rule in general words, for a code host's page about it."""

from typing import NamedTuple


class Description(NamedTuple):
    title: str
    meaning: str
    help: str


_OWN_ONLY = "Make the commit again with `scopehooks commit`, which takes only the committer's own changes."
_ASK = "Check that the change was meant to be in this commit."

DESCRIPTIONS = {
    "sweep": Description(
        "Everything dirty was committed", "The commit took every changed file, others' work included.", _OWN_ONLY
    ),
    "bypass": Description(
        "The hooks were turned off",
        "An agent ran a command that leaves commits unchecked.",
        "Run `scopehooks doctor` in that clone, and audit the commits that were made since.",
    ),
    "no-task": Description(
        "No task was declared",
        "Nothing shows which changes were the agent's own.",
        "Claim a task, or name each file when committing.",
    ),
    "wrong-place": Description(
        "Committed in the wrong place",
        "The commit was made in a worktree, on a branch or in a paused operation that was not the task's.",
        "Move the commit to the task's own branch.",
    ),
    "foreign-commit": Description(
        "Another's commit was dropped",
        "An amend, reset, rebase or push took someone else's commit off a branch.",
        "Put that commit back. `scopehooks show` tells where it went.",
    ),
    "amend-wip": Description(
        "Amended under another's work",
        "A commit was amended while another task had uncommitted work on top of it.",
        "Make a new commit instead.",
    ),
    "foreign-stash": Description(
        "Another's work was stashed",
        "A stash took, applied or dropped changes that were someone else's.",
        "Give the changes back. `scopehooks recover` lists the copies that were kept.",
    ),
    "undoes-work": Description(
        "Earlier work is undone",
        "The commit takes back what an earlier one landed, and its message does not say so.",
        "Restore the earlier change or, if this was meant, say so in the message.",
    ),
    "protected": Description(
        "A protected file is changed",
        "The file is a secret, an embedded repository, a scopehooks setting or a path that agents may not change.",
        "Take the file out of the commit. If it is a secret that has been pushed, replace the secret.",
    ),
    "generated": Description(
        "Generated output without its source",
        "A task changed a generated file or lockfile whose source it does not own.",
        "Have the owner of the source generate the file.",
    ),
    "shared-unapproved": Description(
        "A shared file lacks approval",
        "A task changed a path of its sharedSet, and no approval of that change is on record.",
        "Have its maintainer run `scopehooks approve`, or review the change here.",
    ),
    "foreign": Description(
        "Another task's file is changed",
        "The commit changes a path that another task held, or holds another agent's change.",
        "Take the file out of the commit, or agree the change with its holder.",
    ),
    "out-of-scope": Description(
        "Outside the task's scope",
        "The commit changes a path that its task did not declare.",
        "Take the file out of the commit, or have a person widen the task.",
    ),
    "pre-existing": Description(
        "Earlier uncommitted work was taken",
        "The file held a change from before the task claimed it.",
        _OWN_ONLY,
    ),
    "concurrent": Description(
        "Another's lines were taken", "The file holds another writer's lines beside the committer's.", _OWN_ONLY
    ),
    "builds-on": Description(
        "Builds on uncommitted work",
        "The change needs lines that another writer had not committed.",
        "Have them commit first, and then make this commit again.",
    ),
    "unsure": Description("The writer is not known", "Nothing showed who had made this change.", _ASK),
    "stale-write": Description(
        "Written from an old copy",
        "A whole file was written, though it had changed since its writer read it.",
        "Check that no one's edit to the file was lost.",
    ),
    "wrong-trailer": Description(
        "The message names another task",
        "The Scope-Task line does not name the task that made the commit.",
        "Take that line out of the message. The hooks add the right one.",
    ),
    "manifest-mismatch": Description(
        "The commit differs from its manifest",
        "The manifest is for another commit, or lists other files or content, so the hooks did not check this.",
        "Review the whole commit, or make it again under the hooks.",
    ),
    "bad-manifest": Description(
        "The manifest cannot be read",
        "The manifest is damaged, or a newer scopehooks wrote it.",
        "Upgrade scopehooks, or run `scopehooks sync` in the clone that made the commit.",
    ),
    "no-manifest": Description(
        "No manifest",
        "The commit was made without the hooks, or its manifest has not been fetched.",
        "Run `scopehooks sync` in the clone that made the commit, and then here.",
    ),
    "override": Description(
        "A person overrode the hooks",
        "A person went ahead with SCOPEHOOKS_OVERRIDE, and gave a reason.",
        "Read the reason, and the findings beside it.",
    ),
    "adopted": Description(
        "Others' changes were adopted", "The committer took on changes that were not its own.", _ASK
    ),
    "widened": Description(
        "The task widened its scope", "The file is in a scope that the task added for itself.", _ASK
    ),
    "shallow": Description(
        "History is missing",
        "A shallow clone lacks the commit's parent, so its changes cannot be worked out.",
        "Fetch the whole history, as `fetch-depth: 0` does.",
    ),
    "stray-file": Description(
        "A file looks swept in",
        "The commit adds a file that is not usually committed, such as an ignored file or scratch output.",
        "Take the file out of the commit, unless it was meant.",
    ),
}
