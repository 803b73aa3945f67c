"""Assembles the sh scripts. Each is whole, so it still explains itself when the package is gone."""

import os
import shlex
from pathlib import Path

from scopehooks import __version__
from scopehooks.harnesses.known import FORWARDED_VARIABLES, IDENTITY_VARIABLES

GUARDS = ("pre-commit", "commit-msg", "reference-transaction")
OWN = (*GUARDS, "post-index-change", "post-checkout", "pre-push")
PASSED_ON = (
    *("applypatch-msg", "pre-applypatch", "post-applypatch", "pre-merge-commit", "prepare-commit-msg", "post-commit"),
    *("pre-rebase", "post-merge", "pre-receive", "update", "post-receive", "post-update"),
    *("pre-auto-gc", "post-rewrite", "sendemail-validate"),
    *("p4-changelist", "p4-prepare-changelist", "p4-post-changelist", "p4-pre-submit"),
)
ONLY_IF_PRESENT = ("push-to-checkout", "proc-receive")  # git acts differently if these merely exist
ALL = (*OWN, *PASSED_ON, *ONLY_IF_PRESENT)

_START = b"# Written by scopehooks, which `scopehooks uninstall` undoes. Do not edit.\n"
_END = b"# End of scopehooks.\n"


def source(name: str) -> Path:
    package = Path(__file__).parent.parent
    return (package if (package / "hooks").is_dir() else package.parent) / "hooks" / name  # a wheel, a checkout


def script(name: str, manager: str, forward: str) -> bytes:
    values = {"hook": name, "version": __version__, "manager": manager, "forward": forward}
    header = os.fsencode(" ".join(f"{key}={shlex.quote(value)}" for key, value in values.items()) + "\n")
    header += f"agent={''.join(f'${variable}' for variable in IDENTITY_VARIABLES)}\n".encode() * (
        name in ("commit-msg", "post-index-change", "pre-push")
    )
    identity = " ".join(f'"{variable}=${variable}"' for variable in IDENTITY_VARIABLES)
    environment = " ".join(f'${{{variable}+"{variable}=${variable}"}}' for variable in FORWARDED_VARIABLES)
    header += f"identity() {{ printf '%s\\n' {identity}; }}\n".encode()
    common = f"environment() {{ printf '%s\\0' {environment}; }}\n".encode()
    common += source("common").read_bytes()
    early, _, late = source(name if source(name).exists() else "forward").read_bytes().rpartition(b"# @common\n")
    return b"#!/bin/sh\n" + _START + header + source("start").read_bytes() + early + common + late + _END


def content_of(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""


def is_ours(file: Path) -> bool:
    return _START in content_of(file)


def is_framework(file: Path) -> bool:
    return b"hook-impl" in content_of(file) and not is_ours(file)


def appended_to(file: Path) -> bytes:
    """Lines that an installer added to our script, where they never run."""
    return content_of(file).rpartition(_END)[2].strip() if _END in content_of(file) else b""
