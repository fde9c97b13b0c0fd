"""Every setting of a run, with its type and its range. The values are in `configs/`."""

import math
from dataclasses import asdict, dataclass, field, fields, is_dataclass
from functools import cached_property
from typing import Any

from azero.errors import InputError
from azero.games.catalog import make_game
from azero.games.game import Game
from azero.games.gomoku.rules import GOMOKU, Gomoku
from azero.nets.shape import LINES, RESNET, Shape, as_gomoku, kind_of
from azero.search.forest import FOR_A_CHEAP_NET, Settings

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


@dataclass
class SelfPlayConfig:
    games: int = _within(1, 100_000)
    sims: int = _within(1, 100_000)
    threat_nodes: int = _within(0, 100_000)
    opening_stones: int = _within(0, 484)
    opening_spread: float = _within(0.1, 1000)
    temperature: float = _within(0.001, 1000)
    final_temperature: float = _within(0.001, 1000)


@dataclass
class LearnerConfig:
    rate: float = _within(0, 1e30)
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
    opening_choices: int = _within(1, 256)
    decided_share: float = _within(0.01, 1)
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
        if self.net.kind not in (LINES, RESNET) and kind_of(self.net.kind) == self.net.kind:
            raise InputError(f"net.kind={self.net.kind}: use {LINES} or {RESNET}, or a FILE.py")
        if (self.minutes is None) == (self.iterations is None):
            raise InputError("give the run one budget: either minutes= or iterations=")
        if self.shape.kind == LINES:
            as_gomoku(self.rules)
        if self.job_bytes > MAX_JOB_BYTES:
            raise InputError(
                f"a worker's trees could need {self.job_bytes >> 30} GB, and the limit is "
                f"{MAX_JOB_BYTES >> 30}: lower selfplay.games or selfplay.sims"
            )

    @cached_property
    def rules(self) -> Game:
        """A user's file is read once, as the config is made, and its text goes to the workers."""
        sizes = asdict(self.game)
        kind = sizes.pop("kind")
        for key, value in sizes.items():
            if kind == GOMOKU and value is None:
                raise InputError(f"gomoku needs game.{key}")
            if kind != GOMOKU and value is not None:
                raise InputError(f"game.{key} is a setting of gomoku, not of {kind}: leave it out")
        return Gomoku(**sizes) if kind == GOMOKU else make_game(kind)

    @property
    def planes(self) -> int:
        """What the learner feeds the net. A line net reads only the stones."""
        return self.rules.planes(self.recipe.threat_planes and self.shape.kind != LINES)

    def recorded(self) -> dict[str, Any]:
        """As `run.json` has it."""
        return asdict(self) | {"game": self.rules.facts()}

    @property
    def shape(self) -> Shape:
        net = self.net
        threat_planes, kind = self.recipe.threat_planes, kind_of(net.kind)
        radius = net.radius if kind == LINES else 0
        return Shape(net.blocks, net.channels, threat_planes, kind, radius)

    def search(self, cheap: bool) -> Settings:
        """`cheap` says that the net answers at once."""
        recipe = self.recipe
        is_tuned = cheap and recipe.tuned_search
        tuned = FOR_A_CHEAP_NET if is_tuned else Settings()
        return tuned._replace(
            c=recipe.c,
            tactics=recipe.tactics,
            gumbel=recipe.search == "gumbel",
            gumbel_scale=recipe.gumbel_scale,
            noise=recipe.noise,
            threat_nodes=self.selfplay.threat_nodes if recipe.tactics else 0,
            softness=1.0,  # the targets are made from the priors, and would flatten every cycle
            lean=0.0,  # these two were only measured in play
            caution=0.0,
            transpositions=is_tuned and recipe.cache,
        )

    @property
    def games_per_lane(self) -> int:
        return self.selfplay.games * (self.device.games_factor or 1)

    @property
    def games_per_job(self) -> int:
        return self.games_per_lane * (self.device.lanes or 1)

    @property
    def job_bytes(self) -> int:
        game = self.rules
        a_move = _EDGE_BYTES * self.selfplay.sims + _TARGET_BYTES * game.max_plies
        return self.games_per_job * game.actions * a_move

    @property
    def plays_on_gpu(self) -> bool:
        """Whether self-play does. A line net plays on the cores, wherever it learns."""
        offered = self.ray.gpus if self.ray.address else self.device.name == "cuda"
        return offered and self.net.kind != LINES

    @property
    def batch(self) -> int:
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
