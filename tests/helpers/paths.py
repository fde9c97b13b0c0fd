"""Where the tests find their files."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
FIXTURES, HELPERS = ROOT / "tests/fixtures", ROOT / "tests/helpers"
