"""How far along a run is, by the clock or by its cycles. The schedules follow this."""

from azero.nets.checkpoint import Progress


class Budget:
    def __init__(self, minutes: float | None, cycles: int | None) -> None:
        """One of the two is None."""
        self.in_cycles = cycles is not None
        self.total = cycles or 60 * (minutes or 0)

    def used(self, progress: Progress) -> float:
        return progress.cycle if self.in_cycles else progress.seconds

    def share_done(self, progress: Progress) -> float:
        return self.used(progress) / self.total

    def spent(self, progress: Progress) -> bool:
        """A timed run ends with the cycle that ends nearest to its budget."""
        half_cycle = 0 if self.in_cycles else progress.seconds / max(1, progress.cycle) / 2
        return self.used(progress) + half_cycle >= self.total

    def reaches(self, cycle: int, progress: Progress) -> bool:
        """Whether the run may still get as far as `cycle`."""
        return not self.spent(progress) and (not self.in_cycles or cycle <= self.total)
