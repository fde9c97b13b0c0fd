"""Scores, captures and buttons, on a desktop and on a small phone with large text."""

import itertools
import random

import pytest
from browsing import (
    choose_game,
    expect_position,
    fresh_tab,
    held_back,
    paste,
    point,
    serving,
    settle,
)
from own_games import BOXES, NIM, write_game
from playwright.sync_api import expect

from azero.games.catalog import make_game
from azero.games.position import Position
from azero.web.pictures import frames

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


def enlarge_text(page, size):
    """As the browser's own setting does."""
    sizes = {"fontSizes": {"standard": size}}
    page.context.new_cdp_session(page).send("Page.setFontSizes", sizes)
    expect(page.locator("#status")).to_have_css("font-size", f"{size}px")


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2


def test_kalahs_captures_are_those_of_its_rules():
    rng, captures = random.Random(0), 0
    for _ in range(30):
        end = Position(make_game("kalah"))
        while not end.finished:
            end = end.play(rng.choice(end.legal_moves()))
        # The last move also clears the board.
        for move, (before, after) in zip(
            end.moves, itertools.pairwise(frames(end)[:-1]), strict=False
        ):
            side, capture = before["mover"], after["capture"] or {"seeds": 0, "points": []}
            sown_in_store = (before["seeds"][side][move] + move + 7) // 13
            gain = after["seeds"][side][6] - before["seeds"][side][6]
            assert capture["seeds"] == gain - sown_in_store
            for name in capture["points"]:
                column = "abcdef".index(name[0])
                assert after["seeds"][0][column] == after["seeds"][1][5 - column] == 0
            captures += bool(capture["seeds"])
    assert captures > 30


def test_kalah_has_each_score_beside_its_owner_and_shows_a_capture(page):
    choose_game(page, "kalah", 12)
    paste(page, "5 1 1")
    for side, (colour, seeds) in enumerate([("Black", 8), ("White", 0)]):
        expect(page.get_by_role("group", name=colour, exact=True)).to_contain_text(f": {seeds}")
        store = page.locator("#board rect.cell").nth(side)
        over, other = (middle(page.locator(f"#seat-{each}")) for each in (side, 1 - side))
        assert abs(over - middle(store)) < abs(other - middle(store))
    expect(page.locator("#board .captured")).to_have_count(2)
    expect(page.locator("#moves .took")).to_have_text("takes 7")
    page.click("#swap")
    expect(page.locator("#status")).to_have_text("Black played 1 and took 7. Your move")


@pytest.mark.parametrize("size", [16, 32])
def test_a_small_phone_shows_the_count_and_has_every_button_in_reach(browser, url, size):
    with fresh_tab(browser, url, **PHONE) as page:
        enlarge_text(page, size)
        choose_game(page, "othello", 64)
        page.check("#analysing")
        page.evaluate("scrollTo(0, 0)")
        for side in (0, 1):
            count = page.locator(f"#seat-{side} b :last-child")
            expect(count).to_have_text(": 2")
            expect(count).to_be_in_viewport(ratio=1)
            box, seat = count.bounding_box(), page.locator(f"#seat-{side}").bounding_box()
            assert box["x"] + box["width"] <= seat["x"] + seat["width"]
        for button in ("#undo", "#hint", "#pause", "#new"):
            expect(page.locator(button)).to_be_in_viewport(ratio=1)
        spilling = "all => all.filter((b) => b.scrollWidth > b.clientWidth).map((b) => b.innerText)"
        assert page.locator("button").evaluate_all(spilling) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_game_with_buttons_has_a_running_score_one_move_a_click_and_its_focus(browser, tmp_path):
    game = write_game(tmp_path, BOXES)
    with serving("random", "--game", game) as url, fresh_tab(browser, url) as page:
        buttons = page.locator("#table .other-moves button")
        with held_back(page, "move"):
            buttons.nth(3).press("Enter")
            expect(page.locator("#status")).to_contain_text("thinking")
            expect(page.locator("#table .other-moves :focus")).to_have_count(1)
        settle(page)
        expect(page.locator("#table .other-moves :focus")).to_have_count(1)

        page.select_option("#player-1", "")
        page.click("#new")
        expect(buttons).to_have_count(12)
        buttons.first.click()
        expect_position(page, "b1")
        page.mouse.down(click_count=2)  # on the button that has moved under the pointer
        page.mouse.up(click_count=2)
        assert settle(page) == "b1"

        paste(page, "b1 a2 c2 b3")
        expect(page.locator(".seat b")).to_have_text(["You: \N{MINUS SIGN}1", "You: +1"])


def test_a_score_that_needs_a_finished_game_is_left_out_until_then(tmp_path, capsys):
    score = "\n\ndef score(state, player):\n    return {0: 0}[state[0]]\n"
    end = Position(make_game(write_game(tmp_path, NIM + score)))
    while not end.finished:
        end = end.play(end.legal_moves()[0])
    *running, last = (frame["lead"] for frame in frames(end))
    assert set(running) == {None} and last == 0
    assert "wrong score" not in capsys.readouterr().err


def test_a_double_click_on_a_column_drops_one_stone(page):
    choose_game(page, "connect4", 42)
    page.select_option("#player-1", "")
    point(page, "d1").dblclick()
    assert settle(page) == "4"
