"""Clears a resource whose holder died."""

import subprocess

from scopehooks.guard import actions, resources
from scopehooks.guard.workspace import Workspace
from scopehooks.model.errors import SELF, Declined, asking
from scopehooks.model.task import Task
from scopehooks.rules.resources import is_quarantined


def clear(workspace: Workspace, name: str) -> list[str]:
    """Returns the tasks that lost their hold. A person's word is enough. For an agent, a check must pass."""
    scene = actions.observe(workspace)
    dead = [task for task in scene.ledger.tasks.values() if is_quarantined(task, name)]
    if not dead:
        raise Declined(f"{name} is not quarantined", next_command=(SELF, "status"))
    for task in () if scene.who.is_person else dead:
        _check(workspace, task, name)
    with scene.editing() as claims:
        cleared = [
            found.name for task in dead if (found := claims.tasks.get(task.name)) and is_quarantined(found, name)
        ]
        for holder in cleared:
            del claims.tasks[holder].resources[name]
            workspace.store.record("clear", holder, resource=name, by=scene.who.kind)
    return cleared


def _check(workspace: Workspace, holder: Task, name: str) -> None:
    settings, value = resources.settings_of(workspace, name), holder.resources[name][1]
    if settings.check:
        env = resources.environment(workspace, holder)
        passed = subprocess.call(settings.check, shell=True, cwd=workspace.checkout.root, env=env, stdout=2) == 0
    elif settings.ports and value.isdigit():
        passed = resources.is_free(int(value))
    else:
        raise Declined(
            f"{name} has no check, so only a person can clear it", next_command=asking(f"the user to clear {name}")
        )
    if not passed:
        raise Declined(
            f"the check of {name} failed, so it stays quarantined", next_command=asking(f"the user to clear {name}")
        )
