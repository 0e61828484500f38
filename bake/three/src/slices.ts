/** Long work, done between frames. */

/** Work that yields wherever it may be interrupted: every few tenths of a millisecond. */
export type Steps<T = void> = Generator<void, T>;

const SLICE_MILLISECONDS = 1;

/** Does `steps` in short tasks, none of them the caller's. */
export async function inSlices<T>(steps: Steps<T>, signal?: AbortSignal): Promise<T> {
  for (;;) {
    await nextTask();
    signal?.throwIfAborted();
    const end = performance.now() + SLICE_MILLISECONDS;
    do {
      const step = steps.next();
      if (step.done) return step.value;
    } while (performance.now() < end);
  }
}

/** A timer would wait 4 ms each time, and a second in a hidden tab. */
function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => (port1.close(), resolve());
    port2.postMessage(undefined);
  });
}
