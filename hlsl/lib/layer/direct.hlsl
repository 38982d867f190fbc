// What one light gives a point of a layer.
#pragma once
#include "lib/layer/reflectance.hlsl"
#ifdef SHADING_TYPES
#include "lib/material/dispatch.hlsl"
#endif

// Whether the point's material shades for itself.
bool shades_itself(ShadingPoint p) { return p.appearance.shading != 0; }

// The radiance that the point sends to the viewer, with no shadow, from a light in the direction `wi`.
float3 direct_radiance(ShadingPoint p, Reflectance reflectance, float3 wi, float3 irradiance) {
#ifdef SHADING_TYPES
    LitPoint at = { p.appearance, p.position, p.wo, wi, irradiance };
    if (shades_itself(p)) return shaded_radiance(at);
#endif
    DiffuseSpecular f = reflectance.evaluate(wi);
    return irradiance * (f.diffuse + f.specular);
}

// The same by the model alone.
float3 direct_radiance(ShadingPoint p, AppearanceLobes lobes, float3 wi, float3 irradiance) {
    Reflectance reflectance = (Reflectance)0;
    reflectance.lobes = lobes;
    return direct_radiance(p, reflectance, wi, irradiance);
}
