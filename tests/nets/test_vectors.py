"""`weigh_pair` has a form of its own for ARM, in portable code that any processor can test."""

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays

from azero.jit import vectors
from azero.jit.compiled import intrinsic
from azero.jit.vectors import INTS, LANES, store, weigh_pair


@intrinsic
def weigh_pair_as_on_arm(_, weights, start, inputs, index):
    def emit(context, builder, _, values):
        rows = vectors._pointer(context, builder, weights, values[:2], 2 * LANES)
        pair = vectors._pointer(context, builder, inputs, values[2:], 2)
        return vectors._weighed_apart(builder, *(builder.load(at, align=1) for at in (rows, pair)))

    return INTS(weights, numba.int64, inputs, numba.int64), emit


@pytest.fixture(scope="module", params=[weigh_pair, weigh_pair_as_on_arm], ids=["here", "arm"])
def weigh(request):
    operation = request.param
    return numba.njit(lambda weights, inputs, out: store(out, 0, operation(weights, 1, inputs, 1)))


@given(arrays(np.int16, 1 + 2 * LANES), arrays(np.int16, 3))
def test_a_pair_of_inputs_is_weighed_exactly(weigh, weights, inputs):
    out = np.zeros(LANES, np.int32)
    weigh(weights, inputs, out)
    expected = weights[1:].astype(np.int32).reshape(LANES, 2) @ inputs[1:].astype(np.int32)
    assert out.tolist() == expected.tolist()
