#!/usr/bin/env python3
"""Makes a large scene for timing start-up: copies of a pbrt scene in a row, each with its own files.

The scene must be one file, with its meshes and images in its own folder, and no `Transform` or `Identity` in its
world. The result is FOLDER/scene.pbrt.
"""

import argparse
import re
import shutil
from pathlib import Path


def renamed(world: str, copy: int) -> str:
    """The text of a world, with the file paths, textures and materials of this copy."""
    names = set(re.findall(r'^\s*(?:Texture|MakeNamedMaterial)\s+"([^"]+)"', world, re.MULTILINE))
    world = re.sub(r'"([^"]*)"', lambda found: f'"{found[1]}-{copy}"' if found[1] in names else found[0], world)
    return re.sub(r'("string filename"\s*\[?\s*")', rf"\g<1>{copy}/", world)


def main() -> None:
    """Writes the copies."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path)
    parser.add_argument("folder", type=Path, help="a folder that does not exist yet")
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--spacing", type=float, default=20, help="from one copy to the next, along x")
    options = parser.parse_args()
    head, world = options.scene.read_text().split("WorldBegin", 1)
    parts = [head, "WorldBegin"]
    for copy in range(options.copies):
        shutil.copytree(options.scene.parent, options.folder / str(copy))
        parts += ["AttributeBegin", f"Translate {copy * options.spacing} 0 0", renamed(world, copy), "AttributeEnd"]
    (options.folder / "scene.pbrt").write_text("\n".join(parts))


if __name__ == "__main__":
    main()
