"""What the charts show of a cycle's games."""

from azero.support.errors import warn_once
from azero.training.selfplay import Games


def self_play_numbers(games: Games, window: int) -> dict[str, float]:
    count, tally = len(games.finals), games.tally
    numbers = {
        "self_play/first_player_wins": tally["black"] / count,
        "self_play/draws": tally["draw"] / count,
        "self_play/second_player_wins": tally["white"] / count,
        "self_play/game_length": tally["plies"] / count,
        "self_play/distinct_games": len({final.moves for final in games.finals}) / count,
        "replay/never_trained": max(0, games.samples.size - window),
    }
    if tally["batches"]:  # A line net has none.
        numbers["speed/mean_batch"] = tally["evaluations"] / tally["batches"]
    if numbers["replay/never_trained"]:
        warn_once(
            f"learner.window={window} is smaller than a cycle, so some games are never trained "
            "on. Leave that key out, or lower selfplay.games"
        )
    return numbers
