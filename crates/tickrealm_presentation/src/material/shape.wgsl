#import bevy_pbr::{
    forward_io::{FragmentOutput, VertexOutput},
    mesh_functions::get_tag,
    mesh_view_bindings::{globals, lights, view},
    pbr_fragment::pbr_input_from_standard_material,
    pbr_functions::{apply_pbr_lighting, main_pass_post_lighting_processing},
}

// 256 texels wide, with 8 for each outfit.
@group(#{MATERIAL_BIND_GROUP}) @binding(100) var outfits: texture_2d<f32>;

const GLOWING = 1u;
const GLOWING_AT_NIGHT = 2u;
const DYED = 8u;
const PATTERNED = 16u;
const WATER = 48u;
const WATER_SURFACE = 64.0;
const LAMPLIGHT = vec3(1.5, 0.85, 0.28);

fn hash(cell: vec2<f32>) -> vec2<f32> {
    var bits = bitcast<vec2<u32>>(vec2<i32>(cell)) * vec2(1597334673u, 3812015801u);
    bits = (bits.x ^ bits.y) * vec2(1597334673u, 3812015801u);
    return vec2<f32>(bits >> vec2(8u)) / 16777216.0;
}

fn noise(at: vec2<f32>) -> f32 {
    let cell = floor(at);
    let ease = smoothstep(vec2(0.0), vec2(1.0), at - cell);
    let low = mix(hash(cell).x, hash(cell + vec2(1.0, 0.0)).x, ease.x);
    let high = mix(hash(cell + vec2(0.0, 1.0)).x, hash(cell + 1.0).x, ease.x);
    return mix(low, high, ease.y);
}

// The shade of a point that is `gap` from a joint. Joints thinner than a pixel fade, so none shimmers.
fn joint(gap: f32, width: f32, pixel: f32) -> f32 {
    let wide = max(width, pixel);
    return 1.0 - 0.45 * (width / wide) * (1.0 - smoothstep(0.3 * wide, 1.3 * wide, gap));
}

fn courses(at: vec2<f32>, size: vec2<f32>, pixel: f32) -> f32 {
    let row = floor(at.y / size.y);
    let place = at / size + vec2(row * 0.5 + hash(vec2(row, 7.0)).x * 0.3, 0.0);
    let gap = (0.5 - abs(fract(place) - 0.5)) * size;
    return (0.86 + 0.22 * hash(floor(place)).x) * joint(min(gap.x, gap.y), 0.018, pixel);
}

fn cobbles(at: vec2<f32>, pixel: f32) -> f32 {
    let place = at * 2.4;
    var nearest = vec2(9.0);
    var tone = 0.0;
    for (var i = 0; i < 9; i++) {
        let cell = floor(place) + vec2(f32(i % 3 - 1), f32(i / 3 - 1));
        let roll = hash(cell);
        let gap = distance(cell + 0.2 + 0.6 * roll, place);
        tone = select(tone, roll.x, gap < nearest.x);
        nearest = vec2(min(gap, nearest.x), clamp(gap, nearest.x, nearest.y));
    }
    return (0.92 + 0.22 * tone - 0.14 * nearest.x) * joint((nearest.y - nearest.x) / 4.8, 0.024, pixel);
}

fn pattern(kind: u32, point: vec3<f32>, normal: vec3<f32>, pixel: f32) -> vec3<f32> {
    var at = point.xz;
    if abs(normal.y) < 0.9 {
        at = vec2(dot(point.xz, normalize(vec2(normal.z, -normal.x))), point.y / length(normal.xz));
    }
    switch kind {
        case 1u: { return vec3(cobbles(at, pixel)); }
        case 2u: { return vec3(courses(at, vec2(1.0, 0.6667), pixel)); }
        case 3u: { return vec3(courses(at.yx, vec2(2.5, 0.25), pixel)); }
        case 4u: { return vec3(courses(at, vec2(0.5, 0.25), pixel)); }
        case 5u: { return vec3(courses(at, vec2(0.36, 0.4), pixel) * (1.12 - 0.34 * fract(at.y / 0.4))); }
        case 6u: { return vec3(0.85 + 0.25 * sin(at.y * 12.566)); }
        default: {
            let patches = 0.65 * noise(point.xz * 0.16) + 0.35 * noise(point.xz * 0.7);
            return mix(vec3(0.74, 0.82, 0.86), vec3(1.24, 1.14, 0.98), patches);
        }
    }
}

fn wave_height(at: vec2<f32>) -> f32 {
    let time = globals.time;
    return noise(at * vec2(1.7, 1.1) - vec2(0.1, 0.55) * time) + noise(at * 2.6 + vec2(0.35, -0.8) * time);
}

fn water(color: vec3<f32>, depth: f32, height: f32) -> vec4<f32> {
    let deep = smoothstep(0.0, 0.75, depth);
    let body = mix(color * vec3(1.3, 1.7, 1.15), color * 0.8, deep);
    let lap = depth + 0.08 * (height - 1.0) + 0.025 * sin(globals.time * 1.4);
    let crests = 0.2 * (1.0 - smoothstep(0.015, 0.05, abs(height - 1.3)));
    let foam = max(0.85 - 0.85 * smoothstep(0.07, 0.1, lap), crests);
    return mix(vec4(body, mix(0.55, 0.94, deep)), vec4(0.9, 0.96, 1.0, 0.95), foam);
}

// Keeps the hue of what stands close to a flame, which would otherwise burn out to white.
fn soften_highlights(color: vec3<f32>) -> vec3<f32> {
    let peak = max(max(color.r, color.g), max(color.b, 0.7));
    return color * (1.0 - 0.3 * exp((0.7 - peak) / 0.3)) / peak;
}

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> FragmentOutput {
    var surface = pbr_input_from_standard_material(in, is_front);
    let point = in.world_position.xyz;
    let pixel = 0.5 * length(fwidth(point));
    let finish = u32(in.color.a + 0.5);
    var color = vec4(in.color.rgb, 1.0);

    if finish >= WATER {
        let height = wave_height(point.xz);
        let slope = vec2(wave_height(point.xz + vec2(0.1, 0.0)), wave_height(point.xz + vec2(0.0, 0.1))) - height;
        surface.N = normalize(vec3(-slope.x, 1.3, -slope.y));
        color = water(color.rgb, in.color.a - WATER_SURFACE, height);
    } else if finish >= PATTERNED {
        color *= vec4(pattern(finish - PATTERNED, point, normalize(in.world_normal), pixel), 1.0);
    } else if finish >= DYED {
        let texel = get_tag(in.instance_index) * 8u + finish - DYED;
        let dye = textureLoad(outfits, vec2(texel % 256u, texel / 256u), 0);
        color = select(color, dye, dye.a > 0.5);
    }
    let tag = get_tag(in.instance_index);
    if tag != 0u {
        let texel = tag * 8u + 7u;
        let tint = textureLoad(outfits, vec2(texel % 256u, texel / 256u), 0);
        color = vec4(mix(color.rgb, tint.rgb, 0.55 * tint.a), color.a);
    }
    surface.material.base_color = color;

    let lit = apply_pbr_lighting(surface);
    var shown = soften_highlights(lit.rgb);
    if finish == GLOWING {
        shown = color.rgb * 1.5;
    } else if finish == GLOWING_AT_NIGHT {
        let daylight = lights.ambient_color.g * view.exposure;
        shown = mix(LAMPLIGHT, shown, smoothstep(0.1, 0.26, daylight));
    }
    return FragmentOutput(main_pass_post_lighting_processing(surface, vec4(shown, lit.a)));
}
