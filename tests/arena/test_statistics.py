"""Intervals and tests are checked against simulated players, whose true strength is known."""

import functools
import itertools
import math
import re
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from paths import ROOT
from scipy.optimize import minimize
from scipy.stats import binomtest

from azero.arena.curves import Net, Stage
from azero.arena.ladder import BUDGETS, Climb, Equivalent, equivalent_budget
from azero.arena.ratings import fit_ratings, schedule
from azero.arena.results import Evidence, GameResult, MatchResult
from azero.arena.statistics import (
    FALSE_ALARM,
    PAIR_SCORES,
    expected_score,
    mean_score,
    score_interval,
    sequential_verdict,
)
from azero.games.catalog import make_game
from azero.games.game import BLACK, WHITE
from azero.games.position import Position
from azero.nets.checkpoint import Progress
from azero.players.spec import parse_player
from azero.runs.monitoring import strength

GOMOKU, TICTACTOE = make_game("gomoku15"), make_game("tictactoe")
WINNERS = ("white black", "draw black", "draw draw", "black draw", "black white")
ALL_DRAWS, ALL_WINS, ALL_LOSSES = [0, 0, 20, 0, 0], [0, 0, 0, 0, 20], [20, 0, 0, 0, 0]
any_counts = st.lists(st.integers(0, 50) | st.just(0), min_size=5, max_size=5).filter(any)


@functools.cache
def pair(outcome, number):
    """Its games differ from those of any other `number`. `outcome` is a place in PAIR_SCORES."""
    position = Position(GOMOKU, (1, 20, *divmod(number, GOMOKU.cells)))
    first, second = WINNERS[outcome].split()
    return GameResult(position, position, BLACK, first), GameResult(
        position, position, WHITE, second
    )


def match(counts, player="a", opponent="b"):
    outcomes = [outcome for outcome, n in enumerate(counts) for _ in range(n)]
    return MatchResult(map(pair, outcomes, itertools.count()), player, opponent)


def independent(score):
    """Chances of each pair score when the two games are unrelated, and close ones often drawn."""
    draw = 1.2 * score * (1 - score)
    game = [1 - score - draw / 2, draw, score - draw / 2]
    return np.convolve(game, game)


def twins(score):
    """Both games of a pair end alike, which doubles the variance of independent games."""
    return np.array([1 - score, 0, 0, 0, score])


def test_wins_and_losses_alone_give_wilsons_interval():
    for won in range(21):
        wilson = binomtest(won, 20).proportion_ci(method="wilson")
        assert score_interval([20 - won, 0, 0, 0, won]) == pytest.approx(wilson, abs=1e-4)


def standard_errors_away(counts, score):
    """The manual's method, with a general optimiser."""
    outcomes, counts = np.array(PAIR_SCORES), np.array(counts)
    fit = minimize(
        lambda chances: -counts @ np.log(chances) / counts.sum(),
        np.full(5, 0.2),
        bounds=[(1e-9, 1)] * 5,
        constraints={"type": "eq", "fun": lambda p: [p.sum() - 1, p @ outcomes - score]},
        tol=1e-12,
    )
    variance = fit.x @ (outcomes - score) ** 2
    return abs(counts @ outcomes / counts.sum() - score) / math.sqrt(variance / counts.sum())


def test_the_manual_describes_the_interval_that_is_used():
    manual = " ".join((ROOT / "docs/evaluation.md").read_text(encoding="utf-8").split())
    example = re.search(r"with ([\d, and]+) pairs at those scores, it is (\S+) to (\S+)\.", manual)
    counts = [int(number) for number in re.findall(r"\d+", example[1])]
    assert [f"{end:.2f}" for end in score_interval(counts)] == [example[2], example[3]]
    for each in (counts, [3, 1, 4, 1, 5], [0, 0, 12, 5, 3]):
        away = [standard_errors_away(each, end) for end in score_interval(each)]
        assert away == pytest.approx([1.96, 1.96], abs=0.01)


@given(any_counts)
def test_pairs_are_won_with_more_than_half_of_their_points(counts):
    won, even, lost = sum(counts[3:]), counts[2], sum(counts[:2])
    assert match(counts).by_pairs == {"won": won, "even": even, "lost": lost}
    assert match(counts).swapped().by_pairs == {"won": lost, "even": even, "lost": won}
    assert f"pairs: {won} won, {even} even, {lost} lost" in repr(match(counts))


def test_all_draws_and_all_wins_leave_room_for_doubt():
    assert score_interval(ALL_DRAWS) == pytest.approx((0.42, 0.58), abs=0.005)
    assert score_interval(ALL_WINS) == pytest.approx((0.84, 1.0), abs=0.005)


@given(any_counts)
def test_an_interval_holds_the_score_mirrors_and_narrows(counts):
    low, high = score_interval(counts)
    assert 0 <= low <= mean_score(counts) <= high <= 1
    assert score_interval(counts[::-1]) == pytest.approx((1 - high, 1 - low), abs=1e-4)
    longer_low, longer_high = score_interval([4 * n for n in counts])
    assert 0 < longer_high - longer_low < high - low


@pytest.mark.parametrize(
    ("chances", "widest"),
    [
        (independent(0.5), 0.27),
        (independent(0.93), 0.23),
        (twins(0.7), 0.39),
        ([0.01, 0.04, 0.85, 0.07, 0.03], 0.2),  # openings decide; unpaired, this is 0.30 wide
    ],
)
def test_score_intervals_cover_the_truth(chances, widest):
    matches = np.random.default_rng(0).multinomial(20, chances, size=600).tolist()
    low, high = np.array(list(map(functools.cache(score_interval), map(tuple, matches)))).T
    truth = np.dot(chances, PAIR_SCORES)
    assert np.mean((low <= truth) & (truth <= high)) >= 0.93
    assert np.mean(high - low) < widest


def sequential_trials(chances, margin, trials):
    """How often each verdict came, and the mean number of pairs."""
    rng, verdicts, pairs = np.random.default_rng(0), Counter(), 0
    judge = functools.cache(sequential_verdict)
    for _ in range(trials):
        counts = [0] * 5
        for outcome in rng.choice(5, size=2000, p=chances):
            counts[outcome] += 1
            if verdict := judge(tuple(counts), margin):
                break
        verdicts[verdict] += 1 / trials
        pairs += sum(counts) / trials
    return verdicts, pairs


@pytest.mark.parametrize("model", [independent, twins])
def test_the_sequential_test_keeps_its_error_rates(model):
    equal, _ = sequential_trials(model(0.5), margin=120, trials=300)
    assert equal["even"] >= 0.92
    ahead, _ = sequential_trials(model(expected_score(120)), margin=120, trials=300)
    assert ahead["stronger"] >= 0.92
    assert ahead["weaker"] == 0


def test_the_sequential_test_stops_early_but_not_at_once():
    assert sequential_verdict([0, 0, 0, 0, 5], margin=50) is None
    assert sequential_verdict([0, 0, 0, 0, 30], margin=50) == "stronger"
    assert sequential_verdict([30, 0, 0, 0, 0], margin=50) == "weaker"
    assert sequential_verdict([0, 0, 30, 0, 0], margin=50) == "even"


def on_five_openings(rng, chances, pairs):
    """Deterministic players: each opening's pair ends as it did the first time."""
    five = list(map(pair, rng.choice(5, size=5, p=chances), range(5)))
    return [five[number % 5] for number in range(pairs)]


@pytest.mark.parametrize("model", [independent, twins])
@pytest.mark.parametrize("elo", [0, 150])
def test_repeated_games_leave_every_interval_covering_the_truth(model, elo):
    rng, truth = np.random.default_rng(0), expected_score(elo)
    played = [MatchResult(on_five_openings(rng, model(truth), 100), "a", "b") for _ in range(400)]
    ratings = [fit_ratings([each], "b").of("a") for each in played]
    assert np.mean([each.score_low <= truth <= each.score_high for each in played]) >= 0.92
    assert np.mean([each.low <= elo <= each.high for each in ratings]) >= 0.92


@pytest.mark.parametrize("margin", [50, 400, 800])
def test_repeated_games_keep_the_sequential_tests_error_rate(margin):
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(300):
        evidence = Evidence()
        new = (each for each in on_five_openings(rng, twins(0.5), 100) if evidence.add(each))
        verdict = next(
            filter(None, (sequential_verdict(evidence.counts, margin) for _ in new)), None
        )
        alarms += verdict in ("stronger", "weaker")
    assert alarms / 300 <= 2 * FALSE_ALARM + 0.025


@given(any_counts, st.integers(2, 5))
def test_playing_a_match_again_changes_neither_its_interval_nor_its_rating(counts, times):
    once = match(counts)
    again = MatchResult(once.pairs * times, "a", "b")
    assert (again.score_low, again.score_high) == pytest.approx((once.score_low, once.score_high))
    assert fit_ratings([again], "b").of("a").low == pytest.approx(
        fit_ratings([once], "b").of("a").low
    )


def test_a_mirrored_game_is_the_same_game():
    games = [Position(GOMOKU, moves) for moves in ("a1b3", "o1n3", "a1c2", "a1b4")]
    identities = [GameResult(each, each, BLACK, "draw").identity for each in games]
    assert [identity == identities[0] for identity in identities] == [True, True, True, False]


def test_a_runs_elo_has_no_bias_and_its_interval_holds_the_truth(monkeypatch):
    """Simulated nets gain 60 Elo at each rating, and replace their rival when they seem to."""
    rng = np.random.default_rng(0)

    def play_alone(net, opponent, openings, check):
        wins = rng.binomial(2, expected_score(net.elo - opponent.elo), len(openings))
        return MatchResult(pair(2 * won, number) for number, won in enumerate(wins))

    def last_rating():
        first, *nets = (SimpleNamespace(game=TICTACTOE, elo=60 * step) for step in range(21))
        opponent = strength.Rival(first, strength.Estimate(), lambda: None)
        return [opponent.rate(net, 24) for net in nets][-1]

    monkeypatch.setattr(strength, "play_alone", play_alone)
    elo, error = np.transpose([last_rating() for _ in range(300)])
    assert elo.mean() == pytest.approx(1200, abs=30)
    assert 0.92 < np.mean(abs(elo - 1200) < error) < 0.99


def test_a_score_of_three_quarters_is_191_elo():
    rating = fit_ratings([match([500, 0, 0, 0, 1500])], anchor="b").of("a")
    assert rating.elo == pytest.approx(400 * math.log10(3), abs=0.2)
    assert (rating.low, rating.high) == pytest.approx((173.2, 208.4), abs=0.3)


def test_lopsided_results_give_finite_ratings_marked_as_bounds():
    won, drawn, lost = (
        fit_ratings([match(counts)], "b").of("a") for counts in (ALL_WINS, ALL_DRAWS, ALL_LOSSES)
    )
    assert (won.bound, drawn.bound, lost.bound) == ("lower", None, "upper")
    assert 0 < won.low < 400 < won.elo < won.high < 2000
    assert lost.elo == pytest.approx(-won.elo)
    assert drawn.low < -30 and drawn.high > 30


def test_a_player_that_never_lost_to_the_anchor_is_capped_through_others():
    others = [match([5, 0, 0, 0, 15], "a", "c"), match([5, 0, 0, 0, 15], "c", "b")]
    assert fit_ratings([match(ALL_WINS), *others], "b").of("a").bound is None


@given(st.lists(any_counts, min_size=3, max_size=3))
def test_ratings_do_not_depend_on_who_is_called_the_player(counts):
    sides = itertools.combinations("abc", 2)
    matches = [match(c, *names) for c, names in zip(counts, sides, strict=True)]
    one, other = fit_ratings(matches, "a"), fit_ratings([m.swapped() for m in matches], "a")
    for name in "bc":
        assert one.of(name).low < one.of(name).elo < one.of(name).high < 10_000
        assert one.of(name).low == pytest.approx(other.of(name).low, abs=1e-3)
    assert one.of("a").low == one.of("a").high == 0


def simulated_ratings(rng, truth, model):
    """The fit of the real schedule, at the default 20 games a match."""
    matches = []
    for a, b in schedule([parse_player(name) for name in truth], parse_player("anchor")):
        chances = model(expected_score(truth[a.who] - truth.get(b.who, 0)))
        matches.append(match(rng.multinomial(10, chances), a.who, b.who))
    return fit_ratings(matches, "anchor")


@pytest.mark.parametrize("model", [independent, twins])
@pytest.mark.parametrize("elos", [(-100, 50, 200), (-700, -300, 0, 150, 250, 320, 360, 380, 400)])
def test_elo_intervals_cover_the_truth(elos, model):
    rng, truth = np.random.default_rng(0), {f"net{n}": elo for n, elo in enumerate(elos)}
    fits = [simulated_ratings(rng, truth, model) for _ in range(200)]
    covered = [fit.of(n).low <= elo <= fit.of(n).high for fit in fits for n, elo in truth.items()]
    assert 0.93 <= np.mean(covered) <= 0.995


@pytest.mark.parametrize("seed_spread", [0, 120])
def test_pooled_intervals_cover_the_mean_of_all_seeds(seed_spread):
    rng, names = np.random.default_rng(0), ["seed1", "seed2", "seed3"]
    stage = Stage("setting", tuple(Net(parse_player(name), Progress()) for name in names))
    covered = []
    for _ in range(300):
        truth = dict(zip(names, rng.normal(150, seed_spread, size=3), strict=True))
        rating = stage.rating(simulated_ratings(rng, truth, independent))
        covered.append(rating.low <= 150 <= rating.high)
    assert np.mean(covered) >= 0.93


@pytest.mark.parametrize(("truth", "elo_per_tenfold"), [(3_000, 400), (15_000, 200), (1_500, 1200)])
def test_the_equivalent_budget_covers_the_truth(truth, elo_per_tenfold):
    rng, rung = np.random.default_rng(0), functools.cache(match)
    scores = {b: expected_score(elo_per_tenfold * math.log10(truth / b)) for b in BUDGETS}
    found = [
        equivalent_budget(
            {b: rung(tuple(rng.multinomial(20, independent(s)))) for b, s in scores.items()}
        )
        for _ in range(200)
    ]
    assert np.mean([(f.low or 0) <= truth <= (f.high or math.inf) for f in found]) >= 0.93
    assert np.median([f.sims for f in found if f.sims]) == pytest.approx(truth, rel=0.25)


@pytest.mark.parametrize(
    ("rungs", "sentence"),
    [
        (
            {100: ALL_WINS, 10_000: ALL_LOSSES},
            "about 1,000 rollout simulations (95% interval 140 to",
        ),
        (
            {100: ALL_WINS, 10_000: ALL_WINS},
            "at least 10,000 rollout simulations",
        ),
        ({100: ALL_WINS, 1_000: ALL_WINS}, "the ladder is exhausted"),
        ({100: ALL_WINS, 1_000: ALL_DRAWS, 10_000: ALL_DRAWS}, "Good players draw this game"),
        ({100: ALL_WINS, 1_000: [6, 0, 9, 0, 5]}, "or more)"),
        ({100: ALL_LOSSES, 1_000: ALL_LOSSES}, "at most 100 rollout simulations"),
        ({100: [5, 0, 10, 0, 5], 1_000: [5, 0, 10, 0, 5]}, "no rung was clearly won or lost"),
    ],
)
def test_the_ladders_sentence_claims_no_more_than_was_shown(rungs, sentence):
    climb = Climb(parse_player("net"), 400, {b: match(counts) for b, counts in rungs.items()})
    assert climb.sentence().startswith("400 neural simulations")
    assert sentence in climb.sentence()


def test_a_ladder_that_runs_out_gives_only_a_bound():
    assert equivalent_budget({100: match(ALL_WINS)}) == Equivalent(None, 100, None)
