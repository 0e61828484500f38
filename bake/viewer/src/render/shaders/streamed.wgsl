// Static buffers: a tile's ground and plants, as `bake_bundle::streaming` packs them. They are fetched into the
// usual `Vertex` and `Instance`, and put right here. `streamed.rs` says what lands where.

// Instances are `Plant`s, drawn with their last LOD.
override STATIC_PLANTS = false;
// Vertices are `GroundVertex`es.
override TILE_GROUND = false;

struct Streamed {
    // Where level 0 turns into level 1.
    @align(16) morph: vec2f,
    // Of the ground: X and Z of the place whose UV is 0, and the metres to a UV of 1.
    uv_origin: vec2f,
    uv_size: vec2f,
    // Of a model.
    horizon: f32,
    last_distance: f32,
    last_lod: u32,
}

fn tile_level(fetched: Vertex) -> u32 {
    return u32(fetched.color.a * 255.0 + 0.5);
}

fn fetch_vertex(fetched: Vertex) -> Vertex {
    var vertex = fetched;
    if TILE_GROUND {
        let morph = tiles_morph(layer.streamed.morph, tile_level(fetched), fetched.position, frame.camera);
        // Exact at both ends, so that neighbours of two levels agree.
        vertex.position.y = fetched.position.y * (1.0 - morph) + fetched.uv1.x * morph;
        let level = mix(fetched.tangent.xy, fetched.tangent.zw, morph);
        vertex.normal = vec3f(level.x, sqrt(max(1.0 - dot(level, level), 1e-4)), level.y);
        vertex.tangent = vec4f(normalize(vec3f(vertex.normal.y, -level.x, 0.0)), 1.0);
        vertex.color = vec4f(mix(fetched.color.rgb, fetched.wind_weights.rgb, morph), 1.0);
        vertex.uv0 = (fetched.position.xz - layer.streamed.uv_origin) / layer.streamed.uv_size;
    }
    return vertex;
}

fn fetch_instance(fetched: Instance) -> Instance {
    if TILE_GROUND {
        return Instance(vec3f(), 0u, vec4f(0.0, 0.0, 0.0, 1.0), vec3f(1.0), vec3f(1.0), vec2f(0.0, 1.0));
    }
    var instance = fetched;
    if STATIC_PLANTS {
        let rank = (fetched.lod >> 24u) & 15u;
        instance.pivot.y += fetched.share.y * tiles_morph(layer.streamed.morph, fetched.lod >> 28u, fetched.pivot, frame.camera);
        let offset = instance.pivot - frame.camera;
        let away = length(offset);
        // The CPU draws the finer levels, in the rest of the samples.
        let switch_at = layer.streamed.last_distance * max(fetched.scale.x, max(fetched.scale.y, fetched.scale.z));
        let begun = select(detail_passed(away, vec4f(switch_at)).x, 1.0, frame.least_distance >= switch_at);
        instance.share = vec2f(0.0, begun * thinning_presence(layer.thinning.max_distances[rank / 4u][rank % 4u], away));
        instance.scale *= tiles_growth(layer.streamed.horizon, offset);
        // A merged tree grows in `place`.
        if !MERGED {
            instance.scale *= thinning_growth(layer.thinning.growing, away);
        }
        instance.lod = layer.streamed.last_lod;
    }
    return instance;
}
