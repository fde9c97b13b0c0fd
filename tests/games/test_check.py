"""`azero check`: the built-in games pass, and each planted mistake is found."""

import json
import re

import pytest
from own_games import (
    BOXES,
    CONNECT4,
    DRAUGHTS,
    HEX,
    NIM,
    OTHELLO4,
    PAWNS,
    SMALL_HEX,
    SMALL_KALAH,
    line_of,
    write_game,
)

import azero
from azero.games.catalog import NAMED_GAMES

PERFT = {
    "connect4": [7, 49, 343, 2401, 16807, 117649, 823536, 5673234],
    "kalah": [6, 35, 185, 942, 4690, 23233, 114430, 563055],  # as OpenSpiel's mancala
    "othello": [4, 12, 56, 244, 1396, 8200, 55092, 390216, 3005288],
    "tictactoe": [9, 72, 504, 3024, 15120, 54720, 148176, 200448, 127872],
}
OTHER_SIZES = ("gomoku6", "gomoku9", "gomoku20", "othello6")  # of games that are checked


@pytest.fixture(autouse=True)
def _a_smaller_sample(monkeypatch):
    monkeypatch.setattr("azero.games.checking.examples.EARLY_POSITIONS", 400)
    for module in ("mistakes", "examples"):
        monkeypatch.setattr(f"azero.games.checking.{module}.RANDOM_GAMES", 100)
    monkeypatch.setattr("azero.games.checking.mistakes._LATER_POSITIONS", 600)
    monkeypatch.setattr("azero.games.checking.hiding._LOOKS", 8000)


def check(cli, *words):
    status, out, err = cli("check", *words, "--json")
    assert out, err
    found = json.loads(out)
    assert (status, found["ok"]) == ((1, False) if found["mistakes"] else (0, True))
    return found


def mistakes(cli, path):
    return {each["kind"]: each for each in check(cli, path, "--depth", 1)["mistakes"]}


@pytest.mark.parametrize("name", [name for name in NAMED_GAMES if name not in OTHER_SIZES])
def test_a_built_in_game_passes_with_the_published_counts(cli, name):
    counts = PERFT.get(name, [len(azero.Position(azero.make_game(name)).legal_moves())])
    found = check(cli, name, "--depth", len(counts))
    assert (found["mistakes"], found["perft"]) == ([], counts)


def test_the_example_passes_and_shows_a_shortest_win(cli, tmp_path):
    assert len(HEX.splitlines()) < 100
    status, out, _ = cli("check", write_game(tmp_path, HEX))
    assert (status, "Found no mistake" in out, "      3  110,544" in out) == (0, True, True)
    shown = out.partition("this is right: ")[2].partition(", won by Black")[0]
    assert len(shown.split()) == 13


def test_too_deep_a_count_is_refused(cli):
    status, out, err = cli("check", "connect4", "--depth", 20)
    assert (status, out, "use 10 or less" in err) == (2, "", True)
    assert cli("check", "connect4", "--depth", 0)[0] == 2


@pytest.mark.parametrize(
    ("source", "old", "new", "kind", "says", "plies"),
    [
        (SMALL_HEX, "return -1", "return 1", "wrong sign", "last move loses", 7),
        (SMALL_HEX, "return -1", "return 2 * player - 1", "wrong sign", "White wins all", 7),
        (
            OTHELLO4,
            "(state == 1 + player).sum() - (state == 2 - player).sum()",
            "(state == 1).sum() - (state == 2).sum()",
            "wrong sign",
            "whichever player asks",
            None,
        ),
        (
            SMALL_HEX,
            "np.arange(SIDE * SIDE)[::-1]",
            "np.arange(SIDE * SIDE).reshape(SIDE, SIDE)[::-1]",
            "wrong symmetry",
            "another outcome",
            7,
        ),
        (CONNECT4, "np.arange(WIDTH)[::-1])]", "np.arange(WIDTH))]", "wrong symmetry", "observ", 1),
        (SMALL_HEX, "(state == 0)", "(state != 2 - player)", "illegal move", "lists a1", 3),
        (SMALL_HEX, "(state == 0)", "(state == 0)[:-1]", "missing move", "never listed d4", None),
        (OTHELLO4, "moves if moves else [PASS]", "moves", "broken rule", "lists no move", 4),
        (
            OTHELLO4,
            "if playable(state, player) or playable(state, 1 - player)",
            "if not state.all()",
            "endless game",
            "last 2 moves",
            None,
        ),
        (
            SMALL_HEX,
            "        planes[y, x, 2] = on_edge[player]\n        planes[y, x, 3] = player\n",
            "",
            "hidden turn",
            "plane of `player`",
            7,
        ),
        (
            CONNECT4,
            "== 1 + player\n        planes[y, x, 1] = state[y, x] == 2 - player\n"
            "        planes[y, x, 2] = player",
            "== 1\n        planes[y, x, 1] = state[y, x] == 2",
            "hidden turn",
            "mover's pieces",
            1,
        ),
        (SMALL_HEX, "reached[y, x] = True", "state[y, x] = 3", "unsteady answer", "a copy", 1),
        (
            CONNECT4,
            "return columns_of(wins)[:1]",
            "return columns_of(landings(taken))[:1]",
            "wrong tactics",
            "leaves out",
            None,
        ),
        (BOXES, "return closed", "return False", "missing extra turn", "must return True", None),
        (BOXES, "EXTRA_TURNS = True", "", "broken rule", "set EXTRA_TURNS = True", 4),
        (BOXES, "return closed", "return closed and move < 12", "wrong symmetry", "to move", 4),
        (BOXES, "np.sign(score(state, player))", "-1", "wrong sign", "an extra turn loses", 12),
        (
            BOXES,
            "np.sign(score(state, player))",
            "-np.sign(score(state, player))",
            "wrong score",
            "whose outcome is",
            12,
        ),
        (
            SMALL_KALAH,
            "    return lead(state, player)",
            "    return state[player, STORE]",
            "wrong score",
            "must be a margin",
            None,
        ),
        (
            SMALL_KALAH,
            "if state[:, STORE].max() <= PITS * SEEDS:",
            "if state[:, STORE].max() <= 2:",
            "wrong tactics",
            "leaves out",
            None,
        ),
        (PAWNS, "return state[:4]\n", "return state\n", "wrong board", "[4, 4]", 1),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_planted_mistake_is_found_with_a_shortest_example(
    cli, tmp_path, source, old, new, kind, says, plies
):
    found = mistakes(cli, write_game(tmp_path, source, old, new))
    assert says in found[kind]["message"]
    if plies is not None:
        assert len(found[kind]["example"].split()) == plies


def test_an_error_in_a_late_position_names_its_line(cli, tmp_path):
    path = write_game(tmp_path, SMALL_HEX, "0 <= y < SIDE and 0 <= x < SIDE and", "0 <= y and")
    status, out, _ = cli("check", path)
    assert status == 1
    assert f"line {line_of(path, 'if 0 <= y and')}, in is_joined: IndexError" in out
    assert "Example: " in out


def test_a_game_that_the_last_move_loses_says_so(cli, tmp_path):
    misere = NIM.replace("return -1", "return 1")
    assert "wrong sign" in mistakes(cli, write_game(tmp_path, misere))
    assert not mistakes(cli, write_game(tmp_path, misere + "LAST_MOVE_LOSES = True\n"))


def test_the_sample_of_a_game_with_extra_turns_says_who_moves(cli):
    _, printed, _ = cli("check", "kalah", "--depth", "1")
    assert re.search(r"this is right: X( \d)+, O( \d)+, X \d", printed)


def test_a_chain_of_jumps_is_one_piece_s_extra_turns(tmp_path):
    game = azero.make_game(write_game(tmp_path, DRAUGHTS))
    state = [0] * 37
    for point, piece in {"a6": 1, "e6": 1, "b5": 2, "d3": 2, "d5": 2}.items():
        state[6 * (int(point[1]) - 1) + "abcdef".index(point[0])] = piece
    position = azero.Position.from_state(game, state, 0)
    assert list(map(game.move_name, position.legal_moves())) == ["a6xc4", "e6xc4"]
    position = position.play("a6xc4")
    assert (position.to_move, list(map(game.move_name, position.legal_moves()))) == (0, ["c4xe2"])
    assert position.play("c4xe2").to_move == 1


@pytest.mark.parametrize(
    "source", [BOXES, SMALL_KALAH, PAWNS, DRAUGHTS], ids=["boxes", "kalah", "pawns", "draughts"]
)
def test_games_with_extra_turns_or_moving_pieces_pass(cli, tmp_path, source):
    assert mistakes(cli, write_game(tmp_path, source)) == {}
