"""What TensorBoard says of each chart, and which charts it shows first.

TensorBoard sorts its groups by name and opens the first two. So those two begin with a number, and
repeat the charts that matter most.
"""

from typing import NamedTuple

CURVE = "1 strength/Elo with its 95% interval"
VERDICT = "1 strength/Verdict"
POLICY = "policy/position"

# From the name in the first groups to the key in `metrics.jsonl`.
FIRST_SCREEN = {
    "2 health/policy loss on new games": "held_out/policy",
    "2 health/value loss on new games": "held_out/value",
    "2 health/overfitting": "held_out/gap",
    "2 health/distinct games": "self_play/distinct_games",
    "2 health/positions a second": "speed/positions_per_second",
}
# Strength is charted with each of these keys as the step, to compare runs whose cycles differ.
STEPS = {"cycle": "cycle", "positions": "total/positions", "seconds": "total/seconds"}


class Yardstick(NamedTuple):
    """The measure by which runs are compared. They share charts under the same conditions."""

    key: str  # in `metrics.jsonl`
    measure: str
    conditions: str

    def chart(self, step: str) -> str:
        """The step comes early, since a card cuts off the end of its title."""
        return f"1 strength/{self.measure} by {step} {self.conditions}"


_ROLLOUT = (
    "The net alone's score in 16 games against rollout MCTS with this many simulations. It rises "
    "noisily, and shows nothing more once it stays at 1."
)
_BETWEEN = "Points between two matches lie on a straight line."
_LOSSES = {
    "policy": "Cross-entropy between the net's policy and the search's, {}. It falls at first, and "
    "may then level off while the net still improves, since its games get harder.",
    "value": "Cross-entropy between the net's win, draw and loss and their target, {}. Blind "
    "guessing gives 1.10.",
    "policy_entropy": "How undecided the net's policy is, {}. It falls, unless many moves draw.",
    "target_entropy": "How undecided the search is, {}. The policy loss cannot go below this.",
    "own": "The loss that your net's file defines, {}. It should fall.",
    "own_": "One term of the loss that your net's file defines, {}. It should fall.",
}
_SHARE = "The share of all the cores' time that went to {}."

# A chart has the description of the longest key that its name begins with.
_DESCRIPTIONS = {
    CURVE: "How much stronger the net alone is than the game's shipped net. A lead of 100 Elo is a "
    "score of 0.64. A game without a shipped net is rated above the run's start, through matches "
    "against earlier nets. Their errors add up, so look at that curve's trend, and not its height.",
    VERDICT: "Whether to train on, as of this step. The Text tab has a copy.",
    "1 strength/Elo by": "How much stronger the net alone is than the game's shipped net, in 192 "
    "games. A lead of 100 Elo is a score of 0.64, and -1,154 means that it lost them all. "
    f"Until it scores, strength/vs_rollout shows whether it is learning. {_BETWEEN}",
    "1 strength/Score by": f"{_ROLLOUT} {_BETWEEN}",
    POLICY: "A fixed position, red where the net would play.",
    "strength/vs_shipped": "The net alone's score in 192 games against the game's shipped net.",
    "strength/vs_rollout": _ROLLOUT,
    "accuracy/": "The share of these fixed puzzles that the net alone solves. It should near 1.",
    "accuracy/optimal_moves": "The share of all positions in which the net alone keeps the game's "
    "value. It should reach 1.",
    "loss/": "A loss of the net, on the training batches.",
    "held_out/": "A loss of the net, on new games that it has not yet learned from.",
    **{f"loss/{name}": text.format("on the training batches") for name, text in _LOSSES.items()},
    **{f"held_out/{name}": text.format("on new games") for name, text in _LOSSES.items()},
    "held_out/gap": "The policy and value losses on new games, minus those on the training "
    "batches. It should be near 0. If it stays above 0.2, the net memorises: lower learner.reuse.",
    "self_play/first_player_wins": "The share of self-play games that Black won.",
    "self_play/second_player_wins": "The share of self-play games that White won.",
    "self_play/draws": "The share of self-play games that were drawn. It grows in a drawn game.",
    "self_play/game_length": "Moves in a self-play game. It grows as defence improves.",
    "self_play/distinct_games": "The share of the cycle's games that differ. It should be near 1, "
    "except in a tiny game. Near 0, self-play has stopped exploring.",
    "speed/simulations": "Simulations a second, in self-play. It should be steady.",
    "speed/evaluations": "Positions a second that self-play puts to the net. It should be steady.",
    "speed/positions": "New training positions a second. It drops if the machine gets busy.",
    "speed/mean_batch": "Positions in one call of the net, in self-play. A GPU needs many.",
    "time/self_play_net": _SHARE.format("the net in self-play"),
    "time/self_play_tree": _SHARE.format("the rest of self-play: its trees and tactics"),
    "time/learner_net": _SHARE.format("the learner's forward and backward passes"),
    "time/learner_other": _SHARE.format("the rest of the learner: its batches and optimiser"),
    "time/monitor": _SHARE.format("measuring the net for these charts"),
    "time/save": _SHARE.format("saving the run"),
    "sizes/games": "Self-play games in the cycle.",
    "sizes/simulations": "Simulations for each move of self-play.",
    "sizes/batch": "Positions in a training step. On a GPU, it grows if games arrive quickly.",
    "sizes/reuse": "How often a position is trained on, on average.",
    "sizes/workers": "Self-play processes.",
    "replay/never_trained": "The cycle's positions that did not fit the replay. It should be 0.",
    "total/seconds": "Seconds of training so far.",
    "total/games": "Self-play games so far.",
    "total/positions": "Positions kept for training so far.",
    "total/simulations": "Simulations of self-play so far.",
    "total/evaluations": "Positions that self-play has put to the net so far.",
}


def description_of(chart: str) -> str:
    name = FIRST_SCREEN.get(chart, chart)
    return _DESCRIPTIONS[max(filter(name.startswith, _DESCRIPTIONS), key=len)]
