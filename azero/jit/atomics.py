"""Counters, locks and fences, for compiled threads that share a struct."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from azero.jit.compiled import intrinsic


def _address(context: Any, builder: Any, kind: Any, struct: Any, field: str) -> Any:
    element = context.get_data_type(kind.typeof(field))
    return cgutils.get_record_member(builder, struct, kind.offset(field), element)


@intrinsic
def add_to(_: Any, struct: Any, field: Any, amount: Any) -> Any:
    """`add_to(node, "visits", 1)` adds to an integer field, and returns what it held before."""
    if not isinstance(field, types.StringLiteral):
        return None
    integer = struct.typeof(field.literal_value)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address = _address(context, builder, struct, values[0], field.literal_value)
        return builder.atomic_rmw("add", address, values[2], "acq_rel")

    return integer(struct, field, integer), emit


@intrinsic
def lock(_: Any, struct: Any) -> Any:
    """Take the struct's int32 field `lock`. Waiting spins, so hold it only for microseconds."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        address = _address(context, builder, struct, values[0], "lock")
        attempt, taken = (builder.append_basic_block(name) for name in ("attempt", "taken"))
        builder.branch(attempt)
        builder.position_at_end(attempt)
        held = builder.atomic_rmw("xchg", address, ir.IntType(32)(1), "acquire")
        builder.cbranch(cgutils.is_not_null(builder, held), attempt, taken)
        builder.position_at_end(taken)

    return types.void(struct), emit


@intrinsic
def unlock(_: Any, struct: Any) -> Any:
    """Whoever takes the lock next sees everything that was written before this."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        address = _address(context, builder, struct, values[0], "lock")
        builder.store_atomic(ir.IntType(32)(0), address, "release", 4)

    return types.void(struct), emit


@intrinsic
def release_fence(_: Any) -> Any:
    """Put this between filling in a struct and storing the index by which other threads find it.

    ARM may otherwise let them see the index first. On x86 neither fence costs an instruction.
    """
    return types.void(), lambda context, builder, *_: _fence(builder, "release")


@intrinsic
def acquire_fence(_: Any) -> Any:
    """Put this between loading such an index, without the lock, and reading the struct."""
    return types.void(), lambda context, builder, *_: _fence(builder, "acquire")


def _fence(builder: Any, ordering: str) -> None:
    builder.fence(ordering)
