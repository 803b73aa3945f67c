"""The line that a harness runs to call us."""

from scopehooks.harnesses.known import PROJECT_VARIABLE

_UNGUARDED = "scopehooks does not guard this clone yet. Run: scopehooks install"
_BROKEN = "scopehooks cannot run, so this call was not checked. Run: scopehooks install"


def command(name: str, greets: bool = False, dialect: str = "sh") -> str:
    """It holds no path of this machine, so it can be committed, and stops nothing without us."""
    return _for_powershell(name, greets) if dialect == "powershell" else _for_sh(name, greets)


def for_either_shell(name: str, greets: bool = False) -> str:
    """To sh, the backticks hold a comment and `#>` starts another. To PowerShell, `<#` to `#>` is one."""
    return f"echo `# <#` >/dev/null; {_for_sh(name, greets)}; exit #> >$null; {_for_powershell(name, greets)}"


def _for_sh(name: str, greets: bool) -> str:
    root = f"${{{PROJECT_VARIABLE}:-.}}"
    ask_git = f'git -C "{root}" rev-parse --path-format=absolute --git-common-dir 2>/dev/null'
    find = f'scopehooks_dir="{root}/.git"; [ -d "$scopehooks_dir" ] || scopehooks_dir=$({ask_git})'
    launcher = '"$scopehooks_dir"/scopehooks-hooks/scopehooks'
    otherwise = f"""'{{"systemMessage": "{_UNGUARDED}"}}'""" if greets else "{}"
    return f"{find}; if [ -x {launcher} ]; then exec {launcher} agent-hook {name}; fi; echo {otherwise}"


def _for_powershell(name: str, greets: bool) -> str:
    """Python inherits stdin, so that PowerShell never re-encodes the payload. Version 5.1 loses double quotes."""

    def saying(message: str) -> str:
        return f"ConvertTo-Json -Compress @{{systemMessage = '{message}'}}"

    ask_git = "git -C $sh_root rev-parse --path-format=absolute --git-common-dir 2>$null"
    otherwise = saying(_UNGUARDED) if greets else "'{}'"
    steps = (
        "$ErrorActionPreference = 'SilentlyContinue'",
        "try { [Console]::OutputEncoding = New-Object Text.UTF8Encoding $false } catch {}",
        f"$sh_root = $env:{PROJECT_VARIABLE}",
        "if (-not $sh_root) { $sh_root = '.' }",
        "$sh_dir = $sh_root + '/.git'",
        f"if (-not (Test-Path -LiteralPath $sh_dir -PathType Container)) {{ $sh_dir = {ask_git} }}",
        "$sh_python = $sh_reply = $null",
        "if ($sh_dir) { $sh_python = Get-Content -LiteralPath ($sh_dir + '/scopehooks-hooks/python') -Encoding UTF8 }",
        f"if ($sh_python) {{ try {{ $sh_reply = & $sh_python -E -P -m scopehooks agent-hook {name} }} catch {{}} }}",
        f"if (-not $sh_python) {{ {otherwise} }} elseif ($sh_reply -and -not $LASTEXITCODE) {{ $sh_reply }}"
        f" else {{ {saying(_BROKEN)} }}",
        "exit 0",
    )
    return "; ".join(steps)
