"""Scene files."""

from os import PathLike

from ._native import NativeScene


class Scene:
    """A scene file's contents. It never changes: each `Renderer` makes a `World` of its own from it."""

    def __init__(self, path: str | PathLike[str] | None = None) -> None:
        self._native = NativeScene(path)
        self.path = path
        """The file that it was read from, or None for the demo."""

    def __repr__(self) -> str:
        return f"Scene({self.path!r})"


def load(path: str | PathLike[str] | None = None) -> Scene:
    """Reads a pbrt, glTF, OBJ, FBX or PLY file, or a saved view. With no path, it gives the demo."""
    return Scene(path)
