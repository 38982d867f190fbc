"""The entities of an open renderer."""

from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import floats, from_native, indices, matrices, rows_of, triple
from ._native import NativeRenderer

Component = Literal["Material", "Light", "Emission", "Camera", "Transform"]


class Entity(NamedTuple):
    """One row of `World.entities`. A name that it lacks is empty."""

    id: int
    kind: str
    name: str
    material: str


class World:
    """A renderer's entities: its meshes, lights and cameras.

    An entity is known by its id, which is also its value in the image `entity`. A parameter called `ids` takes one id
    or an array of them. A call that raises an exception changes nothing.
    """

    def __init__(self, native: Callable[[], NativeRenderer]) -> None:
        self._native = native

    @property
    def camera(self) -> int:
        """The camera that the renderer looks through."""
        camera = self._native().camera()
        if camera is None:
            raise ValueError("the world has no camera")
        return camera

    def entities(self) -> list[Entity]:
        """Every entity, by rising id."""
        return [Entity(*row) for row in self._native().list_entities()]

    def find(self, name: str) -> int:
        """The one entity that has this name."""
        return self._native().find(name)

    def find_all(self, name: str = "*", *, kind: str = "*", material: str = "*") -> NDArray[np.int64]:
        """The entities whose name, kind and material's name match these patterns, in which `*` stands for anything."""
        patterns = (kind, name, material)
        found = [id for id, *texts in self._native().list_entities() if all(map(fnmatchcase, texts, patterns))]
        return np.array(found, np.int64)

    def transforms(self, ids: ArrayLike) -> NDArray[np.float32]:
        """Each entity's 4x4 matrix, from its own space to its parent's. The position is the last column."""
        return from_native(self._native().transforms(_bytes_of(ids))).reshape(*np.shape(ids), 4, 4)

    def set_transforms(self, ids: ArrayLike, transforms: ArrayLike) -> None:
        """Gives each entity its matrix, from an array of the shape (n, 4, 4)."""
        self._native().set_transforms(_bytes_of(ids), matrices(transforms).tobytes())

    def look_at(self, id: int, eye: ArrayLike, target: ArrayLike, up: ArrayLike = (0, 1, 0)) -> None:
        """Stands a camera or a light at `eye` and points it at `target`, both in world space."""
        self._native().look_at(_one(id), [triple("eye", eye), triple("target", target), triple("up", up)])

    def get(self, id: int, component: Component) -> dict[str, float | list[float]]:
        """The fields of one entity's component, by the names that the `set_` methods take."""
        fields = self._native().fields(_one(id), component)
        return {name: numbers[0] if len(numbers) == 1 else numbers for name, numbers in fields}

    def set_material(self, ids: ArrayLike, **fields: ArrayLike) -> None:
        """Sets fields of these entities' materials, as in `roughness=0.2`. Other users of a material keep the old one.

        With one id, a field takes one value. With an array of ids, it takes an array whose first axis has a value for
        each of them, or one value for all.
        """
        self._set(ids, "Material", fields)

    def set_light(self, ids: ArrayLike, **fields: ArrayLike) -> None:
        """As `set_material`, for lights with no surface: `intensity`, `irradiance` or `radiance`, and a spot's cone."""
        self._set(ids, "Light", fields)

    def set_emission(self, ids: ArrayLike, **fields: ArrayLike) -> None:
        """As `set_material`, for area lights: `radiance` and `two_sided`."""
        self._set(ids, "Emission", fields)

    def set_camera(self, ids: ArrayLike, **fields: ArrayLike) -> None:
        """As `set_material`, for cameras: `field_of_view` in degrees, `lens_radius` and `focus_distance`."""
        self._set(ids, "Camera", fields)

    def spawn_mesh(
        self,
        positions: ArrayLike,
        triangles: ArrayLike,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        transforms: ArrayLike | None = None,
        radiance: ArrayLike | None = None,
        name: str | None = None,
    ) -> NDArray[np.int64]:
        """Adds an entity for each of `transforms`, or one, and returns their ids. They share one mesh.

        `triangles` holds three indices into `positions` in each row. The material is a grey one of glTF's kind.
        `radiance` makes the entities area lights.
        """
        mesh = [
            rows_of("positions", floats(positions), 3).tobytes(),
            rows_of("triangles", indices("triangles", triangles), 3).tobytes(),
            b"" if normals is None else rows_of("normals", floats(normals), 3).tobytes(),
            b"" if uvs is None else rows_of("uvs", floats(uvs), 2).tobytes(),
        ]
        emitted = None if radiance is None else triple("radiance", radiance)
        return np.array(self._native().spawn_meshes(mesh, matrices(transforms).tobytes(), emitted, name), np.int64)

    def spawn_light(
        self,
        kind: Literal["point", "spot", "directional", "environment"],
        colour: ArrayLike,
        *,
        transforms: ArrayLike | None = None,
        name: str | None = None,
    ) -> NDArray[np.int64]:
        """Adds a light for each of `transforms`, or one, and returns their ids. A light points along its own -z.

        `colour` is the intensity of a point or a spot, the irradiance of a directional light, or a radiance.
        """
        ids = self._native().spawn_lights(kind, triple("colour", colour), matrices(transforms).tobytes(), name)
        return np.array(ids, np.int64)

    def remove(self, ids: ArrayLike) -> None:
        """Removes entities and their descendants. Entities that are spawned later may get their ids."""
        self._native().remove(_bytes_of(ids))

    def set_time(self, seconds: float) -> None:
        """Poses the scene's animation as it is at this time."""
        self._native().set_time(seconds)

    def _set(self, ids: ArrayLike, component: Component, fields: Mapping[str, ArrayLike]) -> None:
        flat = indices("ids", ids).ravel()
        if flat.size == 0:
            return
        # Three numbers may be one colour for all, or a number for each of three entities. The field's width tells.
        widths = {name: len(numbers) for name, numbers in self._native().fields(int(flat[0]), component)}
        values = [(name, _values_of(name, value, widths.get(name))) for name, value in fields.items()]
        self._native().set_fields(flat.tobytes(), component, values)


def _values_of(name: str, values: ArrayLike, width: int | None) -> Any:
    array = np.asarray(values, np.float64)
    if width is None:  # The native part refuses the name, and lists the right ones.
        return [[]]
    return (array.reshape(-1, 1) if width == 1 else rows_of(f"`{name}`", array, width)).tolist()


def _bytes_of(ids: ArrayLike) -> bytes:
    return indices("ids", ids).tobytes()


def _one(id: int) -> int:
    return int(indices("ids", id).item())
