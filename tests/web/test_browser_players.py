"""Who played a move is a fact of the game. The menus set up the next one."""

import itertools
import json
import random
import re

import pytest
from browsing import (
    choose_game,
    expect_position,
    expect_stones,
    fresh_tab,
    load,
    paste,
    play,
    point,
    recent_games,
    saved,
    saved_text,
    serving,
    settle,
)
from paths import FIXTURES
from playwright.sync_api import expect

from azero.games.position import Position

CASUAL = "rollout:level=casual"
# You are White, and e3 wins.
UNFINISHED = (
    f"(;SZ[8]RU[Freestyle]PB[{CASUAL}]PW[human]"
    ";B[aa];W[ac];B[ha];W[bc];B[ah];W[cc];B[hh];W[dc];B[fh])"
)


def seat(page, side, name):
    """Put the player of that name into the menus."""
    player, _, level = name.partition(":level=")
    page.select_option(f"#player-{side}", "" if player == "human" else player)
    if level:
        page.select_option(f"#level-{side}", level)
    settle(page)


def credits(page, button="Save SGF"):
    record = saved(page, button)
    return record.black, record.white, record.result


def watch_replies(page):
    """A dict that comes to hold, for a number of moves, who was last asked for the next."""
    asked = {}

    def note(request):
        if request.url.endswith("/api/move"):
            body = request.post_data_json
            level = f":level={body['level']}" if body["level"] else ""
            asked[len(body["position"].split())] = body["player"] + level

    page.on("request", note)
    return asked


class Account:
    """The test's own account of a game of tic-tac-toe, kept beside the page's."""

    def __init__(self, page, rng, folder):
        self.page, self.rng, self.folder = page, rng, folder
        self.asked = watch_replies(page)
        self.set_up_the_next_game()
        self.new_game()

    @property
    def winner(self):
        return Position.parse("tictactoe", self.moves).winner

    def note_moves(self):
        shown = re.findall(r"[a-c]\d", settle(self.page))
        assert shown[: len(self.moves)] == self.moves
        for ply in range(len(self.moves), len(shown)):
            self.made_by.append(player := self.players[ply % 2])
            assert player == "human" or self.asked[ply] == player
        self.moves = shown

    def name(self, side):
        turns = [(ply + 1, name) for ply, name in enumerate(self.made_by) if ply % 2 == side]
        if not self.winner:
            turns.append((len(self.moves) + 1, self.players[side]))
        first, *later = (next(run) for _, run in itertools.groupby(turns, lambda turn: turn[1]))
        return first[1] + "".join(f", from move {number} {name}" for number, name in later)

    def check(self):
        assert re.findall(r"[a-c]\d", settle(self.page)) == self.moves
        record, names = saved(self.page), [self.name(0), self.name(1)]
        assert str(record.position()) == ("".join(self.moves) or "-")
        assert [record.black, record.white, record.result] == [*names, self.winner]
        if self.winner in ("black", "white"):
            winner, loser = names if self.winner == "black" else reversed(names)
            said = f"{'X' if self.winner == 'black' else 'O'} wins"
            if winner == "human" and "human" not in loser:
                said = "You win"
            if loser == "human" and "human" not in winner:
                said = "You lose"
            assert self.page.inner_text("#status") == said

    def set_up_the_next_game(self):
        opponents = ["random", "rollout:level=beginner", CASUAL, "tictactoe:level=beginner"]
        self.menus = self.rng.sample(["human", self.rng.choice(opponents)], 2)
        for side in sorted((0, 1), key=lambda side: self.menus[side] != "human"):
            seat(self.page, side, self.menus[side])

    def swap_colours(self):
        self.page.click("#swap")
        self.menus.reverse()

    def new_game(self):
        self.page.click("#new")
        self.players, self.moves, self.made_by, self.is_loaded = self.menus[:], [], [], False
        self.note_moves()
        self.move()

    def move(self):
        if self.winner:
            return self.new_game()
        play(self.page, self.rng.randrange(9 - len(self.moves)))
        self.is_loaded = False
        self.note_moves()

    def take_over(self):
        if not (self.winner or self.is_loaded) and self.menus != self.players:
            self.page.click("#take-over")
            self.players = self.menus[:]
            self.note_moves()

    def undo(self):
        if self.is_loaded or not self.page.is_enabled("#undo"):
            return
        self.page.click("#undo")
        settle(self.page)
        if self.rng.random() < 0.6:
            self.page.click("#last")
            shown = re.findall(r"[a-c]\d", settle(self.page))
            if shown == self.moves:  # Otherwise it has also put back moves of an earlier Undo.
                return
            return self.new_game()
        you = self.players.index("human")
        kept = max(range(you, len(self.moves), 2))
        del self.moves[kept:], self.made_by[kept:]

    def reload(self):
        self.page.reload()

    def comes_back(self):
        if not self.winner:
            self.menus = self.players[:]

    def leave_and_load(self):
        if self.moves:
            text = saved_text(self.page)
            self.page.click("#new")
            load(self.page, self.folder, text)
            self.is_loaded = True
            self.comes_back()
            if not self.winner and self.rng.random() < 0.5:
                self.page.click("#pause")
                self.is_loaded = False

    def leave_and_bring_back(self):
        if not self.is_loaded:
            self.page.click("#new")
            settle(self.page)
            self.page.select_option("#recent", index=1)
            self.comes_back()


@pytest.mark.parametrize("seed", range(4))
def test_whatever_is_done_the_names_and_the_result_are_those_of_the_game(page, seed, tmp_path):
    choose_game(page, "tictactoe", 9)
    rng = random.Random(seed)
    game = Account(page, rng, tmp_path)
    actions = [game.move] * 4 + [game.set_up_the_next_game, game.swap_colours, game.take_over]
    actions += [game.undo, game.reload, game.leave_and_load, game.leave_and_bring_back]
    for action in rng.sample(actions * 2, 2 * len(actions)):
        action()
        game.check()


def test_your_own_game_goes_on_as_white_against_the_same_opponent(page, tmp_path):
    asked = watch_replies(page)
    seat(page, 1, "rollout:level=master")
    load(page, tmp_path, UNFINISHED)
    page.click("#pause")
    assert len(settle(page)) == 18 and not asked
    expect(page.locator("#status")).to_contain_text("Your move")
    expect(page.locator("#seat-0")).to_have_text("Rollout MCTSCasual")
    play(page)
    assert (asked, credits(page)) == ({10: CASUAL}, (CASUAL, "human", None))


@pytest.mark.parametrize("analysing", [False, True])
def test_a_move_at_the_end_of_your_own_game_continues_it(page, tmp_path, analysing):
    load(page, tmp_path, UNFINISHED)
    page.set_checked("#analysing", analysing)
    point(page, "e3").click()
    expect(page.locator("#status")).to_have_text("You win")
    assert (credits(page), len(saved(page).moves)) == ((CASUAL, "human", "white"), 10)


def test_your_own_loaded_game_goes_on_after_undo_too(page, tmp_path):
    load(page, tmp_path, UNFINISHED)
    for button in ("#undo", "#undo", "#pause"):
        page.click(button)
        settle(page)
    moves = play(page)
    assert (str(saved(page).position()), credits(page)) == (moves, (CASUAL, "human", None))


def test_a_win_in_a_variation_is_not_yours_and_leaves_the_game(page, tmp_path):
    load(page, tmp_path, UNFINISHED)
    page.click("#back")
    for name in ("g8", "e3"):
        point(page, name).click()
    expect(page.locator("#status")).to_have_text("White wins")
    assert (credits(page), len(saved(page).moves)) == ((CASUAL, "human", None), 9)


def test_a_finished_game_outlasts_the_menus_undo_and_a_step_forward(page, tmp_path):
    load(page, tmp_path, UNFINISHED)
    point(page, "e3").click()
    seat(page, 0, "rollout:level=master")
    for button in ("#swap", "#undo", "#forward"):
        page.click(button)
        settle(page)
    expect(page.locator("#status")).to_have_text("You win")
    assert credits(page) == (CASUAL, "human", "white")


def test_swapping_colours_in_mid_game_waits_for_the_next(page):
    seat(page, 1, "random")
    moves = play(page)
    expect(page.locator("#next-game")).to_be_hidden()
    page.click("#swap")
    assert settle(page) == moves
    expect(page.locator("#next-game")).to_be_visible()
    page.click("#new")
    expect_stones(page, 1)
    page.select_option("#recent", index=1)
    assert (settle(page), credits(page)) == (moves, ("human", "random", None))


def test_a_rule_for_the_next_game_leaves_a_win_as_it_was(page, tmp_path):
    overline = UNFINISHED.replace("W[dc];B[fh]", "W[ec];B[fh];W[fc];B[ch]")
    load(page, tmp_path, overline)
    point(page, "d3").click()
    expect(page.locator("#status")).to_have_text("You win")
    page.select_option("#rule", "standard")
    assert len(settle(page)) == 24
    page.click("#new")
    assert any(label.startswith("You won") for label in recent_games(page))


def test_the_menus_start_a_game_again_until_you_have_moved(page):
    page.click("#swap")
    expect_stones(page, 1)
    seat(page, 0, CASUAL)
    play(page)
    assert credits(page) == (CASUAL, "human", None)


def test_a_game_that_changes_hands_names_both_players_also_after_loading(page, tmp_path):
    choose_game(page, "kalah", 12)
    seat(page, 1, "random")
    before = len(play(page).split())
    seat(page, 1, CASUAL)
    page.click("#take-over")
    after = len(play(page, -1).split())
    page.click("#new")
    page.select_option("#recent", index=1)
    _, white, _ = credits(page, "Save")
    handed_over = re.fullmatch(rf"random, from move (\d+) {CASUAL}", white)
    assert before < int(handed_over[1]) <= after + 1
    load(page, tmp_path, saved_text(page, "Save"), "kalah.txt")
    page.click("#pause")
    assert credits(page, "Save") == ("human", white, None)
    page.click("#first")
    expect(page.locator("#seat-1 b")).to_have_text("Random: 0")


def test_a_stand_in_plays_at_the_same_level_and_under_its_own_name(page, tmp_path):
    load(page, tmp_path, UNFINISHED.replace(CASUAL, "runs/gone:level=beginner"))
    expect(page.locator("#notice")).to_contain_text("does not offer runs/gone:level=beginner")
    play(page)
    name = r"runs/gone:level=beginner, from move 11 \S+:level=beginner"
    assert re.fullmatch(name, saved(page).black)


def test_a_level_replaces_a_players_own_budget_in_its_name_too(browser):
    with serving("rollout:sims=20") as url, fresh_tab(browser, url) as page:
        page.select_option("#level-1", "casual")
        play(page)
        assert saved(page).white == CASUAL


def test_a_stored_game_that_has_only_seats_keeps_its_names(page):
    seat(page, 1, CASUAL)
    play(page)
    stored = json.loads(page.evaluate("sessionStorage.getItem('azero-study')"))
    study = stored["study"]
    del study["players"], study["untouchedAt"]
    for node in study["nodes"]:
        node.pop("by", None)
    study["seats"] = [{"player": None, "level": None}, {"player": "rollout", "level": "casual"}]
    stored["seats"].reverse()
    page.evaluate("text => sessionStorage.setItem('azero-study', text)", json.dumps(stored))
    page.reload()
    settle(page)
    assert credits(page) == ("human", CASUAL, None)


def test_the_level_is_kept_for_another_board_or_opponent(page):
    page.select_option("#level-1", "casual")
    for players in (["rollout"], ["random", "gomoku15"], ["", "rollout"]):
        for player in players:
            seat(page, 1, player)
        expect(page.locator("#level-1")).to_have_value("casual")
    choose_game(page, "tictactoe", 9)
    expect(page.locator("#level-1")).to_have_value("casual")
    seat(page, 1, "perfect")
    choose_game(page, "gomoku8", 64)
    expect(page.locator("#level-1")).to_have_value("casual")


def test_recent_games_are_yours_with_their_result_and_level(page, tmp_path):
    page.click("#swap")
    for _ in range(2):
        expect_stones(page, 1)
        page.click("#new")
        settle(page)
    load(page, tmp_path, UNFINISHED)
    page.click("#new")
    assert recent_games(page) == []

    load(page, tmp_path, UNFINISHED)
    point(page, "e3").click()
    page.click("#new")
    seat(page, 0, "rollout:level=club")
    play(page)
    page.click("#new")
    labels = [label.replace("\N{EN DASH}", "-") for label in recent_games(page)]
    assert [label.partition(" moves")[0] for label in labels] == [
        "Unfinished: Rollout MCTS at Club - You; 3",
        "You won: Rollout MCTS at Casual - You; 10",
    ]


def test_changes_stay_with_each_game_of_a_file_that_cannot_be_edited(page, tmp_path):
    def pick(number):
        page.fill("#pick", str(number))
        page.press("#pick", "Enter")
        settle(page)

    load(page, tmp_path, (FIXTURES / "cases" / "two_games.rif").read_text(), "two_games.rif")
    first = settle(page)
    paste(page, f"{first[:-2]} b2")
    pick(2)
    second = settle(page)
    page.fill("#comment", "Second")
    page.reload()
    for _ in range(2):
        pick(1)
        expect_position(page, first)
        expect(page.locator("#moves .variation")).to_contain_text("b2")
        pick(2)
        expect_position(page, second)
        expect(page.locator("#comment")).to_have_value("Second")
