//! The statements of an OBJ, with its faces sorted into objects and their parts.

use super::{number, statement};
use crate::limits;
use bake_build::{Error, Result};
use bake_bundle::gltf::Mode;
use glam::{Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

/// Stands for the UV or normal of a corner that has none.
pub const ABSENT: u32 = u32::MAX;

#[derive(Default)]
pub struct Obj<'a> {
    pub positions: Vec<Vec3>,
    /// sRGB and alpha, from 0 to 1. Empty, or one for each position.
    pub colors: Vec<Vec4>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    /// Each has a part.
    pub objects: Vec<Object<'a>>,
    /// The arguments of `mtllib`.
    pub libraries: Vec<&'a str>,
    /// Their names.
    pub materials: Vec<&'a str>,
}

pub struct Object<'a> {
    pub name: &'a str,
    pub parts: Vec<Part>,
}

/// The faces of an object that can be one primitive.
pub struct Part {
    pub kind: PartKind,
    /// Indices of a position, a UV and a normal. All are in range.
    pub corners: Vec<[u32; 3]>,
    /// The number of corners of each face, and its smoothing group or 0.
    pub faces: Vec<(u32, u32)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PartKind {
    pub material: usize,
    pub mode: Mode,
    pub has_uvs: bool,
    pub has_normals: bool,
}

#[derive(Default)]
struct Parser<'a> {
    obj: Obj<'a>,
    /// Groups divide an object, unless the file has no other divisions.
    ignores_groups: bool,
    name: &'a str,
    material: usize,
    smoothing: u32,
    material_numbers: FxHashMap<&'a str, usize>,
    /// Of the last object.
    part_numbers: FxHashMap<PartKind, usize>,
    corners: Vec<[u32; 3]>,
}

impl<'a> Obj<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let names = text.lines().filter(|line| line.trim_ascii_start().starts_with('o'));
        let ignores_groups = names.filter(|line| statement(line).0 == "o").nth(1).is_some();
        let mut parser = Parser { ignores_groups, ..Parser::default() };
        parser.use_material("");
        for (line, number) in text.lines().zip(1..) {
            parser.read(line).map_err(|error| error.item(format!("line {number}")))?;
        }
        let mut obj = parser.obj;
        obj.check_indices()?;
        obj.finish_colors();
        Ok(obj)
    }

    /// At the end, since a face may come before its vertices.
    fn check_indices(&self) -> Result<()> {
        let lists =
            [("vertex", self.positions.len()), ("UV", self.uvs.len()), ("normal", self.normals.len())];
        for corner in self.objects.iter().flat_map(|object| &object.parts).flat_map(|part| &part.corners) {
            for (&index, (kind, count)) in corner.iter().zip(lists) {
                if index != ABSENT && index as usize >= count {
                    return Err(invalid(format!("a face uses {kind} {} of {count}", index + 1)));
                }
            }
        }
        Ok(())
    }

    /// Scanners write colours from 0 to 255. What has none, or no alpha, is white and opaque.
    fn finish_colors(&mut self) {
        let [is_color_in_bytes, is_alpha_in_bytes] = [Vec4::ONE.with_w(0.0), Vec4::W].map(|channels| {
            self.colors.iter().any(|&color| (color * channels).cmpgt(Vec4::splat(2.0)).any())
        });
        let full = |is_in_bytes| if is_in_bytes { 255.0 } else { 1.0 };
        let full = Vec3::splat(full(is_color_in_bytes)).extend(full(is_alpha_in_bytes));
        if !self.colors.is_empty() {
            self.colors.resize(self.positions.len(), Vec4::NAN);
        }
        self.colors
            .iter_mut()
            .for_each(|color| *color = Vec4::select(color.is_nan_mask(), Vec4::ONE, *color / full));
    }
}

impl<'a> Parser<'a> {
    fn read(&mut self, line: &'a str) -> Result<()> {
        let (keyword, rest) = statement(line);
        let mut words = rest.split_ascii_whitespace().take_while(|word| !word.starts_with('#'));
        // 3ds Max writes `1.#QNAN`. What is no number is mended or refused with the rest of its mesh.
        let mut next = || words.next().map(|word| number(word).unwrap_or(f32::NAN));
        match keyword {
            "v" => self.vertex(std::array::from_fn(|_| next()))?,
            // OBJ counts V from the bottom of a picture.
            "vt" => self.obj.uvs.push(Vec2::new(next().unwrap_or(0.0), 1.0 - next().unwrap_or(0.0))),
            "vn" => self.obj.normals.push(std::array::from_fn(|_| next().unwrap_or(0.0)).into()),
            "f" | "l" | "p" => self.element(keyword, words)?,
            "s" => {
                self.smoothing =
                    words.next().map_or(0, |word| word.parse().unwrap_or(u32::from(word == "on")))
            }
            "g" if self.ignores_groups => {}
            "o" | "g" if !rest.is_empty() => self.name = rest,
            "usemtl" => self.use_material(rest),
            "mtllib" if !rest.is_empty() => self.obj.libraries.push(rest),
            _ => {}
        }
        Ok(())
    }

    fn vertex(&mut self, numbers: [Option<f32>; 7]) -> Result<()> {
        let [Some(x), Some(y), Some(z), color @ ..] = numbers else {
            return Err(invalid("a vertex has fewer than three numbers"));
        };
        if let [Some(r), Some(g), Some(b), alpha] = color {
            self.obj.colors.resize(self.obj.positions.len(), Vec4::NAN);
            self.obj.colors.push(Vec4::new(r, g, b, alpha.unwrap_or(f32::NAN)));
        }
        self.obj.positions.push(Vec3::new(x, y, z));
        limits::check(self.obj.positions.len(), limits::VERTICES, "or more vertices")
    }

    fn use_material(&mut self, name: &'a str) {
        // Blender's word for none.
        let name = if matches!(name, "" | "(null)") { "default" } else { name };
        self.material = *self.material_numbers.entry(name).or_insert_with(|| {
            self.obj.materials.push(name);
            self.obj.materials.len() - 1
        });
    }

    fn element(&mut self, keyword: &str, words: impl Iterator<Item = &'a str>) -> Result<()> {
        let mut corners = std::mem::take(&mut self.corners);
        corners.clear();
        for word in words {
            corners.push(self.corner(word).ok_or_else(|| invalid(format!("`{word}` names no vertex")))?);
        }
        match (keyword, corners.len()) {
            ("f", count @ 3..) => {
                limits::check(count, limits::CORNERS, "corners in one face")?;
                self.add(Mode::Triangles, &corners);
            }
            ("f" | "l", 2..) => corners.windows(2).for_each(|line| self.add(Mode::Lines, line)),
            _ => corners.chunks(1).for_each(|point| self.add(Mode::Points, point)),
        }
        self.corners = corners;
        Ok(())
    }

    /// `7`, `7/2`, `7//3` or `7/2/3`. They count from 1, or back from the latest.
    fn corner(&self, word: &str) -> Option<[u32; 3]> {
        let counts = [self.obj.positions.len(), self.obj.uvs.len(), self.obj.normals.len()];
        let mut corner = [ABSENT; 3];
        for ((field, count), index) in word.split('/').zip(counts).zip(&mut corner) {
            match if field.is_empty() { 0 } else { field.parse::<i32>().ok()? } {
                0 => {}
                back @ ..0 => *index = (count as u32).checked_add_signed(back)?,
                number => *index = number as u32 - 1,
            }
        }
        (corner[0] != ABSENT).then_some(corner)
    }

    fn add(&mut self, mode: Mode, corners: &[[u32; 3]]) {
        // Names are slices of the text, so the same one is nearly always at the same address.
        let is_current = |object: &Object| std::ptr::eq(object.name, self.name) || object.name == self.name;
        if !self.obj.objects.last().is_some_and(is_current) {
            self.obj.objects.push(Object { name: self.name, parts: Vec::new() });
            self.part_numbers = FxHashMap::default();
        }
        let parts = &mut self.obj.objects.last_mut().expect("there is one now").parts;
        let [has_uvs, has_normals] = [1, 2].map(|field| corners.iter().all(|corner| corner[field] != ABSENT));
        let kind = PartKind { material: self.material, mode, has_uvs, has_normals };
        let number = *self.part_numbers.entry(kind).or_insert_with(|| {
            parts.push(Part { kind, corners: Vec::new(), faces: Vec::new() });
            parts.len() - 1
        });
        parts[number].corners.extend(corners);
        parts[number].faces.push((corners.len() as u32, self.smoothing));
    }
}

fn invalid(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("it is not valid OBJ: {cause}")).hint("export it again")
}
