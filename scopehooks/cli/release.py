import argparse

from scopehooks.cli.common import Reply, add_task_option, open_store, worktree_of
from scopehooks.guard import scene as acting
from scopehooks.guard.workspace import Workspace
from scopehooks.install.reader import reader
from scopehooks.report import handover
from scopehooks.tasks.release import release


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK")
    parser.add_argument(
        "--abandon", action="store_true", help="for a person: end it with work left, which stays on disk"
    )
    add_task_option(parser)


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    open_store(workspace)
    is_person = acting.identify(workspace, workspace.store.read()).is_person
    done = release(workspace, args.task, args.abandon)
    elsewhere = worktree_of(workspace, done.task) if done.task.worktree != workspace.checkout.id else None
    return Reply(
        handover.text(done, is_person, elsewhere, reader(workspace)), handover.data(done), int(not done.is_released)
    )
