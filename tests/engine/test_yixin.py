"""The engine under Yixin-Board, whose commands these are. Its points are row,column."""

import os
import re
import time

import pytest
from clocks import FakeTime

from azero.engine.players import open_brain_player
from azero.engine.yixin import YixinBrain
from azero.formats.gomocup import LineReader
from azero.players.spec import parse_player

LAUNCH = (
    "info show_detail 1|yxshowinfo|START 15 15|INFO max_node 300|INFO max_depth 225"
    "|INFO caution_factor 1|INFO thread_num 1|INFO hash_size 65536|INFO vcthread 0"
)
DOUBLE_THREE = "6,3,1|0,0,2|6,4,1|0,2,2|7,5,1|0,4,2|9,5,1|0,6,2"  # at row 6, column 5


def converse(script, player="gomoku15"):
    replies, (source, sink) = [], os.pipe()
    lines = LineReader(os.fdopen(source, "rb", buffering=0))
    with os.fdopen(sink, "w") as pipe:
        pipe.write(f"{LAUNCH}|{script}".replace("|", "\n"))
    spec = parse_player(player)
    YixinBrain(lambda *more: open_brain_player(spec, *more), lines, replies.append, seed=0).run()
    assert re.fullmatch(r"MESSAGE INFO MAX_THREAD_NUM \d+", replies[0])
    assert re.fullmatch(r"MESSAGE INFO MAX_HASH_SIZE \d\d", replies[1])
    return [reply for reply in replies[2:] if reply != "OK"]


@pytest.mark.parametrize(
    ("rule", "more", "reply"),
    [
        (2, "", "FORBID 0605."),
        (4, "", "FORBID 0605."),
        (1, "", "FORBID ."),
        (2, "14,14,1|", "FORBID ."),
    ],
)
def test_forbidden_points(rule, more, reply):
    script = f"INFO rule {rule}|start 15 15|yxboard|{DOUBLE_THREE}|{more}done|yxshowforbid"
    assert converse(script) == [reply]


def test_a_board_that_is_not_square_and_the_names_of_its_points():
    four = "0,11,1|5,0,2|0,10,1|5,2,2|0,9,1|5,4,2|0,8,1|5,6,2"
    assert converse(f"start 12 6|board|{four}|done") == [
        "MESSAGE proven win, 0 visits, eval +M1 pv h6",
        "0,7",
    ]


def test_a_proven_line_runs_to_the_five():
    told, _ = converse("board|7,5,1|0,0,2|7,6,1|0,2,2|7,7,1|0,4,2|done")
    assert re.fullmatch(r"MESSAGE proven win, 0 visits, eval \+M3 pv \w8 \w8 \w8", told)


def test_several_lines_end_with_the_best_move():
    *lines, move = converse("yxhashclear|yxboard|7,7,1|6,8,2|done|yxnbest 3")
    lines = [line for line in lines if "REALTIME" not in line][-3:]
    firsts = [
        re.fullmatch(r"MESSAGE \d\. value \S+, [\d,]+ visits?, eval \S+ pv (\w+).*", x)[1]
        for x in lines
    ]
    row, column = map(int, move.split(","))
    assert len(set(firsts)) == 3 and firsts[0] == f"{chr(97 + column)}{15 - row}"


@pytest.mark.parametrize("player", ["gomoku15", "rollout"])
def test_progress_is_shown_during_a_search(monkeypatch, player):
    FakeTime(monkeypatch, "engine.yixin", tick=lambda: 1.0)
    replies = converse("INFO max_node 20000|yxboard|7,7,2|done|yxnbest 1", player)
    best, value, line = (reply.split(maxsplit=3)[2:] for reply in replies[:3])
    assert (best[0], value[0], line[0]) == ("BEST", "VAL", "PV") and abs(int(value[1])) <= 1000
    row, column = map(int, best[1].split(","))
    assert line[1].split()[0] == f"{chr(97 + column)}{15 - row}"


def test_its_swap2():
    opening = converse("INFO rule 1|yxswap2step1")
    assert [reply.split()[2] for reply in opening] == ["MOVE1", "MOVE2", "MOVE3"]
    strong, weak = "7,7,2|0,0,1|7,8,2", "0,0,2|7,7,1|14,14,2"
    assert converse(f"yxboard|{strong}|done|yxswap2step2") == ["MESSAGE SWAP2 SWAP1 YES"]
    assert converse(f"yxboard|{weak}|7,8,1|0,14,2|done|yxswap2step3") == ["MESSAGE SWAP2 SWAP2 NO"]


def test_it_thinks_in_the_opponents_time_when_asked_to():
    source, sink = os.pipe()
    searches = []

    def opener(game, threads):
        player = open_brain_player(parse_player("gomoku15"), game, threads)
        choose = player.choose

        def watched(position, limits):
            searches.append((len(position.moves), limits.sims))
            if len(searches) == 2:
                assert not limits.stop()
                os.write(sink, b"INFO pondering 0\nTURN 0,0\n")
                os.close(sink)
                while not limits.stop():
                    time.sleep(0.002)
            return choose(position, limits)

        player.choose = watched
        return player

    os.write(sink, b"START 15\nINFO max_node 50\nINFO pondering 1\nTURN 7,7\n")
    YixinBrain(opener, LineReader(os.fdopen(source, "rb", buffering=0)), lambda _: None).run()
    assert searches == [(1, 50), (2, 200), (3, 50)]
