"""Real headless Chromium, against `azero play --web` itself.

Set AZERO_CHROMIUM to the browser's path if it is not on PATH. With no browser these tests are
skipped, or with AZERO_REQUIRE_BROWSER=1 they fail.
"""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from records import parse_records

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
NO_NETWORK = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
]
PATIENCE_MS = 30_000  # for a busy machine; nothing waits this long when the test passes
expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def chromium():
    found = (shutil.which(name) for name in BROWSERS)
    path = os.environ.get("AZERO_CHROMIUM") or next(filter(None, found), None)
    if not path:
        message = "no browser for the web board's tests: install Chromium or set AZERO_CHROMIUM"
        required = os.environ.get("AZERO_REQUIRE_BROWSER") == "1"
        (pytest.fail if required else pytest.skip)(message)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=NO_NETWORK)


@contextmanager
def serving(*words, port=0):
    arguments = ["play", *words, "--web", "--no-browser", "--port", str(port), "--seed", "1"]
    command = [sys.executable, "-m", "azero", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())
            assert address, "the server did not start"
            yield address[0]
        finally:
            server.terminate()


@contextmanager
def fresh_tab(browser, url, status="Your move", **options):
    """Any uncaught error, or request to another address, fails the test."""
    faults = []
    context = browser.new_context(**{"viewport": {"width": 1280, "height": 800}} | options)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("request", lambda sent: url in sent.url or faults.append(sent.url))
    yield open_tab(context, url, status)
    context.close()
    assert not faults


def open_tab(context, url, status="Your move"):
    page = context.new_page()
    page.goto(url)
    expect(page.locator("#status")).to_contain_text(status)
    return page


def point(page, name, board="#board"):
    return page.locator(f"{board} [data-point={name}]")


def expect_stones(page, count):
    expect(page.locator("#board .stone:not(.expected)")).to_have_count(count)


def wait_for_changes(page):
    """Return once the page has made every change that has been asked for."""
    page.evaluate("async () => (await import('./static/game.js')).inTurn(() => {})()")


def start_paste(page, moves):
    page.fill("#position", moves)
    page.press("#position", "Enter")


def paste(page, moves):
    start_paste(page, moves)
    wait_for_changes(page)


@contextmanager
def held_back(page, route):
    """Keep the next request to `route` from the server until the block ends."""
    held = []
    page.route(f"**/api/{route}", lambda request: held.append(request), times=1)
    with page.expect_request(f"**/api/{route}"):
        yield
    while not held:  # Playwright calls the handler only while it is waiting
        page.wait_for_timeout(10)
    held[0].continue_()


def choose_game(page, name, points):
    page.select_option("#game", name)
    wait_for_changes(page)  # The game before may have had as many points.
    expect(page.locator("#board .point")).to_have_count(points)


def expect_position(page, moves):
    expect(page.locator("#position")).to_have_value(moves)


def settle(page):
    """Wait for every change that has been asked for, and for any reply. Returns the moves."""
    expect(page.locator("body")).not_to_have_attribute("inert", "")
    wait_for_changes(page)
    expect(page.locator("#status")).not_to_contain_text("thinking")
    return page.input_value("#position")


def play(page, index=0):
    """Click one of the points that are free, and wait for any reply. Returns the moves."""
    page.locator("#board .point.empty").nth(index).click()
    return settle(page)


def load(page, tmp_path, text, name="game.sgf"):
    (tmp_path / name).write_text(text)
    page.set_input_files("#file", tmp_path / name)
    wait_for_changes(page)


def saved_text(page, button="Save SGF"):
    with page.expect_download() as download:
        page.get_by_role("button", name=button, exact=True).click()
    return Path(download.value.path()).read_text()


def saved(page, button="Save SGF"):
    return parse_records(saved_text(page, button).encode())[0].whole()


def recent_games(page):
    wait_for_changes(page)
    return page.locator("#recent option").all_text_contents()[1:]
