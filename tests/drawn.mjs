// What a glTF draws, in world space, read with glTF-Transform so that it shares no code with bake.
import { Logger, MathUtils, NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import draco from 'draco3dgltf';
import { MeshoptDecoder } from 'meshoptimizer';

await MeshoptDecoder.ready;
const io = new NodeIO()
  .setLogger(new Logger(Logger.Verbosity.ERROR))
  .registerExtensions(ALL_EXTENSIONS)
  .registerDependencies({
    'meshopt.decoder': MeshoptDecoder,
    'draco3d.decoder': await draco.createDecoderModule(),
  });

const range = (length) => Array.from({ length }, (_, i) => i);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const axes = (m) => [m.slice(0, 3), m.slice(4, 7), m.slice(8, 11)];
const combine = ([x, y, z], v) => [0, 1, 2].map((i) => x[i] * v[0] + y[i] * v[1] + z[i] * v[2]);
const multiply = (a, b) =>
  range(16).map((i) => range(4).reduce((sum, k) => sum + a[k * 4 + (i % 4)] * b[i - (i % 4) + k], 0));
const handedness = (m) => Math.sign(dot(m, cross(axes(m)[1], axes(m)[2]))) || 1;
const unit = (v) => v.map((c) => c / Math.hypot(...v));

/** One `{extras, vertices, elements, material}` for each primitive at each of its places. */
export async function drawn(path) {
  const file = await io.readAsJSON(path);
  // A later minor version is meant to be readable, but glTF-Transform refuses it.
  file.json.asset.version = '2.0';
  const json = structuredClone(file.json);
  const root = (await io.readJSON(file)).getRoot();
  const draws = [];
  (root.getDefaultScene() ?? root.listScenes()[0]).traverse((node) => {
    for (const primitive of node.getMesh()?.listPrimitives() ?? []) {
      const material = { json, index: root.listMaterials().indexOf(primitive.getMaterial()) };
      // Only the node decides which side is the front: an instance's own transform does not.
      const elements = elementsOf(primitive, handedness(node.getWorldMatrix()) < 0);
      for (const matrix of placements(node)) {
        draws.push({
          extras: node.getExtras().bake,
          vertices: verticesOf(node, primitive, matrix),
          elements,
          material,
        });
      }
    }
  });
  return draws;
}

function placements(node) {
  const instancing = node.getExtension('EXT_mesh_gpu_instancing');
  if (!instancing) return [node.getWorldMatrix()];
  return range(instancing.listAttributes()[0].getCount()).map((i) => {
    const get = (name, otherwise) => instancing.getAttribute(name)?.getElement(i, []) ?? otherwise;
    const local = MathUtils.compose(
      get('TRANSLATION', [0, 0, 0]),
      unit(get('ROTATION', [0, 0, 0, 1])),
      get('SCALE', [1, 1, 1]),
      [],
    );
    return multiply(node.getWorldMatrix(), local);
  });
}

/** Points, lines or triangles, as lists of vertex numbers. */
function elementsOf(primitive, isMirrored) {
  const at = primitive.getIndices()?.getArray() ?? range(primitive.getAttribute('POSITION').getCount());
  const n = at.length;
  const [count, corners] = [
    [n, (i) => [i]],
    [n / 2, (i) => [2 * i, 2 * i + 1]],
    [n, (i) => [i, (i + 1) % n]],
    [n - 1, (i) => [i, i + 1]],
    [n / 3, (i) => [3 * i, 3 * i + 1, 3 * i + 2]],
    [n - 2, (i) => (i % 2 ? [i + 1, i, i + 2] : [i, i + 1, i + 2])],
    [n - 2, (i) => [0, i + 1, i + 2]],
  ][primitive.getMode()];
  const elements = range(Math.floor(count)).map((i) => corners(i).map((corner) => at[corner]));
  return isMirrored ? elements.map((element) => element.reverse()) : elements;
}

/** Each vertex's attributes by name, in the default pose. */
function verticesOf(node, primitive, placement) {
  const weights = node.getWeights().length ? node.getWeights() : node.getMesh().getWeights();
  const skin = node.getSkin();
  const joints = skin?.listJoints().map((joint, i) => {
    const bind = skin.getInverseBindMatrices()?.getElement(i, []);
    return bind ? multiply(joint.getWorldMatrix(), bind) : joint.getWorldMatrix();
  });
  const [targets, accessors] = [
    primitive.listTargets(),
    primitive.listSemantics().map((name) => [name, primitive.getAttribute(name)]),
  ];
  return range(primitive.getAttribute('POSITION').getCount()).map((i) => {
    const vertex = {};
    for (const [name, accessor] of accessors) {
      vertex[name] = accessor.getElement(i, []);
      weights.forEach((weight, t) =>
        targets[t]
          .getAttribute(name)
          ?.getElement(i, [])
          .forEach((d, c) => (vertex[name][c] += weight * d)),
      );
    }
    const { JOINTS_0, WEIGHTS_0, ...kept } = vertex;
    const total = WEIGHTS_0?.reduce((a, b) => a + b);
    const blend = (c) =>
      WEIGHTS_0.reduce((sum, weight, k) => sum + (weight && (weight / total) * joints[JOINTS_0[k]][c]), 0);
    return place(kept, joints ? range(16).map(blend) : placement);
  });
}

function place(vertex, matrix) {
  const [[x, y, z], sign] = [axes(matrix), handedness(matrix)];
  vertex.POSITION = combine([x, y, z], vertex.POSITION).map((c, i) => c + matrix[12 + i]);
  vertex.NORMAL &&= unit(
    combine([cross(y, z), cross(z, x), cross(x, y)], vertex.NORMAL).map((c) => c * sign),
  );
  vertex.TANGENT &&= [...unit(combine([x, y, z], vertex.TANGENT)), vertex.TANGENT[3] * sign];
  return vertex;
}
