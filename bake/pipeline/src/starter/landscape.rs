//! The terrain, layers and covers of a first landscape. Densities follow from the models' sizes and triangles.

use super::comment;
use super::hills::{HEIGHT, POND, POND_LEVEL, SIZE};
use super::packs::{Pack, plural, two_digits};
use bake_plant::role::Role;

/// The triangles that a square metre of one cover may have.
const COVER_TRIANGLES: f64 = 900.0;

/// All packs of one kind.
struct Kind {
    /// As TOML.
    variants: toml::Value,
    /// Means over the models.
    width: f64,
    triangles: f64,
}

pub fn tables(packs: &[Pack], heightmap: &str) -> String {
    let has_wood = packs.iter().any(|pack| pack.role == Role::Tree);
    let mut text = terrain(heightmap, has_wood);
    for alike in packs.chunk_by(|a, b| a.role == b.role) {
        let count = alike.iter().map(|pack| pack.models.len()).sum::<usize>() as f64;
        let kind = Kind {
            variants: Vec::from_iter(alike.iter().map(|pack| format!("{}/*", pack.name))).into(),
            width: (alike.iter().flat_map(Pack::widths).sum::<f64>() / count).max(0.01),
            triangles: alike
                .iter()
                .flat_map(|pack| &pack.models)
                .map(|own| own.triangles as f64)
                .sum::<f64>()
                / count,
        };
        text += &plants(alike[0].role, &kind, has_wood);
    }
    text
}

fn terrain(heightmap: &str, has_wood: bool) -> String {
    let floor = "\n[ground.forest_floor]\ncolor = \"#566e30\"\npriority = 1\nkeep_near = { trees = 6 }\n";
    format!(
        r##"
# Made-up hills. Any heightmap can take their place.
[terrain]
source = {}
size = [{SIZE}, {SIZE}]
height = [0, {HEIGHT}]

[water.pond]
level = {POND_LEVEL}
center = {POND}

[path.track]
points = [[-150, 210], [-70, 120], [-18, 62], [-48, 14], [-62, -50], [-20, -120], [40, -210]]
width = 2.6
ground = "earth"

# A ground can have pictures too: `base_color = "ArtSource/grass.jpg"`, and `normal`.
[ground.meadow]
color = "#5c7a33"
{}
[ground.earth]
color = "#86704f"
priority = 2
keep_near = {{ pond = 1.5 }}

[ground.rock]
color = "#77726a"
priority = 3
slope = [38, 90]
"##,
        toml::Value::from(heightmap),
        if has_wood { floor } else { "" },
    )
}

fn plants(role: Role, Kind { variants, width, triangles }: &Kind, has_wood: bool) -> String {
    let (area, off_track) = (width * width, "exclude = [{ path = \"track\", margin = 1.5 }]");
    let clear = if has_wood { "keep_clear = { trees = 1.5 }\n" } else { "" };
    let cover = |most: f64, triangles_share: f64| {
        let density = two_digits(
            (most / area).min(most * 8.0).min(triangles_share * COVER_TRIANGLES / triangles.max(1.0)),
        );
        format!(
            "density = {density}\nslope = [0, 36]\nexclude = [{{ path = \"track\" }}]\nscale = [0.7, 1.25]\ntilt = 0.8\nlean = 6\n"
        )
    };
    let (table, keys) = match role {
        Role::Tree => {
            let spacing = two_digits((0.55 * width).max(2.5));
            let density = two_digits((0.12 / (spacing * spacing)).min(0.012));
            let keys = format!(
                "density = {density}\nspacing = {spacing}\ngroves = {{ count = 70, radius = 34, singles = 0.12 }}\n\
                 slope = [0, 38]\nexclude = [{{ path = \"track\", margin = 3 }}, {{ center = [0, 20], radius = 56 }}] # the glade\n\
                 scale = [0.75, 1.35]\nstretch = [0.9, 1.15]\nlean = 3\ntint = {{}}\n"
            );
            ("layer", keys)
        }
        Role::Snag => {
            let density = if has_wood { 0.0002 } else { 0.001 };
            (
                "layer",
                format!(
                    "density = {density}\nspacing = 8\n{off_track}\n{clear}scale = [0.7, 1.2]\nlean = 7\n"
                ),
            )
        }
        Role::Bush => {
            let spacing = two_digits(0.5 * width);
            let density = two_digits((0.02 / (spacing * spacing)).min(0.02));
            let keys = format!(
                "density = {density}\nspacing = {spacing}\nradius = 220\ngroves = {{ count = 420, radius = 5, singles = 0.25 }}\n\
                 slope = [0, 36]\n{off_track}\n{clear}scale = [0.7, 1.4]\ntilt = 0.5\ntint = {{}}\n\
                 thinning = [80, 140]\nkeep_cover = false\ndraw_distance = 240\ncolliders = false\n"
            );
            ("layer", keys)
        }
        Role::Rock => {
            let keys = format!(
                "density = {}\ngroves = {{ count = 260, radius = 6, singles = 0.4 }}\n{off_track}\n{clear}\
                 scale = [0.4, 1.5]\ntilt = 1\nsink = {}\ntint = {{ hue = 0.05 }}\ndraw_distance = {}\n",
                two_digits((0.008 / width).min(0.02)),
                two_digits(0.04 * width),
                two_digits((200.0 * width).clamp(60.0, 600.0)),
            );
            ("layer", keys)
        }
        Role::Grass => ("cover", cover(1.2, 1.0) + "tint = {}\n"),
        Role::Flower => (
            "cover",
            cover(0.04, 0.25) + "groves = { count = 1500, radius = 5, singles = 0.25 }\nground_tint = 0\n",
        ),
        Role::Prop => {
            return comment(&format!(
                "\nProps stand where a table with the columns variant,x,y,z,yaw,scale puts them.\n\
                 [layer.props]\nvariants = {variants}\ntable = \"ArtSource/props.csv\""
            ));
        }
    };
    format!("\n[{table}.{}]\nvariants = {variants}\n{keys}", plural(role))
}
