// Answers questions about materials and textures on a flat surface that faces +z.
#include "gpu/ProbeAnswer.hlsl"
#include "gpu/ProbeQuestion.hlsl"
#include "lib/material.hlsl"

StructuredBuffer<ProbeQuestion> questions;
RWStructuredBuffer<ProbeAnswer> answers;

Surface flat_surface(ProbeQuestion question) {
    Surface s = (Surface)0;
    s.position = question.position;
    s.normal = s.shading_normal = float3(0, 0, 1);
    s.tangent = s.dpdu = float3(1, 0, 0);
    s.dpdv = float3(0, 1, 0);
    s.bitangent_sign = 1;
    s.uv = question.position.xy;
    s.second_uv = question.position.yx;
    s.color = float4(0.2, 0.4, 0.6, 0.8);
    s.footprint = question.footprint;
    s.material = question.subject;
    return s;
}

[numthreads(64, 1, 1)]
void scatter(uint index : SV_DispatchThreadID) {
    ProbeQuestion question = questions[index];
    Bsdf b = material_bsdf(flat_surface(question), question.wo, question.u.w);
    BsdfValue value = bsdf_evaluate(b, question.wo, question.wi);
    BsdfSample sample = bsdf_sample(b, question.wo, question.u.z, question.u.xy);
    ProbeAnswer answer = {
        value.f_cos, value.pdf, sample.wi, sample.is_delta, sample.weight * square(sample.eta), sample.pdf,
        bsdf_shading_normal(b), sample.eta
    };
    answers[index] = answer;
}

// `weight` is the whole albedo, and `eta` its specular part.
[numthreads(64, 1, 1)]
void appearance(uint index : SV_DispatchThreadID) {
    ProbeQuestion question = questions[index];
    Appearance a = material_appearance(flat_surface(question), question.wo, question.u.w);
    AppearanceLobes lobes = appearance_lobes(a, question.wo);
    DiffuseSpecular value = appearance_evaluate(lobes, question.wi);
    SpecularSample sample = appearance_sample_specular(lobes, question.u.xy);
    float3 albedo = lobes.diffuse + lobes.diffuse_transmission + lobes.transmitted + lobes.specular;
    ProbeAnswer answer = {
        value.diffuse + value.specular, appearance_specular_pdf(lobes, question.wi), sample.wi, 0, albedo, sample.pdf,
        a.normal, average(lobes.specular)
    };
    answers[index] = answer;
}

[numthreads(64, 1, 1)]
void look_up(uint index : SV_DispatchThreadID) {
    ProbeAnswer answer = (ProbeAnswer)0;
    answer.value = texture_value(questions[index].subject, flat_surface(questions[index]));
    answers[index] = answer;
}
