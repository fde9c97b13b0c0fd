"""The board knows which game was played, and loses nothing of it."""

import random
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
    open_tab,
    paste,
    play,
    point,
    saved,
    saved_text,
    serving,
    settle,
    start_paste,
)
from paths import FIXTURES, ROOT
from playwright.sync_api import expect

CASES = FIXTURES / "cases"
HEX = ROOT / "docs" / "examples" / "hex.py"
RECORD = "(;SZ[8]RU[Freestyle]DT[2024]PB[Ann]PW[Bob]RE[B+R];B[dd];W[ee];B[ed];W[cd])"
WHITE_WINS = "d4 e5 e4 a1 h8 a2 f8 a3 d8 a4 b8 a5"
SLIPS = "a1 a3 b1 b3 c1 c3 d1 d3 h8 h1 e1"  # Black misses a five, and White then misses one too.


def review(page):
    page.click("#review")
    expect(page.locator("#review-summary")).to_contain_text("missed win")


def quick_opponent(page):
    page.select_option("#player-1", "random")


@pytest.mark.parametrize("seed", range(4))
def test_whatever_is_done_the_saved_game_is_the_one_that_was_played(page, seed, tmp_path):
    """The test keeps its own account of the game, from what the board shows.

    `test_browser_players.py` has such sequences for games that end, and that change hands.
    """
    rng, game = random.Random(seed), []
    quick_opponent(page)

    def shown():
        return re.findall(r"[a-h]\d", settle(page))

    def go_to_the_end():
        if game:
            paste(page, " ".join(game))
        assert shown() == game

    def play_on():
        nonlocal game
        if page.inner_text("#pause") == "Play on" and page.is_enabled("#pause"):
            page.click("#pause")
            settle(page)
        if "Your move" in page.inner_text("#status"):
            play(page, rng.randrange(20))
            game = shown()

    def undo():
        nonlocal game
        play_on()
        if "Your move" in page.inner_text("#status") and game:
            page.click("#undo")
            assert shown() == game[:-2]
            if rng.random() < 0.5:
                page.click("#last")
            game = shown()

    def step_back():
        for _ in range(rng.randrange(3)):
            page.keyboard.press("ArrowLeft")

    def study():
        if len(game) >= 4:
            go_to_the_end()
            review(page)
            settle(page)
            if "Move " in page.inner_text("#status"):  # at a marked move
                page.locator("#board .point.empty").last.click()
            paste(page, " ".join([*game[:3], *[p for p in ("h1", "h2", "h3") if p not in game]]))
            settle(page)
            page.uncheck("#analysing")
            go_to_the_end()

    def set_up_the_next_game():
        side = rng.randrange(2)
        page.select_option(f"#player-{side}", "rollout")
        page.select_option(f"#level-{side}", rng.choice(["beginner", "casual"]))
        page.select_option(f"#player-{1 - side}", "")

    def load_and_play_on():
        if game:
            load(page, tmp_path, saved_text(page))
            play_on()

    play_on()
    actions = [play_on, undo, step_back, page.reload, study, set_up_the_next_game, load_and_play_on]
    for action in rng.choices(actions, [5, 2, 2, 2, 1, 2, 2], k=16):
        action()
        settle(page)
        record = saved(page)
        assert str(record.position()) == ("".join(game) or "-")
        assert (record.black, record.white, record.result) == ("human", "random", None)
    page.click("#new")
    settle(page)
    page.select_option("#recent", index=1)
    assert shown() == game


def test_undo_and_the_same_move_again_with_another_reply(page):
    quick_opponent(page)
    for _ in range(2):
        play(page)
    page.click("#undo")
    page.reload()
    for _ in range(3):
        moves = play(page)
    record = saved(page)
    assert (str(record.position()), record.black, record.white) == (moves, "human", "random")


def test_a_line_of_analysis_at_the_end_of_a_record_is_a_variation(page, tmp_path):
    load(page, tmp_path, RECORD)
    page.check("#analysing")
    page.click("#line span >> nth=0")
    expect_stones(page, 5)
    expect(page.locator("#moves .variation").first).to_contain_text("5")
    record = saved(page)
    assert (str(record.position()), record.result) == ("d4e5e4c4", "black")
    assert record.tree().reach(record.moves).children


def test_names_and_a_result_belong_to_their_game(page, tmp_path):
    load(page, tmp_path, RECORD)
    paste(page, WHITE_WINS)
    page.click("#promote")
    expect(page.locator("#seat-0 b")).to_have_text("Black")
    record = saved(page)
    assert (record.black, record.result, len(record.moves)) == ("", "white", 12)
    assert (
        "Ann against Bob. Result: Black won." in (text := saved_text(page)) and "DT[2024]" in text
    )
    paste(page, "d4 a1 b7")  # another game altogether
    expect_stones(page, 3)
    assert "DT[2024]" not in saved_text(page)


def test_a_file_comes_back_as_it_was_with_the_changes_to_each_game(page, tmp_path):
    text = (CASES / "three_games.sgf").read_text()
    load(page, tmp_path, text)
    expect_stones(page, 5)
    assert saved_text(page) == text
    page.fill("#comment", "One")
    page.fill("#pick", "3")
    page.press("#pick", "Enter")
    expect_stones(page, 3)
    page.fill("#comment", "Three")
    page.reload()
    expected = text.replace("B[gh]", "B[gh]C[One]").replace("W[hg];B[gg]", "W[hg];B[gg]C[Three]")
    assert saved_text(page) == expected


def test_a_damaged_first_game_hides_no_other(page, tmp_path):
    load(page, tmp_path, (CASES / "first_game_bad.sgf").read_text())
    expect(page.locator("#seat-0 b")).to_have_text("A2")
    expect(page.locator("#facts")).to_contain_text("game 1: White moves first")
    expect(page.locator("#record-count")).to_have_text("of 3")


def test_othello_comes_back_whole_on_a_fresh_page(page, browser, url, tmp_path):
    choose_game(page, "othello", 64)
    quick_opponent(page)
    moves = play(page)
    page.fill("#comment", "Two\nlines")
    text = saved_text(page, "Save")
    with fresh_tab(browser, url) as fresh:
        load(fresh, tmp_path, text, "othello.txt")
        expect_position(fresh, moves)
        expect(fresh.locator("#seat-1 b")).to_contain_text("random")
        expect(fresh.locator("#comment")).to_have_value("Two\nlines")
        fresh.click("#pause")  # One's own unfinished game can be played on.
        assert play(fresh) != moves
        assert len(saved(fresh).moves) == 4


def test_a_duplicated_tab_keeps_both_games(page, url):
    quick_opponent(page)
    play(page)
    stored = page.evaluate("sessionStorage.getItem('azero-study')")
    twin = open_tab(page.context, url)
    twin.evaluate("stored => sessionStorage.setItem('azero-study', stored)", stored)
    twin.reload()
    games = {play(page, 3), play(twin, 9)}
    for tab in (page, twin):
        tab.click("#new")
        expect_stones(tab, 0)
    found = set()
    for _ in games:
        page.select_option("#recent", index=page.locator("#recent option").count() - 1)
        found.add(settle(page))
    assert found == games


def test_a_finished_game_stays_as_it_was_when_colours_are_swapped(page):
    choose_game(page, "tictactoe", 9)
    page.select_option("#player-1", "perfect")
    for _ in range(3):
        play(page)
    page.click("#swap")
    expect(page.locator("#player-0")).to_have_value("perfect")
    expect(page.locator("#status")).to_have_text("You lose")
    assert (page.inner_text("#seat-0 b"), saved(page).white) == ("You", "perfect")


def test_a_restored_game_has_its_seats_and_goes_on(page):
    page.select_option("#player-1", "gomoku15")
    page.select_option("#level-1", "casual")
    play(page)
    choose_game(page, "tictactoe", 9)
    page.click("#swap")
    expect_stones(page, 1)
    page.select_option("#recent", index=1)
    expect(page.locator("#player-1")).to_have_value("gomoku15")
    expect(page.locator("#level-1")).to_have_value("casual")
    page.click("#undo")
    expect_stones(page, 0)


def test_the_notice_restarts_the_same_server_and_another_says_who_is_missing(browser):
    with serving("rollout:sims=20") as url:
        tab = fresh_tab(browser, url)
        page, port = tab.__enter__(), urlsplit(url).port
        play(page)
    page.click("#undo")
    expect(page.locator("#offline code")).to_have_text(
        f"azero play rollout:sims=20 --web --port {port}"
    )
    with serving("random", port=port):
        expect(page.locator("#notice")).to_contain_text("does not offer rollout:sims=20")
        tab.__exit__(None, None, None)


def test_letters_in_a_menu_are_the_menus(page):
    quick_opponent(page)
    moves = play(page)
    page.focus("#player-1")
    page.keyboard.press("p")
    page.keyboard.press("n")
    assert (settle(page), page.inner_text("#pause")) == (moves, "Pause")


def test_swap2_goes_on_says_what_was_chosen_and_can_be_undone(browser):
    with serving("gomoku15", "--swap2") as url, fresh_tab(browser, url, "Swap2: place") as page:
        point(page, "h8").click()
        expect_stones(page, 1)
        page.select_option("#level-1", "club")
        page.click("#undo")
        expect_stones(page, 0)
        for name in ("h8", "a1", "h9"):  # far better for Black
            point(page, name).click()
        expect(page.locator("#notice")).to_have_text("The computer takes Black. You are White.")
        page.click("#undo")
        expect_position(page, "h8a1")
        expect(page.locator("#status")).to_have_text("Swap2: place a black stone")
        page.click("#new")
        expect_stones(page, 0)
        expect(page.locator("#status")).to_have_text("Swap2: place a black stone")


def test_a_saved_review_loads_as_the_same_review(page, tmp_path):
    paste(page, SLIPS)
    review(page)
    moves, text = page.inner_text("#moves"), saved_text(page)
    load(page, tmp_path, text)
    expect(page.locator("#facts")).to_have_text("Result: Black won.")
    assert page.inner_text("#moves") == moves and "??" in moves
    page.click("#previous-mark")
    expect(page.locator("#better")).to_be_visible()
    review(page)
    assert saved_text(page) == text


def test_a_review_waits_for_a_line_that_was_just_pasted(page):
    paste(page, "d4 e5 e4")
    expect_stones(page, 3)
    with held_back(page, "position"):
        start_paste(page, SLIPS)
        page.click("#review")
    expect(page.locator("#review-summary")).to_contain_text("missed win")
    assert "??" in page.inner_text("#moves")


def test_a_review_ends_with_its_line_and_its_rule(page):
    paste(page, "d4 e5 e4")
    with held_back(page, "review"):
        page.click("#review")
    page.route("**/api/worst", lambda _: None, times=1)  # so that it cannot finish first
    point(page, "a1").click()
    expect(page.locator("#review-summary")).to_be_empty()
    page.unroute("**/api/worst")
    paste(page, SLIPS)
    review(page)
    page.select_option("#rule", "standard")
    expect(page.locator("#moves .mark")).to_have_count(0)
    expect(page.locator("#review-summary")).to_be_empty()


@pytest.mark.parametrize("screen", [(844, 390), (1366, 657), (640, 360), (390, 844)])
def test_a_forced_pass_is_told_and_on_the_screen(page, screen):
    page.set_viewport_size(dict(zip(("width", "height"), screen, strict=True)))
    choose_game(page, "othello6", 36)
    paste(page, "d5c5b5c6b3a5b6a6")
    page.evaluate("scrollTo(0, 0)")
    expect(page.locator("#status")).to_contain_text("You have no move, and must pass")
    expect(page.get_by_role("button", name="pass")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("button", name="Side by side")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= screen[0]


def test_a_server_that_keeps_the_page_waiting_gets_a_notice(page):
    with held_back(page, "position"):
        page.select_option("#game", "tictactoe")
        expect(page.locator("#waiting")).to_be_visible()
    expect(page.locator("#waiting")).to_be_hidden()
    page.route("**/api/setup", lambda _: None)
    with held_back(page, "move"):
        point(page, "a1").click()
        expect(page.locator("#waiting")).to_be_visible()


def test_winning_cells_that_are_no_straight_line_are_each_marked(browser, tmp_path):
    game = tmp_path / "hex.py"
    game.write_text(HEX.read_text() + "\n\ndef winning_cells(state):\n    return [0, 1, 9]\n")
    with serving("random", "--game", str(game)) as url, fresh_tab(browser, url) as page:
        page.select_option("#player-0", "random")
        expect(page.locator("#board .winning-cell")).to_have_count(3, timeout=90_000)
        expect(page.locator("#board .winning")).to_have_count(0)
