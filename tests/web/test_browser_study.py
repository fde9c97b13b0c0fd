"""Studying a game on the web board, on any screen, without ever losing it."""

import json
import re
from urllib.parse import urlsplit

import pytest
from browsing import (
    choose_game,
    expect_position,
    expect_stones,
    fresh_tab,
    held_back,
    load,
    paste,
    point,
    saved,
    serving,
)
from playwright.sync_api import expect

GAME = (
    "(;SZ[8]RU[Freestyle]PB[Ann]PW[007]RE[W+R]C[A club game];B[dd]C[The centre];W[ee]"
    "(;B[ed];W[cd];B[de])(;B[aa]C[Too far];W[bb]))"
)
# Black misses a five at move 9, and White then misses one too.
SLIPS = "a1 a3 b1 b3 c1 c3 d1 d3 h8 h1 e1"


def lines(record):
    """Each leaf's moves, the main line first."""
    leaves = (moves for moves, node in record.tree().walk() if not node.children)
    return list(map(record.game.notation.format, leaves))


def test_all_of_a_record_survives_trying_moves_playing_on_and_saving(page, tmp_path):
    load(page, tmp_path, GAME)
    expect(page.locator("#facts")).to_have_text("Result: White won.")
    page.click("#moves span >> nth=0")
    expect(page.locator("#comment")).to_have_value("The centre")
    point(page, "h8").click()
    expect_position(page, "d4h8")
    page.fill("#comment", "Mine ]\\")
    paste(page, "d4 e5 e4 h1")
    expect_position(page, "d4e5e4h1")
    page.select_option("#player-0", "random")
    page.dblclick("#pause")
    expect_stones(page, 5)
    page.reload()
    expect_stones(page, 5)

    record = saved(page)
    assert (record.black, record.white, record.result) == ("Ann", "007", "white")
    assert (record.comment, record.rule_known) == ("A club game", True)
    main, played_on, *others = lines(record)
    assert (main, played_on[:8], others) == ("d4e5e4c4d5", "d4e5e4h1", ["d4e5a1b2", "d4h8"])
    comments = [node.comment for moves, node in record.tree().walk() if moves and node.comment]
    assert comments == ["The centre", "Too far", "Mine ]\\"]


def test_variations_are_stepped_between_promoted_and_deleted(page, tmp_path):
    load(page, tmp_path, GAME)
    expect_stones(page, 5)
    page.keyboard.press("Shift+ArrowDown")
    expect_position(page, "d4e5a1")
    page.click("#promote")
    expect(page.locator("#promote")).to_be_disabled()
    assert lines(saved(page)) == ["d4e5a1b2", "d4e5e4c4d5"]
    page.click("#delete")
    expect_position(page, "d4e5")
    assert lines(saved(page)) == ["d4e5e4c4d5"]
    page.select_option("#recent", index=1)
    expect_position(page, "d4e5a1b2")


def test_a_move_that_is_taken_back_becomes_a_variation(page):
    page.select_option("#player-1", "")
    for name in ("d4", "e5"):
        point(page, name).click()
    page.click("#undo")
    point(page, "c3").click()
    expect_position(page, "d4c3")
    assert lines(saved(page)) == ["d4c3", "d4e5"]


def test_no_slip_of_the_hand_loses_a_game(page, tmp_path):
    load(page, tmp_path, GAME)
    expect_stones(page, 5)
    paste(page, "")
    expect(page.locator("#message")).to_contain_text("some moves first")
    load(page, tmp_path, "(;)", "empty.sgf")
    expect(page.locator("#message")).to_have_text("empty.sgf holds no moves.")
    page.select_option("#rule", "standard")
    expect_position(page, "d4e5e4c4d5")
    for slip in (lambda: page.keyboard.press("n"), lambda: choose_game(page, "tictactoe", 9)):
        slip()
        expect_stones(page, 0)
        page.select_option("#recent", index=1)
        expect_position(page, "d4e5e4c4d5")
        expect(page.locator("#seat-0 b")).to_have_text("Ann")
        expect(page.locator("#rule")).to_have_value("standard")

    with held_back(page, "position"):
        page.reload()
        page.click("#new", force=True)
        page.keyboard.press("n")
    expect_position(page, "d4e5e4c4d5")
    page.click("#back")  # which waits its turn behind any new game
    expect_position(page, "d4e5e4c4")


def test_shortcuts_work_after_a_menu_or_an_overlay_is_chosen(page):
    paste(page, "d4 e5 e4")
    page.check("#analysing")
    page.locator(".segments").get_by_text("Prior").click()
    page.keyboard.press("ArrowLeft")
    expect_position(page, "d4e5")
    page.focus("#game")
    page.keyboard.press("Home")
    expect(page.locator("#status")).to_have_text("Move 0 of 3")
    expect(page.locator("#game")).to_have_value("gomoku8")
    page.select_option("#analyst", "rollout")
    expect(page.locator("[value=visits]")).to_be_checked()
    expect(page.locator("#board .tile.visits").first).to_be_visible()


def test_review_marks_what_the_command_marks_and_a_win_plays_out(page, cli, untrained):
    _, out, _ = cli("analyze", untrained("gomoku8"), SLIPS, "--review", "--json")
    rows = enumerate(map(json.loads, out.splitlines()), 1)
    expected = [(number, row["played"]) for number, row in rows if row["mark"]]
    assert expected[-2:] == [(9, "h8"), (10, "h1")]

    paste(page, SLIPS)
    page.click("#review")
    expect(page.locator("#review-summary")).to_contain_text("missed win")
    expect(page.locator("#chart .mark")).to_have_count(len(expected))
    for number, move in expected:
        expect(page.locator("#finding b")).to_have_text(f"{number}. {move}")
        page.keyboard.press("]")
    page.locator("#chart").hover(position={"x": 1, "y": 20})
    expect(page.locator("#chances b")).to_have_text("Start")
    page.click("#better")
    expect(page.locator("#status")).to_have_text("White wins")
    page.keyboard.press("[")  # back from the better line
    expect(page.locator("#finding b")).to_have_text("9. h8")
    assert sum(bool(node.review) for _, node in saved(page).tree().walk()) == len(expected)

    page.click("#new")
    paste(page, "c4 a1 d4 h1 e4 a8")
    page.click("#play-out")
    expect(page.locator("#status")).to_have_text("Black wins")
    expect(page.locator("#board .winning")).to_have_count(1)


def test_analysis_deepens_and_says_when_it_fails(page):
    page.check("#analysing")
    expect(page.locator("#depth")).to_have_text(re.compile(r"\d,\d00 sims"))
    for route in ("search", "review"):
        page.route(f"**/api/{route}", lambda r: r.fulfill(status=502, json={"error": "it broke"}))
    paste(page, "d4")
    expect(page.locator("#verdict")).to_have_text("it broke")


def test_a_proof_that_only_the_deep_search_finds_reaches_the_chart(page):
    def lost(route):
        route.fulfill(json=route.fetch().json() | {"proof": "loss"})

    paste(page, "d4")
    expect_stones(page, 1)
    page.route("**/api/search", lost, times=1)
    page.check("#analysing")
    expect(page.locator("#chances")).to_contain_text("d4Black 100%")
    page.click("#back")
    expect(page.locator("#chances")).to_contain_text("StartBlack 100%")


def test_a_draw_is_half_a_win_in_the_trees(page):
    choose_game(page, "tictactoe", 9)
    paste(page, "a1b2b1c1a3a2c2")
    page.get_by_role("button", name="Side by side").click()
    page.fill("#compare-rollout input", "2")
    page.press("#compare-rollout input", "Enter")
    expect(page.locator("#compare-rollout .node", has_text="0.5/1")).to_have_count(2)


def test_a_game_outlasts_its_server(browser):
    with serving("rollout:sims=20") as url:
        tab = fresh_tab(browser, url)
        page, port = tab.__enter__(), urlsplit(url).port
        page.select_option("#player-0", "random")
        expect_stones(page, 2)
    expect(page.locator("#offline")).to_contain_text(f"--port {port}")
    expect(page.locator("#status")).to_have_text("Waiting for the server…")
    page.select_option("#game", "tictactoe")
    expect(page.locator("#game")).to_have_value("gomoku8")
    moves = page.input_value("#position")

    with serving("rollout", "--game", "tictactoe", port=port):
        expect(page.locator("#offline")).to_be_hidden()
        expect(page.locator("#position")).to_have_value(re.compile(f"^{moves}.+"))
        page.reload()
        expect(page.locator("#position")).to_have_value(re.compile(f"^{moves}.+"))
        tab.__exit__(None, None, None)


@pytest.mark.parametrize("screen", [(360, 740), (740, 360)], ids=["upright", "sideways"])
def test_on_a_phone_the_board_fits_and_a_tap_aims_before_it_places(browser, url, screen):
    viewport = dict(zip(("width", "height"), screen, strict=True))
    with fresh_tab(browser, url, viewport=viewport, has_touch=True, is_mobile=True) as page:
        choose_game(page, "gomoku15", 225)
        page.select_option("#player-1", "")
        page.evaluate("scrollTo(0, 0)")
        box = page.locator("#board").bounding_box()
        assert box["x"] + box["width"] <= screen[0] and box["y"] + box["height"] <= screen[1]
        for name in ("g8", "h8"):
            point(page, name).tap()
            expect(page.locator("#board .aimed")).to_have_count(1)
        expect_stones(page, 0)
        expect(page.locator("#table .tip")).to_be_in_viewport(ratio=1)
        point(page, "h8").tap()
        expect_position(page, "h8")
        corner = point(page, "a1").bounding_box()
        for _ in range(2):
            page.touchscreen.tap(corner["x"] - 1, corner["y"] - 1)
        expect_position(page, "h8a1")
