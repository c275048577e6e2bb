"""A real browser on the real command, for the desk's benchmark and for its tests."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import httpx2

CHROMIUMS = ("chromium", "chromium-browser", "google-chrome")


class Server:
    """`wellworn serve` in a folder, on a free port that it keeps when it is started again."""

    def __init__(self, folder: Path, *flags: object) -> None:
        self.folder, self.flags, self.port = folder, flags, 0
        self.start()

    def start(self) -> None:
        flags = map(str, ["--no-browser", "--port", self.port, *self.flags])
        line = [sys.executable, "-m", "wellworn", "serve", *flags]
        self.process = subprocess.Popen(line, cwd=self.folder, stdout=subprocess.PIPE, text=True)
        self.link = re.search(r"http\S+", self.process.stdout.readline())[0]
        self.url = self.link.partition("?")[0]
        self.port = httpx2.URL(self.url).port

    def kill(self) -> None:
        self.process.kill()
        self.process.communicate()

    def client(self) -> httpx2.Client:
        return httpx2.Client(base_url=self.url, trust_env=False, timeout=60)


class Tab:
    """Makes the page's requests at one desk, and keeps the view that it would show."""

    def __init__(self, client: httpx2.Client, desk: str) -> None:
        self.client, self.path = client, f"/desks/{desk}"
        self.view = client.get(self.path).json()
        self._known = self.view["outline"]["key"]

    def act(self, action: str, **request: object) -> None:
        self._send("POST", "", {}, json={"action": action, **request})

    def upload(self, role: str, name: str, content: bytes) -> None:
        self._send("PUT", f"/sheets/{role}", {"name": name}, content=content)

    def _send(self, method: str, path: str, query: dict[str, Any], **body: Any) -> None:
        query = {"revision": self.view["revision"], "known": self._known, **query}
        answer = self.client.request(method, self.path + path, params=query, **body)
        if answer.is_error:
            raise RuntimeError(answer.text)
        self.view = answer.json()
        self._known = self.view["outline"]["key"] if self.view["outline"] else self._known


def chromium_path() -> str | None:
    """None if there is no browser, or no Playwright to drive it."""
    return (
        next(filter(None, map(shutil.which, CHROMIUMS)), None) if find_spec("playwright") else None
    )


@contextmanager
def chromium() -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        flags = ["--disable-gpu", "--disable-quic", offline]
        yield playwright.chromium.launch(executable_path=chromium_path(), args=flags)


def drag(page: Any, source: Any, target: Any) -> None:
    """From the middle of one element to the middle of another."""
    for element, press in (source, page.mouse.down), (target, page.mouse.up):
        element.scroll_into_view_if_needed()
        box = element.bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=2)
        press()
