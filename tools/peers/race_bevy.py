#!/usr/bin/env python3
"""Races `lucerna bench` against Bevy on one GPU, in one run. docs/performance-realtime.md defines the scenes.

Build the Bevy program first, with `cargo build --release` in the `bevy` folder beside this file.
Bevy runs each case with the settings that were fastest on an H200 or H100 (about a minute in all).
--sweep searches them again, which takes about ten minutes.
"""

import argparse
import itertools
import json
import subprocess
from typing import Any, NamedTuple

Result = dict[str, Any]


class Case(NamedTuple):
    """One scene as each program names it, Bevy's fastest settings for it, and those that are worth trying."""

    bevy_scene: str
    lucerna_scene: str
    fastest: str
    sweep: list[str]


def combinations(*choices: tuple[str, ...]) -> list[str]:
    """Each way to take one of each of the choices."""
    return [" ".join(flags).strip() for flags in itertools.product(*choices)]


def crowd(cubes: int, moving: int, lights: int, fastest: str) -> Case:
    """A grid of cubes under point lights."""
    scene = f"--cubes {cubes} --moving {moving} --lights {lights}"
    shadings = ("--shading deferred", "--shading forward", "--shading forward --occlusion")
    sweep = combinations(shadings, ("", "--no-cpu-culling"), ("", "--clusters 17x9x24"))
    return Case(scene, f"crowd {scene}", fastest, sweep)


def dense(side: int, fastest: str) -> Case:
    """A field of rocks in the sun, which Bevy draws as meshlets. Its deferred shading of those fails validation."""
    slots = tuple(f"--meshlet-slots {1 << bits}" for bits in (20, 22, 24))
    sweep = combinations(("--shading forward",), slots)
    return Case(f"--rocks {side}", f"dense --side {side}", fastest, sweep)


CASES = {
    "static": crowd(1_000_000, 0, 256, "--shading forward --no-cpu-culling"),
    "some-moving": crowd(1_000_000, 100_000, 256, "--shading forward"),
    "all-moving": crowd(250_000, 250_000, 256, "--shading deferred --no-cpu-culling"),
    "lights": crowd(10_000, 0, 10_000, "--shading deferred --clusters 17x9x24"),
    "dense100": dense(100, "--shading forward"),
}
TIMING = "--size 1920x1080 --warmup 20 --frames 60"


def run(command: list[str]) -> Result:
    """Runs a benchmark, and returns the line of JSON that it prints last."""
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True)
    result: Result = json.loads(done.stdout.splitlines()[-1])
    return result


def race(case: Case, bevy: str, lucerna: str | None, settings: list[str]) -> Result:
    """Times Bevy with each of the settings, and Lucerna against the best of them."""
    tried = {flags: run([bevy, *f"{case.bevy_scene} {TIMING} {flags}".split()]) for flags in settings}
    best = min(tried.values(), key=lambda result: result["mean_ms"])
    row: Result = {
        "bevy_ms": {flags: result["mean_ms"] for flags, result in tried.items()},
        "bevy_rss_mb": best["peak_rss_mb"],
    }
    if lucerna:
        row["lucerna"] = run([lucerna, "bench", *f"{case.lucerna_scene} {TIMING}".split()])
        row["speedup"] = best["mean_ms"] / row["lucerna"]["mean_ms"]
    return row


def main() -> None:
    """Prints one line of JSON for each case."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lucerna", help="the binary; without it only Bevy is measured")
    parser.add_argument("--sweep", action="store_true", help="try each of Bevy's settings")
    parser.add_argument("bevy", help="the Bevy program")
    options = parser.parse_args()
    for name, case in CASES.items():
        row = race(case, options.bevy, options.lucerna, case.sweep if options.sweep else [case.fastest])
        print(json.dumps({"case": name, **row}), flush=True)


if __name__ == "__main__":
    main()
