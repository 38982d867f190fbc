"""Checks the arrays that go to the native part, and wraps those that come back."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import NativeArray


def from_native(native: NativeArray) -> NDArray[Any]:
    """The same numbers, with no copy. A buffer of structs gives a structured array."""
    array = np.asarray(native)
    if native.columns is None:
        return array
    names, offsets, formats = zip(*native.columns, strict=True)
    layout: Any = {"names": names, "offsets": offsets, "formats": formats, "itemsize": array.shape[1]}
    rows: NDArray[Any] = array.view(np.dtype(layout))[:, 0]
    return rows["value"] if names == ("value",) else rows


def indices(name: str, values: ArrayLike) -> NDArray[np.uint32]:
    """Whole numbers that are not negative."""
    array = np.asarray(values)
    if array.size > 0 and array.dtype.kind not in "iu":
        raise ValueError(f"{name} must be whole numbers, not {array.dtype}")
    converted = array.astype(np.uint32)
    if not np.array_equal(converted, array):
        raise ValueError(f"{name} must be from 0 to {np.iinfo(np.uint32).max}, not {array[converted != array][0]}")
    return converted


def floats(values: ArrayLike) -> NDArray[np.float32]:
    """Any numbers, in single precision."""
    return np.asarray(values, np.float32)


def rows_of(name: str, array: NDArray[Any], *shape: int) -> NDArray[Any]:
    """A list of items of this shape. One item by itself counts as a list of one."""
    if array.shape == shape:
        return array[np.newaxis]
    if array.shape[1:] != shape:
        raise ValueError(f"{name} must have the shape (n, {', '.join(map(str, shape))}), not {array.shape}")
    return array


def triple(name: str, values: ArrayLike) -> list[float]:
    """A point or a colour."""
    array = floats(values)
    if array.shape != (3,):
        raise ValueError(f"{name} must be three numbers, not an array of the shape {array.shape}")
    return [float(value) for value in array]


def matrices(transforms: ArrayLike | None) -> NDArray[np.float32]:
    """A list of 4x4 matrices. None stands for one that changes nothing."""
    return rows_of("transforms", floats(np.eye(4) if transforms is None else transforms), 4, 4)


def pass_input(name: str, values: ArrayLike) -> tuple[str, tuple[int, ...], str, bytes]:
    """An array as the 32-bit numbers of its own kind, with its name, its shape and that kind."""
    array = np.atleast_1d(values)
    kind = "u" if array.dtype.kind == "b" else array.dtype.kind
    if kind not in "fiu":
        raise ValueError(f"the input `{name}` must hold real numbers, not {array.dtype}")
    converted = array.astype(kind + "4", copy=False)
    if kind != "f" and not np.array_equal(converted, array):
        raise ValueError(f"the input `{name}` has a whole number that 32 bits cannot hold")
    return name, array.shape, kind, converted.tobytes()
