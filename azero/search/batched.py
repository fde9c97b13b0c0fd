"""The evaluator for a net that is called from Python, on a batch of planes at a time.

Its cache remembers what the net said, and serves that for any mirror image with the same hash.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.board import HASHED_SYMMETRIES, Snapshots, identify, observe
from azero.games.game import Game
from azero.games.snapshots import encode
from azero.jit.compiled import Struct, call_python, compiled, implements
from azero.search.evaluator import RESULTS, Evaluator, Outputs, enqueue, evaluate

# From planes [batch, height, width, planes] to outputs [batch, actions + 3].
BatchNet = Callable[[NDArray[np.uint8]], Outputs]

_KEY_BYTES = 8
_FEW_SLOTS = 1 << 18  # enough for a tiny board, where clearing more would take longer than a search


class Cache(NamedTuple):
    """A hash table in which a new entry overwrites whatever had its slot."""

    keys: NDArray[np.int64]  # [slots]; 0 marks a free one
    outputs: NDArray[np.float32]  # [slots, actions + 3], with the moves in the key's orientation
    images: NDArray[np.int16]  # [8, actions]: where each symmetry sends a move
    codes: NDArray[np.int64]  # for `identify`
    hashes: NDArray[np.int64]  # [8]: scratch


def new_cache(game: Game, max_bytes: int) -> Cache:
    slots = max_bytes // (4 * (game.actions + RESULTS) + _KEY_BYTES)
    slots = min(slots, max(_FEW_SLOTS, 4**game.cells))
    return Cache(
        np.zeros(slots, np.int64),
        np.empty((slots, game.actions + RESULTS), np.float32),
        np.resize(game.symmetries().moves, (HASHED_SYMMETRIES, game.actions)),
        game.backend.hash_codes(),
        np.zeros(HASHED_SYMMETRIES, np.int64),
    )


@compiled
def recall(cache: Cache, key: int, symmetry: int, out: NDArray[np.float32]) -> bool:
    """Copy the net's outputs into `out` [actions + 3], if they are here."""
    if len(cache.keys) == 0 or cache.keys[key % len(cache.keys)] != key:
        return False
    stored, image = cache.outputs[key % len(cache.keys)], cache.images[symmetry]
    for index in range(len(out)):
        out[index] = stored[image[index] if index < len(image) else index]
    return True


@compiled
def remember(cache: Cache, key: int, symmetry: int, outputs: NDArray[np.float32]) -> None:
    if len(cache.keys) == 0:
        return
    cache.keys[key % len(cache.keys)] = key
    stored, image = cache.outputs[key % len(cache.keys)], cache.images[symmetry]
    for index in range(len(outputs)):
        stored[image[index] if index < len(image) else index] = outputs[index]


class Queue(NamedTuple):
    evaluations: NDArray[np.int64]  # [1]
    size: NDArray[np.int64]  # [1]
    planes: NDArray[np.uint8]  # [batch, cells, planes]
    identities: NDArray[np.int64]  # [batch + 1, 2]: each position's key and symmetry in the cache
    cache: Cache
    ask_at_once: int  # the `id` of a function that answers for one position, or 0 to queue them


class BatchedEvaluator(Evaluator):
    def __init__(self, game: Game, net: BatchNet, planes: int, batch: int) -> None:
        """With a `batch` of 0 it calls the net for each leaf at once, as the tuned search needs."""
        super().__init__(game)
        self.net, self.planes, self.batch = net, planes, batch
        self._ask = self._answer_one  # Contexts hold its `id`, so it must stay alive.

    def _answer_one(self, planes: bytes, count: int) -> tuple[int, bytes]:
        sizes = (count, self.game.height, self.game.width, self.planes)
        return 0, self.net(np.frombuffer(planes, np.uint8).reshape(sizes).copy()).tobytes()

    def judge(self, snapshots: Snapshots) -> Outputs:
        return self.net(encode(self.game, snapshots, self.planes)[0])

    def new_context(self, batch: int, cache_bytes: int) -> Queue:
        return Queue(
            np.zeros(1, np.int64),
            np.zeros(1, np.int64),
            np.zeros((max(1, batch), self.game.cells, self.planes), np.uint8),
            np.zeros((batch + 1, 2), np.int64),
            new_cache(self.game, cache_bytes),
            0 if self.batch else id(self._ask),
        )

    def answer(self, context: Queue) -> Outputs:
        size = context.size[0]
        if size == 0:
            return super().answer(context)
        outputs = self.net(
            context.planes[:size].reshape(size, self.game.height, self.game.width, -1)
        )
        self.accept(context, outputs)
        return outputs

    def accept(self, context: Queue, outputs: Outputs) -> None:
        """Remember the outputs for the queued positions, and empty the queue."""
        _remember_all(context.cache, context.identities, outputs)
        context.evaluations[0] += len(outputs)
        context.size[0] = 0

    def forget(self, context: Queue) -> None:
        context.cache.keys[:] = 0
        context.size[0] = 0


@implements(evaluate, Queue)
def _from_the_cache(context: Queue, board: Struct, outputs: Outputs) -> bool:
    if context.ask_at_once:
        planes = context.planes[0]
        observe(board, planes)
        call_python(context.ask_at_once, planes.ctypes.data, planes.size, outputs.ctypes.data, (1,))
        context.evaluations[0] += 1
        return True
    key, symmetry = identify(board, context.cache.codes, context.cache.hashes)
    context.identities[context.size[0], 0], context.identities[context.size[0], 1] = key, symmetry
    return recall(context.cache, key, symmetry, outputs)


@implements(enqueue, Queue)
def _join_the_batch(context: Queue, board: Struct) -> None:
    observe(board, context.planes[context.size[0]])
    context.size[0] += 1


@compiled
def _remember_all(cache: Cache, identities: NDArray[np.int64], outputs: Outputs) -> None:
    for row in range(len(outputs)):
        remember(cache, identities[row, 0], identities[row, 1], outputs[row])
