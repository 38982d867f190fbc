// Goes before a shader that calls `printf`, and makes each call write a record to the pass's log.
//
// A record is the number of the call's site and its count of values. Each value follows, as its count of components and
// then each component twice: as a float and as an integer. The format chooses between those, on the CPU.
#define HAS_PRINTF 1

RWStructuredBuffer<uint> lucerna_print_log;

#if __SHADER_TARGET_STAGE == __SHADER_STAGE_COMPUTE
[[vk::ext_builtin_input(/* GlobalInvocationId */ 28)]] static const uint3 lucerna_thread_id;
uint2 lucerna_thread() { return lucerna_thread_id.xy; }
#elif __SHADER_TARGET_STAGE == __SHADER_STAGE_PIXEL
[[vk::ext_builtin_input(/* FragCoord */ 15)]] static const float4 lucerna_position;
uint2 lucerna_thread() { return uint2(lucerna_position.xy); }
#elif __SHADER_TARGET_STAGE == __SHADER_STAGE_VERTEX
[[vk::ext_builtin_input(/* VertexIndex */ 42)]] static const uint lucerna_vertex;
[[vk::ext_builtin_input(/* InstanceIndex */ 43)]] static const uint lucerna_instance;
uint2 lucerna_thread() { return uint2(lucerna_vertex, lucerna_instance); }
#else
uint2 lucerna_thread() { return DispatchRaysIndex().xy; }
#endif

// A thread stands for the pixel at its own place, until it sets these.
static bool lucerna_is_muted = false, lucerna_has_pixel = false;
static uint2 lucerna_pixel = 0;

// Starts a record whose values take this many words, and moves `place` to them. False if the thread is not to print.
bool lucerna_begin(uint site, uint value_count, uint value_words, out uint place) {
    place = 0;
    uint2 picked = uint2(lucerna_print_log[LUCERNA_LOG_PIXEL], lucerna_print_log[LUCERNA_LOG_PIXEL + 1]);
    if (lucerna_is_muted || any((lucerna_has_pixel ? lucerna_pixel : lucerna_thread()) != picked)) return false;
    uint words = 2 + value_words;
    InterlockedAdd(lucerna_print_log[LUCERNA_LOG_TAKEN], words, place);
    if (place + words > LUCERNA_LOG_WORDS) {
        InterlockedAdd(lucerna_print_log[LUCERNA_LOG_LOST], 1);
        return false;
    }
    InterlockedMax(lucerna_print_log[LUCERNA_LOG_END], place + words);
    lucerna_print_log[place++] = site;
    lucerna_print_log[place++] = value_count;
    return true;
}

// An initialiser list flattens any scalar, vector, matrix or struct.
template <typename T> uint lucerna_components(T value) {
    float floats[] = { value };
    return sizeof(floats) / sizeof(float);
}

template <typename T> uint lucerna_words(T value) { return 1 + 2 * lucerna_components(value); }

template <typename T> void lucerna_put(inout uint place, T value) {
    float floats[] = { value };
    int integers[] = { value };
    lucerna_print_log[place++] = lucerna_components(value);
    for (uint index = 0; index < lucerna_components(value); index++) {
        lucerna_print_log[place++] = asuint(floats[index]);
        lucerna_print_log[place++] = integers[index];
    }
}

// The compiler's own `printf` carries each site's file, line and format into the SPIR-V, where they are read and removed.
#define LUCERNA_QUOTE(text) #text
#define LUCERNA_EXPAND_AND_QUOTE(text) LUCERNA_QUOTE(text)
#define LUCERNA_PRINT_AT(site, format, ...) \
    (printf(__FILE__ ":" LUCERNA_EXPAND_AND_QUOTE(__LINE__) "\n" format, site), lucerna_print(site, ##__VA_ARGS__))
#define printf(format, ...) LUCERNA_PRINT_AT(__COUNTER__, format, ##__VA_ARGS__)
