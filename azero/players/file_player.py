"""A player in a user's Python file, which defines `move(position)`."""

from azero.games.game import Game
from azero.games.position import Position
from azero.players.guest import legal_answer
from azero.players.player import Player
from azero.players.spec import PlayerSpec
from azero.search.analysis import Analysis, Candidate, Limits
from azero.support.errors import InputError
from azero.support.user_code import run_code, running


class FilePlayer(Player):
    """What the file prints goes to standard error, where it cannot spoil a table or JSON."""

    def __init__(self, spec: PlayerSpec, game: Game) -> None:
        super().__init__(spec, game)
        assert spec.code, "`parse_player` has read the file"
        self._code = spec.code
        move = getattr(run_code(spec.code), "move", None)
        if not callable(move):
            raise InputError(
                f"{spec.who} is no player: add `def move(position)`. "
                "A game's file goes after --game"
            )
        self._move = move

    def _analyse(self, position: Position, limits: Limits) -> Analysis:
        try:
            with running(self._code):
                answer = self._move(position)
        except InputError as error:
            raise InputError(f"{error}, in the position {position}") from None
        move = legal_answer(self.spec, position, answer)
        return Analysis(position, move, moves=(Candidate(move, None, 0, None),), line=(move,))
