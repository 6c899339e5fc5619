/** Every value that something has had. */
export class History<T> {
  readonly #entries: { readonly from: number; readonly value: T }[] = [];

  constructor(public current: T) {
    this.set(current, -Infinity);
  }

  set(value: T, from: number): void {
    this.current = value;
    this.#entries.push({ from, value });
  }

  /** The values that it had at any time from `start` to `end`. */
  between(start: number, end = Infinity): T[] {
    const overlapping = this.#entries.filter(({ from }, index) => {
      const until = this.#entries[index + 1]?.from ?? Infinity;
      return from <= end && until > start;
    });
    return overlapping.map(({ value }) => value);
  }
}
