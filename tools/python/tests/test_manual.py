"""The manual's code, and the example."""

import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

PACKAGE = Path(__file__).parents[1]


def test_the_code_of_the_manual_runs(room: Path) -> None:
    page = (PACKAGE.parents[1] / "docs/python.md").read_text()
    code = "".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    for large, small in [('"room.gltf"', repr(str(room))), ("640", "32"), ("360", "24"), ("spp=64", "spp=2")]:
        code = code.replace(large, small)
    names: dict[str, Any] = {}
    exec(code, names)
    np.testing.assert_array_equal(names["images"][0], names["image"])
    assert names["masked"][-1, 0].min() > 0 and names["masked"][0, -1].max() == 0


def test_the_example_writes_its_views(tmp_path: Path) -> None:
    subprocess.run([sys.executable, PACKAGE / "examples/dataset.py", tmp_path, "2", "16"], check=True)
    radiance, depth, ids = (np.load(tmp_path / f"0001-{name}.npy") for name in ("radiance", "linear_depth", "entity"))
    assert radiance.shape == (16, 16, 3) and radiance.mean() > 0 and len(np.unique(ids)) > 3
    np.testing.assert_array_equal(np.isinf(depth), ids == -1)
