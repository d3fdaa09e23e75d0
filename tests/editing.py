"""Using the league's editor in Chromium as a student does, over a network that may fail."""

from contextlib import suppress
from urllib.parse import urlsplit

import httpx2
from playwright.sync_api import Error, expect

CODE = "ace.edit('editor').getValue()"
FAILURES = ["dropped", "answer lost", "hung", "slow", "bad gateway"]
NO_KEEPALIVE = """{
    const send = fetch;
    window.fetch = (path, options) => send(path, { ...options, keepalive: false });
}"""
"""Playwright cannot hold back a request that outlives its tab, so that one would never fail."""


def press(tab, label):
    tab.get_by_role("button", name=label).first.click()


def write(tab, code):
    tab.locator(".ace_content").click()
    tab.keyboard.press("Control+A")
    tab.keyboard.insert_text(code)


def append(tab, text):
    tab.evaluate("ace.edit('editor').focus(); ace.edit('editor').navigateFileEnd()")
    tab.keyboard.insert_text(text)


def save(tab, outcome="Draft saved"):
    tab.keyboard.press("Control+S")
    expect(tab.locator("#saved")).to_contain_text(outcome)


class Computer:
    """A browser in which a student is signed in. `fate` says what becomes of each save and poll."""

    def __init__(self, browser, student, **options):
        self.student, self.fate = student, lambda: "delivered"
        self.hung, self.slow, self.errors = [], [], []
        self.context = browser.new_context(base_url=str(student.base_url), **options)
        cookies = student.cookies.items()
        url = str(student.base_url)
        self.context.add_cookies([{"name": n, "value": v, "url": url} for n, v in cookies])
        self.context.add_init_script(NO_KEEPALIVE)
        self.context.clock.install()
        self.context.route(lambda url: urlsplit(url).path == "/bot/draft", self._carry)

    def open(self):
        tab = self.context.new_page()
        tab.on("pageerror", lambda error: self.errors.append(error))
        tab.goto("/bot")
        tab.locator("#files button").first.wait_for()
        return tab

    def fail(self, fate):
        self.fate = lambda: fate

    def skip(self, seconds):
        self.context.clock.fast_forward(1000 * seconds)

    def deliver(self, body, kind):
        with suppress(httpx2.TransportError):  # The site may be starting again.
            self.student.post("/bot/draft", content=body, headers={"Content-Type": kind})

    def release(self):
        """Let the slow requests through, where their pages still wait for them."""
        while self.slow:
            with suppress(Error):
                self.slow.pop().continue_()

    def close(self):
        self.context.close()
        assert not self.errors

    def _carry(self, route):
        fate, request = self.fate(), route.request
        sent = request.post_data_buffer, request.headers.get("content-type")
        if fate == "delivered":
            route.continue_()
        elif fate == "slow":
            self.slow.append(route)
        elif fate == "bad gateway":
            route.fulfill(status=502, content_type="text/html", body="<h1>Bad Gateway</h1>")
        elif fate == "hung":
            self.hung += [sent] if request.method == "POST" else []
        else:
            if fate == "answer lost" and request.method == "POST":
                self.deliver(*sent)
            route.abort()
