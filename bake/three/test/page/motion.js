import { mrt, vec4, velocity } from 'three/tsl';
import { FloatType, RenderTarget } from 'three/webgpu';

/** How many pixels the wood covers, and the longest of their motion vectors, with nothing moving. */
export async function motion(stage, view) {
  const { renderer } = stage;
  const { width, height } = stage.target;
  const target = new RenderTarget(width, height, { type: FloatType });
  target.texture.name = 'velocity';
  renderer.setRenderTarget(target);
  renderer.setMRT(mrt({ velocity: vec4(velocity, 0, 1) }));

  const bundle = await stage.load('wood');
  bundle.update(stage.look(view), 0);
  for (let frame = 0; frame < 2; frame++) {
    await new Promise(requestAnimationFrame);
    stage.draw();
  }
  const pixels = await renderer.readRenderTargetPixelsAsync(target, 0, 0, width, height);
  bundle.dispose();
  renderer.dispose();

  const found = { covered: 0, fastest: 0 };
  for (let at = 0; at < pixels.length; at += 4) {
    found.covered += pixels[at + 3];
    found.fastest = Math.max(found.fastest, Math.hypot(pixels[at], pixels[at + 1]));
  }
  return found;
}
