"""What a search is left with when its policy, its value or its kept tree is taken away."""

import json
import re

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from own_rules import EXAMPLES, searched
from searches import visits

import azero
from azero.search.analysis import Limits


def changed_net(path, name, change):
    module = azero.load_module("gomoku6")
    with torch.no_grad():
        change(module.get_submodule(name))
    return azero.save_module(module, path / f"{name}.safetensors")


@pytest.mark.parametrize("tuned", ["on", "off"])
@pytest.mark.parametrize(
    ("option", "head"), [("policy=uniform", "policy"), ("value=rollout", "result")]
)
def test_the_head_that_is_left_out_changes_nothing(option, head, tuned, tmp_path):
    nets = "gomoku6", changed_net(tmp_path, head, lambda layer: layer.weight.neg_())
    usual = f"sims=200,tactics=off,tuned={tuned}"
    one, other = (searched(f"{net}:{usual},{option}", "c3").moves for net in nets)
    assert one == other
    one, other = (searched(f"{net}:{usual}", "c3").moves for net in nets)
    assert one != other


def test_a_uniform_policy_favours_no_move():
    who = "gomoku6:policy=uniform,tactics=off,sims=1"
    assert {move.prior for move in searched(who).moves} == {searched(who).moves[0].prior}
    assert len({searched(who, seed=seed).move for seed in range(40)}) > 15


@pytest.mark.parametrize("net", ["tictactoe", "untrained"])
def test_a_playout_is_valued_for_the_player_to_move(net, untrained):
    """White wins on either free cell. A batched net's leaves wait for it, and keep their value."""
    who = f"{untrained('tictactoe') if net == 'untrained' else net}:value=rollout,tactics=off"
    assert searched(f"{who},sims=0", "a2a1c2b1b3b2a3").value == 1
    values = [searched(f"{who},sims=0", "b2", seed=seed).value for seed in range(60)]
    assert set(values) == {-1, 0, 1} and sum(values) < -15


@pytest.mark.parametrize(("who", "usual"), [("rollout", "off"), ("gomoku6", "on")])
def test_reuse_keeps_the_subtree(who, usual):
    for reuse in ("on", "off", None):
        options = f"sims=500,tactics=off{f',reuse={reuse}' if reuse else ''}"
        with azero.load_player(f"{who}:{options}", "gomoku6") as player:
            first = azero.analyse(player, "c3")
            second = azero.analyse(player, first.position.play(first.move))
        kept = first.moves[0].visits - 1 if (reuse or usual) == "on" else 0
        assert second.simulations == 500
        assert sum(visits(second).values()) == pytest.approx(500 + kept, abs=kept / 2)


@settings(max_examples=20)
@given(
    st.sampled_from(["tictactoe", "kalah", "pig:GOAL=10"]),
    st.sampled_from(["", ",tactics=on", f",search={EXAMPLES}/rave.py"]),
    st.sampled_from([1, 20_000, None]),
    st.integers(0, 99),
)
def test_a_kept_tree_stays_whole_through_a_game(game, options, memory, seed):
    with azero.load_player(f"rollout:reuse=on{options}", game) as player:
        player.new_game(seed)
        position = azero.Position(player.game)
        while not position.finished and len(position.moves) < 12:
            found = player.analyse(position, Limits(sims=100, memory=memory))
            check_branch(position, found.tree)
            position = position.play(found.move)


def check_branch(position, branch):
    moves = [child.move for child in branch.children]
    assert len(set(moves)) == len(moves) and set(moves) <= set(position.legal_moves())
    assert sum(child.visits for child in branch.children) <= branch.visits
    for child in branch.children:
        assert -1 <= child.value <= 1
        check_branch(position.play(child.move), child)


def test_gumbel_cannot_keep_a_tree():
    with pytest.raises(azero.InputError, match="leave out reuse=on"):
        azero.load_player("gomoku6:search=gumbel,reuse=on")


class Wrapper(torch.nn.Module):
    def __init__(self, net):
        super().__init__()
        self.net = net

    def forward(self, planes):
        return self.net(planes)


def test_a_line_net_keeps_its_search_in_a_wrapper_or_an_export(tmp_path, cli):
    wrapped, exported = tmp_path / "wrapped.safetensors", tmp_path / "net.onnx"
    azero.save_module(Wrapper(azero.load_module("gomoku8")), wrapped, "gomoku8")
    assert cli("export", wrapped, exported)[0] == 0
    usual, textbook = (visits(searched(f"gomoku8:sims=100{o}", "d4")) for o in ("", ",tuned=off"))

    def distance(one, other):
        return sum(abs(one.get(move, 0) - other.get(move, 0)) for move in {*one, *other})

    for net in (wrapped, exported):
        with azero.load_player(net) as player, azero.load_player("gomoku8") as original:
            assert player.settings == original.settings
        found = visits(searched(f"{net}:sims=100", "d4"))
        assert distance(found, usual) < distance(found, textbook) / 2


def test_each_table_says_what_differed(cli):
    sides = "gomoku6:sims=4,policy=uniform", "--vs", "gomoku6:sims=4,reuse=off"
    words = ["eval", *sides, "--games", 2, "--workers", 1]
    row = json.loads(cli(*words, "--json")[1])
    assert row["differences"] == {"policy": ["uniform", "net"], "reuse": ["on", "off"]}
    assert re.search(
        r"what differed +policy +reuse\n\S+ +uniform +on\n\S+ +net +off", cli(*words)[1]
    )
    ratings = cli(*words, "--ratings", "--anchor", "gomoku6:sims=4")[1]
    assert re.search(r"what differed +policy +reuse\n", ratings)
    ladder = cli("eval", "rollout:sims=1,reuse=on", "--game", "tictactoe", *words[4:])[1]
    assert re.search(r"what differed +reuse\n\S+ +on\nrollout MCTS +off", ladder)
