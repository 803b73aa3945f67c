import argparse

from scopehooks.cli.common import Reply
from scopehooks.guard.workspace import Workspace
from scopehooks.model.errors import BadInput, Declined


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("commit", nargs="?", default="HEAD", metavar="COMMIT")


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    workspace.publish_manifests()
    commit = workspace.checkout.resolve(args.commit)
    if not commit:
        raise BadInput(f"{args.commit} is not a commit")
    manifest = workspace.manifests.read(commit)
    if not manifest:
        raise Declined(f"{commit[:10]} has no manifest")
    return Reply(manifest.encode().decode().splitlines(), manifest.to_json())
