"""One tab of Chromium or of Firefox, with the same few moves in each."""

import base64
import contextlib
import itertools
import json
import os
import shutil
import subprocess
import time

from playwright.sync_api import sync_playwright
from websockets.sync.client import connect

CHROMIUM = shutil.which("chromium")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")


class Tab:
    """`trouble` collects errors, dialogs and console messages, and `requests` each address that was fetched."""

    def __init__(self):
        self.trouble, self.requests = [], []

    def each(self, selector, expression):
        return self.run(f"[...document.querySelectorAll({json.dumps(selector)})].map(node => {expression})")

    def texts(self, selector):
        return self.each(selector, "node.textContent")

    def click(self, selector):
        """With the mouse, so that what is hidden or covered cannot be clicked."""
        middle = "(node.scrollIntoView({block: 'center'}), (r => [r.x + r.width / 2, r.y + r.height / 2])(node.getBoundingClientRect()))"
        self.click_at(*self.run(f"(node => {middle})(document.querySelector({json.dumps(selector)}))"))

    def back(self):
        self.run("new Promise(done => { addEventListener('popstate', () => done(0), {once: true}); history.back(); })")

    def visit(self, address):
        self.go("about:blank")  # or a change of fragment would not load the page anew
        self.go(address)


class ChromiumTab(Tab):
    def __init__(self, page):
        super().__init__()
        self.page, self.go, self.reload, self.run = page, page.goto, page.reload, page.evaluate
        self.click_at, self.type, self.press = page.mouse.click, page.keyboard.type, page.keyboard.press
        for event in ("dialog", "pageerror", "console"):
            page.on(event, lambda what: self.trouble.append(what))
        page.on("request", lambda request: self.requests.append(request.url))

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def picture(self):
        return self.page.screenshot()


class FirefoxTab(Tab):
    """Through WebDriver BiDi, since Playwright drives only its own build of Firefox."""

    _KEYS = frozendict(Tab="\ue004", Enter="\ue007", ArrowRight="\ue014", ArrowDown="\ue015")
    _TROUBLE = ("log.entryAdded", "browsingContext.userPromptOpened")

    def __init__(self, socket):
        super().__init__()
        self._socket, self._ids = socket, itertools.count()
        self._send("session.new", capabilities={})
        self._tab = self._send("browsingContext.create", type="tab")["context"]
        self._send("session.subscribe", events=[*self._TROUBLE, "network.beforeRequestSent"], contexts=[self._tab])

    def _send(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(120))).get("id") != number:
            if reply["method"] in self._TROUBLE:
                self.trouble.append(reply["params"])
            else:
                self.requests.append(reply["params"]["request"]["url"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def _act(self, device, actions):
        self._send(
            "input.performActions", context=self._tab, actions=[{"type": device, "id": device, "actions": actions}]
        )

    def go(self, address):
        self._send("browsingContext.navigate", context=self._tab, url=address, wait="complete")

    def reload(self):
        self._send("browsingContext.reload", context=self._tab, wait="complete")

    def run(self, expression):
        as_json = f"Promise.resolve({expression}).then(value => JSON.stringify(value ?? null))"
        done = self._send("script.evaluate", expression=as_json, target={"context": self._tab}, awaitPromise=True)
        assert done["type"] == "success", done
        return json.loads(done["result"]["value"])

    def click_at(self, x, y):
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", "x": round(x), "y": round(y)}, *presses])

    def type(self, text):
        self._act("key", [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")])

    def press(self, key):
        self.type(self._KEYS[key])

    def resize(self, width, height):
        self._send("browsingContext.setViewport", context=self._tab, viewport={"width": width, "height": height})

    def picture(self):
        return base64.b64decode(self._send("browsingContext.captureScreenshot", context=self._tab)["data"])


@contextlib.contextmanager
def chromium(_scratch):
    with sync_playwright() as playwright:
        yield ChromiumTab(playwright.chromium.launch(executable_path=CHROMIUM).new_page())


@contextlib.contextmanager
def firefox(scratch):
    command = [FIREFOX, "--headless", "--no-remote", "--profile", scratch, "--remote-debugging-port=0"]
    quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen(command, env=os.environ | {"HOME": str(scratch)}, **quiet) as process:
        try:
            server = scratch / "WebDriverBiDiServer.json"
            for _ in range(1200):
                if process.poll() is not None or (server.exists() and server.stat().st_size):
                    break
                time.sleep(0.1)
            address = "ws://{ws_host}:{ws_port}/session".format(**json.loads(server.read_text()))
            with connect(address, proxy=None, max_size=None, open_timeout=120) as socket:
                yield FirefoxTab(socket)
        finally:
            process.terminate()
