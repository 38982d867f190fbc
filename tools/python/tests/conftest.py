"""What the tests share. `tools/python/check` runs them on the installed wheel."""

from collections.abc import Iterator
from pathlib import Path

import lucerna
import pytest

CHECKOUT = Path(__file__).parents[3]


@pytest.fixture(scope="session")
def room() -> Path:
    """A red wedge on a grey floor under a square lamp, at 32x24."""
    return CHECKOUT / "tools/tests/commands/room.pbrt"


@pytest.fixture
def tracer(room: Path) -> Iterator[lucerna.Renderer]:
    """The room in the path tracer."""
    with lucerna.Renderer(lucerna.load(room)) as renderer:
        yield renderer
