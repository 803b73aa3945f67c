import argparse

from scopehooks.cli.common import Reply, add_task_option, open_store, pattern_argument, worktree_of
from scopehooks.guard.identity import identify
from scopehooks.guard.team import remote_of
from scopehooks.guard.workspace import Workspace
from scopehooks.install.reader import reader
from scopehooks.report import handover, status, tasks
from scopehooks.tasks import team
from scopehooks.tasks.release import give_up, release


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK")
    parser.add_argument("paths", nargs="*", default=[], metavar="PATTERN", help="give up only these, and go on")
    parser.add_argument(
        "--abandon",
        action="store_true",
        help="for a person: end it with work left, which stays on disk, or in another clone",
    )
    add_task_option(parser)


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    open_store(workspace)
    if args.paths:
        task = give_up(workspace, args.task, [pattern_argument(workspace, text) for text in args.paths], args.abandon)
        team.announce_release(workspace)
        return Reply([tasks.narrowed(task)], {"ok": True} | status.task_data(task, worktree_of(workspace, task)))
    ledger = workspace.store.read()
    is_person, remote = identify(workspace, ledger).is_person, remote_of(workspace)
    if remote and args.task not in ledger.tasks and not ledger.sessions.id_of(args.task):
        ended = team.end_elsewhere(workspace, remote, args.task, args.abandon)
        return Reply([tasks.ended_elsewhere(ended)], {"ok": True, "task": ended.name})
    done = release(workspace, args.task, args.abandon)
    if done.is_released and done.task:
        team.announce_release(workspace)
    elsewhere = worktree_of(workspace, done.task) if done.task and done.task.worktree != workspace.checkout.id else None
    return Reply(
        handover.text(done, is_person, elsewhere, reader(workspace)), handover.data(done), int(not done.is_released)
    )
