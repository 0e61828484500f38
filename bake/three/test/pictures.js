// Measures of RGBA pictures of one size.

/** The offset of each pixel that is covered. */
function covered(picture) {
  return Array.from({ length: picture.length / 4 }, (_, pixel) => 4 * pixel).filter(
    (at) => picture[at + 3] > 127,
  );
}

function shared(a, b) {
  return covered(a).filter((at) => b[at + 3] > 127);
}

export function area(picture) {
  return covered(picture).length;
}

/** Intersection over union: NaN if both are empty. */
export function overlap(a, b) {
  const both = shared(a, b).length;
  return both / (area(a) + area(b) - both);
}

/** The mean difference of a channel, from 0 to 255, where both are covered. */
export function colorDifference(a, b) {
  const channels = shared(a, b).flatMap((at) => [at, at + 1, at + 2]);
  return channels.reduce((sum, at) => sum + Math.abs(a[at] - b[at]), 0) / channels.length;
}

/**
 * The mean difference of a channel, coverage included, between squares of 4 x 4 pixels in which either shows
 * anything. Two dithers of the same picture come out alike.
 */
export function blurredDifference(a, b, width) {
  const sums = new Map();
  for (let at = 0; at < a.length; at += 4) {
    if (a[at + 3] === 0 && b[at + 3] === 0) continue;
    const square = `${((at / 4) % width) >> 2} ${Math.floor(at / 4 / width) >> 2}`;
    const shown = (picture, channel) => (picture[at + 3] > 127 ? picture[at + channel] : 0);
    sums.set(
      square,
      [0, 1, 2, 3].map((i) => (sums.get(square)?.[i] ?? 0) + shown(a, i) - shown(b, i)),
    );
  }
  return [...sums.values()].flat().reduce((sum, apart) => sum + Math.abs(apart), 0) / (sums.size * 4 * 16);
}
