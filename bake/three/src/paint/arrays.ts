/** Joins textures of one size and format into an array. */

import {
  ClampToEdgeWrapping,
  CompressedArrayTexture,
  CompressedTexture,
  DataArrayTexture,
  LinearFilter,
  LinearMipmapLinearFilter,
  NoColorSpace,
  RepeatWrapping,
  SRGBColorSpace,
  type Texture,
} from 'three/webgpu';

const ANISOTROPY = 8;

/** Without any layer, it is grey. */
export function arrayOf(layers: Texture[], kind: 'colors' | 'normals' | 'weights'): Texture {
  const [first] = layers;
  const array =
    first instanceof CompressedTexture ? compressed(layers as CompressedTexture[]) : plain(layers);
  array.wrapS = array.wrapT = kind === 'weights' ? ClampToEdgeWrapping : RepeatWrapping;
  return Object.assign(array, {
    colorSpace: kind === 'colors' ? SRGBColorSpace : NoColorSpace,
    minFilter: LinearMipmapLinearFilter,
    magFilter: LinearFilter,
    anisotropy: ANISOTROPY,
    needsUpdate: true,
  });
}

function compressed(layers: CompressedTexture[]): Texture {
  const [{ mipmaps, image, format, type }] = layers;
  const joined = mipmaps.map(({ width, height, data: { byteLength } }, level) => {
    const data = new Uint8Array(byteLength * layers.length);
    layers.forEach((layer, index) => data.set(layer.mipmaps[level].data, index * byteLength));
    return { width, height, data };
  });
  return new CompressedArrayTexture(joined, image.width, image.height, layers.length, format, type);
}

function plain(layers: Texture[]): Texture {
  const images = layers.map(({ image }) => image).filter((image) => image instanceof ImageBitmap);
  if (images.length === 0) return new DataArrayTexture(new Uint8Array(4).fill(128), 1, 1, 1);
  const [{ width, height }] = images;
  const canvas = new OffscreenCanvas(width, height * images.length).getContext('2d')!;
  images.forEach((image, index) => canvas.drawImage(image, 0, index * height));
  const texels = new Uint8Array(canvas.getImageData(0, 0, width, height * images.length).data.buffer);
  return Object.assign(new DataArrayTexture(texels, width, height, images.length), { generateMipmaps: true });
}
