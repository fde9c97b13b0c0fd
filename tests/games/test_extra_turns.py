"""Games in which a player may move twice in a row, from the searches to the terminal."""

import dataclasses
import functools
import io
import json
import random
import sys

import numpy as np
import pytest
import tiny
from boards import playouts, random_game
from hypothesis import given
from hypothesis import strategies as st
from own_games import BOXES, NIM, SMALL_KALAH, write_game
from small_nets import configure, self_play

import azero
from azero.arena.openings import random_openings
from azero.games.game import BLACK, COLOURS, WHITE
from azero.games.position import Position
from azero.games.snapshots import encode, snapshots_of
from azero.jit.rng import new_rng
from azero.runs.data.recorded_games import RecordedGames
from azero.runs.monitoring.matches import play_alone
from azero.search import plain
from azero.search.analysis import Limits
from azero.search.batched import BatchedEvaluator
from azero.search.forest import FOR_A_CHEAP_NET, Settings
from azero.search.neural import NeuralSearch
from azero.search.rollout import RolloutSearch
from azero.search.uct import Ucb1
from azero.terminal.tables import render_analysis
from azero.training.targets import further_targets

KALAH = azero.make_game("kalah")
NAMES = {1: "win", 0: "draw", -1: "loss"}


@pytest.fixture(scope="module", params=[BOXES, SMALL_KALAH], ids=["boxes", "kalah"])
def game(request, tmp_path_factory):
    return azero.make_game(write_game(tmp_path_factory.mktemp("game"), request.param))


def late_positions(game):
    return [each for seed in range(20) for each in random_game(game, seed)[-7:-1]]


def move_values(game, state, player, combine=max):
    """Plain minimax on the file's own functions, which shares nothing with azero."""
    rules = game.definition.module

    @functools.cache
    def value(data, player):
        state = np.frombuffer(data, np.int8).reshape(rules.start().shape)
        ending = rules.outcome(state, player)
        return combine(list(of_moves(state, player).values())) if ending is None else ending

    def of_moves(state, player):
        values = {}
        for move in rules.legal_moves(state, player):
            if rules.play(after := state.copy(), move, player):
                values[move] = value(after.tobytes(), player)
            else:
                values[move] = -value(after.tobytes(), 1 - player)
        return values

    return of_moves(state, player)


def evaluator(game, net=None):
    def flat(planes):
        return np.zeros((len(planes), game.actions + 3), np.float32)

    return BatchedEvaluator(game, net or flat, game.planes(True), 4)


def searches(game, tactics):
    yield RolloutSearch(game, Ucb1(1.4), tactics)
    for settings in (Settings(), Settings(gumbel=True), FOR_A_CHEAP_NET._replace(logit_gap=0.0)):
        yield NeuralSearch(evaluator(game), settings._replace(tactics=tactics))


def test_every_proof_agrees_with_minimax_and_its_line_ends_so(game):
    proven = []
    for position in late_positions(game):
        values = move_values(game, position.state, position.to_move)
        best = max(values.values())
        for search in searches(game, tactics=True):
            found = search.report(position, search.search(position, Limits(sims=50_000)))
            assert found.proof in (None, NAMES[best]) and values[found.move] == best, position
            assert all(each.proof in (None, NAMES[values[each.move]]) for each in found.moves)
            proven.append(bool(found.proof))
            if found.proof:
                end = Position.parse(game, position.moves + found.line)
                assert end.finished and plain.seen_from(position, end, plain.result(end)) == best
    assert np.mean(proven) > 0.9


def test_without_proofs_every_search_still_finds_a_best_move(game):
    judge = plain.random_playout(random.Random(0))
    for position in [each for seed in range(12) for each in random_game(game, seed)[-5:-1]]:
        values = move_values(game, position.state, position.to_move)
        root = plain.search(position, 400, plain.uct(1.4), judge)
        chosen = [max(root.children, key=lambda move: root.children[move].visits)]
        chosen += [each.search(position, Limits(sims=4000)) for each in searches(game, False)]
        assert {values[move] for move in chosen} == {max(values.values())}, position


def test_a_proof_survives_a_tree_that_is_kept_and_pruned(game):
    search = NeuralSearch(evaluator(game), Settings())
    for seed in range(6):
        position = random_game(game, seed)[-9:][0]
        while not position.finished:
            found = search.report(position, search.search(position, Limits(20_000, memory=1)))
            values = move_values(game, position.state, position.to_move)
            assert found.proof in (None, NAMES[values[found.move]])
            position = position.play(found.move)
        assert found.proof


def test_a_playout_has_the_chances_of_a_random_game(game):
    for position in late_positions(game)[:12]:
        values = move_values(game, position.state, position.to_move, np.mean)
        mean = np.mean(playouts(position, 4000, new_rng(0)))
        assert mean == pytest.approx(np.mean(list(values.values())), abs=0.06)


@pytest.mark.parametrize("recipe", ["alphazero", "fast"])
def test_self_play_labels_each_position_for_the_player_to_move(recipe):
    config = configure("game=kalah", f"recipe={recipe}", "recipe.value_blend=0")
    games = self_play(config, net=evaluator(KALAH).net)
    places = [(games.finals[number], ply) for number, ply, _ in games.origins]
    movers = [final.mover(ply) for final, ply in places]
    assert movers == games.samples.snapshots[:, -1].tolist() != [ply % 2 for _, ply in places]
    margins = np.array([final.score(final.mover(ply)) for final, ply in places])
    assert (games.samples.targets["wdl"].argmax(1) == 1 - np.sign(margins)).all()
    assert (further_targets(KALAH, places)["score"][:, 0] == margins).all()


def test_a_blended_target_is_right_where_the_search_sees_the_end(game):
    words = ("net=resnet", "selfplay.sims=3000", "selfplay.opening_stones=9")
    config = configure(f"game={game.code.path}", *words)
    games = self_play(config, net=evaluator(game).net)
    checked = 0
    for (number, ply, _), wdl in zip(games.origins, games.samples.targets["wdl"], strict=True):
        if len(games.finals[number].moves) - ply <= 3:
            position = Position(game, games.finals[number].moves[:ply])
            best = max(move_values(game, position.state, position.to_move).values())
            assert wdl[1 - best] > 0.8
            checked += 1
    assert checked >= 4


def test_recorded_games_are_labelled_for_the_player_to_move(tmp_path):
    ends = [end for seed in range(40) if (end := random_game(KALAH, seed)[-1]).winner == "white"]
    (tmp_path / "games.txt").write_text("\n".join(map(str, ends)))
    samples = RecordedGames(tmp_path / "games.txt", KALAH).draw(200, np.random.default_rng(0))
    assert (samples.targets["wdl"][:, 0] == samples.snapshots[:, -1]).all()


def test_two_nets_alone_each_make_their_own_moves():
    def liking(order):
        logits = np.array([*order, 0, 0, 0], np.float32)
        return evaluator(KALAH, lambda planes: np.tile(logits, (len(planes), 1)))

    lowest, highest = liking(range(6, 0, -1)), liking(range(6))
    for result in play_alone(lowest, highest, random_openings(KALAH, 4, 0), lambda: None).results:
        for ply in range(len(result.opening.moves), len(result.final.moves)):
            legal = Position(KALAH, result.final.moves[:ply]).legal_moves()
            is_own = result.final.mover(ply) == result.colour
            assert result.final.moves[ply] == (legal[0] if is_own else legal[-1])


def test_a_match_asks_the_player_to_move_and_gives_the_margin(cli):
    asked = []

    def first(position):
        asked.append(position.to_move)
        return position.legal_moves()[0]

    match = azero.play_match(first, "rollout:sims=200", "kalah", games=2)
    assert asked == [each.colour for each in match.results for _ in range(each.moves_chosen)]
    stores = [each.final.state[:, -1].astype(int) for each in match.results]
    assert match.margin == (stores[0][0] - stores[0][1] + stores[1][1] - stores[1][0]) / 2 < 0
    words = ("eval", "rollout:sims=200", "--vs", "random", "--games", 4, "--game")
    assert json.loads(cli(*words, "kalah", "--json")[1])["margin"] > 0
    assert "margin" in cli(*words, "kalah")[1]
    assert "margin" not in cli(*words, "connect4")[1]


def test_a_review_blames_exactly_the_moves_that_lose_value(game, cli):
    words = ("--game", game.code.path, "--review", "--json")
    marks = 0
    for seed in range(4):
        positions = random_game(game, seed)
        status, out, err = cli("analyze", "rollout:tactics=on", str(positions[-1]), *words)
        assert status == 0, err
        rows = list(map(json.loads, out.splitlines()))
        for position, row in list(zip(positions, rows, strict=False))[-7:]:
            values = move_values(game, position.state, position.to_move)
            played = values[game.notation.read(row["played"])]
            assert (row["to_move"], round(row["played_value"])) == (
                COLOURS[position.to_move],
                played,
            )
            assert bool(row["mark"]) == (played < max(values.values()))
            marks += bool(row["mark"])
    assert marks


def test_the_terminal_gives_each_side_its_extra_turns(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("3\n6\nundo\n" + "1\n2\n3\n4\n5\n6\n" * 40))
    status, out, _ = cli("play", "rollout:sims=3000", "--game", "kalah", "--seed", 1)
    assert status == 0
    assert out.index("You move again.") < out.index("White (O) plays")
    assert out.count("( 4)( 4)( 0)( 5)( 5)( 5)") == 2  # after the first move, and after the undo
    assert ".\nWhite (O) plays" in out and "White (O) wins with a margin of" in out


def test_a_line_says_whose_each_turn_is():
    found = azero.analyse("rollout:sims=10", "-", "kalah")
    line = tuple(KALAH.notation.parse("3 6 1"))
    assert "Line: X 3 6, O 1\n" in render_analysis(dataclasses.replace(found, line=line))


def test_a_trace_credits_both_moves_of_one_turn_alike(cli):
    out = cli("analyze", "rollout", "-", "--game", "kalah", "--trace", 40)[1]
    backups = [part.split("\n\n")[0].split() for part in out.split("Backup")[1:]]
    gains = [
        [(words[at - 2], words[at + 1]) for at, word in enumerate(words) if word == "gets"]
        for words in backups
    ]
    twice = [each for each in gains if [side for side, _ in each] == ["X", "X"]]
    assert twice and all(deeper == upper for deeper, upper in twice)


def test_a_list_of_kalah_moves_is_not_taken_for_connect_four(cli, tmp_path):
    (tmp_path / "game.txt").write_text("3 6\n")
    status, out, _ = cli("analyze", "kalah:sims=10", tmp_path / "game.txt", "--json")
    assert (status, json.loads(out)["to_move"]) == (0, "white")


def test_a_user_s_game_with_extra_turns_trains_and_reports(game, tmp_path, cli):
    run, words = tmp_path / "run", (f"game={game.code.path}", "iterations=2", "monitor.share=0.9")
    assert "mistakes" not in tiny.train(run, *words, without=tiny.GOMOKU_KEYS).err
    status, _, err = cli("report", run, tmp_path / "a.html", "--game", game.code.path, "--games", 2)
    assert status == 0, err


def test_kalah_sows_captures_and_ends_as_its_rules_say():
    def after(black, white, move):
        position = Position.from_state(KALAH, [black, white], BLACK).play(move)
        return position.state.tolist(), position.to_move, position.score(BLACK)

    ones = [1, 1, 1, 1, 1, 1, 0]
    assert after([1, 0, 0, 0, 0, 1, 0], ones, "6") == ([[1, 0, 0, 0, 0, 0, 1], ones], BLACK, None)
    captured = [[0, 0, 0, 0, 0, 1, 2], [1, 1, 1, 1, 0, 1, 0]]
    assert after([1, 0, 0, 0, 0, 1, 0], ones, "1") == (captured, WHITE, None)
    assert after([1, 0, 0, 0, 0, 1, 0], captured[1], "1")[0][0] == [0, 1, 0, 0, 0, 1, 0]
    once_round = [[2, 1, 1, 1, 1, 0, 4], [0, 2, 2, 2, 2, 2, 0]]  # and into the emptied pit
    assert after([1, 0, 0, 0, 0, 13, 0], ones, "6")[0] == once_round
    assert after([0, 0, 0, 0, 0, 1, 9], ones, "6")[::2] == ([[0] * 6 + [10], [0] * 6 + [6]], 4)


@given(st.integers(0, 10**6))
def test_kalah_keeps_its_seeds_and_its_net_sees_the_mover_s_side(seed):
    positions = random_game(KALAH, seed)
    assert {int(each.state.sum()) for each in positions} == {48}
    assert Position.parse(KALAH, str(positions[-1])) == positions[-1]
    planes, _ = encode(KALAH, snapshots_of(KALAH, [each.moves for each in positions]), 28)
    own = [each.state[each.to_move, :6].clip(max=16).tolist() for each in positions]
    assert planes[:, 0, :, :4].sum(-1).tolist() == own


def test_play_cannot_ask_for_an_extra_turn_unannounced(tmp_path):
    late = "state[0] -= move + 1\n    if state[0] == 5:\n        return True"
    game = azero.make_game(write_game(tmp_path, NIM, "state[0] -= move + 1", late))
    assert Position.parse(game, "33").to_move == BLACK
    with pytest.raises(azero.InputError, match="set EXTRA_TURNS = True"):
        Position.parse(game, "331").legal_moves()
    returns_state = ("state[0] -= move + 1", "state[0] -= move + 1\n    return state")
    assert Position.parse(write_game(tmp_path, NIM, *returns_state), "3333").winner == "white"
    with pytest.raises(azero.InputError, match="must return True or False"):
        azero.make_game(write_game(tmp_path, NIM + "EXTRA_TURNS = True", *returns_state))
