import argparse

from scopehooks.cli.common import Reply
from scopehooks.guard.workspace import Workspace
from scopehooks.install import framework, installer
from scopehooks.report import setup
from scopehooks.store import database


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    workspace.publish_manifests()
    removed = installer.uninstall(workspace.checkout)
    store = str(database.directory(workspace.checkout.common_dir))
    return Reply(setup.uninstalled(removed, store, framework.file_with_entry(workspace.checkout)), {"removed": removed})
