"""Where a run's positions come from: self-play, in `orders.py`, or fixed data, in `data/`."""

from typing import Protocol

from azero.nets.checkpoint import Checkpoint
from azero.training.learner import Learner
from azero.training.loop import SelfPlayers
from azero.training.samples import Samples
from azero.training.selfplay import Games


class SampleSource(SelfPlayers, Protocol):
    window: int  # the most positions that the replay should hold

    def order_cycle(self, cycle: int, net: Checkpoint) -> None:
        """Have `net` play that cycle. A run orders its first so, before the loop starts."""

    def held_out(self, games: Games) -> Samples:
        """Positions that the net has not been trained on, before it learns from `games`."""

    def numbers(self, games: Games) -> dict[str, float]:
        """For the charts."""

    def observe(self, games: Games, seconds: float) -> None:
        """The learner has taken so long over `games`."""

    def describe(self, cycle: int) -> str:
        """Lines for the terminal, as training starts with that cycle."""

    def conclude(self, learner: Learner) -> str:
        """Any lines for the terminal, as training ends."""
