"""The line that a harness runs to call us."""

_UNGUARDED = """'{"systemMessage": "scopehooks does not guard this clone yet. Run: scopehooks install"}'"""


def command(name: str, greets: bool = False) -> str:
    """It holds no path of this machine, so it can be committed, and stops nothing without us."""
    ask_git = 'git -C "${CLAUDE_PROJECT_DIR:-.}" rev-parse --path-format=absolute --git-common-dir 2>/dev/null'
    find = f'scopehooks_dir="${{CLAUDE_PROJECT_DIR:-.}}/.git"; [ -d "$scopehooks_dir" ] || scopehooks_dir=$({ask_git})'
    launcher = '"$scopehooks_dir"/scopehooks-hooks/scopehooks'
    otherwise = _UNGUARDED if greets else "{}"
    return f"{find}; if [ -x {launcher} ]; then exec {launcher} agent-hook {name}; fi; echo {otherwise}"
