"""A renderer that stays open between images."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import from_native, pass_input
from ._native import NativeRenderer
from ._options import words_of
from ._scene import Scene
from ._world import World

Progress = Callable[[int, int], object]


class Renderer:
    """A scene on a GPU.

    The options are those of `lucerna render`, with underscores for hyphens: `mode="hybrid"`, `size=(640, 360)`,
    `max_depth=8`, `denoise=True`, `disable=["bloom"]`, `set={"bloom.strength": 0.1}`. Any thread may use it. It frees
    the device when it is closed or collected, or when its `with` block ends.
    """

    def __init__(self, scene: Scene, **options: Any) -> None:
        if not isinstance(scene, Scene):
            raise TypeError(f"expected a Scene, which lucerna.load gives, not {type(scene).__name__}")
        self._open: NativeRenderer | None = NativeRenderer(scene._native, words_of(options))
        self._options = options

    @property
    def world(self) -> World:
        """The entities. The next image shows any change to them."""
        return World(self._native)

    def configure(self, **options: Any) -> None:
        """Changes some options, and keeps the others. None takes one back.

        Those that shaped the world or chose the device, such as `env`, `camera` and `device`, cannot change.
        """
        changed = self._options | options
        self._native().set_options(words_of(changed))
        self._options = changed

    def render(self, progress: Progress | None = None) -> NDArray[np.float32]:
        """The image that `lucerna render` would write to an EXR file, as rows x columns x channels.

        The channels are linear red, green and blue, then alpha and the `layers` if the options ask for them. A terminal
        shows a progress bar, and `progress` is called with how many samples or frames are done, and how many are due.
        Other Python threads run meanwhile, and Ctrl-C stops the render.
        """
        return from_native(self._native().render(progress))

    def step(self, *names: str, seconds: float = 0) -> dict[str, NDArray[Any]]:
        """Runs one more frame, `seconds` later in the scene's animation, and returns these of its resources.

        A name is that of any image or buffer of the frame graph, as `--show` takes it, or one of these:

        - `radiance`: linear red, green and blue.
        - `display`: the same as a screen shows them, from 0 to 1.
        - `linear_depth`: the distance along the camera's axis, or infinity.
        - `entity`: the id of the nearest opaque entity, or -1.

        `hybrid` builds on its earlier frames, and `path` adds one sample to those since the last change.
        """
        return dict(zip(names, map(from_native, self._native().step(seconds, names)), strict=True))

    def forget_history(self) -> None:
        """Makes the next `step` a first frame, as after a cut."""
        self._native().forget_history()

    @property
    def pass_times(self) -> dict[str, float]:
        """Each pass's milliseconds on the GPU: in the last `step`, or in the last `render` as `--stats` gives them."""
        return dict(self._native().pass_times())

    def set_pass(self, name: str, hlsl: str, /, **inputs: ArrayLike) -> None:
        """Runs a compute shader on the HDR image of each frame, as `--post` does. It replaces any of the same name.

        The shader declares each input by its name. An array with one axis is a `StructuredBuffer`. One with rows and
        columns is a `Texture2D`, and may have a third axis of up to four channels.
        """
        self._native().set_pass(name, hlsl, [pass_input(key, array) for key, array in inputs.items()])

    def remove_pass(self, name: str) -> None:
        """Takes out a pass that `set_pass` added."""
        self._native().remove_pass(name)

    def close(self) -> None:
        """Frees the device. Arrays that it has returned stay valid."""
        self._open = None

    def __enter__(self) -> "Renderer":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _native(self) -> NativeRenderer:
        if self._open is None:
            raise ValueError("the renderer is closed")
        return self._open


def render(scene: Scene, *, progress: Progress | None = None, **options: Any) -> NDArray[np.float32]:
    """One image, from a `Renderer` that is opened with these options and then closed."""
    with Renderer(scene, **options) as renderer:
        return renderer.render(progress)
