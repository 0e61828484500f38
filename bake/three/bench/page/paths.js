// The camera that both sides of the world's benchmark follow, at 60 frames a second.

import { PerspectiveCamera } from 'three';

export const FRAMES = 300;
const PATHS = { walk: { speed: 5, height: 1.7, dip: 0 }, flight: { speed: 50, height: 200, dip: 0.25 } };

export const camera = new PerspectiveCamera(45, 16 / 9, 0.3, 20_000);

/** It goes along X from the middle of the world, and looks all the way round. Frames before 0 are a warm-up. */
export function aim(path, frame, heightAt) {
  const { speed, height, dip } = PATHS[path];
  const [x, heading] = [(speed * frame) / 60, (2 * Math.PI * frame) / FRAMES];
  camera.position.set(x, heightAt(x, 0) + height, 0);
  camera.lookAt(x + Math.sin(heading), camera.position.y - dip, Math.cos(heading));
  camera.updateMatrixWorld();
}

/** Runs `draw` in an animation frame for each number from `first` up to `end`. Gives the mean of what it returns. */
export async function play(first, end, draw) {
  let sum = 0;
  for (let frame = first; frame < end; frame++) {
    await new Promise(requestAnimationFrame);
    sum += draw(frame);
  }
  return { frames: end - first, drawn: Math.round(sum / (end - first)) };
}
