import argparse

from scopehooks.audit.exchange import sync
from scopehooks.cli.common import Reply, ensure_store
from scopehooks.git.remote import default_remote
from scopehooks.guard.team import remote_of
from scopehooks.guard.workspace import Workspace
from scopehooks.model.errors import SELF, BadInput, CannotCheck
from scopehooks.report.text import counted
from scopehooks.tasks import team
from scopehooks.tasks.contact import Unreached


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("remote", nargs="?", metavar="REMOTE", help="a name or URL (default: the branch's, or origin)")
    parser.add_argument("--fetch-only", action="store_true", help="send nothing, as suits CI")
    parser.add_argument("--ahead", metavar="COMMIT", help="also send the manifests up to this commit, before its push")


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    remote = args.remote or default_remote(workspace.checkout)
    if not remote:
        raise BadInput("there is no remote to exchange manifests with", next_command=(SELF, "sync", "<remote>"))
    arriving = workspace.checkout.resolve(args.ahead) if args.ahead else None
    if args.ahead and not arriving:
        raise BadInput(f"unknown revision: {args.ahead}")
    keeper, held, failure = remote_of(workspace), None, None
    if keeper and args.remote in (None, keeper):
        ensure_store(workspace)
        try:
            held = team.sync(workspace, keeper, send=not args.fetch_only)
        except CannotCheck as problem:
            if isinstance(problem, Unreached) and keeper == remote:
                raise
            failure = problem  # the manifests can go all the same
    received, sent = sync(workspace, remote, not args.fetch_only, [arriving] if arriving else [])
    if failure:
        raise failure
    said = [f"Received {counted(received, 'manifest')}, and sent {sent:,}."]
    said += [] if held is None else [f"Other clones hold {counted(held, 'claim')}."]
    return Reply(said, {"received": received, "sent": sent} | ({} if held is None else {"claimsElsewhere": held}))
