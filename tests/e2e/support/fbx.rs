//! ASCII FBX, made in code.

use std::fmt::{Display, Write};

/// The id of the scene's root.
pub const ROOT: usize = 0;

#[derive(Default)]
pub struct Fbx {
    settings: String,
    objects: String,
    connections: String,
    last_id: usize,
}

/// A property of one number or several.
pub fn property(name: &str, values: &[f64]) -> String {
    format!("P: \"{name}\", \"\", \"\", \"A\",{}\n", list(values))
}

pub fn array(name: &str, values: &[impl Display]) -> String {
    format!("{name}: *{} {{\na: {}\n}}\n", values.len(), list(values))
}

/// A value for each corner. `kind` is such as `UV`, and `name` that of its array.
pub fn layer(kind: &str, number: usize, set: &str, name: &str, values: &[f64]) -> String {
    format!(
        "LayerElement{kind}: {number} {{\nName: \"{set}\"\nMappingInformationType: \"ByPolygonVertex\"\n\
         ReferenceInformationType: \"Direct\"\n{}}}\n",
        array(name, values)
    )
}

fn list(values: &[impl Display]) -> String {
    values.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
}

impl Fbx {
    /// `up` is 1 for Y and 2 for Z.
    pub fn new(centimetres_in_a_unit: f64, up: u8) -> Self {
        let axes =
            [("UpAxis", up.into()), ("UpAxisSign", 1.0), ("FrontAxis", (3 - up).into()), ("CoordAxis", 0.0)];
        let signs = [("FrontAxisSign", if up == 1 { 1.0 } else { -1.0 }), ("CoordAxisSign", 1.0)];
        let settings = axes.into_iter().chain(signs).chain([("UnitScaleFactor", centimetres_in_a_unit)]);
        Self { settings: settings.map(|(name, value)| property(name, &[value])).collect(), ..Self::default() }
    }

    /// `kind` is such as `Model/Mesh`. Returns its id.
    pub fn add(&mut self, kind: &str, name: &str, properties: &str, content: &str) -> usize {
        self.last_id += 1;
        let (class, subclass) = kind.split_once('/').unwrap_or((kind, ""));
        let head = format!("{class}: {}, \"{class}::{name}\", \"{subclass}\"", self.last_id);
        _ = writeln!(self.objects, "{head} {{\nProperties70:  {{\n{properties}}}\n{content}}}");
        self.last_id
    }

    pub fn connect(&mut self, child: usize, parent: usize) -> usize {
        _ = writeln!(self.connections, "C: \"OO\",{child},{parent}");
        child
    }

    pub fn drive(&mut self, source: usize, target: usize, property: &str) {
        _ = writeln!(self.connections, "C: \"OP\",{source},{target}, \"{property}\"");
    }

    /// `count` squares of that `size` in the XY plane, one on top of the other.
    pub fn squares(&mut self, count: usize, size: f64, layers: &str) -> usize {
        let square = |y: usize| {
            [[-0.5, 0.0], [0.5, 0.0], [0.5, 1.0], [-0.5, 1.0]].map(|[u, v]| [u, v + y as f64, 0.0])
        };
        let vertices: Vec<_> = (0..count).flat_map(square).flatten().map(|value| value * size).collect();
        // The last corner of a face is written inverted.
        let corners: Vec<_> =
            (0..4 * count as i32).map(|index| if index % 4 == 3 { !index } else { index }).collect();
        let content = array("Vertices", &vertices) + &array("PolygonVertexIndex", &corners) + layers;
        self.add("Geometry/Mesh", "", "", &content)
    }

    /// A node that has `attached`: a mesh, materials or an attribute.
    pub fn node(&mut self, name: &str, parent: usize, properties: &str, attached: &[usize]) -> usize {
        let node = self.add("Model/Null", name, properties, "");
        attached.iter().for_each(|&child| _ = self.connect(child, node));
        self.connect(node, parent)
    }

    pub fn material(&mut self, name: &str, properties: &str) -> usize {
        self.add("Material", name, properties, "ShadingModel: \"phong\"\n")
    }

    /// Puts the picture at `path` in a `slot` of a material.
    pub fn texture(&mut self, material: usize, slot: &str, path: &str, properties: &str) -> usize {
        let paths = format!("FileName: \"{path}\"\nRelativeFilename: \"{path}\"\n");
        let texture = self.add("Texture", "file", properties, &paths);
        self.drive(texture, material, slot);
        texture
    }

    pub fn text(&self) -> String {
        let Self { settings, objects, connections, .. } = self;
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension:  {{\nFBXVersion: 7400\n}}\n\
             GlobalSettings:  {{\nProperties70:  {{\n{settings}}}\n}}\n\
             Objects:  {{\n{objects}}}\nConnections:  {{\n{connections}}}\n"
        )
    }
}
