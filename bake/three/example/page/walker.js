// A camera on or above the ground, placed as by `bake view --stand`.

import { MathUtils, Vector3 } from 'three/webgpu';

const EYE_HEIGHT = 1.7;
/** Metres a second on foot. */
const PACE = 5;

export class Walker {
  #keys = new Set();

  /** `stand` is X, Z, the heading in degrees from +Z toward +X, and perhaps a height above the ground. */
  constructor(camera, element, [x, z, heading, height = EYE_HEIGHT]) {
    if (![x, z, heading, height].every(Number.isFinite) || height < 0)
      throw new Error(
        'write stand=X,Z,HEADING and perhaps a height above the ground, as in stand=0,0,90,200',
      );
    Object.assign(this, { camera, heading, height });
    // The higher it is, the more it looks down, but the horizon stays in the picture.
    this.pitch = -Math.min(MathUtils.radToDeg(Math.atan(Math.max(height - EYE_HEIGHT, 0) / 750)), 18);
    camera.position.set(x, 0, z);

    addEventListener('keydown', ({ code }) => this.#keys.add(code));
    addEventListener('keyup', ({ code }) => this.#keys.delete(code));
    addEventListener('blur', () => this.#keys.clear());
    element.addEventListener('pointermove', ({ buttons, movementX, movementY }) => {
      if (!buttons) return;
      this.heading -= 0.15 * movementX;
      this.pitch = MathUtils.clamp(this.pitch - 0.15 * movementY, -89, 89);
    });
  }

  update(bundle, seconds) {
    const axis = (more, less) => this.#keys.has(more) - this.#keys.has(less);
    const step = Math.min(seconds, 0.1) * (PACE + this.height) * (this.#keys.has('ShiftLeft') ? 5 : 1);
    const [{ position }, heading] = [this.camera, MathUtils.degToRad(this.heading)];
    const way = new Vector3(axis('KeyA', 'KeyD'), 0, axis('KeyW', 'KeyS'));
    position.addScaledVector(way.applyAxisAngle(this.camera.up, heading), step);
    this.height = Math.max(this.height + step * axis('KeyE', 'KeyQ'), Math.min(this.height, EYE_HEIGHT));
    position.y = bundle.groundHeight(position.x, position.z) + this.height;
    this.camera.lookAt(
      way.setFromSphericalCoords(1, MathUtils.degToRad(90 - this.pitch), heading).add(position),
    );
  }

  toString() {
    const { x, z } = this.camera.position;
    return `stand=${[x, z, this.heading].map(Math.round)},${this.height.toFixed(1)}`;
  }
}
