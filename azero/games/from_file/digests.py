"""Digests of what a game's file computes, which change if its rules could have.

A file may take its constants from anywhere, such as another file. So its text is not enough: the
values that its functions read are followed too.
"""

import ast
import contextlib
import types

from azero.jit.reached import Reached, digest_of, names_in
from azero.support.constants import constants_of, set_constants
from azero.support.user_code import UserCode

RULES = ("legal_moves", "play", "outcome", "observe", "threat_planes")
_FOR_PEOPLE = ("draw", "board", "stone_labels", "winning_cells", "display", "__str__", "__repr__")
_SETTINGS = ("MOVES", "EXTRA_TURNS")


def digest_of_rules(code: UserCode, module: types.ModuleType) -> str:
    """Comments, docstrings, layout and the functions that the rules never call leave it alone."""
    reached = Reached(module, _rules_of(module))
    if reached.is_ordinary:
        return digest_of_text(code)
    own = {each.__name__ for each in reached.functions if each.__globals__ is vars(module)}
    texts = []
    for function in ast.parse(code.source).body:
        if isinstance(function, ast.FunctionDef) and function.name in own:
            body = function.body[bool(ast.get_docstring(function, clean=False)) :]
            arguments = ", ".join(argument.arg for argument in function.args.args)
            texts.append("\n".join([f"{function.name}({arguments})", *map(ast.unparse, body)]))
    return digest_of([*(text.encode() for text in sorted(texts)), *reached.values])


def digest_of_text(code: UserCode) -> str:
    """For ordinary Python, whose calls cannot be followed: of the whole file and its neighbours.

    Comments, docstrings, layout and the functions that draw a position leave it alone.
    """
    trees = [set_constants(ast.parse(code.source), dict(code.options))]
    arguments = [each for each in code.options if each[0] not in constants_of(trees[0])]
    for neighbour in sorted(code.neighbours):
        with contextlib.suppress(SyntaxError, ValueError):  # Then it is never imported.
            trees.append(ast.parse(neighbour.source))
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = list(filter(_may_matter, node.body))
    return digest_of([*(ast.unparse(tree).encode() for tree in trees), repr(arguments).encode()])


def _may_matter(line: ast.stmt) -> bool:
    if isinstance(line, ast.FunctionDef):
        return line.name not in _FOR_PEOPLE or _is_decorated(line)
    is_docstring = isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)
    return not (is_docstring or ast.unparse(line).startswith("COMPILE = "))


def _is_decorated(function: ast.FunctionDef) -> bool:
    """As a property called `board` is, which the rules may well read."""
    return any(ast.unparse(each) != "staticmethod" for each in function.decorator_list)


def _rules_of(module: types.ModuleType) -> tuple[str, ...]:
    return (*RULES, "chances") if callable(getattr(module, "chances", None)) else RULES


def digest_of_compiled(code: UserCode, module: types.ModuleType, *others: bytes) -> str:
    """Of all that Numba builds into the compiled file, with `others`."""
    return Reached(module, (*_rules_of(module), "tactics")).digest(code.source, *others)


def functions_of_rules(module: types.ModuleType) -> list[types.FunctionType]:
    """The rules, and every function of the user's that they may call."""
    return Reached(module, _rules_of(module)).functions


def digests_by_name(module: types.ModuleType) -> dict[str, str]:
    """Of each part of a game. The constants come first, since the others follow from them."""
    module_names = vars(module)
    functions = Reached(module, (*_rules_of(module), "tactics")).functions
    read = {name for each in functions for name in names_in(each.__code__)} & module_names.keys()
    names = [*sorted(read, key=lambda name: (callable(module_names[name]), name)), *_SETTINGS]
    return {name: digest_of(Reached(module, [name]).values) for name in (*names, *RULES)}
