"""Images, options, resources and passes."""

import os
import secrets
import signal
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

import lucerna
import numpy as np
import OpenEXR
import pytest
from numpy.typing import NDArray

INSTALLED_COMMAND = Path(sys.executable).with_name("lucerna")
TINT = """
Texture2D<float4> source, tint;
StructuredBuffer<float> gains;
RWTexture2D<float4> target;
RWTexture2D<uint> columns;

[numthreads(8, 8, 1)]
void main(uint2 p : SV_DispatchThreadID) {
    target[p] = source[p] * tint[p] * gains[1];
    columns[p] = 0xf0000001 + p.x;
}
"""


def written_by(command: str | Path, scene: Path, options: str, file: Path, channels: str) -> NDArray[Any]:
    subprocess.run([command, "render", scene, *options.split(), "-o", file], check=True)
    found = OpenEXR.File(str(file), separate_channels=True).channels()
    return np.stack([found[name].pixels for name in channels.split()], axis=-1)


def test_the_module_and_both_commands_give_one_image(room: Path, tmp_path: Path) -> None:
    image = lucerna.render(lucerna.load(room), size=(20, 12), spp=3, max_depth=2, layers=["normal", "depth"])
    assert image.dtype == np.float32 and image[..., :3].mean() > 0.01
    options = "--size 20x12 --spp 3 --max-depth 2 --layers normal,depth"
    for command in (os.environ["LUCERNA_COMMAND"], INSTALLED_COMMAND):
        expected = written_by(command, room, options, tmp_path / "a.exr", "R G B normal.X normal.Y normal.Z depth.Z")
        np.testing.assert_array_equal(image, expected)


def test_motion_is_blurred_alike_in_each_image(room: Path, tmp_path: Path) -> None:
    expected = written_by(INSTALLED_COMMAND, room, "--turntable 4 --time 0 --shutter 0.5", tmp_path / "a.exr", "R G B")
    renderer = lucerna.Renderer(lucerna.load(room), turntable=4, time=0, shutter=0.5)
    for _ in range(2):
        np.testing.assert_array_equal(renderer.render(), expected)
    renderer.configure(shutter=None)
    assert not np.allclose(renderer.render(), expected, atol=0.01)


def test_hybrid_settles_as_in_the_command_and_steps_with_its_resources(room: Path, tmp_path: Path) -> None:
    renderer = lucerna.Renderer(lucerna.load(room), mode="hybrid", frames=2)
    expected = written_by(INSTALLED_COMMAND, room, "--mode hybrid --frames 2", tmp_path / "a.exr", "R G B")
    # Threads race to fill the cache of indirect light, so two runs of the command differ as much.
    np.testing.assert_allclose(renderer.render(), expected, rtol=0.02, atol=1e-3)

    world = renderer.world
    floor, wedge = world.find_all(kind="Mesh")
    moved = world.transforms(wedge)
    moved[0, 3] += 0.2
    world.set_transforms(wedge, moved)
    frame = renderer.step("display", "entity", "linear_depth", "normal", "motion", "instances")
    on_floor, on_wedge = frame["entity"] == floor, frame["entity"] == wedge
    assert on_floor.sum() > 100 and on_wedge.sum() > 20
    assert np.all(frame["linear_depth"][on_wedge] > 4) and np.all(frame["linear_depth"][on_wedge] < 5)
    np.testing.assert_allclose(frame["normal"][on_floor][:, 1], 1, atol=0.01)
    assert np.abs(frame["motion"][on_floor]).max() < 0.01 and np.abs(frame["motion"][on_wedge][:, 0]).min() > 1
    assert frame["display"].shape == (24, 32, 3) and 0.1 < frame["display"].max() <= 1
    assert frame["instances"]["rows[0].w"][wedge] == np.float32(0.2)
    assert renderer.pass_times["gbuffer"] > 0


def test_an_open_renderer_takes_new_options(room: Path, tracer: lucerna.Renderer) -> None:
    first = tracer.render()
    tracer.configure(size=(8, 6), seed=3)
    np.testing.assert_array_equal(tracer.render(), lucerna.render(lucerna.load(room), size=(8, 6), seed=3))
    with pytest.raises(ValueError, match="--fov cannot change"):
        tracer.configure(fov=20)
    tracer.configure(size=None, seed=None)
    np.testing.assert_array_equal(tracer.render(), first)


def test_a_pass_given_as_text_reads_arrays(tracer: lucerna.Renderer) -> None:
    plain = tracer.render()
    tint = np.random.default_rng(1).random(plain.shape, np.float32)
    for gain in (2, 4):
        tracer.set_pass("tinted", TINT, tint=tint, gains=[0.0, gain])
        np.testing.assert_allclose(tracer.render(), plain * tint * gain, rtol=1e-6)
    np.testing.assert_array_equal(tracer.step("columns")["columns"][5], 0xF0000001 + np.arange(32))
    assert "tinted" in tracer.pass_times

    tracer.set_pass("tinted", TINT.replace("gains[1]", "gain"), tint=tint)
    with pytest.raises(lucerna.Error, match=r"(?s)tinted\.hlsl:9:.*undeclared identifier 'gain'"):
        tracer.render()
    tracer.remove_pass("tinted")
    np.testing.assert_array_equal(tracer.render(), plain)


def test_shaders_compile_when_numpy_has_loaded_its_cpp_runtime_first(room: Path) -> None:
    # No cache has this text.
    hlsl = TINT.replace("0xf0000001", str(secrets.randbits(31)))
    script = f"""
import numpy, lucerna
renderer = lucerna.Renderer(lucerna.load({str(room)!r}))
renderer.set_pass("black", {hlsl!r}, tint=numpy.zeros((24, 32, 4)), gains=[1.0, 1.0])
assert renderer.render().max() == 0
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=300)


def test_other_threads_run_and_ctrl_c_stops_a_long_render(tracer: lucerna.Renderer) -> None:
    has_started, reports = threading.Event(), []

    def note(done: int, due: int) -> None:
        reports.append((done, due))
        has_started.set()

    def interrupt() -> None:
        has_started.wait()
        signal.raise_signal(signal.SIGINT)

    # A shell starts a background job with the signal ignored, and the render would then never end.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    tracer.configure(spp=1 << 30)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        tracer.render(note)
    assert 0 < reports[0][0] < reports[0][1] == 1 << 30
    tracer.configure(spp=2)
    assert tracer.render(note).mean() > 0.01 and reports[-1] == (2, 2)


def test_mistakes_raise_the_usual_messages(room: Path, tracer: lucerna.Renderer, tmp_path: Path) -> None:
    (tmp_path / "bad.pbrt").write_text("WorldBegin\nShap 1")
    with pytest.raises(lucerna.Error, match=r"bad\.pbrt:2"):
        lucerna.load(tmp_path / "bad.pbrt")
    wrong_options: list[tuple[dict[str, Any], str]] = [
        ({"sp": 4}, "(?s)unexpected argument '--sp'.*--spp"),
        ({"size": (0, 4)}, "a width and a height above 0"),
        ({"mode": "hybird"}, "did you mean `hybrid`"),
        ({"look_at": ((1, 2, 3), (1, 2, 3))}, "the same place"),
        ({"shard": "0/2"}, "only for the command"),
    ]
    for options, message in wrong_options:
        with pytest.raises(ValueError, match=message):
            lucerna.render(lucerna.load(room), **options)
    with pytest.raises(lucerna.Error, match="did you mean `depth`"):
        tracer.step("dept")
    tracer.configure(set={"bloom.strenght": 0.1})
    with pytest.raises(ValueError, match=r"did you mean `bloom\.strength`"):
        tracer.render()
    tracer.close()
    with pytest.raises(ValueError, match="closed"):
        tracer.render()
    assert subprocess.run([INSTALLED_COMMAND, "render", "absent.pbrt", "-o", tmp_path / "a.exr"]).returncode == 1
