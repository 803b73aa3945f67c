import argparse

from scopehooks.audit.exchange import sync
from scopehooks.cli.common import Reply, open_store
from scopehooks.git.remote import default_remote
from scopehooks.guard.team import remote_of
from scopehooks.guard.workspace import Workspace
from scopehooks.model.errors import SELF, BadInput
from scopehooks.report.text import counted
from scopehooks.tasks import team


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("remote", nargs="?", metavar="REMOTE", help="a name or URL (default: the branch's, or origin)")
    parser.add_argument("--fetch-only", action="store_true", help="send nothing, as suits CI")


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    remote = args.remote or default_remote(workspace.checkout)
    if not remote:
        raise BadInput("there is no remote to exchange manifests with", next_command=(SELF, "sync", "<remote>"))
    if keeper := remote_of(workspace):
        open_store(workspace)
        team.sync(workspace, keeper, send=not args.fetch_only)
    received, sent = sync(workspace, remote, send=not args.fetch_only)
    return Reply(
        [f"Received {counted(received, 'manifest')}, and sent {sent:,}."], {"received": received, "sent": sent}
    )
