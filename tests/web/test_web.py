"""The web board's server, through Flask's test client."""

import contextlib
import io
import json
import socket

import pytest
from clocks import FakeTime
from flask import Flask
from hypothesis import given
from hypothesis import strategies as st

from azero.games.catalog import make_game
from azero.games.game import BLACK
from azero.games.position import Position
from azero.players.spec import parse_player
from azero.support.errors import InputError
from azero.web import server
from azero.web.app import MAX_RECORD_BYTES, create_app
from azero.web.requests import MAX_JSON_BYTES, SearchRequest
from azero.web.roster import MAX_SIMS, Roster

GOMOKU8 = make_game("gomoku8")


@pytest.fixture(scope="module")
def net(untrained):
    return str(untrained("gomoku8"))


@pytest.fixture(scope="module")
def roster(net):
    with contextlib.closing(Roster([parse_player(net)])) as roster:
        yield roster


@pytest.fixture(scope="module")
def client(roster):
    return create_app(roster, Position(GOMOKU8), BLACK, None, "127.0.0.1").test_client()


def post(client, route, **body):
    return client.post(f"/api/{route}", json={"game": "gomoku8", "position": "-"} | body)


def save(client, source=None, **body):
    parts = {"game": json.dumps({"game": "gomoku8", "position": "-"} | body).encode()}
    parts |= {"source": source} if source else {}
    return client.post("/api/save", data={k: (io.BytesIO(v), k) for k, v in parts.items()})


def test_the_page_loads_only_its_own_scripts(client):
    with client.get("/") as page, client.get("/static/main.js") as script:
        assert "default-src 'self'" in page.headers["Content-Security-Policy"]
        assert "//" not in page.text
        assert script.mimetype == "text/javascript"


def test_a_position_comes_back_with_its_winner_and_line(client):
    reply = post(client, "position", game="tictactoe", position="A1 a2, b1 b2 c1").json
    assert reply["moves"] == ["a1", "a2", "b1", "b2", "c1"]
    assert (reply["winner"], reply["winning_line"]) == ("black", ["a1", "b1", "c1"])


def test_the_rule_decides_an_overline(client):
    overline = {"game": "gomoku9", "position": "a1a9b1c9c1e9e1g9f1i9d1"}
    assert post(client, "position", **overline).json["winner"] == "black"
    assert post(client, "position", **overline, rule="standard").json["winner"] is None


def test_only_players_that_can_play_the_game_are_offered(client, net):
    def names(game):
        return [player["name"] for player in post(client, "position", game=game).json["players"]]

    assert names("gomoku15")[0] == net
    assert net not in names("tictactoe")
    assert "perfect" in names("tictactoe") and "perfect" not in names("gomoku8")
    assert names("7x7x7") == ["rollout", "random"]


def test_a_players_own_budget_is_its_usual_strength():
    with contextlib.closing(Roster([parse_player("rollout:sims=7")])) as roster:
        entry = roster.menu(GOMOKU8)[0]
        asked = SearchRequest(
            game="gomoku8", position="-", player=entry["name"], sims=entry["sims"]
        )
        with (
            Flask(__name__).test_request_context(),
            roster.lend(asked, GOMOKU8) as (player, limits),
        ):
            assert player.analyse(Position(GOMOKU8), limits).simulations == 7


def test_a_search_spends_its_budget_and_takes_the_tactics_switch(client, net):
    plain = post(client, "search", player=net, position="a1a3b1b3c1c3d1", sims=30, tactics=False)
    assert (plain.json["simulations"], plain.json["proof"]) == (30, None)
    sharp = post(client, "search", player=net, position="a1a3b1b3c1c3d1d3", sims=30, tactics=True)
    assert (sharp.json["move"], sharp.json["proof"]) == ("e1", "win")


def test_one_search_leaves_nothing_for_the_next(client):
    def visits(position):
        reply = post(client, "search", player="rollout", position=position, sims=500, seed=3)
        return [(move["move"], move["visits"]) for move in reply.json["moves"]]

    alone = visits("d4e5")
    visits("d4")
    assert visits("d4e5") == alone


def test_a_search_ends_at_the_time_limit_or_when_the_page_has_gone(client, monkeypatch):
    body = {"game": "22x22x5", "position": "-", "player": "rollout", "sims": MAX_SIMS}
    gone = {"waitress.client_disconnected": lambda: True}
    assert client.post("/api/search", json=body, environ_base=gone).json["simulations"] < 50_000
    FakeTime(monkeypatch, "search.clock", tick=lambda: 1.0)
    assert client.post("/api/search", json=body).json["simulations"] < 50_000


def test_a_request_cannot_name_a_path_a_command_or_an_option(client, untrained, tmp_path):
    marker = tmp_path / "ran"
    for player in (str(untrained("gomoku9")), f"engine:touch {marker}", "rollout:sims=99"):
        reply = post(client, "search", player=player)
        assert reply.status_code == 400 and "not offered" in reply.json["error"]
    assert not marker.exists()


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"sims": MAX_SIMS + 1}, "1,000,000"),
        ({"sims": 0}, "from 1"),
        ({"sims": True}, "sims"),
        ({"position": "j1"}, "off the 8x8 board"),
        ({"position": "d4d4"}, "taken"),
        ({"game": "tictactoe", "position": "a1a2b1b2c1"}, "finished"),
        ({"game": "99x99x5"}, "not supported"),
        ({"rule": "pente"}, "unknown rule"),
    ],
)
def test_a_bad_search_is_refused_with_its_cause(client, body, cause):
    reply = post(client, "search", player="rollout", **body)
    assert reply.status_code == 400 and cause in reply.json["error"]


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2),
    max_leaves=3,
)
FIELDS = ["game", "rule", "position", "player", "sims", "tactics", "seed", "suffix", "black"]
FIELDS += ["level", "played", "after", "cut", "nodes", "result"]


@given(
    st.sampled_from(["position", "search", "save", "swap2", "move", "review"]),
    st.dictionaries(st.sampled_from(FIELDS), ANY_JSON, max_size=2),
)
def test_no_body_crashes_the_server(client, route, changes):
    body = {"player": "random", "suffix": ".sgf"} | changes
    reply = save(client, **body) if route == "save" else post(client, route, **body)
    assert reply.status_code in (200, 400)


def test_malformed_and_oversized_requests_are_refused(client):
    def status(route, data, content_type="application/json"):
        return client.post(f"/api/{route}", data=data, content_type=content_type).status_code

    assert status("position", "[" * 5000) == 400
    assert status("position", "[]") == 400
    assert status("position", " " * (MAX_JSON_BYTES + 1)) == 413
    assert status("load", b" " * (MAX_RECORD_BYTES + 1)) == 413
    assert status("load", b"hello") == 400
    assert status("position", json.dumps({"game": "gomoku8"}), "text/plain") == 415


@pytest.mark.parametrize(
    ("listening_on", "headers", "status"),
    [
        ("127.0.0.1", {"Host": "127.0.0.1:8765"}, 200),
        ("127.0.0.1", {"Host": "[::1]:9000"}, 200),
        ("127.0.0.1", {"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ("127.0.0.1", {"Host": "other.example"}, 403),
        ("127.0.0.1", {"Host": "localhost.example"}, 403),
        ("127.0.0.1", {"Host": "192.0.2.1"}, 403),
        ("127.0.0.1", {"Host": "localhost:9000", "Origin": "http://other.example"}, 403),
        ("127.0.0.1", {"Host": "localhost:9000", "Origin": "http://localhost:9001"}, 403),
        ("127.0.0.1", {"Host": "localhost:9000", "Origin": "null"}, 403),
        ("0.0.0.0", {"Host": "192.0.2.1:8765"}, 200),
        ("0.0.0.0", {"Host": "other.example"}, 403),
        ("Context.example", {"Host": "context.example:8765"}, 200),
    ],
)
def test_host_and_origin_are_checked(roster, listening_on, headers, status):
    app = create_app(roster, Position(GOMOKU8), BLACK, None, listening_on)
    assert app.test_client().get("/api/setup", headers=headers).status_code == status


@pytest.mark.parametrize("suffix", [".sgf", ".psq"])
def test_a_saved_game_loads_again(client, suffix):
    game = {"game": "9x4x4", "rule": "standard", "black": "五子棋", "white": "rollout"}
    saved = save(client, **game, position="a1i4c2", suffix=suffix)
    record = client.post(f"/api/load?name=game{suffix}", data=saved.data).json
    assert record.items() >= (game | {"moves": ["a1", "i4", "c2"]}).items()


def test_a_record_that_goes_on_after_a_win_loads_whole(client):
    moves = "B[aa];W[ab];B[ba];W[bb];B[ca];W[cb];B[da];W[db];B[ea];W[hh];B[gg]"
    record = client.post("/api/load", data=f"(;SZ[15];{moves})").json
    assert record["moves"][-1] == "g7" and record["warnings"]


def test_a_taken_port_is_an_error_only_if_it_was_asked_for(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"port {port}"):
            server.listen("127.0.0.1", port)
        monkeypatch.setattr(server, "USUAL_PORT", port)
        with server.listen("127.0.0.1", None) as other:
            assert other.getsockname()[1] != port


def test_a_request_cannot_make_the_server_run_a_file(client, tmp_path):
    (file := tmp_path / "game.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    replies = [post(client, "position", game=str(file)), client.post(f"/api/load?game={file}")]
    assert [reply.status_code for reply in replies] == [400, 400]
    assert not (tmp_path / "ran").exists()


def test_another_game_is_saved_and_loaded_as_a_list_of_moves(client):
    saved = save(client, game="connect4", position="4 4 5", suffix=".txt", black="me").data
    record = client.post("/api/load?name=g.txt", data=saved).json
    assert (record["game"], record["moves"], record["black"]) == ("connect4", [*"445"], "me")


def test_only_chance_rolls_and_only_players_move(client):
    def answer(route, position, **more):
        return post(client, route, game="pig:GOAL=10", position=position, **more)

    rolls = [answer("roll", "roll", seed=seed).json["move"] for seed in range(120)]
    assert all(10 <= rolls.count(face) <= 30 for face in "123456")
    assert answer("roll", "roll 2", seed=0).status_code == 400
    assert answer("move", "roll", player="rollout").status_code == 400
    frames = answer("position", "roll 2").json["frames"]
    assert [(each["is_roll"], len(each["points"])) for each in frames] == [(0, 1), (1, 0), (0, 2)]
    assert (frames[0]["rolled"], frames[1]["rolled"]) == (None, pytest.approx(1 / 6))
