#!/usr/bin/env python3
"""Races lucerna's path tracer against Mitsuba 3 (CUDA + OptiX) on one GPU, in one run.

    race_mitsuba.py [--lucerna BIN] SCENE_DIR...

Each folder holds scene.pbrt and mitsuba.xml. Both renderers get the scene's own size, 8 bounces, a box filter
and no denoiser or clamp, and render RUNS images with different seeds. Loading and compiling are not timed.
Noise is each pixel's variance across those images over its squared mean. `speedup` is how many times
sooner lucerna reaches the same noise. That figure leaves out fireflies. Where the folder has a reference,
scene.exr, `full_speedup` counts every pixel, with the variance over the reference's squared value.
Bias is not seen here: the conformance tests cover it.
Mitsuba is tried with each sampler in SAMPLERS, and its best result counts.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import drjit as dr
import mitsuba as mi
import numpy as np
from PIL import Image

BOUNCES, SPP, RUNS = 8, 64, 8
SAMPLERS = ("independent", "ldsampler", "multijitter")


def noise_of(images: np.ndarray) -> float:
    pixels = (images.var(0, ddof=1) / (images.mean(0) ** 2 + 0.01)).mean(-1)
    # The worst 0.1% of pixels are fireflies, which would make the figure itself noisy.
    return float(pixels[pixels <= np.percentile(pixels, 99.9)].mean())


def score(folder: Path, renders: list[np.ndarray], times: list[float]) -> dict[str, Any]:
    images, seconds = np.stack(renders)[..., :3].astype(float), float(np.median(times))
    noise = noise_of(images)
    result = {
        "msamples_per_s": images[0, ..., 0].size * SPP / seconds / 1e6,
        "noise": noise,
        "cost": noise * seconds,
        "size": images.shape[2:0:-1],
        "mean": float(images.mean()),
    }
    if not (folder / "scene.exr").exists():
        return result
    reference = np.array(mi.Bitmap(str(folder / "scene.exr")))[..., :3].astype(float)
    # The reference may be smaller, so each pixel takes its nearest.
    rows, columns = (
        np.arange(own) * other // own for own, other in zip(images.shape[1:3], reference.shape[:2], strict=True)
    )
    full_noise = float((images.var(0, ddof=1) / (reference[rows][:, columns] ** 2 + 0.01)).mean())
    return result | {"full_noise": full_noise, "full_cost": full_noise * seconds}


def load_mitsuba(folder: Path, sampler: str) -> Any:
    root = ElementTree.parse(folder / "mitsuba.xml").getroot()
    for place, kind in (("sensor/sampler", sampler), ("sensor/film/rfilter", "box")):
        next(root.iterfind(place)).set("type", kind)
    with tempfile.TemporaryDirectory() as tmp:
        for node in root.iterfind(".//string[@name='filename']"):
            path = folder.resolve() / node.attrib["value"]
            if path.suffix == ".tga":  # Mitsuba reads only TGA files that have a footer.
                path, tga = Path(tmp, path.stem + ".png"), path
                Image.open(tga).save(path, compress_level=0)
            node.set("value", str(path))
        return mi.load_string(ElementTree.tostring(root, encoding="unicode"))


def run_mitsuba(folder: Path, sampler: str) -> dict[str, Any]:
    scene = load_mitsuba(folder, sampler)
    integrator = mi.load_dict({"type": "path", "max_depth": BOUNCES + 1})  # Mitsuba counts segments.
    images, seconds = [], []
    for seed in range(RUNS + 1):
        start = time.perf_counter()
        image = mi.render(scene, integrator=integrator, spp=SPP, seed=seed)
        dr.eval(image)
        dr.sync_thread()
        seconds.append(time.perf_counter() - start)
        images.append(np.array(image))
    return score(folder, images[1:], seconds[1:]) | {"sampler": sampler}


def run_lucerna(lucerna: str, folder: Path) -> dict[str, Any]:
    images, seconds = [], []
    with tempfile.TemporaryDirectory() as tmp:
        out, stats = Path(tmp, "out.exr"), Path(tmp, "stats.json")
        for seed in range(RUNS):
            options = f"--mode path --spp {SPP} --max-depth {BOUNCES} --filter box --seed {seed}"
            subprocess.run(
                [lucerna, "render", folder / "scene.pbrt", *options.split(), "-o", out, "--stats", stats], check=True
            )
            images.append(np.array(mi.Bitmap(str(out))))
            seconds.append(json.loads(stats.read_text())["render_seconds"])
    return score(folder, images, seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lucerna", help="the binary; without it only Mitsuba is measured")
    parser.add_argument("folders", nargs="+", type=Path)
    options = parser.parse_args()
    mi.set_variant("cuda_ad_rgb")
    mi.set_log_level(mi.LogLevel.Error)
    for folder in options.folders:
        peers = [run_mitsuba(folder, sampler) for sampler in SAMPLERS]
        peer = min(peers, key=lambda result: result["cost"])
        row: dict[str, Any] = {"scene": folder.name, "mitsuba": peer}
        if options.lucerna:
            row["lucerna"] = run_lucerna(options.lucerna, folder)
            row["speedup"] = peer["cost"] / row["lucerna"]["cost"]
            if "full_cost" in peer:
                row["full_speedup"] = min(result["full_cost"] for result in peers) / row["lucerna"]["full_cost"]
        print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
