// Only culling and the choice of LODs, with a BVH, for the same trees and distances. Nothing is uploaded or drawn.

import { InstancedMesh2 } from '@three.ez/instanced-mesh';
import { BoxGeometry, MeshBasicMaterial, WebGLRenderer } from 'three';
import { openWorld } from '/loader/world.js';
import { aim, camera, FRAMES, play } from './paths.js';

const EVERYWHERE = [-1e5, -1e5, 1e5, 1e5];
let meshes, heightAt;

export async function setUp() {
  const [world, renderer] = [await openWorld('/bundle'), new WebGLRenderer()];
  const [plants, { variants }] = [
    await world.plants(EVERYWHERE),
    await (await fetch('/bundle/bundle.json')).json(),
  ];
  heightAt = await world.ground([-300, -1, 300, 1]);
  meshes = Array.from(
    Map.groupBy(plants, ({ variant }) => variant),
    ([variant, own]) => {
      const { size, distances } = variants[variant];
      // Culling reads only a geometry's bounds.
      const [shape, material] = [
        () => new BoxGeometry(...size).translate(0, size[1] / 2, 0),
        new MeshBasicMaterial(),
      ];
      const mesh = new InstancedMesh2(shape(), material, { capacity: own.length, renderer });
      for (const distance of distances) mesh.addLOD(shape(), material, distance);
      mesh.addInstances(own.length, (instance, index) => {
        instance.position.copy(own[index].pivot);
        instance.quaternion.copy(own[index].rotation);
        instance.scale.copy(own[index].scale);
      });
      mesh.computeBVH();
      return mesh;
    },
  );
  return plants.length;
}

function cull(path, frame) {
  aim(path, frame, heightAt);
  for (const mesh of meshes) mesh.performFrustumCulling(camera);
  const levels = meshes.flatMap(({ LODinfo }) => LODinfo.render.levels);
  if (levels.every(({ object }) => object.count === 0)) throw new Error('the peer sees no tree');
  return levels.filter(({ object }) => object.count > 0).length;
}

export const prepare = (path) => play(-60, 0, (frame) => cull(path, frame));
export const travel = (path) => play(0, FRAMES, (frame) => cull(path, frame));
