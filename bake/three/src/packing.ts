/** Integers in few bits: a port of the reader in `bake/bundle/src/tiles/packing.rs`. */

const BLOCK = 32;
const CONSTANT = 255;

const unzigzag = (value: number) => (value % 2 === 0 ? value / 2 : -(value + 1) / 2);

/** Reads bytes that may be damaged, and throws if they are. */
export class Unpacker {
  #at = 0;

  constructor(readonly bytes: Uint8Array) {}

  get isDone(): boolean {
    return this.#at === this.bytes.length;
  }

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
    const numbers = Array.from({ length: count }, (_, i) => view.getFloat64(8 * i, true));
    if (!numbers.every(Number.isFinite)) throw new Error('it holds a number that is not finite');
    return numbers;
  }

  list<T>(item: () => T): T[] {
    const items = [];
    for (let left = this.unsigned(); left > 0; left--) items.push(item());
    return items;
  }

  column(count: number): Float64Array {
    const [base, [shift]] = [this.signed(), this.take(1)];
    if (shift === CONSTANT) return new Float64Array(count).fill(base);
    const [values, step] = [new Float64Array(this.#blocks(count)), 2 ** shift];
    for (let i = 0; i < count; i++) values[i] = base + values[i] * step;
    return values;
  }

  grid(count: number, width: number): Int32Array {
    const values = new Int32Array(this.#blocks(count).buffer);
    for (let start = 0; start < count; start += width) {
      // A sample less the one above it is the sum of its row's residuals so far.
      for (let i = start, sum = 0; i < start + width; i++) {
        sum = (sum + ((values[i] >>> 1) ^ -(values[i] & 1))) | 0;
        values[i] = sum + (start > 0 ? values[i - width] : 0);
      }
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
      if (width > 32) throw new Error('it holds a number that is too large');
      const bytes = this.take(Math.ceil((length * width) / 8));
      for (let i = 0, bit = 0; i < length; i++) {
        for (let done = 0; done < width;) {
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
