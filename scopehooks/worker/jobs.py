"""Answers one request with the same code as a cold call, or declines it."""

import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from scopehooks import __version__
from scopehooks.cli import hook_call, main
from scopehooks.githooks.dispatch import WARM_CALLS
from scopehooks.githooks.exchange import Request
from scopehooks.guard.workspace import Invocation, NeedsCaller
from scopehooks.harnesses.known import FORWARDED_VARIABLES, IDENTITIES
from scopehooks.install.worker_control import WARM_COMMANDS
from scopehooks.model.answer import Answer
from scopehooks.model.environment import COMMITTER_VARIABLES, GIT_SETUP_VARIABLES
from scopehooks.worker.client import Client

# Settings given with `git -c` that could change what our own git commands say or run.
_MATTERS = re.compile(
    r"""'( core\.(?!editor|pager|quotepath) | filter | diff | status | submodule | remote | safe | include | index
         | feature | sparse | protocol | url | hook | i18n )""",
    re.I | re.X,
)
# What harnesses set so that git starts no program and asks nothing. None changes an answer of ours.
_HARMLESS = re.compile(r"safe\.barerepository|core\.(fsmonitor|pager|askpass)|credential\..*", re.I)


def own_environment() -> dict[str, str]:
    """What git runs with. A caller's PATH or settings never choose a program here."""
    own = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "SCOPEHOOKS_"))}
    kept = {name: os.environ[name] for name in (*GIT_SETUP_VARIABLES, "PATH") if name in os.environ}
    return {name: value for name, value in own.items() if name not in FORWARDED_VARIABLES} | kept


def _has_counted_settings(env: Mapping[str, str]) -> bool:
    count = env.get("GIT_CONFIG_COUNT") or "0"
    if not count.isdecimal():
        return True
    return not all(_HARMLESS.fullmatch(env.get(f"GIT_CONFIG_KEY_{number}", "")) for number in range(int(count)))


def answer(request: Request, own: Mapping[str, str], client: Client) -> Answer | None:
    """None sends the caller to a cold run."""
    env, python, version, cwd, git_pid, stdin, call, arguments = request
    is_same_git = all(env.get(name) == own.get(name) for name in GIT_SETUP_VARIABLES)
    settings = env.get("GIT_CONFIG_PARAMETERS", "")
    has_settings = _has_counted_settings(env) or (settings if call == "command" else _MATTERS.search(settings))
    if (python, version) != (sys.executable, __version__) or not is_same_git or has_settings:
        return None
    git_env = {**own, **{name: env[name] for name in COMMITTER_VARIABLES if name in env}}
    invocation = Invocation(Path(os.path.realpath(cwd)), env, IDENTITIES, None, git_env, client.pid, client.run)
    try:
        if call == "command" and arguments[0] in WARM_COMMANDS:
            result = main.answer(invocation, arguments, lambda: os.fsencode(stdin))
        elif call in (*WARM_CALLS, "git"):
            result = hook_call.answer(invocation._replace(git_pid=git_pid), version, call, arguments, stdin)
        else:
            return None
    except NeedsCaller, SystemExit:  # argparse exits, after printing to a terminal that we do not have
        return None
    # What stopped us, such as a sandbox that we were started in, may not stop the caller.
    return result if result.is_certain else None
