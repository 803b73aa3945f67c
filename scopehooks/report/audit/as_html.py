"""One self-contained page. The audit goes in as JSON, and the page's script only ever sets text from it."""

import base64
import hashlib
import itertools
import json
import re
from collections.abc import Sequence
from pathlib import Path

from scopehooks.git.checkout import Checkout
from scopehooks.model.audit import Audited
from scopehooks.model.tally import Tally
from scopehooks.report.audit.as_json import JsonFormat

_INERT = str.maketrans({"<": "\\u003c", ">": "\\u003e", "&": "\\u0026"})
_MANY_REFS = re.compile(r"--(all$|branches|tags|remotes|glob|reflog)")
_SCRIPTS = ("elements", "audit", "view", "filter", "commit_list", "overview", "main")  # joined into one, in this order


class HtmlFormat:
    def __init__(self, checkout: Checkout, git_arguments: Sequence[str], tasks: Sequence[str]) -> None:
        script = "\n".join(['"use strict";', *(_part(f"{name}.js") for name in _SCRIPTS)])
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        page = _part("page.html").replace("@DIGEST@", digest).replace("@STYLE@", _part("page.css"))
        head, _, self._tail = page.replace("@SCRIPT@", script).partition("@DATA@")
        chosen = [_range(checkout, git_arguments), *(f"--task {name}" for name in tasks)]
        about = {"repository": _repository(checkout), "range": " ".join(chosen)}
        self._head = head.replace("@ABOUT@", json.dumps(about).translate(_INERT))
        self._json = JsonFormat()

    def start(self) -> str:
        return self._head + self._json.start()

    def commit(self, audited: Audited) -> str:
        return self._json.commit(audited).translate(_INERT)

    def end(self, tally: Tally, warnings: list[str]) -> str:
        return self._json.end(tally, warnings).translate(_INERT) + self._tail


def _repository(checkout: Checkout) -> str:
    """By its folder, the same from every worktree. A remote's address may hold a token."""
    shared = checkout.common_dir
    return (shared.parent if shared.name.startswith(".") else shared).name.removesuffix(".git")


def _range(checkout: Checkout, typed: Sequence[str]) -> str:
    if "-" in typed:
        return "(a piped log)"
    before_paths = itertools.takewhile(lambda word: word != "--", typed)
    if all(word.isdigit() or (word.startswith("-") and not _MANY_REFS.match(word)) for word in before_paths):
        typed = [(checkout.branch() or "HEAD").removeprefix("refs/heads/"), *typed]
    return " ".join(typed)


def _part(name: str) -> str:
    return (Path(__file__).with_name("page") / name).read_text("utf-8")
