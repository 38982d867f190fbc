// Lambert's law, as a user would write it.
float3 material_evaluate(Chalk chalk, float3 wo, float3 wi) { return chalk.albedo * INV_PI; }
float3 material_sample(Chalk chalk, float3 wo, float3 u) { return sample_cosine_hemisphere(u.xy); }
float material_density(Chalk chalk, float3 wo, float3 wi) { return wi.z * INV_PI; }
