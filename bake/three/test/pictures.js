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
