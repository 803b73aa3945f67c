"""The least that a guard written in Python can cost: start, import the usual, list the staged paths, judge nothing."""

import datetime  # noqa: F401
import fnmatch  # noqa: F401
import json  # noqa: F401
import pathlib  # noqa: F401
import subprocess

subprocess.check_output(["git", "diff", "--cached", "--name-only", "-z"])
