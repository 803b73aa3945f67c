"""The harnesses that have an adapter, and how any harness shows who is acting."""

from collections.abc import Mapping

from scopehooks.harnesses import claude, codex, copilot, cursor, droid, gemini, kimi, opencode, pi, qwen
from scopehooks.harnesses.adapter import SUBAGENT_VARIABLE, Harness
from scopehooks.model.environment import CALL_VARIABLES
from scopehooks.model.who import SESSION_VARIABLE, TASK_VARIABLE, Identities, Session

# Stored ids of nested sessions are joined in this order, so a new one goes at the end.
_MODULES = (claude, codex, gemini, cursor, copilot, opencode, qwen, kimi, droid, pi)
HARNESSES: dict[str, Harness] = {module.__name__.rpartition(".")[2]: module.HARNESS for module in _MODULES}
PLAYED = "claude"  # by the demo, as its payloads have the shape that most others share
PROJECT_VARIABLE = claude.PROJECT_VARIABLE  # where a hook finds the checkout, if the agent has left it
_SHELLS = {name: harness.shell for name, harness in HARNESSES.items()}
IDENTITY_VARIABLES = (
    TASK_VARIABLE,
    SESSION_VARIABLE,
    *(variable for shell in _SHELLS.values() for variable in (shell.id, shell.root, shell.sign) if variable),
)
# The names of settings that a harness gives git through GIT_CONFIG_COUNT. Their values may be secrets.
SETTING_VARIABLES = tuple(f"GIT_CONFIG_KEY_{number}" for number in range(8))
# Only these reach the worker, so no secret of the caller's does.
FORWARDED_VARIABLES = (
    *IDENTITY_VARIABLES,
    *CALL_VARIABLES,
    *SETTING_VARIABLES,
    *(variable for one in HARNESSES.values() for variable in (one.shell.process, *one.hook_variables) if variable),
)


def session_in(env: Mapping[str, str]) -> Session | None:
    if named := env.get(SESSION_VARIABLE):
        return Session(named)
    shells = {name: shell for name, shell in _SHELLS.items() if env.get(shell.id) or env.get(shell.root)}
    signed = next((name for name, shell in _SHELLS.items() if env.get(shell.sign)), None)
    if not shells:
        return Session(None, harness=signed) if signed else None
    ids = [(env.get(shell.id), env.get(shell.root) or env.get(shell.id)) for shell in shells.values()]
    # A harness started inside another inherits its variables, so only all of them together tell the two apart.
    own, root = ("+".join(dict.fromkeys(filter(None, column))) for column in zip(*ids, strict=True))
    if own and root != own:
        return Session(own, root, next((one for one, its_root in ids if one != its_root), None), is_exact=True)
    is_exact = SUBAGENT_VARIABLE in env or any(env.get(shell.root) for shell in shells.values())
    process = next(filter(None, (env.get(shell.process) for shell in shells.values())), None)
    stray = next((name for name, shell in shells.items() if shell.has_stray_ids), None)
    return Session(root, None, env.get(SUBAGENT_VARIABLE) or None, is_exact, stray, process)


def without_git_hooks(env: Mapping[str, str]) -> str | None:
    """The harness whose shell this is, if it turns git's hooks off itself."""
    return next((name for name, shell in _SHELLS.items() if not shell.runs_git_hooks and env.get(shell.sign)), None)


IDENTITIES = Identities(IDENTITY_VARIABLES, session_in)
