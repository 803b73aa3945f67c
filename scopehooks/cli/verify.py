import argparse

from scopehooks.cli.common import Reply, add_task_option, open_store
from scopehooks.guard.workspace import Workspace
from scopehooks.tasks.verify import verify


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "scopehooks verify [options] [-- COMMAND...]"
    parser.add_argument(
        "paths", nargs="*", default=[], metavar="COMMAND", help="after -- (default: the config's verify.run)"
    )
    parser.add_argument("--without-mine", action="store_true", help="check HEAD alone, to see whether it failed before")
    add_task_option(parser)


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    open_store(workspace)
    result = verify(workspace, args.paths, args.without_mine)
    content = "HEAD without your changes" if args.without_mine else "HEAD with only your changes"
    return Reply(
        [f"{'Passed' if result['passed'] else 'FAILED'} on {content}: {result['command']}"],
        result,
        int(not result["passed"]),
    )
