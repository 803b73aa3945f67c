import argparse

from scopehooks.cli.common import Reply
from scopehooks.guard.workspace import Workspace
from scopehooks.report.text import columns


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(git_arguments=[])


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    workspace.publish_manifests()
    text, commits = [], []
    for commit_id in workspace.checkout.git("log", "--format=%H", *args.git_arguments).split():
        commit, manifest = workspace.objects.commit(commit_id), workspace.manifests.of(commit_id)
        actual = {(change.path, change.blob) for change in workspace.objects.changes(commit.parent, commit_id)}
        files = manifest.files if manifest else ()
        if not manifest:
            verdict = "unchecked"
        elif actual != {(file.path, file.blob) for file in files}:
            verdict = "violation"
        else:
            verdict = "review" if manifest.override or any(file.notes for file in files) else "clean"
        task = manifest.task if manifest else None
        text += [f"{commit_id[:10]} {verdict} {task or '-'} {commit.subject}"]
        text += columns([(file.status, file.path, file.file_class) for file in files])
        commits.append({"commit": commit_id, "task": task, "verdict": verdict})
    return Reply(text, {"commits": commits}, int(any(commit["verdict"] == "violation" for commit in commits)))
