"""Playing on the web board. `test_browser_study.py` has the study of a game."""

import re
from pathlib import Path

from browsing import (
    choose_game,
    expect_stones,
    fresh_tab,
    held_back,
    open_tab,
    paste,
    point,
    serving,
    start_paste,
)
from own_games import NIM, PAWNS, write_game
from playwright.sync_api import expect
from records import read_records

from azero.games.position import Position


def test_a_whole_game_by_clicking(page):
    choose_game(page, "tictactoe", 9)
    page.select_option("#player-1", "perfect")
    status = page.locator("#status")
    # Always taking the first empty point loses to perfect play, on the sixth move.
    for stones in (2, 4, 6):
        page.locator("#board .point.empty").first.click()
        expect_stones(page, stones)
    expect(status).to_have_text("You lose")
    expect(page.locator("#board .winning")).to_have_attribute("points", "200,0 0,200")
    expect(page.locator("#board .sign.black path")).to_have_count(3)
    expect(point(page, "a1")).to_have_attribute("aria-label", "a1, X")

    page.locator("#board .point.empty").first.click()  # too late
    page.click("#undo")
    expect_stones(page, 4)
    expect(status).to_contain_text("Your move")
    page.click("#new")
    expect_stones(page, 0)


def test_the_page_works_while_the_computer_thinks_and_drops_a_stale_reply(page):
    held = []
    page.route("**/api/move", lambda route: held.append(route), times=1)
    point(page, "a1").click()
    expect(page.locator("#status")).to_have_text("White is thinking…")
    point(page, "b1").click()  # not the human's turn
    with page.expect_event("requestfailed"):
        page.click("#undo")
    expect_stones(page, 0)
    point(page, "h8").click()
    expect_stones(page, 2)
    expect(page.locator("#position")).to_have_value(re.compile(r"^h8[a-h]\d$"))


def test_playing_white_and_watching_two_players(page):
    choose_game(page, "tictactoe", 9)
    page.select_option("#player-1", "perfect")
    page.click("#swap")
    expect_stones(page, 1)
    expect(page.locator("#undo")).to_be_disabled()
    page.select_option("#player-1", "perfect")
    expect(page.locator("#status")).to_have_text("Draw")


def test_a_reload_keeps_the_game_and_another_tab_has_its_own(page, url):
    point(page, "d4").click()
    expect_stones(page, 2)
    moves = page.input_value("#position")
    other = open_tab(page.context, url)
    choose_game(other, "tictactoe", 9)
    page.reload()
    expect_stones(page, 2)
    expect(page.locator("#position")).to_have_value(moves)


def test_the_keyboard_plays_steps_and_undoes(page):
    page.get_by_role("button", name="Side by side").focus()
    for key in ("Tab", "ArrowLeft", "ArrowUp", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect_stones(page, 2)
    expect(point(page, "d3")).to_have_attribute("aria-label", "d3, black")
    page.keyboard.press("Home")
    expect(page.locator("#status")).to_have_text("Move 0 of 2")
    page.keyboard.press("End")
    expect_stones(page, 2)
    page.keyboard.press("u")
    expect(page.locator("#status")).to_have_text("Your move")


def test_a_record_loads_as_text_and_saves_again(page, tmp_path):
    markup = "<img src=x onerror=alert(1)>"
    path = tmp_path / "五子棋 (1).sgf"
    path.write_text(
        f"(;GM[4]SZ[15]PB[{markup}]GC[{markup}]C[{markup}];B[hh];W[ii];B[jj])(;SZ[9];B[aa])"
    )
    page.set_input_files("#file", path)
    expect_stones(page, 3)
    expect(page.locator("#seat-0 b")).to_have_text(markup)
    expect(page.locator("#facts")).to_contain_text("states no rule")
    page.click("#first")
    expect(page.locator("#comment")).to_have_value(markup)
    page.click("#last")
    expect(page.locator("main img")).to_have_count(0)
    page.click("#back")
    expect_stones(page, 2)
    for label in ("Save SGF", "Save psq"):
        with page.expect_download() as download:
            page.get_by_role("button", name=label).click()
        saved = read_records(download.value.path())[0]
        assert saved.position() == Position.parse(saved.game, "h8i9j10")
    page.reload()
    page.fill("#pick", "2")
    page.press("#pick", "Enter")
    expect(page.locator("#board .point")).to_have_count(81)
    page.click("#pause")  # Play on
    expect_stones(page, 2)


def test_renju_marks_and_refuses_fouls_in_rows_from_the_bottom(page):
    choose_game(page, "gomoku15", 225)
    page.select_option("#rule", "renju")
    expect(page.locator("#player-1 option").nth(2)).to_have_text("Net renju15")
    page.check("#from-bottom")
    paste(page, "f3 a15 g3 c15 h4 e15 h6 g15")
    expect(page.locator("#board .forbidden")).to_have_count(1)
    point(page, "h13").click()
    expect(page.locator("#message")).to_have_text("h3 is forbidden for Black.")
    expect(page.locator("#position")).to_have_value("f3a15g3c15h4e15h6g15")
    paste(page, "f3 a15 g3 c15 h4 e15 h6 g15 h3")
    expect(page.locator("#status")).to_have_text("White wins: h3 is a double three")


def test_swap2_from_either_seat(page):
    choose_game(page, "gomoku15", 225)
    page.select_option("#player-1", "gomoku15")
    page.click("#swap2-open")
    expect(page.locator("#status")).to_have_text("Swap2: place a black stone")
    for name in ("h8", "a1", "h9"):  # far better for Black
        point(page, name).click()
    expect(page.locator("#seat-1 b")).to_have_text("You")
    expect_stones(page, 3)
    page.click("#swap2-answer")
    page.click("#swap2-black")
    expect_stones(page, 4)
    expect(page.locator("#seat-0 b")).to_have_text("You")
    page.click("#swap2-answer")
    page.click("#swap2-more")
    expect(page.locator("#status")).to_have_text("Swap2: place a white stone")
    for count in (4, 5):
        page.locator("#board .point.empty").first.click()
        expect(page.locator("#moves span").nth(count - 1)).to_be_visible()
    expect(page.locator("#status")).to_contain_text("Your move")


def test_bad_input_gets_a_reason_and_leaves_the_game(page, tmp_path):
    paste(page, "d4 e5")
    paste(page, "d4 j1")
    expect(page.locator("#message")).to_contain_text("j1 is off the 8x8 board")
    (tmp_path / "notes.txt").write_text("hello")
    page.set_input_files("#file", tmp_path / "notes.txt")
    expect(page.locator("#message")).to_contain_text("not a game record")
    expect_stones(page, 2)


def test_a_late_reply_leaves_what_is_being_typed(page):
    with held_back(page, "position"):
        start_paste(page, "d4 e5")
        page.fill("#position", "a1 b2 c3")
    expect_stones(page, 2)
    expect(page.locator("#position")).to_have_value("a1 b2 c3")
    page.press("#position", "Enter")
    expect_stones(page, 3)
    expect(page.locator("#position")).to_have_value("a1b2c3")


def test_the_computers_move_leaves_what_is_being_typed_until_the_game_goes_on(page):
    with held_back(page, "move"):
        point(page, "d4").click()
        expect_stones(page, 1)
        page.fill("#position", "a1 b")
    expect_stones(page, 2)
    expect(page.locator("#position")).to_have_value("a1 b")
    page.click("#back")
    expect(page.locator("#position")).to_have_value("d4")


def test_a_search_that_ends_leaves_the_budget_being_typed(page):
    with held_back(page, "search"):
        page.get_by_role("button", name="Side by side").click()
        page.fill("#compare-rollout input", "12")
    expect(page.locator("#compare-rollout .summary")).to_contain_text("10,000 in ")
    expect(page.locator("#compare-rollout input")).to_have_value("12")


def test_analysis_and_hint_show_a_proven_win(page):
    paste(page, "a1a3b1b3c1c3d1d3")
    page.check("#analysing")
    expect(page.locator("#verdict")).to_have_text("e1 for Black: a proven win")
    expect(page.locator("#chances")).to_contain_text("Black 100%")
    expect(page.locator("#board .proof.win")).to_have_attribute("transform", "translate(400,0)")
    page.click("#hint")
    expect(page.locator("#board .hint")).to_have_attribute("transform", "translate(400,0)")

    page.click("#first")
    for overlay, shapes in [
        ("Prior", ".tile.prior"),
        ("Value", ".tile.win, #board .tile.loss"),
        ("Line", ".expected"),
        ("Visits", ".tile.visits"),
    ]:
        page.locator(".segments").get_by_text(overlay).click()
        expect(page.locator(f"#board {shapes}").first).to_be_visible()
    whole_game = re.compile(r"^0,72 0,0( [\d.]+,0){8} 292,72$")
    expect(page.locator("#chart .white")).to_have_attribute("points", whole_game)


def test_side_by_side_shows_both_searches_at_the_budgets_set(page):
    paste(page, "d4e5")
    expect_stones(page, 2)
    page.get_by_role("button", name="Side by side").click()
    for panel, sims in (("#compare-rollout", 700), ("#compare-net", 90)):
        page.fill(f"{panel} input", str(sims))
        page.press(f"{panel} input", "Enter")
        expect(page.locator(f"{panel} .summary")).to_contain_text(f"{sims} in ")
        expect(page.locator(f"{panel} .tile").first).to_be_visible()
        best = page.inner_text(f"{panel} .summary b")
        wins, visits = re.match(
            rf"{best}([\d.]+)/(\d+)", page.text_content(f"{panel} .node")
        ).groups()
        assert float(wins) <= int(visits) <= sims
    point(page, "a1", "#compare-net").click()
    expect(page.locator("#compare-rollout .stone")).to_have_count(3)


def test_nothing_overflows_a_phone(page):
    page.set_viewport_size({"width": 340, "height": 700})
    choose_game(page, "gomoku15", 225)
    page.check("#analysing")
    expect(page.locator("#verdict b")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    page.get_by_role("button", name="Side by side").click()
    expect(page.locator("#compare-net .node").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_connect_four_is_played_by_clicking_anywhere_in_a_column(page):
    choose_game(page, "connect4", 42)
    page.select_option("#player-1", "")
    for stones, name in enumerate(["d1", "d1", "e3", "e6", "f2", "f6", "g4"], 1):
        point(page, name).click()
        expect_stones(page, stones)
    expect(page.locator("#position")).to_have_value("4 4 5 5 6 6 7")
    expect(page.locator("#status")).to_have_text("Black wins")
    expect(page.locator("#board .winning")).to_have_attribute("points", "300,500 600,500")
    expect(page.locator("#rule")).to_be_hidden()
    choose_game(page, "gomoku8", 64)
    expect(page.locator("#rule")).to_have_value("freestyle")


def test_othello_turns_stones_over_and_offers_a_pass(page):
    choose_game(page, "othello6", 36)
    page.select_option("#player-1", "")
    expect(page.locator("#board .legal")).to_have_count(4)
    point(page, "a1").click()  # not legal
    point(page, "c2").click()
    expect(page.locator("#board .stone.black")).to_have_count(4)
    expect(page.locator("#seat-1 b")).to_have_text("You: 1")
    paste(page, "d5c5b5c6b3a5b6a6")
    page.locator("#table .other-moves button", has_text="pass").click()
    expect(page.locator("#moves")).to_contain_text("pass")


def test_a_users_game_without_a_board_has_buttons_and_its_text_stays_text(browser, tmp_path):
    drawn = NIM + "\n\ndef draw(state):\n    return '<b>' + '|' * state[0]\n"
    game = write_game(tmp_path, drawn)
    with serving("rollout", "--game", game) as address, fresh_tab(browser, address) as page:
        expect(page.locator("#description")).to_contain_text("twelve sticks")
        page.locator("#table .other-moves button", has_text="3").click()
        expect(page.locator("#table .picture")).to_have_text("<b>" + "|" * 8)


def test_kalah_has_pits_extra_turns_and_a_margin(page):
    choose_game(page, "kalah", 12)
    status, counts = page.locator("#status"), page.locator("#board .seed-count")
    point(page, "c2").click()
    expect(status).to_have_text("Your move again")
    expect(counts).to_have_text(list("4405551" + "4444440"))
    expect(point(page, "d2")).to_have_attribute("aria-label", "Black's pit 4, seeds: 5")
    point(page, "a1").click()  # which is White's
    point(page, "f2").click()
    expect(status).to_have_text(re.compile(r"White played \d(, \d)*\. Your move$"))
    expect(page.locator("#moves .chip.black")).to_have_count(2)
    expect(page.locator("#moves .chip").last).to_have_class("chip white")
    page.click("#undo")
    expect(page.locator("#position")).to_have_value("3")

    game = Position.parse("kalah", "-")
    while not game.finished:
        game = game.play(game.legal_moves()[0])
    paste(page, str(game))
    expect(status).to_have_text(f"{game.winner.title()} wins by {abs(game.score(0)):g}")


def test_a_piece_is_moved_by_two_clicks(browser, tmp_path):
    game = write_game(tmp_path, PAWNS)
    with serving("rollout", "--game", game) as address, fresh_tab(browser, address) as page:
        expect_stones(page, 8)
        expect(page.locator("#table .other-moves button")).to_have_count(0)
        point(page, "b3").click()  # No piece has been chosen yet.
        point(page, "a4").click()
        expect(page.locator("#board .legal")).to_have_count(2)
        point(page, "b4").click()
        expect(page.locator("#board .legal")).to_have_count(3)
        point(page, "a3").click()
        expect(page.locator("#position")).to_have_value(re.compile(r"^b4a3 [a-d]1[a-d]2$"))
        expect(page.locator("#board .lifted")).to_have_count(0)
        with page.expect_download() as download:
            page.click("[data-save='.txt']")
        assert download.value.suggested_filename == Path(game).stem + ".txt"


def test_the_only_piece_that_can_move_needs_no_click(browser, tmp_path):
    game = write_game(tmp_path, PAWNS, "[1] * 4,", "[0, 1, 0, 0],")
    with serving("rollout", "--game", game) as address, fresh_tab(browser, address) as page:
        expect(page.locator("#board .legal")).to_have_count(3)
        point(page, "b4").click()  # A click from habit does not put it down.
        point(page, "a3").click()
        expect(page.locator("#position")).to_have_value(re.compile(r"^b4a3"))
