"""Prints [caller, callee, kind] for a package, from pyright's go-to-definition at every call.

python pyright_calls.py PACKAGE_FOLDER > reference.json, with pyright-langserver on the PATH
"""

import ast
import json
import subprocess
import sys
from pathlib import Path

from python_source import Source, called_name


class Server:
    def __init__(self, root: Path):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(["pyright-langserver", "--stdio"], **pipes)
        folders = [{"uri": root.as_uri(), "name": "root"}]
        self.ask("initialize", {"rootUri": root.as_uri(), "workspaceFolders": folders, "capabilities": {}})
        self.send("initialized", {})
        self.send("workspace/didChangeConfiguration", {"settings": {}})

    def send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def ask(self, method, params):
        self.send(method, params, id="question")
        while True:
            length = int(self.process.stdout.readline().split(b":")[1])
            self.process.stdout.readline()
            message = json.loads(self.process.stdout.read(length))
            if message.get("id") == "question":
                return message["result"]


def edges(folder: Path, server: Server):
    files = {file.as_uri(): file.relative_to(folder.parent) for file in sorted(folder.rglob("*.py"))}
    sources = {uri: Source(folder.parent / path) for uri, path in files.items()}
    for uri, source in sources.items():
        for call in source.calls:
            if not (called_name(call) and (caller := source.around(call.lineno))):
                continue
            for found in server.ask("textDocument/definition", _place(uri, source, call.func)) or ():
                if target := sources.get(found["uri"]):
                    start, end = found["range"]["start"], found["range"]["end"]
                    word = target.lines[start["line"]][start["character"] : end["character"]]
                    if callee := target.defined_at(start["line"] + 1, word):
                        yield f"{files[uri]}::{caller[0]}", f"{files[found['uri']]}::{callee[0]}", callee[1]


def _place(uri: str, source: Source, name: ast.expr) -> dict:
    before = source.lines[name.end_lineno - 1].encode()[: name.end_col_offset].decode()
    return {"textDocument": {"uri": uri}, "position": {"line": name.end_lineno - 1, "character": len(before) - 1}}


if __name__ == "__main__":
    package = Path(sys.argv[1]).resolve()
    pyright = Server(package.parent)
    try:
        json.dump(sorted(set(edges(package, pyright))), sys.stdout, indent=0)
    finally:
        pyright.process.terminate()
