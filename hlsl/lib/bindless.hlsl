// The tables that the frame graph binds to every shader that declares them.
#pragma once

Texture2D<float4> textures[];
// One for each `SamplerDesc::index`.
SamplerState samplers[];
