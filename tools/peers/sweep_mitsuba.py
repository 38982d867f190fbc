#!/usr/bin/env python3
"""Times a small path-traced sweep through the Python interfaces of Lucerna and of Mitsuba 3, on one GPU, in one run.

The folder holds scene.pbrt and mitsuba.xml, as for race_mitsuba.py. One diffuse material takes another colour in each
image, which then comes back as a NumPy array. Both get 8 bounces and a box filter. Loading, and the first images, which
compile kernels, are not timed. `speedup` compares the times for equal noise, as race_mitsuba.py does, and
`samples_speedup` those for equal samples.
"""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import lucerna
import mitsuba as mi
import numpy as np
from race_mitsuba import BOUNCES, RUNS, load_mitsuba, noise_of

# Renders an image with this colour and seed.
Render = Callable[[list[float], int], Any]


def open_mitsuba(folder: Path, material: str, side: int, spp: int) -> Render:
    """Keeps the scene, its parameters and the integrator from one image to the next."""
    scene = load_mitsuba(folder, "independent")
    integrator = mi.load_dict({"type": "path", "max_depth": BOUNCES + 1})  # Mitsuba counts segments.
    parameters = mi.traverse(scene)
    [size] = [key for key, _ in parameters if key.endswith("film.size")]
    [reflectance] = [key for key, _ in parameters if key.startswith(material) and key.endswith("reflectance.value")]
    parameters[size] = mi.ScalarVector2u(side, side)

    def render(colour: list[float], seed: int) -> Any:
        parameters[reflectance] = mi.Color3f(colour)
        parameters.update()
        return np.array(mi.render(scene, integrator=integrator, spp=spp, seed=seed))

    return render


def open_lucerna(folder: Path, material: str, side: int, spp: int) -> Render:
    """Keeps the renderer."""
    scene = lucerna.load(folder / "scene.pbrt")
    renderer = lucerna.Renderer(scene, size=(side, side), spp=spp, max_depth=BOUNCES, filter="box")
    painted = renderer.world.find_all(material=material)

    def render(colour: list[float], seed: int) -> Any:
        renderer.world.set_material(painted, colour=colour)
        renderer.configure(seed=seed)
        return renderer.render()

    return render


def sweep(render: Render, count: int) -> dict[str, float]:
    """The time for each image, the noise of one, and the mean of all, which shows that both render the same."""
    colours = [[share, 0.2, 1 - share] for share in np.linspace(0.1, 0.9, count).tolist()]
    noise = noise_of(np.stack([render(colours[count // 2], seed) for seed in range(RUNS)]).astype(float))
    start = time.perf_counter()
    images = [render(colour, seed) for seed, colour in enumerate(colours)]
    return {"ms": 1000 * (time.perf_counter() - start) / count, "noise": noise, "mean": float(np.mean(images))}


def main() -> None:
    """Prints one line of JSON."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("material", help="its name in scene.pbrt, with which its id in mitsuba.xml starts")
    parser.add_argument("--images", type=int, default=32)
    parser.add_argument("--side", type=int, default=256, help="of each image, in pixels")
    parser.add_argument("--spp", type=int, default=64)
    parser.add_argument("--variant", default="cuda_ad_rgb", help="Mitsuba's")
    options = parser.parse_args()
    mi.set_variant(options.variant)
    mi.set_log_level(mi.LogLevel.Error)
    shot = (options.folder, options.material, options.side, options.spp)
    peer, own = sweep(open_mitsuba(*shot), options.images), sweep(open_lucerna(*shot), options.images)
    samples_speedup = peer["ms"] / own["ms"]
    speedup = samples_speedup * peer["noise"] / own["noise"]
    print(json.dumps({"mitsuba": peer, "lucerna": own, "samples_speedup": samples_speedup, "speedup": speedup}))


if __name__ == "__main__":
    main()
