#!/usr/bin/env python3
"""Times one scene through the library, the command and the Python module, in both pipelines.

It prints milliseconds as JSON: for a path-traced image, and for a real-time frame. Loading and compiling are left out.
"""

import argparse
import json
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import lucerna

FRAMES = 64


def output_of(*command: object) -> str:
    """What a command prints."""
    return subprocess.run([str(word) for word in command], capture_output=True, text=True, check=True).stdout


def command_ms(*command: object) -> float:
    """The time that `lucerna render` reports."""
    with tempfile.TemporaryDirectory() as folder:
        stats = Path(folder, "stats.json")
        output_of(*command, "-o", Path(folder, "image.exr"), "--stats", stats)
        return 1000 * float(json.loads(stats.read_text())["render_seconds"])


def mean_ms(work: Callable[[], object], count: int) -> float:
    """The time for each call, after as many that are not timed."""
    for _ in range(count):
        work()
    start = time.perf_counter()
    for _ in range(count):
        work()
    return 1000 * (time.perf_counter() - start) / count


def time_paths(binary: str, scene: Path, size: tuple[int, int], spp: int) -> dict[str, float]:
    """`bench paths` is a plain loop over the library. Python's time includes reading the image back."""
    shot = (scene, "--size", "{}x{}".format(*size), "--spp", spp)
    rate = json.loads(output_of(binary, "bench", "paths", *shot, "--runs", 2))["msamples_per_s"]
    times = {"library": size[0] * size[1] * spp / rate / 1000, "command": command_ms(binary, "render", *shot)}
    with lucerna.Renderer(lucerna.load(scene), size=size, spp=spp) as renderer:
        return times | {"python": mean_ms(renderer.render, 1)}


def time_frames(binary: str, scene: Path, size: tuple[int, int]) -> dict[str, float]:
    """`profile` gives the GPU's time alone. Python waits for each frame, with and without its radiance."""
    shot = (scene, "--size", "{}x{}".format(*size), "--mode", "hybrid", "--frames", FRAMES)
    [gpu_ms] = re.findall(r"^frame +([\d.]+)", output_of(binary, "profile", *shot), re.MULTILINE)
    times = {"library": float(gpu_ms), "command": command_ms(binary, "render", *shot) / FRAMES}
    with lucerna.Renderer(lucerna.load(scene), size=size, mode="hybrid") as renderer:
        times["python"] = mean_ms(renderer.step, FRAMES // 2)
        return times | {"python_with_array": mean_ms(lambda: renderer.step("radiance"), FRAMES // 4)}


def main() -> None:
    """Prints one line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lucerna", default="lucerna", help="the command")
    parser.add_argument("--size", type=int, nargs=2, default=(1920, 1080), metavar=("WIDTH", "HEIGHT"))
    parser.add_argument("--spp", type=int, default=64)
    parser.add_argument("scene", type=Path)
    options = parser.parse_args()
    shot = (options.lucerna, options.scene, (options.size[0], options.size[1]))
    print(json.dumps({"path": time_paths(*shot, options.spp), "hybrid": time_frames(*shot)}))


if __name__ == "__main__":
    main()
