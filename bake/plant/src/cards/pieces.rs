//! The connected pieces of a welded primitive.

use bake_import::model::Primitive;
use bake_import::model::pieces::Sets;

/// For each triangle, the number of its piece; and how many there are. They are numbered as they first appear.
pub fn numbers(primitive: &Primitive) -> (Vec<u32>, usize) {
    let triangles = &primitive.indices.as_chunks::<3>().0[..primitive.triangles()];
    let mut sets = Sets((0..primitive.positions.len() as u32).collect());
    for &[a, b, c] in triangles {
        sets.join(a, b);
        sets.join(a, c);
    }
    let (mut numbers, mut count) = (vec![None; primitive.positions.len()], 0);
    let number = |triangle: &[u32; 3]| {
        *numbers[sets.root(triangle[0]) as usize].get_or_insert_with(|| {
            count += 1;
            count - 1
        })
    };
    (triangles.iter().map(number).collect(), count as usize)
}

/// The triangles of each piece.
pub fn triangles(primitive: &Primitive) -> Vec<Vec<[u32; 3]>> {
    let (numbers, count) = numbers(primitive);
    let mut pieces = vec![Vec::new(); count];
    for (number, &triangle) in numbers.into_iter().zip(primitive.indices.as_chunks::<3>().0) {
        pieces[number as usize].push(triangle);
    }
    pieces
}
