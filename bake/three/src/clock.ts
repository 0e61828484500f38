/** The one clock of all that moves. A change of its scale changes its pace, and makes nothing jump. */
export class Clock {
  seconds = 0;
  #mark = { time: 0, seconds: 0, scale: 1 };
  #time = 0;

  constructor(public scale: number) {}

  update(time: number): number {
    if (this.scale !== this.#mark.scale)
      this.#mark = { time: this.#time, seconds: this.seconds, scale: this.scale };
    this.#time = time;
    return (this.seconds = this.#mark.seconds + (time - this.#mark.time) * this.scale);
  }

  /** Goes on where another stands. */
  continue(earlier: Clock): void {
    [this.seconds, this.#mark, this.#time] = [earlier.seconds, earlier.#mark, earlier.#time];
  }
}
