/** The least X and Z, and then the greatest. */
export type Rect = readonly number[];

/** Whether X and Z lie inside, or on the least edges. */
export function holds(rect: Rect, x: number, z: number): boolean {
  return x >= rect[0] && x < rect[2] && z >= rect[1] && z < rect[3];
}

export function touches(a: Rect, b: Rect): boolean {
  return a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];
}

export function grown([left, top, right, bottom]: Rect, by: number): Rect {
  return [left - by, top - by, right + by, bottom + by];
}

export function distanceTo(rect: Rect, x: number, z: number): number {
  const across = Math.max(rect[0] - x, x - rect[2], 0);
  const down = Math.max(rect[1] - z, z - rect[3], 0);
  return Math.sqrt(across * across + down * down);
}
