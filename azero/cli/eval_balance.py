"""What `azero eval --balance` does, and what it prints."""

import argparse

from azero.arena import report
from azero.arena.balance import BALANCE_GAMES, measure_balance
from azero.arena.match import Arena
from azero.arena.results import MatchResult
from azero.arena.shelf import Shelf
from azero.arena.variants import variants_of
from azero.cli.eval_output import Output
from azero.cli.saving import destination
from azero.players.built_in import choose_game
from azero.players.spec import parse_player
from azero.support.errors import InputError


def show_balance(args: argparse.Namespace, shelf: Shelf, output: Output) -> list[MatchResult]:
    """Returns all the matches that it has played."""
    if args.vs or args.openings or args.swap2 or args.anchor:
        raise InputError(
            "--balance plays one player against itself, from the real start: "
            "leave out --vs, --openings, --swap2 and --anchor"
        )
    variants = variants_of(parse_player(args.player), args.game)
    players = [shelf.keep(each.player) for each in variants]
    games = [
        choose_game([who], each.game, args.rule)
        for who, each in zip(players, variants, strict=True)
    ]
    if args.save and len(set(games)) > 1:
        raise InputError("--save writes the records of one game: choose one with --game")
    saved = destination(args, games[0]) if args.save else None
    count, balances, matches = BALANCE_GAMES if args.games is None else args.games, [], []
    for variant, player, game in zip(variants, players, games, strict=True):
        with Arena(game, workers=args.workers, progress=True) as arena:
            found = measure_balance(arena, player, count, args.seed, variant.label or str(game))
        balances.append(found)
        matches += arena.matches
        tables = (report.table(*each) for each in report.balance_tables(found))
        title = f"The balance of {game}, as {found.match.player} plays it"
        output.show(title, report.balance_rows(found), *tables)
        output.say("", *found.sentences(), *[""] * (len(variants) > 1))
    output.draw(lambda plots: plots.balance_plot(balances))
    if saved:
        saved.write_records([record for match in matches for record in report.records(match)])
    return matches
