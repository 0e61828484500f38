// All of a frame: streaming, `update`, and three.js's own work in `render`.

import { Stage } from '/test/stage.js';
import { loadBundle } from '/loader/index.js';
import { aim, camera, FRAMES, play } from './paths.js';

let stage, bundle;

export async function setUp(backend) {
  drawOneTriangle();
  stage = await Stage.create(backend, [64, 36]);
  stage.camera = camera;
  stage.scene.add((bundle = await loadBundle('/bundle', { renderer: stage.renderer })));
  return bundle.tier.counts.instances;
}

/** A software GPU would take seconds for a frame. The page's thread still makes every call and every upload. */
function drawOneTriangle() {
  const [gl, gpu] = [WebGL2RenderingContext.prototype, GPURenderPassEncoder.prototype];
  const [{ drawElements, drawElementsInstanced }, { drawIndexed }] = [gl, gpu];
  gl.drawElements = function (mode, _count, type, offset) {
    drawElements.call(this, mode, 3, type, offset);
  };
  gl.drawElementsInstanced = function (mode, _count, type, offset) {
    drawElementsInstanced.call(this, mode, 3, type, offset, 1);
  };
  gpu.drawIndexed = function (_count, _instances, ...firsts) {
    drawIndexed.call(this, 3, 1, ...firsts);
  };
}

function draw(path, frame) {
  aim(path, frame, bundle.groundHeight.bind(bundle));
  bundle.update(camera, frame / 60);
  return stage.draw().draws;
}

export async function prepare(path) {
  draw(path, -FRAMES);
  await bundle.settle(camera);
  await play(-FRAMES, 0, (frame) => draw(path, frame));
  await bundle.settle(camera);
}

/** The tiles that it asked for on the way are all paid for. */
export async function travel(path) {
  const figures = await play(0, FRAMES, (frame) => draw(path, frame));
  await bundle.settle(camera);
  return figures;
}
