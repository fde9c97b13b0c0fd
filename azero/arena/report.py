"""Results as rows of facts, which `azero eval` prints as JSON or lays out as a table."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from tabulate import tabulate

from azero.arena.balance import Balance, distinct_games
from azero.arena.ladder import Climb, equivalent_budget
from azero.arena.match import Arena
from azero.arena.results import MatchResult
from azero.formats.record import Record
from azero.games.game import BLACK, Game
from azero.players.spec import PlayerSpec, parse_player
from azero.support.text import printable

if TYPE_CHECKING:  # SciPy takes a second to load, so only its users import it
    from azero.arena.curves import Stage
    from azero.arena.ratings import Rating, Ratings

Row = dict[str, Any]
Traits = dict[str, dict[str, str]]  # by player: see `Player.traits`
RATING_GAMES = 20
FIELD = "field"  # the opponent of a row that sums a player's matches

_SWITCH = {True: "on", False: "off", None: "-"}
_BOUNDS = {"lower": " or more", "upper": " or less", "both": " or beyond", None: ""}
_BY_COLOUR = "{wins} won, {draws} drawn, {losses} lost"
_CELLS: dict[str, Callable[[Row], str]] = {
    "player": lambda row: row["player"],
    "opponent": lambda row: row["opponent"],
    "seeds": lambda row: str(row["seeds"]),
    "trained": lambda row: f"{row['training_seconds']:,.0f} s",
    "cycles": lambda row: f"{row['training_cycles']:,}",
    "evaluations": lambda row: f"{row['training_evaluations']:,}",
    "tactics": lambda row: (
        _SWITCH[row["player_tactics"]]
        + ("" if row["opponent"] == FIELD else f"/{_SWITCH[row['opponent_tactics']]}")
    ),
    "ms a move": lambda row: f"{row['player_ms']:.1f}/{row['opponent_ms']:.1f}",
    "games": lambda row: str(row["games"]),
    "distinct": lambda row: str(row["distinct_games"]),
    "wins": lambda row: str(row["wins"]),
    "draws": lambda row: str(row["draws"]),
    "losses": lambda row: str(row["losses"]),
    "as Black": lambda row: _BY_COLOUR.format(**row["as_black"]),
    "as White": lambda row: _BY_COLOUR.format(**row["as_white"]),
    "pairs": lambda row: "{won} won, {even} even, {lost} lost".format(**row["pairs"]),
    "score": lambda row: f"{row['score']:.3f}",
    "margin": lambda row: f"{row['margin']:+.1f}" if "margin" in row else "-",
    "95% interval": lambda row: f"{row['score_low']:.2f} to {row['score_high']:.2f}",
    "Elo": lambda row: f"{round(row['elo']):+}",
    "95% of Elo": lambda row: (
        f"{round(row['elo_low']):+} to {round(row['elo_high']):+}" + _BOUNDS[row["elo_bound"]]
        if row["elo_low"] < row["elo_high"]
        else "anchor"
    ),
    "strength": lambda row: row["strength"],
    "first move": lambda row: row["first_move"],
    "mirror images": lambda row: (
        " ".join(row["mirrors"]) if len(row["mirrors"]) < 4 else f"{len(row['mirrors'])} more"
    ),
    "chosen": lambda row: f"{row['chosen']:.0%}",
    "first wins": lambda row: str(row["first_wins"]),
    "second wins": lambda row: str(row["second_wins"]),
    "first's score": lambda row: f"{row['first_score']:.3f}",
    "its 95% interval": lambda row: "{first_score_low:.2f} to {first_score_high:.2f}".format(**row),
    "length": lambda row: f"{row['mean_length']:.1f}",
    "": lambda row: f"equal {row['equal']}" if row.get("equal") else "",
}
_LEFT_ALIGNED = ("player", "opponent", "strength", "first move", "mirror images", "95% of Elo", "")
_COUNTS = ("games", "distinct", "wins", "draws", "losses")
_GAMES = (*_COUNTS, "score")
SPRT_COLUMNS = ("opponent", "tactics", "ms a move", *_COUNTS)
MATCH_COLUMNS = (*SPRT_COLUMNS, "score", "95% interval", "margin", "")
COLOUR_COLUMNS = ("opponent", "as Black", "as White", "pairs")
RATING_COLUMNS = ("player", "tactics", *_GAMES, "Elo", "95% of Elo")
STAGE_COLUMNS = ("cycles", "trained", "evaluations", "tactics", *_GAMES, "Elo", "95% of Elo")
_BALANCE = (
    "games",
    "distinct",
    "first wins",
    "draws",
    "second wins",
    "first's score",
    "its 95% interval",
    "length",
)


def usual_anchor(game: Game) -> PlayerSpec:
    return parse_player("rollout:sims=10000" if game.backend.is_compiled else "rollout:sims=10")


def match_row(arena: Arena, match: MatchResult) -> Row:
    opponent = arena.entrants.get(match.opponent)  # The field is no entrant.
    return {
        "player": match.player,
        "opponent": match.opponent,
        "game": arena.game.name,
        "rule": arena.game.rule,
        "games": match.games,
        "wins": match.wins,
        "draws": match.draws,
        "losses": match.losses,
        "as_black": match.as_black,
        "as_white": match.as_white,
        "pairs": match.by_pairs,
        **_scores(match),
        "distinct_games": match.distinct_games,
        "forfeits": match.forfeits,
        "player_forfeits": match.player_forfeits,
        "opponent_forfeits": match.opponent_forfeits,
        "player_tactics": arena.entrants[match.player].tactics,
        "opponent_tactics": opponent.tactics if opponent else None,
        "differences": differences(traits_of(arena, [match.player, match.opponent]))
        if opponent
        else {},
        "player_ms": round(match.ms_per_move, 3),
        "opponent_ms": round(match.swapped().ms_per_move, 3),
    } | ({} if (margin := match.margin) is None else {"margin": round(margin, 3)})


def traits_of(arena: Arena, names: Iterable[str]) -> Traits:
    return {name: arena.entrants[name].traits for name in names}


def ladder_traits(arena: Arena, climb: Climb) -> Traits:
    """Without the budgets, which the rungs' names give."""
    match = next(iter(climb.rungs.values()))
    sides = {match.player: match.player, "rollout MCTS": match.opponent}
    return {
        label: {
            key: text
            for key, text in arena.entrants[name].traits.items()
            if key not in ("sims", "ms")
        }
        for label, name in sides.items()
    }


def differences(traits: Traits) -> dict[str, list[str | None]]:
    """Each setting in which the players differ, with their values. None if one has no such."""
    keys = dict.fromkeys(key for each in traits.values() for key in each)
    values = {key: [each.get(key) for each in traits.values()] for key in keys}
    return {key: texts for key, texts in values.items() if len(set(texts)) > 1}


def differences_cells(traits: Traits) -> list[list[str]]:
    """A heading, and a row for each player that has settings. Its name already shows its net."""
    traits = {name: each for name, each in traits.items() if each}
    found = {key: texts for key, texts in differences(traits).items() if key != "net"}
    rows = [["what differed", *found], *zip(traits, *found.values(), strict=True)]
    return [[printable(text or "-") for text in row] for row in rows] if found else []


def differences_table(traits: Traits) -> str:
    return tabulate(differences_cells(traits), tablefmt="plain", disable_numparse=True)


def balance_rows(balance: Balance) -> list[Row]:
    """One for each strength, the player's own first, and then one for each first move."""
    label = balance.strengths[0].label
    rows = [_first_players_row(balance, each.match, each.label) for each in balance.strengths]
    rows[0] |= {"too_weak": balance.is_too_weak, "too_uniform": balance.is_too_uniform}
    for (name, *mirrors), chosen, match in balance.first_moves:
        facts = {"first_move": name, "mirrors": mirrors, "chosen": round(chosen, 6)}
        rows.append(_first_players_row(balance, match, label) | facts)
    return rows


def balance_tables(balance: Balance) -> list[tuple[list[Row], tuple[str, ...]]]:
    """The rows and the columns of each."""
    rows, count = balance_rows(balance), len(balance.strengths)
    tables: list[tuple[list[Row], tuple[str, ...]]] = [(rows[:count], ("strength", *_BALANCE))]
    if balance.first_moves:
        tables.append((rows[count:], ("first move", "mirror images", "chosen", *_BALANCE)))
    return tables


def _first_players_row(balance: Balance, match: MatchResult, strength: str) -> Row:
    lengths = [len(each.opening.moves) + sum(each.moves_made) for each in match.results]
    return {
        "player": match.player,
        "game": balance.game.name,
        "rule": balance.game.rule,
        "strength": strength,
        "first_move": None,
        "games": match.games,
        "distinct_games": distinct_games(match),
        "first_wins": match.wins,
        "draws": match.draws,
        "second_wins": match.losses,
        **{f"first_{key}": score for key, score in _scores(match).items()},
        "mean_length": round(sum(lengths) / len(lengths), 3),
    }


def opener_facts(match: MatchResult) -> Row:
    """For a swap2 match."""
    return {f"opener_{key}": score for key, score in _scores(match.for_the_opener()).items()}


def _scores(match: MatchResult) -> Row:
    return {key: round(getattr(match, key), 6) for key in ("score", "score_low", "score_high")}


def without_estimates(row: Row) -> Row:
    """For a match whose length depended on its results. That biases every mean, and interval."""
    estimates = (key for key in row if "score" in key or key == "margin")
    return row | dict.fromkeys(estimates)


def field_row(arena: Arena, names: Sequence[str]) -> Row:
    """All the games of these players together, under the first one's name."""
    own = [match for match in arena.matches if match.player in names]
    own += [match.swapped() for match in arena.matches if match.opponent in names]
    pairs = (pair for match in own for pair in match.pairs)
    return match_row(arena, MatchResult(pairs, names[0], FIELD))


def climb_rows(arena: Arena, climb: Climb) -> list[Row]:
    found = equivalent_budget(climb.rungs)
    facts: Row = {f"equivalent_{key}": value for key, value in asdict(found).items()}
    facts["ending"] = climb.ending
    if climb.optimal_moves:
        facts["optimal_moves"], facts["positions"] = climb.optimal_moves
    played = [(m, "simulations" if n == climb.sims else None) for n, m in climb.rungs.items()]
    if climb.equal_time:
        played.append((climb.equal_time, "time"))
    return [match_row(arena, match) | {"equal": equal} | facts for match, equal in played]


def rating_rows(arena: Arena, ratings: "Ratings") -> list[Row]:
    """The strongest first."""
    rows = [_rated_row(arena, [name], ratings.of(name)) for name in ratings.names]
    return sorted(rows, key=lambda row: -row["elo"])


def stage_rows(
    arena: Arena, stages: Sequence["Stage"], ratings: "Ratings", pooled: bool
) -> list[Row]:
    return [
        _rated_row(arena, [str(net.player) for net in stage.nets], stage.rating(ratings))
        | {"training_cycles": round(stage.cycles)}
        | {"training_seconds": stage.seconds, "training_evaluations": stage.evaluations}
        | ({"player": stage.setting, "seeds": len(stage.nets)} if pooled else {})
        for stage in stages
    ]


def _rated_row(arena: Arena, names: list[str], rating: "Rating") -> Row:
    return field_row(arena, names) | {
        "elo": round(rating.elo, 1),
        "elo_low": round(rating.low, 1),
        "elo_high": round(rating.high, 1),
        "elo_bound": rating.bound,
    }


def cells(rows: Sequence[Row], columns: Sequence[str]) -> list[list[str]]:
    return [[printable(_CELLS[name](row)) for name in columns] for row in rows]


def table(rows: Sequence[Row], columns: Sequence[str]) -> str:
    columns = [name for name in columns if name != "margin" or any(name in row for row in rows)]
    sides = ["left" if name in _LEFT_ALIGNED else "right" for name in columns]
    return tabulate(
        [columns, *cells(rows, columns)], tablefmt="plain", colalign=sides, disable_numparse=True
    )


def forfeit_notes(match: MatchResult) -> list[str]:
    """A line for each side that forfeited, with its first reason."""
    notes = []
    for name, score in ((match.player, 0.0), (match.opponent, 1.0)):
        reasons = [r.forfeit for r in match.results if r.forfeit is not None and r.score == score]
        if reasons:
            notes.append(f"{name} forfeited {len(reasons)} of {match.games} games: {reasons[0]}")
    return notes


def records(match: MatchResult) -> list[Record]:
    """The match's games, ready to be saved."""
    saved = []
    for result in match.results:
        black, white = (match.player, match.opponent)[:: 1 if result.colour == BLACK else -1]
        comment = f"Opening {result.opening}."
        if result.forfeit is not None:
            comment += f" Won by forfeit: {result.forfeit}"
        saved.append(
            Record.of(result.final, black=black, white=white, result=result.winner, comment=comment)
        )
    return saved
