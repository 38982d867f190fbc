"""Finding, changing, spawning and removing entities."""

from collections.abc import Callable

import lucerna
import numpy as np
import pytest

SQUARE = np.array([[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]])
HALVES = [[0, 2, 1], [0, 3, 2]]


def test_materials_lights_and_the_camera_change_the_image(tracer: lucerna.Renderer) -> None:
    world, first = tracer.world, tracer.render()
    [lamp] = world.find_all(kind="Area light")
    world.set_emission(lamp, radiance=(20, 10, 0))
    np.testing.assert_allclose(tracer.render().mean((0, 1)), first.mean((0, 1)) * [2, 1, 0], rtol=0.05)

    world.set_material(world.find_all(kind="Mesh"), colour=(0, 0.5, 0.5))
    assert list(tracer.render().max((0, 1)) > 0) == [False, True, False]

    placed = world.transforms(world.camera)
    world.look_at(world.camera, eye=(0, 2, -4), target=(0, 0.3, 0))
    np.testing.assert_allclose(world.transforms(world.camera), placed, atol=1e-5)
    world.look_at(world.camera, eye=(5, 2, 5), target=(5, 0, 5), up=(0, 0, 1))
    world.set_camera(world.camera, field_of_view=90)
    np.testing.assert_allclose(tracer.step("linear_depth")["linear_depth"], 2, rtol=1e-4)
    assert world.get(world.camera, "Camera")["field_of_view"] == 90


def test_thousands_of_entities_are_spawned_set_and_removed_at_once(tracer: lucerna.Renderer) -> None:
    world, side = tracer.world, 48
    world.remove(world.find_all(kind="Mesh"))
    world.remove(world.find_all(kind="Area light"))
    # Seen from above, each tile fills one pixel.
    tracer.configure(size=(side, side), spp=1, filter="box")
    world.look_at(world.camera, eye=(0, side, 0), target=(0, 0, 0), up=(0, 0, 1))
    world.set_camera(world.camera, field_of_view=90)
    rows, columns = np.indices((side, side)).reshape(2, -1)
    transforms = np.tile(np.eye(4), (side * side, 1, 1))
    transforms[:, 0, 3], transforms[:, 2, 3] = 2 * columns + 1 - side, side - 1 - 2 * rows
    tiles = world.spawn_mesh(SQUARE, HALVES, transforms=transforms, name="tile")
    np.testing.assert_array_equal(tracer.step("entity")["entity"].ravel(), tiles)

    colours = np.random.default_rng(1).uniform(0.1, 0.9, (len(tiles), 3))
    world.set_material(tiles, base_colour=colours, specular=0)
    world.spawn_light("directional", (1, 1, 1), name="sun")
    world.look_at(world.find("sun"), eye=(0, 1, 0), target=(0, 0, 0))
    world.set_light(world.find("sun"), irradiance=[np.pi] * 3)
    # The room's film doubles the light.
    np.testing.assert_allclose(tracer.render().reshape(-1, 3), 2 * colours, rtol=0.02)

    world.set_transforms(tiles, transforms[::-1])
    world.remove(tiles[:side])
    seen = tracer.step("entity")["entity"]
    np.testing.assert_array_equal(seen[:-1].ravel(), tiles[side:][::-1])
    assert np.all(seen[-1] == -1) and len(world.find_all("ti*")) == len(tiles) - side


def test_a_refused_change_leaves_the_world_as_it_was(tracer: lucerna.Renderer) -> None:
    world = tracer.world
    pair = world.spawn_mesh(SQUARE, HALVES, transforms=[np.eye(4)] * 2, name="square")
    before = world.entities(), world.transforms(pair).tolist(), [world.get(id, "Material") for id in pair]
    mistakes: list[tuple[Callable[[], object], str]] = [
        (lambda: world.find("sqare"), "did you mean `square`"),
        (lambda: world.find("square"), "2 entities"),
        (lambda: world.set_material(pair, roughness=[0.3, 7]), f"entity {pair[1]}.*7 is not from 0 to 1"),
        (lambda: world.set_material(pair, roughness=[0.1, 0.2, 0.3]), "3 values, for 2 entities"),
        (lambda: world.set_material(pair, base_color=(1, 0, 0)), "did you mean `base_colour`"),
        (lambda: world.set_material(pair, base_colour=(1, np.nan, 0)), "not a finite number"),
        (lambda: world.set_light(pair, intensity=(1, 1, 1)), "has no Light"),
        (lambda: world.set_transforms(pair, [2 * np.eye(4)] * 2), "last row of matrix 0"),
        (lambda: world.set_transforms(pair, np.eye(3)), r"shape \(n, 4, 4\)"),
        (lambda: world.remove([pair[0], 999]), "no entity has the id 999"),
        (lambda: world.remove(-1), "must be from 0"),
        (lambda: world.spawn_mesh(SQUARE, [[0, 1, 4]]), "the mesh: .*4"),
        (lambda: world.spawn_mesh(SQUARE, HALVES, normals=SQUARE[:2]), "the mesh: .*normals"),
        (lambda: world.look_at(world.camera, (1, 1, 1), (1, 1, 1)), "apart"),
    ]
    for mistake, message in mistakes:
        with pytest.raises(ValueError, match=message):
            mistake()
    assert before == (world.entities(), world.transforms(pair).tolist(), [world.get(id, "Material") for id in pair])
