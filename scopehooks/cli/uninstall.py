import argparse

from scopehooks.cli.common import Reply
from scopehooks.guard.workspace import Workspace
from scopehooks.install import framework, installer, server
from scopehooks.install.layout import Layout
from scopehooks.report import setup
from scopehooks.store import database


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    if server.is_installed(workspace.checkout):
        server.uninstall(workspace.checkout)
        if not Layout(workspace.checkout.common_dir).home.exists():  # or it has guarded worktrees too
            return Reply(["Removed the server's hook, and put back what was there before."], {"removed": True})
    workspace.publish_manifests()
    removed = installer.uninstall(workspace.checkout)
    store = str(database.directory(workspace.checkout.common_dir))
    return Reply(setup.uninstalled(removed, store, framework.file_with_entry(workspace.checkout)), {"removed": removed})
