"""Refuses a game that draws its own random numbers: in its rules, its start, or as its file loads.

A position is only a list of moves, so the same moves must lead to the same state in every process.
"""

import ast
import contextlib
import functools
import itertools
import os
import pickle
import random
import re
import subprocess
import sys
import time
import types

from azero.games.from_file.definition import USE_CHANCES, Definition
from azero.games.from_file.digests import digests_by_name, functions_of_rules
from azero.games.from_file.loading import define
from azero.games.game import BLACK
from azero.jit.loops import module_of
from azero.jit.reached import lines_that_draw
from azero.support.errors import InputError
from azero.support.user_code import UserCode, running

# Two processes can agree by luck, as on a coin or on the order of a small set. So a file that
# mentions such things is loaded in more of them.
_FEW_PROCESSES, _MANY_PROCESSES = 2, 12
_SIGNS_OF_LUCK = re.compile(r"\b(random|secrets|hash|set|frozenset|Set|SetComp)\b")
_TRIAL_PLIES, _REPLAYS = 60, 4
_CLOCK_SHIFT = 100_003  # seconds between the clocks of two of those processes


def check_rules_draw_nothing(module: types.ModuleType) -> None:
    """From their code, so that a draw in a rare position is found too.

    Rules that set a seed may be steady all the same, so they are left to `azero check`.
    """
    functions = functions_of_rules(module)
    if any("seed" in function.__code__.co_names for function in functions):
        return
    for function in functions:
        for line in lines_that_draw(function.__code__, function.__globals__):
            place = f"{function.__code__.co_filename}, line {line}, in {function.__name__}"
            raise InputError(f"{place}: this draws a random number. {USE_CHANCES}")


def check_replays_alike(code: UserCode, definition: Definition) -> None:
    """For an object, whose methods `check_rules_draw_nothing` cannot find."""
    if definition.is_array:
        return
    first = _trial(code, definition)
    if any(_trial(code, definition) != first for _ in range(_REPLAYS)):
        raise InputError(
            f"{code.path}: the same moves from start() gave two different games. Keep everything "
            f"that changes in the state, and draw no random numbers. {USE_CHANCES}"
        )


def _trial(code: UserCode, definition: Definition) -> list[bytes]:
    """What the rules say in the course of some moves, which are always chosen alike."""
    rng, said, player = random.Random(0), [], BLACK
    with contextlib.suppress(InputError), running(code):  # `azero check` reports a broken rule.
        state = definition.copy(definition.module.start())
        for _ in range(min(_TRIAL_PLIES, definition.max_plies)):
            said.append(definition.observe(state, player, definition.all_planes).tobytes())
            if definition.outcome(state, player) is not None:
                state, player = definition.copy(definition.module.start()), BLACK
            moves = sorted(definition.moves("legal_moves", state, player))
            said.append(repr(moves).encode())
            state, again = definition.play(state, rng.choice(moves), player)
            player = player if again else 1 - player
    return said


@functools.cache
def check_same_in_every_process(code: UserCode) -> None:
    """Each worker loads the file for itself, and so does each later command."""
    many = _SIGNS_OF_LUCK.search(ast.dump(ast.parse(code.source)))
    numbers = range(1, 1 + (_MANY_PROCESSES if many else _FEW_PROCESSES))
    loaded = filter(None, (_load_elsewhere(code, number) for number in numbers))
    for one, other in itertools.pairwise(loaded):
        for name in one:
            if one[name] != other.get(name):
                raise InputError(
                    f"{code.path}: {name} differs from one process to the next. Give random "
                    f"numbers a fixed seed, and sort what comes from a set. {USE_CHANCES}"
                )


def _load_elsewhere(code: UserCode, number: int) -> dict[str, object] | None:
    """None if the file needs something that only this process has, as it may in a notebook."""
    settings = {"PYTHONHASHSEED": str(number), "PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=pickle.dumps((code, number)),
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | settings,
    )
    return None if done.returncode else pickle.loads(done.stdout)


def _answer_the_parent() -> None:
    code, number = pickle.load(sys.stdin.buffer)
    real_time = time.time  # A seed may be the time of day.
    time.time = functools.wraps(real_time)(lambda: real_time() + number * _CLOCK_SHIFT)
    module = module_of(code)
    digests: dict[str, object] = {**digests_by_name(module)}
    definition = define(code, module)
    if definition.is_array:
        digests["start()"] = definition.start.shape, definition.start.tobytes()
    else:
        digests["the game"] = _trial(code, definition)
    sys.stdout.buffer.write(pickle.dumps(digests))


if __name__ == "__main__":
    _answer_the_parent()
