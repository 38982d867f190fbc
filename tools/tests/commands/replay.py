"""Replays a RenderDoc capture, and prints what it holds as JSON."""

from __future__ import annotations

import json
import struct
import sys

import renderdoc


def last_action(action: renderdoc.ActionDescription) -> renderdoc.ActionDescription | None:
    """The last dispatch or draw inside a labelled region, or None."""
    runs = renderdoc.ActionFlags.Dispatch | renderdoc.ActionFlags.Drawcall
    return next((child for child in reversed(action.children) if child.flags & runs), None)


def describe(controller: renderdoc.ReplayController, region: renderdoc.ActionDescription) -> dict[str, object]:
    """A labelled region: its name, and the source files of the shader that it runs."""
    sources: dict[str, str] = {}
    if action := last_action(region):
        controller.SetFrameEvent(action.eventId, False)
        is_compute = action.flags & renderdoc.ActionFlags.Dispatch
        stage = renderdoc.ShaderStage.Compute if is_compute else renderdoc.ShaderStage.Vertex
        files = controller.GetPipelineState().GetShaderReflection(stage).debugInfo.files
        sources = {file.filename: file.contents for file in files}
    return {"name": region.customName, "sources": sources}


def main(path: str, image_name: str) -> None:
    """Prints the regions, the names of all resources, and the first texel of an image of 32-bit floats."""
    renderdoc.InitialiseReplay(renderdoc.GlobalEnvironment(), [])
    capture = renderdoc.OpenCaptureFile()
    capture.OpenFile(path, "", None)
    result, controller = capture.OpenCapture(renderdoc.ReplayOptions(), None)
    if controller is None:
        sys.exit(f"cannot replay {path}: {result}")

    regions = [action for action in controller.GetRootActions() if action.flags & renderdoc.ActionFlags.PushMarker]
    passes = [describe(controller, region) for region in regions]
    resources = {resource.name: resource.resourceId for resource in controller.GetResources()}
    # The image's memory goes to another resource later in the frame, so it is read just after its pass.
    writer = next(region for region in regions if image_name.endswith(region.customName))
    controller.SetFrameEvent(writer.children[-1].eventId, True)
    texel = struct.unpack_from("4f", controller.GetTextureData(resources[image_name], renderdoc.Subresource()))
    print(json.dumps({"passes": passes, "resources": sorted(resources), "texel": texel}))

    controller.Shutdown()
    capture.Shutdown()
    renderdoc.ShutdownReplay()


if __name__ == "__main__":
    main(*sys.argv[1:])
