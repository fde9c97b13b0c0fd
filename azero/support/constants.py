"""Sets the constants of a Python file, as if their lines said so.

Whatever follows from one then changes too.
"""

import ast
from collections.abc import Iterator, Mapping

Value = bool | int | float | str


def constants_of(module: ast.Module) -> list[str]:
    """The names that its top level assigns to."""
    return list(dict.fromkeys(name for line in module.body for name in _assigned(line)))


def plain_constants_of(module: ast.Module) -> list[str]:
    """Those of them that are written as a number, a truth value or text."""
    plain = (line for line in module.body if _is_plain(getattr(line, "value", None)))
    return list(dict.fromkeys(name for line in plain for name in _assigned(line)))


def set_constants(module: ast.Module, values: Mapping[str, Value]) -> ast.Module:
    """Only the first line that assigns to a name changes. Names that it lacks are passed over."""
    left, body = dict(values), []
    for line in module.body:
        body.append(line)
        for name in [name for name in _assigned(line) if name in left]:
            setting = ast.parse(f"{name} = None").body[0]
            assert isinstance(setting, ast.Assign) and isinstance(line, ast.Assign | ast.AnnAssign)
            setting.value = ast.Constant(left.pop(name))
            for part in ast.walk(setting):
                ast.copy_location(part, line)
            if all(isinstance(target, ast.Name) for target in _targets(line)):
                line.value = setting.value
            else:  # as in HEIGHT, WIDTH = 6, 7
                body.append(setting)
    module.body = body
    return module


def _targets(line: ast.stmt) -> list[ast.expr]:
    if isinstance(line, ast.AnnAssign) and line.value:
        return [line.target]
    return line.targets if isinstance(line, ast.Assign) else []


def _assigned(line: ast.stmt) -> Iterator[str]:
    for target in _targets(line):
        for part in ast.walk(target):
            if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                yield part.id


def _is_plain(value: ast.expr | None) -> bool:
    if isinstance(value, ast.Tuple):
        return all(map(_is_plain, value.elts))
    return isinstance(value.operand if isinstance(value, ast.UnaryOp) else value, ast.Constant)
