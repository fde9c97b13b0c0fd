"""RenjuNet's `.rif` database: XML, with its rules and players listed apart from its games."""

import io
import re
from collections.abc import Iterator
from functools import partial
from xml.etree import ElementTree

from azero.formats.gomoku_records import judged
from azero.formats.labels import imposed_by_rule, labelled_game
from azero.formats.record import Record, Unread
from azero.support.errors import InputError
from azero.support.text import printable

_SIDE = 15
_RESULTS = {"1": "black", "0.5": "draw", "0": "white"}


def looks_like_rif(text: str) -> bool:
    return bool(re.match(r"\s*<(\?xml|!DOCTYPE|database|games?\b)", text))


def xml_encoding(text: str) -> str:
    """What its declaration states, if it has one."""
    found = re.match(r"""\s*<\?xml[^>]{0,100}?encoding\s*=\s*["']([^"']{1,40})""", text)
    return found[1] if found else ""


def rif_games(text: str) -> Iterator[Unread]:
    if "<!ENTITY" in text:
        raise InputError("the XML defines entities, which no .rif file needs: remove them")
    names: dict[tuple[str, str], str] = {}  # of each player and rule, by its tag and id

    def read(facts: dict[str, str], moves: str) -> Record:
        rule = names.get(("rule", facts.get("rule", "")), "")
        label = "standard" if "gomoku" in rule.lower() else "renju"
        game = labelled_game(_SIDE, _SIDE, label)
        return judged(
            game,
            game.with_rows(True).notation.parse(moves.replace("--", "pass")),
            label,
            black=names.get(("player", facts.get("black", "")), ""),
            white=names.get(("player", facts.get("white", "")), ""),
            result=_RESULTS.get(facts.get("bresult", "")),
            set_up=imposed_by_rule(rule),
        )

    file, parser = io.BytesIO(text.lstrip().encode()), ElementTree.XMLParser(encoding="utf-8")
    try:
        for _, element in ElementTree.iterparse(file, ["end"], parser):
            if element.tag in ("player", "rule"):
                name = f"{element.get('name', '')} {element.get('surname', '')}"
                names[element.tag, element.get("id", "")] = printable(name)
            elif element.tag == "game":
                facts = {key: element.get(key, "") for key in ("rule", "black", "white", "bresult")}
                yield partial(read, facts, element.findtext("move", ""))
                element.clear()
    except ElementTree.ParseError as error:
        raise InputError(f"the XML is damaged or cut short ({error})") from None
