"""The harnesses that have an adapter, and how any harness shows who is acting."""

from collections.abc import Mapping

from scopehooks.harnesses import claude, codex, gemini
from scopehooks.harnesses.event import Harness
from scopehooks.model.environment import CALL_VARIABLES
from scopehooks.model.who import SESSION_VARIABLE, TASK_VARIABLE, Identities, Session

HARNESSES: dict[str, Harness] = {"claude": claude, "codex": codex, "gemini": gemini}
SIGNS = {"claude": claude.ID_VARIABLE, "codex": codex.ID_VARIABLE, "gemini": gemini.SIGN_VARIABLE}  # in its shell
_ID_VARIABLES = (claude.ID_VARIABLE, codex.ID_VARIABLE, "CURSOR_CONVERSATION_ID", "COPILOT_AGENT_SESSION_ID")
IDENTITY_VARIABLES = (TASK_VARIABLE, SESSION_VARIABLE, *_ID_VARIABLES, codex.ROOT_VARIABLE, gemini.SIGN_VARIABLE)
# Only these reach the worker, so no secret of the caller's does.
FORWARDED_VARIABLES = (*IDENTITY_VARIABLES, *CALL_VARIABLES, "CLAUDE_PID", "CLAUDE_PROJECT_DIR")


def session_in(env: Mapping[str, str]) -> Session | None:
    if named := env.get(SESSION_VARIABLE):
        return Session(named)
    own, codex_root = _session_id(env), env.get(codex.ROOT_VARIABLE)
    root = _session_id({**env, codex.ID_VARIABLE: codex_root}) if codex_root else own
    if own and root != own:
        return Session(own, root, env.get(codex.ID_VARIABLE), is_exact=True)
    if root:
        is_exact = bool(codex_root) or claude.SUBAGENT_VARIABLE in env
        return Session(root, None, env.get(claude.SUBAGENT_VARIABLE) or None, is_exact, process=env.get("CLAUDE_PID"))
    return Session(None, harness=name) if (name := without_git_hooks(env)) else None


def without_git_hooks(env: Mapping[str, str]) -> str | None:
    """The harness whose shell this is, if it turns git's hooks off itself."""
    return "gemini" if env.get(gemini.SIGN_VARIABLE) else None


def _session_id(env: Mapping[str, str]) -> str | None:
    # A harness started inside another inherits its variables, so only all of them together tell the two apart.
    return "+".join(dict.fromkeys(filter(None, map(env.get, _ID_VARIABLES)))) or None


IDENTITIES = Identities(IDENTITY_VARIABLES, session_in)
