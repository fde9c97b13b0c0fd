"""What `azero eval` does in each of its modes, and what it prints."""

import argparse
import contextlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from azero.arena import report
from azero.arena.ladder import LADDER_GAMES, climb_ladder
from azero.arena.match import USUAL_GAMES, Arena, Pairing
from azero.arena.results import MatchResult
from azero.arena.shelf import Shelf
from azero.cli.eval_balance import show_balance
from azero.cli.eval_output import Output
from azero.cli.saving import destination
from azero.formats.openings import read_openings
from azero.games.position import Position
from azero.nets.finding import folder_kind
from azero.players.built_in import choose_game
from azero.players.spec import PlayerSpec, parse_player
from azero.support.errors import InputError, notify
from azero.support.text import printable

if TYPE_CHECKING:  # SciPy and Matplotlib take a second to load, so only their users import them
    from azero.arena.curves import Stage

DEFAULT_GAMES = {"match": USUAL_GAMES, "sprt": 2000, "ladder": LADDER_GAMES}
VERDICTS = {
    "stronger": "{player} is stronger than {opponent}",
    "weaker": "{player} is weaker than {opponent}",
    "even": "{player} and {opponent} are less than {elo:g} Elo apart",
    "undecided": "{player} against {opponent} is undecided",
}
NO_SCORE = (
    "A match that stops once it looks clear overstates the difference, so it gives no score. "
    "To measure one, leave out --sprt."
)
OPENER = (
    "Against {opponent}, whoever opened scored {opener_score:.2f} "
    "({opener_score_low:.2f} to {opener_score_high:.2f})."
)


def evaluate(args: argparse.Namespace) -> None:
    if args.plot:
        from azero.arena.plots import check_plot_path

        check_plot_path(args.plot, args.overwrite)
    output = Output(args)
    with contextlib.closing(Shelf()) as shelf:
        matches = (show_balance if args.balance else _compare)(args, shelf, output)
    for match in matches:
        for note in report.forfeit_notes(match):
            notify(printable(note))
    if output.error:
        raise output.error


def _compare(args: argparse.Namespace, shelf: Shelf, output: Output) -> list[MatchResult]:
    """Returns all the matches that it has played."""
    player, opponents = parse_player(args.player), [parse_player(text) for text in args.vs]
    mode = _choose_mode(args, player)
    anchors = [shelf.keep(parse_player(args.anchor))] if args.anchor else []
    stages: list[Stage] = []
    if mode in ("run", "sweep"):
        from azero.arena import curves

        stages = curves.stages_of(player, shelf, args.game)
        players = curves.by_training(stages)
    else:
        player, *opponents = players = [shelf.keep(spec) for spec in (player, *opponents)]
    game = choose_game([*players, *anchors], args.game, args.rule)
    anchor = anchors[0] if anchors else report.usual_anchor(game)
    saved = destination(args, game) if args.save else None
    as_written = game.with_rows(args.rows == "bottom")
    listed = read_openings(args.openings, as_written) if args.openings else []
    openings = [Position(game, opening.moves) for opening in listed]
    games = args.games
    if games is None:
        games = (
            2 * len(openings)
            if openings and mode == "match"
            else DEFAULT_GAMES.get(mode, report.RATING_GAMES)
        )

    with Arena(game, openings, args.workers, progress=True, swap2=args.swap2) as arena:
        for spec in players:
            arena.admit(spec)
        if games > 0 and games % 2:
            notify(f"playing {games + 1} games a match, so that each opening has both colours")
        session = _Session(args, arena, games, output)
        if mode == "ladder":
            session.ladder(player)
        elif mode == "ratings":
            session.ratings(players, anchor)
        elif stages:
            session.training(stages, players, anchor, pooled=mode == "sweep")
        else:
            session.matches(player, opponents)
    if saved:
        saved.write_records([game for match in arena.matches for game in report.records(match)])
    return arena.matches


def _choose_mode(args: argparse.Namespace, player: PlayerSpec) -> str:
    kind = folder_kind(player.who) if player.kind == "net" else None
    if args.sprt and not args.vs:
        raise InputError("--sprt compares two players: name the other with --vs")
    if kind == "sweep":
        if args.vs:
            raise InputError(
                f"{printable(player.who)} is a sweep: name one of its runs, "
                "or rate them all with --anchor in place of --vs"
            )
        return "sweep"
    if args.ratings:
        return "run" if kind == "run" and not args.vs else "ratings"
    if args.anchor:
        raise InputError("--anchor sets the zero of ratings: add --ratings, or use --vs")
    return "sprt" if args.sprt else "match" if args.vs else "ladder"


class _Session:
    def __init__(self, args: argparse.Namespace, arena: Arena, games: int, output: Output) -> None:
        self.args, self.arena, self.games, self.seed = args, arena, games, args.seed
        self.output = output

    def matches(self, player: PlayerSpec, opponents: Sequence[PlayerSpec]) -> None:
        pairings = [Pairing(player, opponent, self.seed) for opponent in opponents]
        margin, rows, notes = self.args.sprt, [], []
        if margin:
            for pairing in pairings:
                match, verdict = self.arena.play_until_decided(pairing, self.games, margin)
                rows.append(report.match_row(self.arena, match) | {"verdict": verdict})
                finding = VERDICTS[verdict].format(elo=margin, **rows[-1])
                notes.append(f"After {match.games} games, {finding}.")
        else:
            played = self.arena.play_all(pairings, self.games)
            rows = [report.match_row(self.arena, match) for match in played]
        if self.arena.swap2:
            for row, match in zip(rows, self.arena.matches, strict=True):
                row.update(report.opener_facts(match))
        if margin:
            rows = [report.without_estimates(row) for row in rows]
            notes.append(NO_SCORE)
        elif self.arena.swap2:
            notes += [OPENER.format(**row) for row in rows]
        columns = report.SPRT_COLUMNS if margin else report.MATCH_COLUMNS
        traits = report.traits_of(self.arena, map(str, [player, *opponents]))
        self.output.show_matches(f"{player} on {self.arena.game}", rows, columns, traits)
        for row in rows:
            if 2 * row["distinct_games"] < row["games"] and not self.arena.game.has_chance:
                notify(
                    f"only {row['distinct_games']} of the {row['games']} games against "
                    f"{printable(row['opponent'])} differ, and a repeat counts for nothing: "
                    "use more openings"
                )
        self.output.say(*notes)
        self.output.draw(lambda plots: plots.results_plot(self.arena.matches, str(player)))

    def ladder(self, player: PlayerSpec) -> None:
        climbs = []
        for climb in climb_ladder(self.arena, player, self.games, self.seed):
            climbs.append(climb)
            title = f"{player} on {self.arena.game}"
            if climb.sims is not None:
                title += f": {climb.label}"
            rows, traits = (
                report.climb_rows(self.arena, climb),
                report.ladder_traits(self.arena, climb),
            )
            self.output.show_matches(title, rows, report.MATCH_COLUMNS, traits)
            if climb.optimal_moves:
                optimal, positions = climb.optimal_moves
                self.output.say(f"Optimal moves: {optimal:,} of all {positions:,} positions.")
            self.output.say("")
        self.output.say(*(climb.sentence() for climb in climbs))
        title = f"{player} against rollout MCTS, {self.arena.game}"
        self.output.draw(lambda plots: plots.ladder_plot(climbs, title))

    def ratings(self, players: Sequence[PlayerSpec], anchor: PlayerSpec) -> None:
        from azero.arena.ratings import rate

        ratings = rate(self.arena, players, anchor, self.games, self.seed)
        rows = report.rating_rows(self.arena, ratings)
        differences = report.differences_table(report.traits_of(self.arena, ratings.names))
        title, table = f"Elo on {self.arena.game}", report.table(rows, report.RATING_COLUMNS)
        self.output.show(f"{title}, with {anchor} at 0", rows, table, differences)
        self.output.draw(lambda plots: plots.ratings_plot(ratings, str(self.arena.game)))

    def training(
        self, stages: list["Stage"], nets: Sequence[PlayerSpec], anchor: PlayerSpec, pooled: bool
    ) -> None:
        from azero.arena.ratings import rate

        ratings = rate(self.arena, nets, anchor, self.games, self.seed)
        rows = report.stage_rows(self.arena, stages, ratings, pooled)
        title = f"{self.args.player} on {self.arena.game}"
        columns = ("player", "seeds", *report.STAGE_COLUMNS) if pooled else report.STAGE_COLUMNS
        net, zero = (self.arena.admit(each).traits for each in (nets[0], anchor))
        differences = report.differences_table({self.args.player: net, str(anchor): zero})
        table = report.table(rows, columns)
        self.output.show(f"Elo of {title}, with {anchor} at 0", rows, table, differences)
        self.output.draw(lambda plots: plots.training_plot(stages, ratings, title))
