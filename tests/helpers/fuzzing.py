"""Fuzzing that can fail: a reader that refused everything would be safe, and useless."""

from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

import azero


def fuzz(make, read, use, examples):
    """Checks `use(read(make(draw)))`. Only `read` may refuse, and both outcomes must be common."""
    outcomes = Counter()

    @settings(max_examples=examples)
    @given(st.data())
    def attempt(data):
        made = make(data.draw)
        try:
            found = read(made)
        except azero.InputError as error:
            assert str(error).isprintable()
            outcomes["refused"] += 1
        else:
            use(found)
            outcomes["used"] += 1

    attempt()
    assert min(outcomes["refused"], outcomes["used"]) >= 5, outcomes


def damaged(files, longest):
    """A `make` that replaces up to `longest` bytes of one of the files."""
    paths = st.sampled_from(sorted(files))

    def make(draw):
        original = draw(paths).read_bytes()
        start = draw(st.integers(0, len(original)))
        end = start + draw(st.integers(1, longest))
        return original[:start] + draw(st.binary(max_size=2)) + original[end:]

    return make
