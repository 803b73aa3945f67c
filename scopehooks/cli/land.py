import argparse
import sys

from scopehooks.cli.common import Reply, open_store
from scopehooks.guard.workspace import Workspace
from scopehooks.install.reader import reader
from scopehooks.model.declaration import task_name
from scopehooks.model.overlap import Landing
from scopehooks.report import overlaps
from scopehooks.tasks import land as landing


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "scopehooks land [options] TASK... [-- COMMAND...]"
    parser.set_defaults(paths=[])
    parser.add_argument("tasks", nargs="+", metavar="TASK", help="the tasks to merge; a check may follow --")
    parser.add_argument("-n", "--dry-run", action="store_true", help="only give the order, and the conflicts to expect")
    parser.add_argument("--onto", metavar="BRANCH", help="the branch to move (default: the present one)")


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    def starting(next_up: Landing) -> None:
        print(f"scopehooks: merging task {next_up.task}", file=sys.stderr, flush=True)

    open_store(workspace)
    names = list(dict.fromkeys(map(task_name, args.tasks)))
    ref = landing.target_branch(workspace, names, args.onto)
    done = (
        landing.plan(workspace, names, ref)
        if args.dry_run
        else landing.land(workspace, names, ref, args.paths, starting)
    )
    branch, has_stopped = ref.removeprefix("refs/heads/"), any(step.has_stopped for step in done)
    data = {"ok": not has_stopped, "onto": branch, "order": list(map(overlaps.landing_data, done))}
    return Reply(overlaps.order(done, branch, reader(workspace)), data, int(has_stopped))
