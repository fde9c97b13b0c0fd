"""Every setting of a run, with its type and its range. The values are in `configs/`.

The method never sees a `Config`. It gets the pieces that `learning` and `self_play` make.
"""

import math
from dataclasses import asdict, dataclass, field, fields, is_dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from azero.games.catalog import configured_game
from azero.games.game import Game
from azero.games.gomoku.rules import GOMOKU
from azero.nets.kind import Kind
from azero.nets.loading import built_in_kinds, input_planes, kind_name, kind_named
from azero.nets.shape import Shape
from azero.search.forest import FOR_A_CHEAP_NET, Settings
from azero.support.errors import InputError
from azero.support.user_code import is_python_file
from azero.training.budget import Budget
from azero.training.openings import Openings
from azero.training.samples import blank_samples
from azero.training.selfplay import SelfPlay

if TYPE_CHECKING:
    from azero.training.learner import Learning

MAX_JOB_BYTES = 16 << 30
_EDGE_BYTES, _TARGET_BYTES = 7, 4  # for one move: in a tree, and in a policy target


def _within(low: float, high: float = math.inf) -> Any:
    return field(metadata={"range": (low, high)})


def _one_of(*choices: str) -> Any:
    return field(metadata={"choices": choices})


@dataclass
class GameConfig:
    width: int | None = None  # only gomoku has these four
    height: int | None = None
    connect: int | None = None
    rule: str | None = None
    kind: str = GOMOKU  # or another built-in game's name, or the path of a user's Python file


@dataclass
class NetConfig:
    kind: str  # lines, resnet, or the path of a user's Python file
    blocks: int
    channels: int
    radius: int = 0  # only the line net has one: see `Shape`


@dataclass(kw_only=True)
class SelfPlayConfig:
    games: int = _within(1, 100_000)
    sims: int = _within(1, 100_000)
    threat_nodes: int = _within(0, 100_000)
    opening_stones: int = _within(0, 484)
    opening_spread: float = _within(0.1, 1000)
    temperature: float = _within(0.001, 1000)
    final_temperature: float = _within(0.001, 1000)
    further_targets: bool


@dataclass
class LearnerConfig:
    rate: float = _within(0, 1e30)
    decay_steps: int | None = _within(1, 10**12)
    batch: int = _within(1, 65_536)
    reuse: float = _within(0.01, 1000)
    window: int = _within(1, 100_000_000)
    weight_decay: float = _within(0, 10)
    policy_weight: float = _within(0, 1000)
    value_weight: float = _within(0, 1000)


@dataclass(kw_only=True)
class RecipeConfig:
    search: str = _one_of("gumbel", "puct")
    c: float = _within(0, 1000)
    gumbel_scale: float = _within(0, 1000)
    noise: float = _within(0, 1)
    tactics: bool
    threat_planes: bool
    value_blend: float = _within(0, 1)
    cache: bool
    tuned_search: bool
    int8: bool
    optimiser: str = _one_of("muon", "adamw")
    average: float = _within(0, 0.99999)


@dataclass
class DeviceConfig:
    name: str = _one_of("auto", "cpu", "cuda")
    workers: int | None = _within(1, 1024)
    lanes: int | None = _within(1, 256)
    games_factor: int | None = _within(1, 1024)
    batch_factor: int | None = _within(1, 1024)
    threads: int | None = _within(1, 256)


@dataclass
class MonitorConfig:
    share: float = _within(0, 0.9)
    opponents: list[int] = _within(1, 100_000_000)  # noqa: RUF009 - a field, not a default


@dataclass
class RayConfig:
    address: str | None
    gpus: bool


@dataclass(kw_only=True)
class Config:
    run: str | None
    init: str | None
    data: str | None
    seed: int = _within(0, 2**63 - 1)
    minutes: float | None = _within(1e-6, 1e7)
    iterations: int | None = _within(1, 10**9)
    game: GameConfig
    net: NetConfig
    selfplay: SelfPlayConfig
    learner: LearnerConfig
    recipe: RecipeConfig
    device: DeviceConfig
    monitor: MonitorConfig
    ray: RayConfig

    def __post_init__(self) -> None:
        _check_ranges(self)
        if not is_python_file(self.net.kind) and self.net.kind not in built_in_kinds():
            kinds = " or ".join(built_in_kinds())
            raise InputError(f"net.kind={self.net.kind}: use {kinds}, or a FILE.py")
        if (self.minutes is None) == (self.iterations is None):
            raise InputError("give the run one budget: either minutes= or iterations=")
        self.kind.check_game(self.rules)
        _ = self.shape  # which checks its own sizes
        if self.ray.gpus and not self.ray.address:
            raise InputError("ray.gpus=true needs a cluster: add ray.address=HOST:PORT")
        if self.data and self.ray.address:
            raise InputError("data= needs no self-play, and so no cluster: leave out ray.address")
        if self.job_bytes > MAX_JOB_BYTES:
            raise InputError(
                f"a worker's trees could need {self.job_bytes >> 30} GB, and the limit is "
                f"{MAX_JOB_BYTES >> 30}: lower selfplay.games or selfplay.sims"
            )

    @cached_property
    def rules(self) -> Game:
        """A user's file is read once, as the config is made, and its text goes to the workers."""
        return configured_game(**asdict(self.game))

    @property
    def planes(self) -> int:
        return input_planes(self.shape, self.rules)

    def recorded(self) -> dict[str, Any]:
        """As `run.json` has it."""
        return asdict(self) | {"game": self.rules.facts()}

    @property
    def kind(self) -> Kind:
        return kind_named(kind_name(self.net.kind))

    @property
    def shape(self) -> Shape:
        net, threat_planes = self.net, self.recipe.threat_planes
        shape = Shape(net.blocks, net.channels, threat_planes, kind_name(net.kind), net.radius)
        return self.kind.fitted(shape, self.rules)

    @property
    def budget(self) -> Budget:
        return Budget(self.minutes, self.iterations)

    def learning(self) -> "Learning":
        from azero.training.learner import Learning  # slow to import, with torch

        learner = self.learner
        return Learning(
            game=self.rules,
            shape=self.shape,
            device=self.device.name,
            threads=self.device.threads or 1,
            seed=self.seed,
            rate=learner.rate,
            decay_steps=learner.decay_steps,
            weight_decay=learner.weight_decay,
            target_weights={"policy": learner.policy_weight, "wdl": learner.value_weight},
            muon=self.recipe.optimiser == "muon",
            average=self.recipe.average,
        )

    def self_play(self) -> SelfPlay:
        selfplay, recipe = self.selfplay, self.recipe
        return SelfPlay(
            game=self.rules,
            games=self.games_per_thread,
            sims=selfplay.sims,
            search=self._search(),
            cache=recipe.cache,
            openings=Openings(selfplay.opening_stones, selfplay.opening_spread),
            temperature=selfplay.temperature,
            final_temperature=selfplay.final_temperature,
            value_blend=recipe.value_blend,
        )

    def _search(self) -> Settings:
        recipe = self.recipe
        is_tuned = self.kind.runs_in_search and recipe.tuned_search
        tuned = FOR_A_CHEAP_NET if is_tuned else Settings()
        return tuned._replace(
            selection=tuned.selection._replace(c=recipe.c),
            tactics=recipe.tactics,
            gumbel=recipe.search == "gumbel",
            gumbel_scale=recipe.gumbel_scale,
            noise=recipe.noise,
            threat_nodes=self.selfplay.threat_nodes if recipe.tactics else 0,
            policy_temperature=1.0,  # Softer priors would flatten the targets in every cycle.
            best_child_weight=0.0,  # these two were only measured in play
            lcb_factor=0.0,
            transpositions=is_tuned and recipe.cache,
        )

    @property
    def games_per_thread(self) -> int:
        return self.selfplay.games * (self.device.games_factor or 1)

    @property
    def games_per_job(self) -> int:
        return self.games_per_thread * (self.device.lanes or 1)

    @property
    def position_bytes(self) -> int:
        """In the replay."""
        stones, targets = blank_samples(self.rules, 1, self.selfplay.further_targets)
        return stones.nbytes + sum(target.nbytes for target in targets.values())

    @property
    def job_bytes(self) -> int:
        game = self.rules
        a_move = _EDGE_BYTES * self.selfplay.sims + _TARGET_BYTES * game.max_plies
        return self.games_per_job * game.actions * a_move

    @property
    def plays_on_gpu(self) -> bool:
        """Whether self-play does. A line net plays on the cores, wherever it learns."""
        offered = self.ray.gpus if self.ray.address else self.device.name == "cuda"
        return offered and not self.kind.runs_in_search

    @property
    def batch(self) -> int:
        """A GPU's may be smaller: see `sizing.batch_follows_games`."""
        return self.learner.batch * (self.device.batch_factor or 1)


def all_keys(group: Any = Config, prefix: str = "") -> list[str]:
    keys = []
    for item in fields(group):
        key = prefix + item.name
        keys += all_keys(item.type, f"{key}.") if is_dataclass(item.type) else [key]
    return keys


def flatten(settings: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under the keys that a user types, such as `game.width`."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        flat |= (
            flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat


def _check_ranges(group: Any, prefix: str = "") -> None:
    for item in fields(group):
        key, value = prefix + item.name, getattr(group, item.name)
        if is_dataclass(value):
            _check_ranges(value, f"{key}.")
        elif "choices" in item.metadata and value not in item.metadata["choices"]:
            raise InputError(f"{key}={value}: use {' or '.join(item.metadata['choices'])}")
        elif "range" in item.metadata and value is not None:
            low, high = item.metadata["range"]
            if not all(
                low <= one <= high for one in (value if isinstance(value, list) else [value])
            ):
                raise InputError(f"{key}={value} is out of range: use {low:,} to {high:,}")
