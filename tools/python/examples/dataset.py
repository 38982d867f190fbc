"""Writes a data set: views of the demo from a circling camera, in each of which one more object changes colour."""

import argparse
import time
from pathlib import Path

import lucerna
import numpy as np

NAMES = ("radiance", "linear_depth", "entity")
# The first frames compile shaders and fill the history.
WARM_UP_FRAMES = 20

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("views", type=int, nargs="?", default=1000)
parser.add_argument("side", type=int, nargs="?", default=512, help="of each image, in pixels")
options = parser.parse_args()
options.folder.mkdir(parents=True, exist_ok=True)

renderer = lucerna.Renderer(lucerna.load(), mode="hybrid", size=(options.side, options.side))
world = renderer.world
painted = [id for id in world.find_all(kind="Mesh") if "base_colour" in world.get(id, "Material")]
for _ in range(WARM_UP_FRAMES):
    renderer.step()

start = time.perf_counter()
for view in range(options.views):
    angle = 2 * np.pi * view / options.views
    world.look_at(world.camera, eye=(3 * np.sin(angle), 1.6, 3 * np.cos(angle)), target=(0, 0.8, 0))
    world.set_material(painted[view % len(painted)], base_colour=0.5 + 0.4 * np.sin(view * np.array([1, 2, 3])))
    for name, array in renderer.step(*NAMES).items():
        np.save(options.folder / f"{view:04}-{name}.npy", array)
print(f"{1000 * (time.perf_counter() - start) / options.views:.2f} ms for each view")
