"""Makes an endless loop in a game's file an error that names its line.

Nothing can interrupt compiled code, not even Ctrl-C. So each loop counts its own rounds.
"""

import ast

MOST_ROUNDS = 1_000_000  # A search would be hopelessly slow long before this.
MESSAGE = f"this loop has not ended after {MOST_ROUNDS:,} rounds"


def limit_loops(module: ast.Module) -> ast.Module:
    """Only those inside functions. What the file does as it loads is plain Python."""
    limiter = _Limiter()
    for statement in module.body:
        if isinstance(statement, ast.FunctionDef):
            limiter.visit(statement)
    return module


class _Limiter(ast.NodeTransformer):
    def visit_While(self, node: ast.While) -> list[ast.stmt]:
        return self._limited(node)

    def visit_For(self, node: ast.For) -> list[ast.stmt]:
        return self._limited(node)

    def _limited(self, loop: ast.While | ast.For) -> list[ast.stmt]:
        self.generic_visit(loop)
        rounds = f"_rounds_at_{loop.lineno}_{loop.col_offset}"
        start, *count = ast.parse(
            f"{rounds} = 0\n"
            f"{rounds} += 1\n"
            f"if {rounds} > {MOST_ROUNDS}: raise RuntimeError({MESSAGE!r})"
        ).body
        for statement in (start, *count):
            for node in ast.walk(statement):
                ast.copy_location(node, loop)
        loop.body[:0] = count
        return [start, loop]
