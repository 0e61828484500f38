// Where vertices go. Every pass calls `place`, so shadows and motion cannot disagree with colour.

override BILLBOARD = false;
override MULTI_VIEW = false;
override IMPOSTOR = false;
// Many trees in one mesh, each with its tint and yaw in `color`.
override MERGED = false;
override WIND_CLASS = WIND_STILL;
override WIND_WEIGHTS = false;
override VERTEX_COLOR = false;

struct Vertex {
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uv0: vec2f,
    @location(4) uv1: vec2f,
    @location(5) color: vec4f,
    @location(13) wind_weights: vec4f,
}

struct Instance {
    @location(6) pivot: vec3f,
    @location(7) lod: u32,
    @location(8) rotation: vec4f,
    @location(9) scale: vec3f,
    @location(10) tint: vec3f,
    // The samples that this level draws: see `detail.rs`.
    @location(11) share: vec2f,
}

struct Layer {
    thinning: Thinning,
    streamed: Streamed,
    // 0 for terrain, which never dissolves.
    dissolves: f32,
}

@group(2) @binding(0) var<uniform> layer: Layer;

struct Placed {
    pivot: vec3f,
    // From the pivot.
    offset: vec3f,
    rotation: vec4f,
    scale: vec3f,
    share: vec2f,
    // An upright billboard's front.
    facing: vec3f,
    // An impostor's, in the variant's space.
    sight: Sight,
    corner: vec3f,
}

fn place(vertex: Vertex, instance: Instance, eye: Eye, wind: Wind, time: f32) -> Placed {
    var placed: Placed;
    placed.pivot = instance.pivot;
    placed.offset = rotate(instance.rotation, instance.scale * vertex.position);
    placed.rotation = instance.rotation;
    placed.scale = instance.scale;
    placed.share = instance.share;
    if STATIC_PLANTS && placed.share.y <= 0.0 {
        return placed;
    }
    var height = vertex.position.y * instance.scale.y;
    if BILLBOARD {
        placed.pivot += placed.offset;
    }
    // The CPU thins instances, but never visits the trees of a merged batch.
    if MERGED && flag(THINNED) {
        let slot = thinning_slot(vertex.index / 4u);
        let away = distance(placed.pivot, frame.camera);
        placed.share *= thinning_presence(layer.thinning.max_distances[slot.x][slot.y], away);
        placed.scale *= thinning_growth(layer.thinning.growing, away);
    }
    if IMPOSTOR {
        if MERGED {
            let half_turn = 3.1415927 * vertex.color.a;
            let q = placed.rotation;
            placed.rotation = q * cos(half_turn) + vec4f(-q.z, q.w, q.x, -q.y) * sin(half_turn);
            placed.scale *= impostor_scale(material.impostor, vertex.uv1);
        }
        let back = placed.rotation * vec4f(-1.0, -1.0, -1.0, 1.0);
        let own_eye = rotate(back, eye.position.xyz - placed.pivot * eye.position.w) / placed.scale;
        placed.sight = impostor_sight(material.impostor, vec4f(own_eye, eye.position.w));
        let ring = placed.sight.ring;
        placed.corner = impostor_corner(material.impostor, placed.sight, material.rings[ring], material.rings[ring + 1u], vertex.uv1);
        placed.offset = rotate(placed.rotation, placed.scale * placed.corner);
        height = placed.offset.y;
    } else if BILLBOARD {
        placed.facing = billboard_facing(eye, placed.pivot);
        placed.offset = billboard_expand(placed.facing, vertex.uv1 * billboard_instance_scale(placed.scale));
        height = placed.offset.y;
    }
    if WIND_WEIGHTS {
        let weights = select(vertex.wind_weights, material.wind_weights, BILLBOARD);
        placed.offset += wind_bend(wind, weights, time, placed.pivot, placed.offset, height);
    } else {
        placed.offset += wind_sway(wind, WIND_CLASS, time, placed.pivot, placed.offset);
    }
    return placed;
}

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

fn relative(placed: Placed) -> vec3f {
    return (placed.pivot - frame.camera) + placed.offset;
}

fn project(placed: Placed) -> vec4f {
    if (MERGED || STATIC_PLANTS) && placed.share.y <= 0.0 {
        return vec4f(2.0, 2.0, 2.0, 1.0);
    }
    return frame.clip_from_relative * vec4f(relative(placed), 1.0);
}

fn uvs(vertex: Vertex, instance: Instance, placed: Placed) -> vec4f {
    if !MULTI_VIEW {
        return vec4f(vertex.uv0, vertex.uv1);
    }
    // A merged tree has a yaw of its own, within its batch.
    let yaw = billboard_turns(rotate(instance.rotation, vec3f(0.0, 0.0, 1.0))) + select(0.0, vertex.color.a, MERGED);
    let page = billboard_page(material.view_count, placed.facing, yaw);
    return vec4f(vertex.uv0 + billboard_uv_shift(material.view_grid, page), vertex.uv1);
}

fn tint(vertex: Vertex, instance: Instance) -> vec4f {
    let own = instance.tint * select(vec3f(1.0), vertex.color.rgb, MERGED);
    let taken = select(own, vec3f(1.0), material.tint_mask == TINT_NONE);
    return select(vec4f(1.0), vertex.color, VERTEX_COLOR) * vec4f(taken, 1.0);
}

// Enough to tell whether a fragment is there.
struct Outline {
    @builtin(position) @invariant clip: vec4f,
    @location(0) uvs: vec4f,
    @location(1) alpha: f32,
    @location(7) @interpolate(flat) share: vec2f,
}

// In a shadow pass, `frame.eye` is the sun.
@vertex
fn outline_vertex(raw_vertex: Vertex, raw_instance: Instance) -> Outline {
    let vertex = fetch_vertex(raw_vertex);
    let instance = fetch_instance(raw_instance);
    let placed = place(vertex, instance, frame.eye, frame.wind, frame.time);
    return Outline(project(placed), uvs(vertex, instance, placed), tint(vertex, instance).a, placed.share);
}

struct Surface {
    @builtin(position) @invariant clip: vec4f,
    @location(0) uvs: vec4f,
    @location(1) @interpolate(perspective, centroid) tint: vec4f,
    @location(2) relative: vec3f,
    // Beyond the edge of a twig that is thinner than a pixel, it would point anywhere.
    @location(3) @interpolate(perspective, centroid) normal: vec3f,
    @location(4) tangent: vec4f,
    // Metres on the level toward the sun, either sign, within which nothing casts a shadow here.
    @location(5) clearance: f32,
    // For a tile's ground, its level.
    @location(6) @interpolate(flat) lod: u32,
    @location(7) @interpolate(flat) share: vec2f,
    // In the variant's axes, in metres.
    @location(8) own: vec3f,
}

@vertex
fn color_vertex(raw_vertex: Vertex, raw_instance: Instance) -> Surface {
    let vertex = fetch_vertex(raw_vertex);
    let instance = fetch_instance(raw_instance);
    let placed = place(vertex, instance, frame.eye, frame.wind, frame.time);
    var normal = normalize(rotate(instance.rotation, vertex.normal / instance.scale));
    var tangent = vec4f(rotate(instance.rotation, vertex.tangent.xyz * instance.scale), vertex.tangent.w);
    var clearance = 0.0;
    let lod = select(instance.lod, tile_level(raw_vertex), TILE_GROUND);
    if BILLBOARD {
        // A picture without normals is lit as level ground is, which is the same from every side.
        normal = select(vec3f(0.0, 1.0, 0.0), placed.facing, NORMAL_MAP);
        tangent = vec4f(billboard_expand(placed.facing, vec2f(1.0, 0.0)), 1.0);
        // Its shadow is cast by a quad that crosses it at the trunk.
        clearance = dot(placed.offset, tangent.xyz);
    }
    return Surface(
        project(placed), uvs(vertex, instance, placed), tint(vertex, instance), relative(placed),
        normal, tangent, clearance, lod, placed.share, select(vec3f(), vertex.position * instance.scale, DETAIL_MAP),
    );
}

struct Moving {
    @builtin(position) clip: vec4f,
    @location(0) uvs: vec4f,
    @location(1) alpha: f32,
    @location(7) @interpolate(flat) share: vec2f,
    @location(2) now: vec4f,
    @location(3) before: vec4f,
}

@vertex
fn motion_vertex(raw_vertex: Vertex, raw_instance: Instance) -> Moving {
    let vertex = fetch_vertex(raw_vertex);
    let instance = fetch_instance(raw_instance);
    let placed = place(vertex, instance, frame.eye, frame.wind, frame.time);
    // A billboard stood turned toward the previous camera, not this one.
    let previous = place(vertex, instance, frame.previous_eye, frame.wind, frame.previous_time);
    let now = project(placed);
    let before = frame.previous_clip_from_relative * vec4f(relative(previous), 1.0);
    return Moving(now, uvs(vertex, instance, placed), tint(vertex, instance).a, placed.share, now, before);
}
