"""Lucerna, a renderer on Vulkan, with its images and entities as NumPy arrays.

    scene = lucerna.load("room.gltf")
    image = lucerna.render(scene, size=(640, 360), spp=64)

For more than one image, keep a `Renderer` open, and change its `world`. A wrong argument raises `ValueError`, and a
fault of a scene, a shader or the device raises `Error`.
"""

from ._native import Error, __version__
from ._renderer import Renderer, render
from ._scene import Scene, load
from ._world import Entity, World

__all__ = ["Entity", "Error", "Renderer", "Scene", "World", "__version__", "load", "render"]
