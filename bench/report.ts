// The benchmark prints Markdown, from which docs/performance.md takes its figures.

export function printTable(
  title: string,
  head: readonly string[],
  rows: readonly (readonly (string | number)[])[],
): void {
  const line = (cells: readonly (string | number)[]): string =>
    `| ${cells.map((cell) => (typeof cell === 'number' ? Math.round(cell).toLocaleString('en') : cell)).join(' | ')} |`;
  console.log([`\n## ${title}\n`, line(head), line(head.map(() => '---')), ...rows.map(line)].join('\n'));
}

/** Gives the figure back for printing. One that misses its target is marked, and fails the run. */
export function held(figure: string, isMet: boolean): string {
  if (!isMet) process.exitCode = 1;
  return isMet ? figure : `${figure} (MISSED)`;
}

const median = (values: readonly number[]): number =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? NaN;

async function milliseconds(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median time of each piece of work. They take turns, so that a busy machine slows them alike. */
export async function race(rounds: number, ...works: (() => unknown)[]): Promise<number[]> {
  const laps: number[][] = [];
  for (let round = 0; round < rounds; round++) {
    const lap: number[] = [];
    for (const work of works) lap.push(await milliseconds(work));
    laps.push(lap);
  }
  return works.map((_, index) => median(laps.map((lap) => lap[index] ?? NaN)));
}
