// Two costs that must not grow with the account or its events. They count simulated seconds and writes, so no run differs.
import { unique } from '../core/util/collections';
import { BACKLOGS, playBacklog } from '../test/support/backlog';
import { definition, pipe, SIZES, times } from '../test/support/builders';
import { Timeline } from '../test/support/timeline';
import { held, printTable } from './report';

const EVENTS = 3_000;
const FAMILIES = 5_000;
const PIPES = 500;

export async function backlog(): Promise<void> {
  const rows = [];
  for (const kind of Object.keys(BACKLOGS) as (keyof typeof BACKLOGS)[]) {
    const { watch, waits, minutes } = await playBacklog(kind, EVENTS);
    const longest = Math.max(...waits);
    const workedOff = held(`${minutes} min`, Number.isFinite(minutes));
    rows.push([kind, held(`${longest.toFixed(0)} s`, longest < 60), workedOff, watch.alerts.length]);
  }
  printTable('A backlog of events', ['3,000 events', 'A failing task waits', 'Worked off within', 'Messages'], rows);
}

/** The most shards that one of the scans writes or removes. Each scan comes after this many minutes. */
async function mostShardWrites(watch: Timeline, ...waits: number[]): Promise<string> {
  const shards = (): Map<string, unknown> => new Map([...watch.rows].filter(([key]) => key.startsWith('index#')));
  let most = 0;
  for (const minutes of waits) {
    const before = shards();
    await watch.tick(minutes);
    const after = shards();
    const written = unique([...before.keys(), ...after.keys()]).filter((key) => before.get(key) !== after.get(key));
    most = Math.max(most, written.length);
  }
  return held(`${most} of ${shards().size}`, most <= 2);
}

export async function shards(): Promise<void> {
  const watch = new Timeline();
  const { scope } = watch;
  times(FAMILIES, (n) => scope.register(`family-${n}`, definition(), { at: 0 }));
  times(PIPES, (n) => scope.putPipe(`pipe-${n}`, pipe(`family-${n + 1}`, SIZES)));
  await watch.tick();
  await watch.tick();

  // Each name sorts first, so every other entry comes after it.
  const rows = [];
  scope.register('added', definition());
  rows.push(['a new family', await mostShardWrites(watch, 5)]);
  scope.delete('family-0', 1);
  // Its row is kept for two days.
  rows.push(['a removed family', await mostShardWrites(watch, 5, 3 * 24 * 60, 60)]);
  scope.putPipe('added', pipe('family-1', SIZES));
  rows.push(['a new Pipe', await mostShardWrites(watch, 5)]);
  scope.pipes.delete('pipe-0');
  rows.push(['a removed Pipe', await mostShardWrites(watch, 5, 5, 2 * 24 * 60)]);
  printTable('Writes to the index', ['Change', 'Shards written in a scan'], rows);
}
