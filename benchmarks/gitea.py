"""A real Gitea on loopback, with one user who can make a repository by pushing to it."""

import contextlib
import os
import pwd
import secrets
import socket
import subprocess
import sys
import time
from pathlib import Path

SETTINGS = """
RUN_USER = {user}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
[repository]
ENABLE_PUSH_CREATE_USER = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
"""


def install(folder: Path) -> Path:
    subprocess.run(["micromamba", "create", "-q", "-y", "-p", folder, "-c", "conda-forge", "gitea"], check=True)
    return folder / "bin/gitea"


@contextlib.contextmanager
def running(program: Path, home: Path):
    """Yields its address, and what a credential helper is to say."""
    # Gitea is not to be run as root.
    user = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    home.mkdir()
    (home / "app.ini").write_text(SETTINGS.format(user=user.pw_name, port=port))
    options = {"cwd": home, "env": {"HOME": str(home), "USER": user.pw_name, "PATH": os.environ["PATH"]}}
    if not os.getuid():
        home.parent.chmod(0o711)
        for path in (home, home / "app.ini"):
            os.chown(path, user.pw_uid, user.pw_gid)
        options |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
    gitea = [program, "--work-path", home, "--config", home / "app.ini"]
    subprocess.run([*gitea, "migrate"], check=True, stdout=subprocess.DEVNULL, **options)
    account = ["--username", "trial", "--email", "trial@example.com", "--password", secrets.token_hex(12)]
    create = [*gitea, "admin", "user", "create", *account, "--must-change-password=false", "--access-token"]
    said = subprocess.check_output(create, text=True, **options)
    token = next(line.split()[-1] for line in said.splitlines() if "token" in line)
    with subprocess.Popen([*gitea, "web"], stdout=subprocess.DEVNULL, **options) as server:
        try:
            _await(server, port)
            yield f"http://127.0.0.1:{port}/trial", f"username=trial\npassword={token}\n"
        finally:
            server.terminate()


def _await(server, port):
    deadline = time.monotonic() + 60
    while server.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
            return
        time.sleep(0.2)
    sys.exit("Gitea did not start")
