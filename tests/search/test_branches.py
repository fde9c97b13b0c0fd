"""The search's tree, in the API, as JSON and for Graphviz."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from own_games import NIM, write_game
from own_rules import searched

import azero
from azero.search import branches


def walk(position, branch):
    yield position, branch
    for child in branch.children:
        yield from walk(position.play(child.name), child)


@settings(max_examples=15)
@given(
    st.sampled_from(["tictactoe", "gomoku6", "connect4", "kalah", "pig:GOAL=10"]),
    st.integers(0, 99),
)
def test_it_has_every_simulation(game, seed):
    """One that passes a branch goes on into a child, unless it added a node or ended a game."""
    found = searched("rollout:sims=300", game=game, seed=seed)
    assert found.tree.visits == sum(child.visits for child in found.tree.children) == 300
    added = 0
    for position, branch in walk(found.position, found.tree):
        stopped = branch.visits - sum(child.visits for child in branch.children)
        assert stopped >= (branch.move is not None)
        assert branch.children == tuple(sorted(branch.children, key=lambda each: -each.visits))
        assert all(bool(child.chance) == bool(position.chances) for child in branch.children)
        added += stopped
    assert added == 300


def test_mirror_images_are_one_move_where_the_position_is_symmetric():
    def groups(branch):
        return sorted(sorted([child.name, *child.mirrors]) for child in branch.children)

    found = searched("rollout:sims=3000", game="tictactoe")
    corners, edges = ["a1", "a3", "c1", "c3"], ["a2", "b1", "b3", "c2"]
    assert groups(found.tree) == [corners, edges, ["b2"]]
    by_size = {(len(child.mirrors), child.name in edges): child for child in found.tree.children}
    assert groups(by_size[0, False]) == [corners, edges]
    assert len(by_size[3, False].children) == 5
    of_corners = [move for move in found.moves if move.move in (0, 2, 6, 8)]
    assert by_size[3, False].visits == sum(move.visits for move in of_corners)
    total = sum(move.visits * move.value for move in of_corners)
    assert by_size[3, False].value == pytest.approx(total / by_size[3, False].visits)
    assert len(searched("rollout:sims=100", "a1b1", "tictactoe").tree.children) == 7


def test_a_cut_drops_exactly_the_smaller_branches():
    found = searched("rollout:sims=500", game="connect4")
    whole, cut = (
        [(p, b.visits) for p, b in walk(found.position, t)]
        for t in (found.tree, found.cut_tree(10))
    )
    assert cut == [each for each in whole if each[1] >= 10] != whole


def test_a_nets_tree_has_priors_and_shows_a_transposition_once():
    found = searched("gomoku8:sims=2000", "d4e5e4")
    everything = [branch for _, branch in walk(found.position, found.tree)]
    assert found.tree.children[0].prior == pytest.approx(
        max(found.moves, key=lambda m: m.visits).prior
    )
    assert any(each.transposition for each in everything)
    assert not any(each.transposition and each.children for each in everything)


def test_a_proof_that_needed_no_search_is_shown():
    (move,) = searched("rollout:tactics=on", "a1a2b1b2", "tictactoe").tree.children
    assert (move.name, move.proof, move.value) == ("c1", "win", 1)


@pytest.mark.parametrize("who", ["rollout:sims=50", "gomoku6:sims=50", "gomoku6:level=club"])
def test_a_later_search_leaves_it_as_it_was(who):
    with azero.load_player(who, "gomoku6") as player:
        first = azero.analyse(player, "c3")
        before = first.cut_tree(0)
        azero.analyse(player, "a1b2")
    assert first.tree == before and before.children


def test_files_hold_the_same_tree_and_replace_only_their_own(cli, tmp_path):
    tree = searched("rollout:sims=200", "b2", "tictactoe").cut_tree(5)
    words = ["analyze", "rollout:sims=200", "b2", "--game", "tictactoe", "--tree-visits", 5]
    for path in [tmp_path / "tree.json", tmp_path / "tree.dot"] * 2:
        assert cli(*words, "--tree", path)[0] == 0
    written = json.loads((tmp_path / "tree.json").read_text())
    assert written.pop("seal") and written == json.loads(tree.to_json())
    count = len(list(walk(azero.Position("tictactoe", "b2"), tree)))
    assert (path.read_text().count("label="), path.read_text().count(" -> ")) == (count, count - 1)
    path.write_text(edited := path.read_text().replace("LR", "TB"))
    assert (cli(*words, "--tree", path)[0], path.read_text()) == (2, edited)


def test_a_moves_name_stays_text(tmp_path):
    source = re.sub("MOVES = .*", lambda _: r"""MOVES = ['<b>"', 'a\\', '&lt']""", NIM)
    tree = searched("rollout:sims=3", game=write_game(tmp_path, source)).tree
    labels = re.findall(r'label="((?:[^"\\]|\\.)*)", fillcolor', tree.to_dot())
    assert sorted(label.rpartition(r"\n")[0] for label in labels[1:]) == [
        "&amp;lt",
        r"&lt;b&gt;\"",
        r"a\\",
    ]
    assert "&lt;b&gt;&quot;" in tree._repr_html_()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["random", "-", "--tree", "t.dot"], "grows no tree"),
        (["rollout", "-", "--tree", "t.png"], r"\.json or \.dot"),
        (["rollout", "-", "a1", "--tree", "t.dot"], "one unfinished position"),
        (["rollout", "-", "--tree-visits", "5"], "add --tree"),
        (["rollout", "-", "--tree", "t.dot"], "beyond the limit of 50 moves"),
    ],
)
def test_what_cannot_be_written_is_refused(words, message, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(branches, "MAX_BRANCHES", 50)
    status, _, err = cli("analyze", *words, "--game", "tictactoe")
    assert (status, bool(re.search(message, err)), list(tmp_path.iterdir())) == (2, True, [])
