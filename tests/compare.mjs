// usage: node compare.mjs SOURCE BUNDLE.gltf [SOURCE BUNDLE.gltf]...
// Prints how each bundle differs from its source in triangles, vertices, materials or bounds, and exits 1 if one does.
import assert from 'node:assert/strict';
import { drawn } from './drawn.mjs';

const DEFAULTS = {
  alphaCutoff: 0.5,
  alphaMode: 'OPAQUE',
  baseColorFactor: [1, 1, 1, 1],
  doubleSided: false,
  emissiveFactor: [0, 0, 0],
  metallicFactor: 1,
  roughnessFactor: 1,
  scale: 1,
  strength: 1,
  texCoord: 0,
  wrapS: 10497,
  wrapT: 10497,
  pbrMetallicRoughness: {},
  extensions: {},
};

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
const box = (points) =>
  [Math.min, Math.max].map((pick) =>
    [0, 1, 2].map((i) => points.reduce((m, p) => pick(m, p[i]), points[0][i])),
  );

/** A material's values as text, without names, defaults and whatever depends on the file around it. */
function look({ json, index }, change = {}) {
  const material = { ...json.materials?.[index], ...change };
  // Blended cut-outs become masks on purpose; other tests cover which ones.
  if (material.alphaMode === 'BLEND') Object.assign(material, { alphaMode: 'MASK', alphaCutoff: 0.5 });
  if (material.alphaMode !== 'MASK') delete material.alphaCutoff;
  if (material.extensions?.KHR_materials_pbrSpecularGlossiness) return null;
  const tidy = (value) => {
    if (typeof value !== 'object' || Array.isArray(value)) return value;
    const rest = { ...json.samplers?.[json.textures?.[value.index]?.sampler], ...value };
    for (const key of ['name', 'extras', 'index']) delete rest[key];
    const entries = Object.keys(rest)
      .sort()
      .map((key) => [key, tidy(rest[key])]);
    return Object.fromEntries(
      entries.filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(DEFAULTS[key])),
    );
  };
  return JSON.stringify(tidy(material));
}

/** What settling may do: cut-outs and leaves may gain a back, and others lose their alpha. settling.rs covers when. */
function settlings({ json, index }) {
  const { name = '', alphaMode = 'OPAQUE' } = json.materials?.[index] ?? {};
  const isLeaves = /leaf|leaves|grass/i.test(name);
  return [
    // Without a material, only the plant's own name can say that it is leaves.
    ...(isLeaves || alphaMode !== 'OPAQUE' || !json.materials ? [{ doubleSided: true }] : []),
    ...(isLeaves ? [] : [{ alphaMode: 'OPAQUE' }]),
  ];
}

/** The triangles, lines and points of some draws. */
function elements(draws, toleranceOf) {
  return draws.flatMap((draw) => {
    const [material, tolerance] = [look(draw.material), toleranceOf(draw)];
    const settled = settlings(draw.material).map((change) => look(draw.material, change));
    return draw.elements.map((element) => ({
      corners: element.map((i) => draw.vertices[i]),
      material,
      settled,
      tolerance,
    }));
  });
}

function isSameVertex(source, baked, tolerance) {
  if (distance(source.POSITION, baked.POSITION) > tolerance) return false;
  return Object.entries(source).every(([name, values]) => {
    const allowed =
      { POSITION: Infinity, NORMAL: 0.03, TANGENT: 0.03, TEXCOORD: 2 ** -14, COLOR: 1e-4 }[
        name.split('_')[0]
      ] ?? 0;
    const expected = name === 'COLOR_0' ? values.map((c) => Math.min(1, Math.max(0, c))) : values;
    // A direction of no length is NaN here, and anything may stand for it.
    return baked[name] && expected.every((c, i) => !(Math.abs(c - baked[name][i]) > allowed));
  });
}

function isSameElement(source, baked) {
  const n = source.corners.length;
  const from = (first) =>
    source.corners.every((corner, i) =>
      isSameVertex(corner, baked.corners[(first + i) % n], baked.tolerance),
    );
  return (
    n === baked.corners.length &&
    ([null, baked.material].includes(source.material) || source.settled.includes(baked.material)) &&
    source.corners.some((_, first) => from(first))
  );
}

/** Pairs each of `wanted` with its own equal in `found`, through a grid of their centres. */
function assertSameElements(wanted, found) {
  assert.equal(found.length, wanted.length, 'the number of triangles, lines and points');
  const reach = found.reduce((most, { tolerance }) => Math.max(most, tolerance), 0);
  const centre = ({ corners }) =>
    [0, 1, 2].map((i) => corners.reduce((sum, corner) => sum + corner.POSITION[i], 0) / corners.length);
  const cell = (c) => Math.floor(c / (16 * reach));
  const grid = new Map();
  for (const element of found) {
    const key = centre(element).map(cell).join();
    grid.get(key)?.push(element) ?? grid.set(key, [element]);
  }
  for (const element of wanted) {
    const [xs, ys, zs] = centre(element).map((c) => [...new Set([cell(c - reach), cell(c + reach)])]);
    const near = xs.flatMap((x) => ys.flatMap((y) => zs.flatMap((z) => grid.get([x, y, z].join()) ?? [])));
    const match = near.find((other) => !other.taken && isSameElement(element, other));
    if (!match)
      assert.fail(`nothing matches ${JSON.stringify(element)}\nnear it: ${JSON.stringify(near.slice(0, 2))}`);
    match.taken = true;
  }
}

function assertBoundsHold(draws) {
  for (const {
    extras: { bounds, variant },
    vertices,
  } of draws) {
    const isInside = (p) =>
      p.every((c, i) => c >= bounds.min[i] && c <= bounds.max[i]) &&
      distance(p, bounds.center) <= bounds.radius;
    assert(
      vertices.every(({ POSITION }) => isInside(POSITION)),
      `the bounds of ${variant} miss a vertex`,
    );
  }
  const [declared, real] = [
    draws.flatMap(({ extras: { bounds } }) => [bounds.min, bounds.max]),
    draws.flatMap((draw) => draw.vertices.map((v) => v.POSITION)),
  ].map(box);
  const slack = Math.max(distance(declared[0], real[0]), distance(declared[1], real[1]));
  assert(slack <= 0.25 * distance(...real), `the bounds are ${slack} m too large`);
}

async function compare(sourcePath, bundlePath) {
  const [source, bundle] = [await drawn(sourcePath), await drawn(bundlePath)];
  const variantBoxes = new Map();
  for (const { extras, vertices } of bundle) {
    variantBoxes.set(
      extras.variant,
      box([...(variantBoxes.get(extras.variant) ?? []), ...vertices.map((v) => v.POSITION)]),
    );
  }
  // Vertices may move by 1/8000 of their variant's size, and pivots by a millimetre, or less where that is much.
  const size = ({ extras }) =>
    Math.max(
      ...variantBoxes.get(extras.variant)[1].map((c, i) => c - variantBoxes.get(extras.variant)[0][i]),
    );
  const tolerance = (draw) => size(draw) / 8000 + Math.min(0.001, size(draw) / 1000);
  assertSameElements(
    elements(source, () => 0),
    elements(bundle, tolerance),
  );
  assertBoundsHold(bundle);
}

const paths = process.argv.slice(2);
for (let i = 0; i < paths.length; i += 2) {
  await compare(paths[i], paths[i + 1]).catch((error) => {
    console.log(`${paths[i]}: ${error.message}`);
    process.exitCode = 1;
  });
}
