"""Where an installation keeps its files, and what it remembers. All of it is inside the git directory."""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

ESCORTS = "scopehooks-escorts"  # in each checkout's git directory
_SHIMS = (("scopehooks", "bin"), ("scopehooks", "shield"))


class Settings(NamedTuple):
    python: str
    manager: str = ""  # the command of the framework that installed us, as shell words
    manager_config: str = ""  # its file that holds our entry
    made_hooks_directory: bool = False
    syncs_on_push: bool = False
    agents: Sequence[str] = ()
    version: str = ""  # of the scripts


class Layout(NamedTuple):
    common_dir: Path

    @property
    def default_hooks(self) -> Path:
        return self.common_dir / "hooks"

    @property
    def home(self) -> Path:
        return self.common_dir / "scopehooks-hooks"

    @property
    def kept(self) -> Path:
        """Beside `hooks`, so that a moved hook keeps its name and its relative paths."""
        return self.common_dir / "hooks.before-scopehooks"

    @property
    def launcher(self) -> Path:
        return self.home / "scopehooks"

    @property
    def settings_file(self) -> Path:
        return self.home / "install.json"

    @property
    def agent_originals(self) -> Path:
        return self.home / "agent-settings"

    @property
    def git_config(self) -> Path:
        return self.home / "gitconfig"

    def settings(self) -> Settings | None:
        """None where we are not installed, or the record is damaged: installing again mends both."""
        try:
            return Settings(**json.loads(self.settings_file.read_bytes()))
        except FileNotFoundError, ValueError, TypeError:
            return None

    def command(self, env: Mapping[str, str]) -> str:
        """What a reader must type to run us. Inside the framework, PATH is not the reader's."""
        on_path = not env.get("PRE_COMMIT") and shutil.which("scopehooks", path=env.get("PATH", os.defpath))
        return "scopehooks" if on_path or not self.launcher.exists() else self.launcher.as_posix()


def without_git_shim(env: Mapping[str, str]) -> dict[str, str]:
    """Our own git commands need no guard, and would look like a bypass to it."""
    folders = env.get("PATH", os.defpath).split(os.pathsep)
    return {
        **env,
        "PATH": os.pathsep.join(folder for folder in folders if Path(folder).parts[-2:] not in _SHIMS),
    }
