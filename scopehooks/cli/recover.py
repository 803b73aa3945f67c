import argparse

from scopehooks.cli.common import Reply, add_task_option, open_store, path_argument
from scopehooks.guard import actions
from scopehooks.guard.workspace import Workspace
from scopehooks.install.reader import reader
from scopehooks.report import recovery
from scopehooks.tasks import recover


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", default=[], metavar="PATH", help="bring these files or directories back")
    parser.add_argument("--list", action="store_true", help="only list, as when no path is given")
    parser.add_argument("--all", action="store_true", help="list older and committed versions too")
    parser.add_argument("--diff", action="store_true", help="show what would change, and change nothing")
    parser.add_argument("--id", type=int, help="take this one copy from the list")
    add_task_option(parser)


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    paths = [path_argument(workspace, path) for path in args.paths]
    if args.list or args.all or not (paths or args.id or args.diff):
        found = recover.listing(workspace, paths, args.all)
        return Reply(recovery.listing(found, reader(workspace)), {"copies": [recovery.data(*pair) for pair in found]})
    open_store(workspace)
    scene = actions.observe(workspace)
    chosen = recover.choose(workspace, scene, paths, args.id)
    if args.diff:
        diff = [line for found in recover.contents(workspace, chosen) for line in recovery.diff(*found)]
        return Reply(diff, {"diff": diff})
    replaced = recover.restore(workspace, scene, chosen)
    data = {"restored": [recovery.data(copy, "on disk") for copy in chosen], "copiedFirst": replaced}
    return Reply(recovery.restored(chosen, replaced, reader(workspace)), data)
