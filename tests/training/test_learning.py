"""Real training, with real workers: a tiny run must learn, and its charts must say so."""

import json

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import azero
from azero.arena.ladder import optimal_move_rate

CHARTS = {
    "strength/vs_rollout_10",
    "accuracy/winning_move",
    "accuracy/saving_move",
    "accuracy/optimal_moves",
    "loss/policy",
    "loss/value",
    "loss/policy_entropy",
    "held_out/policy",
    "held_out/value",
    "self_play/first_player_wins",
    "self_play/draws",
    "self_play/second_player_wins",
    "self_play/game_length",
    "speed/simulations_per_second",
    "time/self_play_net",
    "time/learner_net",
}


@pytest.fixture(scope="module", params=["fast", "alphazero"])
def run(request, tmp_path_factory):
    settings = ("iterations=16", "device=cpu", "device.workers=2", f"recipe={request.param}")
    return azero.train(*settings, run=tmp_path_factory.mktemp("learn") / "run", progress=False)


def test_the_net_alone_learns_tictactoe(run, untrained):
    def rate(net):
        optimal, positions = optimal_move_rate(azero.load_player(f"{net}:sims=0,tactics=off"))
        return optimal / positions

    assert rate(untrained("tictactoe")) < 0.8
    assert rate(run) > 0.95


def test_the_charts_show_that_it_learned(run):
    rows = [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]
    first, last = rows[0], rows[-1]
    assert last.keys() >= CHARTS
    assert last["accuracy/optimal_moves"] > max(0.95, first["accuracy/optimal_moves"])
    assert last["accuracy/winning_move"] > 0.9
    assert last["held_out/policy"] < first["held_out/policy"]

    events = EventAccumulator(str(run)).Reload()
    for chart in {key for key in last if not key.startswith(("cycle", "strength/elo"))}:
        assert events.Scalars(chart)[-1].value == pytest.approx(last[chart])
    elo = "1 strength/Elo by cycle on tictactoe"
    for chart in (elo, "strength/vs_rollout_10", "accuracy/optimal_moves"):
        untrained, *_, trained = events.Scalars(chart)
        assert (untrained.step, untrained.value < trained.value) == (0, True)
    heat_maps = [events.Images(tag)[-1] for tag in events.Tags()["images"] if "policy" in tag]
    assert len(heat_maps) > 3
    assert all(image.step == last["cycle"] for image in heat_maps)
    assert all(image.width <= image.height for image in heat_maps)  # one board fills a card
    assert "config/text_summary" in events.Tags()["tensors"]


def test_a_run_ends_with_a_verdict_and_the_next_commands(cli, tmp_path, workers_here):
    status, out, _ = cli("train", "iterations=2", "device=cpu", f"run={tmp_path}")
    assert status == 0
    assert f"tensorboard --logdir {tmp_path}" in out
    assert "against rollout:sims=10000" in out
    assert "95% interval" in out
