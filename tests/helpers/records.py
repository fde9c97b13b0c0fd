"""Every game of a file of records at once."""

from azero.formats.decoding import read_limited
from azero.formats.reading import RecordFile
from azero.formats.writing import edit_file


def parse_records(data, name=""):
    file = RecordFile(data, name)
    return [file.read(number) for number in file.numbers()]


def read_records(path):
    return parse_records(read_limited(path), str(path))


def only(text):
    (record,) = parse_records(text.encode())
    return record


def notes(record):
    """What is said of each position in its tree."""
    return {moves: node.notes for moves, node in record.tree().walk()}


def with_comment(data, comment, number=1):
    """The file after a comment on the last move of one of its games."""
    record = RecordFile(data).read(number).whole()
    record.tree().reach(record.moves).comment = comment
    return edit_file(record.source.file, [record], record.source.suffix)
