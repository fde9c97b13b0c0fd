"""The board with rolls, labels on stones, and a picture in text."""

import re

import pytest
from browsing import (
    expect_position,
    fresh_tab,
    load,
    paste,
    point,
    saved,
    serving,
    wait_for_changes,
)
from paths import ROOT
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def url(browser):
    with serving("rollout:sims=50", "--game", "pig:GOAL=20") as address:
        yield address


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    wait_for_changes(page)


def test_each_roll_is_shown_and_undo_returns_to_the_choice(page):
    press(page, "roll")
    expect(page.locator("#position")).to_have_value(re.compile(r"roll \d"))
    expect(page.locator("#status")).to_contain_text("Your move")
    rolls = re.findall(r"\d", page.input_value("#position"))
    expect(page.locator("#moves .die")).to_have_text(rolls)
    expect(page.locator(".rolls:visible .die").first).to_have_text(rolls[0])
    press(page, "Undo")
    expect_position(page, "")
    expect(page.locator(".rolls:visible")).to_contain_text("No roll yet")


def test_two_players_can_be_watched_and_their_game_saved(page):
    paste(page, "roll 6 roll 6 roll 6 hold roll 6 roll 6 roll 6 hold")
    page.select_option("#player-0", "random")
    press(page, "Play on")
    expect(page.locator("#status")).to_contain_text("wins")
    record = saved(page, "Save")
    assert (record.game.name, record.black) == ("pig:GOAL=20", "random")
    assert (str(record.position()), record.result) == (page.input_value("#position"), record.winner)


def test_a_paused_game_waits_for_the_roll_and_analysis_lists_its_outcomes(page):
    paste(page, "roll 2 roll")
    expect(page.locator("#status")).to_have_text("Black to roll")
    page.check("#analysing")
    expect(page.locator("#verdict")).to_contain_text("Before the roll for Black")
    expect(page.locator("#candidates tbody tr").first).to_contain_text("16.7%")
    press(page, "Roll")
    expect(page.locator("#position")).to_have_value(re.compile(r"^roll 2 roll \d$"))


def test_a_review_marks_a_bad_choice_and_no_bad_luck(page, tmp_path):
    moves = "roll 5 roll 4 roll 1 roll 5 roll 4 hold roll 2 hold roll 6"
    load(page, tmp_path, f"{moves}  # Game: pig:GOAL=10.", "game.txt")
    expect_position(page, moves)
    page.check("#analysing")
    page.select_option("#analyst-sims", label="1,000 sims")
    page.click("#review")
    expect(page.locator("#review-summary")).to_contain_text("Black: 1 mistake")
    marked = page.locator("#moves [data-node]:has(.mark)").all_text_contents()
    assert marked and all("hold" in text for text in marked)


def test_stones_have_labels_and_the_first_roll_is_made_for_you(browser):
    game = str(ROOT / "docs/examples/einstein.py")
    with serving("random", "--game", game) as url, fresh_tab(browser, url) as page:
        labels = page.locator("#board .stone .label").all_text_contents()
        assert sorted(labels) == sorted("123456" * 2)
        expect(page.locator(".rolls:visible")).to_contain_text("Black rolled")
        expect(page.locator("#undo")).to_be_disabled()
        page.locator("#board .point.empty").first.click()
        expect(page.locator(".rolls:visible")).to_contain_text("White rolled")


def test_an_uncompiled_game_is_played_by_clicks(browser):
    game = str(ROOT / "docs/examples/chess_game.py")
    with serving("random", "--game", game) as url, fresh_tab(browser, url) as page:
        expect(point(page, "e2")).to_have_attribute("aria-label", re.compile("black P"))


def test_buttons_have_the_names_of_the_position(browser):
    options = ("--game", "openspiel:tic_tac_toe", "--white")
    with serving("random", *options) as url, fresh_tab(browser, url) as page:
        buttons = page.locator(".other-moves:visible button")
        expect(buttons).to_have_text([re.compile(r"^o\(")] * 8)
        buttons.first.click()
        expect(buttons).to_have_text([re.compile(r"^o\(")] * 6)
        assert page.locator(".picture:visible").text_content().count("x") == 2
        assert str(saved(page, "Save").position()) == page.input_value("#position")
