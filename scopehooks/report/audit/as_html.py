"""One self-contained page. The audit goes in as JSON, and the page's script only ever sets text from it."""

import base64
import hashlib
from pathlib import Path

from scopehooks.model.audit import Audited
from scopehooks.model.tally import Tally
from scopehooks.report.audit.as_json import JsonFormat

_INERT = str.maketrans({"<": "\\u003c", ">": "\\u003e", "&": "\\u0026"})


class HtmlFormat:
    def __init__(self) -> None:
        page, style, script = (
            Path(__file__).with_name(f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
        )
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        page = page.replace("@DIGEST@", digest).replace("@STYLE@", style).replace("@SCRIPT@", script)
        self._head, _, self._tail = page.partition("@DATA@")
        self._json = JsonFormat()

    def start(self) -> str:
        return self._head + self._json.start()

    def commit(self, audited: Audited) -> str:
        return self._json.commit(audited).translate(_INERT)

    def end(self, tally: Tally, warnings: list[str]) -> str:
        return self._json.end(tally, warnings).translate(_INERT) + self._tail
