"""Calls, from compiled code, of a C function that is known only by its address."""

from typing import Any

from llvmlite import ir
from numba import types

from azero.jit.compiled import intrinsic


@intrinsic
def call_address(_: Any, address: Any, a: Any, b: Any, c: Any, d: Any, e: Any) -> Any:
    """The function takes five 64-bit integers or pointers, and returns one."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        kind = ir.FunctionType(ir.IntType(64), [ir.IntType(64)] * 5)
        return builder.call(builder.inttoptr(values[0], kind.as_pointer()), values[1:])

    return types.int64(*[types.int64] * 6), emit
