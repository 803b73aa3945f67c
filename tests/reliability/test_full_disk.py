"""Each command runs out of room at a different write. Once there is room again, nothing needs a repair."""

import itertools
import os
import shutil
import subprocess
from collections import Counter

import pytest
from crash_site import COMMANDS, CrashSite
from run_settings import dice, length, print_counts
from sandbox import Repo

PAGE = 4096


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("cannot mount a tmpfs")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)  # the worker still has files open


@pytest.mark.parametrize("mode", ["warm", "cold"])
def test_a_full_disk_leaves_nothing_broken(small_disk, mode, capsys):
    site, filler = CrashSite(Repo(small_disk), is_warm=mode == "warm"), small_disk / "filler"

    def run_with(pages, script):
        with filler.open("wb") as stream:
            os.posix_fallocate(stream.fileno(), 0, shutil.disk_usage(small_disk).free - pages * PAGE)
        done = site.repo.api.run(script)
        filler.unlink()
        return done

    print_counts(capsys, f"Full disk ({mode})", squeeze(site, run_with, range(28), mode))


def test_a_file_size_limit_leaves_nothing_broken(plain, capsys):
    site = CrashSite(plain, is_warm=False)  # the limit would not reach a worker

    def run_with(kilobytes, script):
        # With the signal ignored, a write fails as on a full disk, and git is not killed.
        return plain.api.run(f"trap '' XFSZ; ulimit -f {kilobytes}; {script}")

    print_counts(capsys, "File size limit", squeeze(site, run_with, [0, 1, 4, 8, 16, 32, 40], "limit"))


def squeeze(site, run_with, amounts, purpose):
    counts = Counter()
    cases = dice(purpose).sample(list(itertools.product(amounts, COMMANDS)), length(1, 40))
    for room, name in [*cases, (0, "safe commit")]:  # so that even a brief run meets a failed write
        print(f"{name}, with room for {room}")  # pytest shows this on a failure
        site.edit()
        done = run_with(room, COMMANDS[name])
        counts["commands that failed" if done.returncode else "commands that passed"] += 1
        site.check_next_command(by_committing=counts.total() % 2)
    return dict(counts) | {"commits checked": site.check_everything()}
