/** Integers in few bits: a port of the reader in `bake/bundle/src/tiles/packing.rs`. */

const BLOCK = 32;
const CONSTANT = 255;

const unzigzag = (value: number) => (value % 2 === 0 ? value / 2 : -(value + 1) / 2);

/** Reads bytes that may be damaged, and throws if they are. */
export class Unpacker {
  #at = 0;

  constructor(readonly bytes: Uint8Array) {}

  unsigned(): number {
    for (let value = 0, scale = 1; scale < 2 ** 45; scale *= 128) {
      const [byte] = this.take(1);
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw new Error('it holds a number that is too large');
  }

  signed(): number {
    return unzigzag(this.unsigned());
  }

  floats(count: number): number[] {
    const bytes = this.take(8 * count);
    const view = new DataView(bytes.buffer, bytes.byteOffset);
    return Array.from({ length: count }, (_, i) => view.getFloat64(8 * i, true));
  }

  list<T>(item: () => T): T[] {
    const items = [];
    for (let left = this.unsigned(); left > 0; left--) items.push(item());
    return items;
  }

  column(count: number): Float64Array {
    const [base, [shift]] = [this.signed(), this.take(1)];
    if (shift === CONSTANT) return new Float64Array(count).fill(base);
    const step = 2 ** shift;
    return new Float64Array(this.#blocks(count)).map((value) => base + value * step);
  }

  grid(count: number, width: number): Int32Array {
    const values = new Int32Array(this.#blocks(count).buffer);
    for (let i = 0; i < count; i++) {
      const [hasLeft, hasAbove] = [i % width > 0, i >= width];
      const sides = (hasLeft ? values[i - 1] : 0) + (hasAbove ? values[i - width] : 0);
      const residual = (values[i] >>> 1) ^ -(values[i] & 1);
      values[i] = residual + sides - (hasLeft && hasAbove ? values[i - width - 1] : 0);
    }
    return values;
  }

  take(length: number): Uint8Array {
    if (this.#at + length > this.bytes.length) throw new Error('its data ends early');
    return this.bytes.subarray(this.#at, (this.#at += length));
  }

  #blocks(count: number): Uint32Array {
    if (count > BLOCK * (this.bytes.length - this.#at)) throw new Error('its data ends early');
    const values = new Uint32Array(count);
    for (let first = 0; first < count; first += BLOCK) {
      const [length, [width]] = [Math.min(BLOCK, count - first), this.take(1)];
      const bytes = this.take(Math.ceil((length * width) / 8));
      for (let i = 0, bit = 0; i < length; i++) {
        for (let done = 0; done < width; ) {
          const bits = Math.min(8 - (bit & 7), width - done);
          values[first + i] |= ((bytes[bit >> 3] >> (bit & 7)) & ((1 << bits) - 1)) << done;
          done += bits;
          bit += bits;
        }
      }
    }
    return values;
  }
}
