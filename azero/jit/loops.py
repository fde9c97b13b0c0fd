"""Makes an endless loop in a user's file an error that names its line.

Nothing can interrupt compiled code, not even Ctrl-C. So each loop counts its own rounds.
"""

import ast
from types import ModuleType

from azero.support.user_code import UserCode, run_code

MOST_ROUNDS = 1_000_000  # A search would be hopelessly slow long before this.
MESSAGE = f"this loop has not ended after {MOST_ROUNDS:,} rounds"


def module_of(code: UserCode) -> ModuleType:
    """The module of a file that may be compiled."""
    return run_code(code, _limit_loops)


def _limit_loops(module: ast.Module) -> ast.Module:
    """Only those inside functions. What the file does as it loads is plain Python."""
    if "COMPILE = False" in map(ast.unparse, module.body):
        return module
    limiter = _Limiter()
    for statement in module.body:
        if isinstance(statement, ast.FunctionDef):
            limiter.visit(statement)
    return module


class _Limiter(ast.NodeTransformer):
    def _limited(self, node: ast.While | ast.For) -> list[ast.stmt]:
        self.generic_visit(node)
        rounds = f"_rounds_at_{node.lineno}_{node.col_offset}"
        start, *count = ast.parse(
            f"{rounds} = 0\n"
            f"{rounds} += 1\n"
            f"if {rounds} > {MOST_ROUNDS}: raise RuntimeError({MESSAGE!r})"
        ).body
        for statement in (start, *count):
            for part in ast.walk(statement):
                ast.copy_location(part, node)
        node.body[:0] = count
        return [start, node]

    visit_While = visit_For = _limited
