#import bevy_pbr::{forward_io::VertexOutput, mesh_view_bindings::{globals, view}}

struct Sky {
    overhead: vec4<f32>,
    haze: vec4<f32>,
    light: vec4<f32>,
    body: vec4<f32>,
    clouds: vec4<f32>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> sky: Sky;

// Waves at odd angles, each bent by the one before.
fn billow(start: vec2<f32>) -> f32 {
    var at = start;
    var sum = 0.0;
    for (var weight = 0.5; weight > 0.05; weight *= 0.5) {
        sum += weight * sin(at.x + 1.3 * sin(at.y)) * sin(at.y * 0.9 + 1.0);
        at = mat2x2(1.6, 1.3, -1.3, 1.6) * at + 2.0;
    }
    return sum;
}

fn stars(way: vec3<f32>) -> f32 {
    let place = way * 110.0;
    let roll = fract(sin(dot(floor(place), vec3(17.31, 53.77, 91.13))) * 4375.85);
    return smoothstep(0.96, 1.0, roll) * (1.0 - smoothstep(0.1, 0.3, length(fract(place) - 0.5)));
}

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
    let way = normalize(in.world_position.xyz - view.world_position);
    let night = sky.body.w;
    let gap = distance(way, sky.body.xyz);
    var color = mix(sky.haze.rgb, sky.overhead.rgb, sqrt(smoothstep(0.0, 0.45, way.y)));
    color += night * stars(way) + sky.light.rgb * mix(0.5, 0.08, night) * exp(-gap * 7.0);
    color = mix(color, sky.light.rgb + 0.7, 1.0 - smoothstep(0.04, 0.044, gap));

    let thickness = billow(way.xz / (way.y + 0.14) * 1.5 + globals.time * 0.012);
    let cloud = mix(sky.haze.rgb, sky.light.rgb * 0.4 + 0.62, (1.0 - night) * 0.85) * (1.2 - 0.5 * thickness);
    color = mix(color, cloud, 0.9 * smoothstep(0.14, 0.22, thickness));
    color = mix(color, sky.haze.rgb * (0.85 - 0.35 * thickness), smoothstep(0.0, 0.7, sky.clouds.x));
    return vec4(mix(sky.haze.rgb, color, smoothstep(0.0, 0.06, way.y)), 1.0);
}
