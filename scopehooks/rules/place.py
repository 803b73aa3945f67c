"""Whether a task is committing where it works."""

from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.task import Task
from scopehooks.model.who import Who


def is_same_agent(actor: Who, other: Who) -> bool:
    if actor.is_named and other.is_named:
        return actor.name == other.name
    same_session = actor.session is not None and other.session is not None and actor.session.root == other.session.root
    return same_session or any(actor.holds(task.name) for task in other.tasks)


def judge_worktree(task: Task, checkout: str) -> list[Finding]:
    is_astray = task.worktree and task.worktree != checkout
    return [Finding(Rule.WRONG_PLACE, why=Why.WORKTREE, detail=task.worktree)] if is_astray else []


def judge_branch(actor: Who, works_on: str, now_on: str, switcher: Who | None) -> list[Finding]:
    if works_on == now_on or (switcher and is_same_agent(actor, switcher)):
        return []
    return [Finding(Rule.WRONG_PLACE, why=Why.BRANCH, detail=now_on, base=works_on)]


def judge_paused(actor: Who, operation: str, starter: Who | None) -> list[Finding]:
    """People often leave a merge for an agent to finish."""
    if actor.is_person or not starter or is_same_agent(actor, starter) or (starter.is_person and operation != "rebase"):
        return []
    return [Finding(Rule.WRONG_PLACE, owner=starter.name, why=Why.PAUSED, detail=operation)]
