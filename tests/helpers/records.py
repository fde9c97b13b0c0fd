"""Every game of a file of records at once."""

from azero.formats.decoding import read_limited
from azero.formats.reading import RecordFile


def parse_records(data, name=""):
    file = RecordFile(data, name)
    return [file.read(number) for number in file.numbers()]


def read_records(path):
    return parse_records(read_limited(path), str(path))


def only(text):
    (record,) = parse_records(text.encode())
    return record
