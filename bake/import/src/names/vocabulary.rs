//! The words that bake knows in names. They are evidence only: geometry decides without them.

/// Names that exporters put around a file's content.
pub const WRAPPERS: &[&str] = &[
    "root",
    "node",
    "scene",
    "sketchfab",
    "model",
    "gltf",
    "collection",
    "group",
    "empty",
    "null",
    "world",
    "tmp",
    "parent",
    "aux",
    "armature",
    "collada",
    "visual",
    "unnamed",
    "default",
    "up",
    "y",
    "z",
    "orientation",
    "correction",
    "matrix",
];
pub const FILE_EXTENSIONS: &[&str] = &["fbx", "obj", "gltf", "glb", "dae", "blend", "gles", "usdz", "stl"];
/// Names that modelling tools give to what the artist did not name.
pub const DEFAULTS: &[&str] = &[
    "object",
    "mesh",
    "geo",
    "geometry",
    "primitive",
    "material",
    "mat",
    "shape",
    "cube",
    "plane",
    "sphere",
    "icosphere",
    "cylinder",
    "cone",
    "circle",
    "poly",
    "surface",
    "subdivision",
    "p",
    "box",
    "torus",
    "quad",
    "line",
    "curve",
    "bezier",
    "nurbs",
    "path",
    "spline",
    "vert",
    "ico",
    "uv",
    "pyramid",
    "capsule",
    "grid",
    "gn",
    "instance",
    "obj",
];
pub const TRUNK: &[&str] = &["trunk", "trunks", "bark", "stem", "stems", "stalk", "wood"];
pub const LIMBS: &[&str] = &["branch", "branches", "twig", "twigs", "roots"];
pub const FOLIAGE: &[&str] = &[
    "leaf", "leaves", "leafs", "foliage", "needle", "needles", "frond", "fronds", "bough", "boughs", "crown",
    "canopy", "petal", "petals", "blossom", "blossoms", "fruit", "fruits",
];

/// After one of these, the word for a part is that of a species: `Fruit_Tree`.
pub const PLANTS: &[&str] = &["tree", "trees", "plant", "plants", "bush", "bushes", "forest", "pack"];

pub const TREES: &[&str] = &[
    "tree", "trees", "oak", "pine", "fir", "spruce", "birch", "palm", "willow", "maple", "beech", "poplar",
    "cypress", "conifer",
];
pub const LOW_PLANTS: &[&str] = &[
    "bush",
    "bushes",
    "shrub",
    "shrubs",
    "grass",
    "grasses",
    "fern",
    "ferns",
    "flower",
    "flowers",
    "mushroom",
    "mushrooms",
    "clover",
    "weed",
    "weeds",
];
/// What comes in any size.
pub const OTHER_SPECIES: &[&str] =
    &["plant", "plants", "cactus", "rock", "rocks", "stone", "stones", "boulder", "boulders", "log", "stump"];
pub const GROUND: &[&str] = &["ground", "terrain", "floor", "soil", "dirt", "land", "landscape", "island"];
/// Several plants that are meant to be planted as one.
pub const CLUMPS: &[&str] =
    &["clump", "cluster", "group", "patch", "tuft", "bunch", "pile", "bed", "hedge", "grove"];
pub const BILLBOARDS: &[&str] = &["billboard", "impostor", "imposter"];
/// Unreal's, at the start of a name.
pub const COLLIDER_PREFIXES: &[&str] = &["ucx", "ubx", "usp", "ucp"];
/// Unity's habit and Godot's rule. Godot's `-col` is not among them: that mesh is drawn too.
pub const COLLIDERS: &[&str] =
    &["collider", "colliders", "collision", "collisions", "colonly", "convcolonly"];
/// Before one of those, these make it a remark: `Oak_NoCollision`.
pub const REMARKS: &[&str] = &["no", "with", "without"];
/// Downloads sort their files into folders of these names.
pub const FORMAT_FOLDERS: &[&str] = &["gltf", "glb", "obj", "fbx", "blend", "source"];
