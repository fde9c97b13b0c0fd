"""Every setting of a run, with its type and its range. The values are in `configs/`.

A `Config` never changes. `composing.py` makes the one that the user asks for, `sizing.py` makes
from it the one that suits the machine, and `checks.py` refuses whatever could not run. The method
never sees a `Config`. It gets the pieces that `learning`, `self_play` and `crew` make.
"""

from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal

import pydantic
from pydantic import AfterValidator

from azero.games.catalog import configured_game
from azero.games.game import Game
from azero.games.gomoku.rules import GOMOKU
from azero.nets.kind import Kind
from azero.nets.loading import USUAL_KIND, built_in_kinds, input_planes, kind_name, kind_named
from azero.nets.shape import Shape
from azero.runs.workers.jobs import Crew
from azero.search.forest import FOR_A_CHEAP_NET, Settings
from azero.search.own.definition import Definition
from azero.support.errors import InputError
from azero.support.user_code import UserCode, is_python_file, read_code, with_neighbours
from azero.training.budget import Budget
from azero.training.openings import Openings
from azero.training.samples import blank_samples
from azero.training.selfplay import SelfPlay

if TYPE_CHECKING:
    from azero.training.learner import Learning

GAME_OPTIONS = "game.options"  # The keys below it are not among `all_keys`.
MAX_JOB_BYTES = 16 << 30
_EDGE_BYTES, _TARGET_BYTES = 7, 4  # for one move: in a tree, and in a policy target
_OWN_EDGE_BYTES = 23  # with a user's `score`


def _within(low: float, high: float) -> AfterValidator:
    def check(value: float) -> float:
        if not low <= value <= high:
            raise ValueError(f"out of range: use {low:,} to {high:,}")
        return value

    return AfterValidator(check)


def _check_option(value: object) -> object:
    if not isinstance(value, int | float | str):
        raise ValueError("use a number, true, false or text")
    return value


def _check_search(value: str) -> str:
    if not (value in ("gumbel", "puct") or is_python_file(value)):
        raise ValueError("use gumbel, puct or a FILE.py")
    return value


class Group(pydantic.BaseModel):
    """Settings whose keys have one prefix."""

    model_config = pydantic.ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class GameConfig(Group):
    width: int | None = None  # only gomoku has these four
    height: int | None = None
    connect: int | None = None
    rule: str | None = None
    kind: str = GOMOKU  # or another built-in game's name, `openspiel:NAME`, or a user's file
    options: dict[str, Annotated[Any, AfterValidator(_check_option)]] = {}  # the game names them


class NetConfig(Group):
    kind: str  # lines, resnet, or the path of a user's Python file
    blocks: int
    channels: int
    radius: int = 0  # only the line net has one: see `Shape`
    flat: bool = False  # and only the ResNet can be flat


class SelfPlayConfig(Group):
    games: Annotated[int, _within(1, 100_000)]
    sims: Annotated[int, _within(1, 100_000)]
    threat_nodes: Annotated[int, _within(0, 100_000)]
    opening_stones: Annotated[int, _within(0, 484)]
    opening_spread: Annotated[float, _within(0.1, 1000)]
    temperature: Annotated[float, _within(0.001, 1000)]
    final_temperature: Annotated[float, _within(0.001, 1000)]
    further_targets: bool


class LearnerConfig(Group):
    rate: Annotated[float, _within(0, 1e30)]
    decay_steps: Annotated[int, _within(1, 10**12)] | None
    batch: Annotated[int, _within(1, 65_536)]  # for two cores: `sizing.py` says how it is scaled
    reuse: Annotated[float, _within(0.01, 1000)]
    window: Annotated[int, _within(1, 100_000_000)]
    weight_decay: Annotated[float, _within(0, 10)]
    policy_weight: Annotated[float, _within(0, 1000)]
    value_weight: Annotated[float, _within(0, 1000)]


class RecipeConfig(Group):
    search: Annotated[str, AfterValidator(_check_search)]
    c: Annotated[float, _within(0, 1000)]
    gumbel_scale: Annotated[float, _within(0, 1000)]
    noise: Annotated[float, _within(0, 1)]
    tactics: bool
    threat_planes: bool
    value_blend: Annotated[float, _within(0, 1)]
    cache: bool
    tuned_search: bool
    int8: bool
    optimiser: Literal["muon", "adamw"]
    average: Annotated[float, _within(0, 0.99999)]


class DeviceConfig(Group):
    """`sizing.fit` fills in `auto` and each None."""

    name: Literal["auto", "cpu", "cuda"]
    workers: Annotated[int, _within(1, 1024)] | None
    lanes: Annotated[int, _within(1, 256)] | None
    games_factor: Annotated[int, _within(1, 1024)] | None
    batch_factor: Annotated[int, _within(1, 1024)] | None
    threads: Annotated[int, _within(1, 256)] | None


class MonitorConfig(Group):
    share: Annotated[float, _within(0, 0.9)]
    opponents: list[Annotated[int, _within(1, 100_000_000)]]


class RayConfig(Group):
    address: str | None
    gpus: bool


class Config(Group):
    run: str | None
    init: str | None
    data: str | None
    seed: Annotated[int, _within(0, 2**63 - 1)]
    minutes: Annotated[float, _within(1e-6, 1e7)] | None
    iterations: Annotated[int, _within(1, 10**9)] | None
    game: GameConfig
    net: NetConfig
    selfplay: SelfPlayConfig
    learner: LearnerConfig
    recipe: RecipeConfig
    device: DeviceConfig
    monitor: MonitorConfig
    ray: RayConfig
    # The keys that the user has set, now or earlier in the run. azero leaves their sizes alone.
    typed: frozenset[str] = pydantic.Field(frozenset(), exclude=True)

    @pydantic.model_validator(mode="after")
    def _check_together(self) -> "Config":
        if not is_python_file(self.net.kind) and self.net.kind not in built_in_kinds():
            kinds = " or ".join(built_in_kinds())
            raise InputError(f"net.kind={self.net.kind}: use {kinds}, or a FILE.py")
        if (self.minutes is None) == (self.iterations is None):
            raise InputError("give the run one budget: either minutes= or iterations=")
        _ = self.shape  # which checks its own sizes, and that its kind can play the game
        _ = self.own_search
        if self.ray.gpus and not self.ray.address:
            raise InputError("ray.gpus=true needs a cluster: add ray.address=HOST:PORT")
        if self.data and self.ray.address:
            raise InputError("data= needs no self-play, and so no cluster: leave out ray.address")
        if self.job_bytes > MAX_JOB_BYTES:
            raise InputError(
                f"a worker's trees could need {self.job_bytes >> 30} GB, and the limit is "
                f"{MAX_JOB_BYTES >> 30}: lower selfplay.games or selfplay.sims"
            )
        return self

    @cached_property
    def rules(self) -> Game:
        """A user's file is read once, as the config is made, and its text goes to the workers."""
        return configured_game(**self.game.model_dump())

    @cached_property
    def own_search(self) -> UserCode | None:
        """The file of `recipe.search`, which is also read only once."""
        if not is_python_file(path := self.recipe.search):
            return None
        if not Definition(code := with_neighbours(read_code(path))).score:
            raise InputError(f"{path} has no score, and self-play plays no playouts: add one")
        return code

    @property
    def planes(self) -> int:
        return input_planes(self.shape, self.rules)

    def recorded(self) -> dict[str, Any]:
        """As `run.json` has it."""
        return self.model_dump() | {"game": self.rules.facts()}

    @property
    def kind(self) -> Kind:
        return kind_named(kind_name(self.net.kind))

    @property
    def shape(self) -> Shape:
        net, threat_planes = self.net, self.recipe.threat_planes
        kind, flat = kind_name(net.kind), net.flat and net.kind == USUAL_KIND
        shape = Shape(net.blocks, net.channels, threat_planes, kind, net.radius, flat=flat)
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
            rules=self.own_search,
        )

    def crew(self) -> Crew:
        device, workers, lanes = self.workers_device, self.device.workers, self.device.lanes or 1
        return Crew(self.self_play(), self.shape, device, workers, lanes, self.ray.address)

    def _search(self) -> Settings:
        recipe = self.recipe
        is_tuned = self.kind.runs_in_search and recipe.tuned_search
        tuned = FOR_A_CHEAP_NET if is_tuned else Settings()
        is_open = "recipe.c" not in self.typed
        own_c = Definition(self.own_search).c if self.own_search and is_open else None
        return tuned._replace(
            selection=tuned.selection._replace(c=recipe.c if own_c is None else own_c),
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
        edge_bytes = _OWN_EDGE_BYTES if is_python_file(self.recipe.search) else _EDGE_BYTES
        a_move = edge_bytes * self.selfplay.sims + _TARGET_BYTES * game.max_plies
        return self.games_per_job * game.actions * a_move

    @property
    def workers_device(self) -> str:
        return ("cuda" if self.ray.gpus else "cpu") if self.ray.address else self.device.name

    @property
    def plays_on_gpu(self) -> bool:
        """Whether self-play does. A line net plays on the cores, wherever it learns."""
        return self.workers_device == "cuda" and not self.kind.runs_in_search

    @property
    def batch(self) -> int:
        """The positions in a step. If `batch_follows_games`, it is only their limit."""
        return self.learner.batch * (self.device.batch_factor or 1)

    @property
    def batch_follows_games(self) -> bool:
        """If so, the batch starts at `learner.batch`, and `pacing.py` lets it grow."""
        is_fixed = self.data or self.typed & {"learner.batch", "device.batch_factor"}
        return self.device.name == "cuda" and not is_fixed


def schema(group: Any = Config) -> dict[str, Any]:
    """Every key, with its default or else OmegaConf's mark for a missing value."""
    found: dict[str, Any] = {}
    for name, field in group.model_fields.items():
        if field.annotation in Group.__subclasses__():
            found[name] = schema(field.annotation)
        elif not field.exclude:
            found[name] = "???" if field.is_required() else field.default
    return found


def all_keys() -> list[str]:
    return list(flatten(schema()))


def flatten(settings: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under the keys that a user types, such as `game.width`."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        flat |= (
            flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat
