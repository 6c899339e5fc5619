// The peak memory of the built scan handler, with no pacing, and with the heap that Lambda gives a 512 MB function.
import { Cloud } from '../test/stand-in/cloud';
import { deep, fill, type Shape, wide } from './accounts';
import { Handlers, UNPACED, type Usage } from './handlers';
import { held, printTable } from './report';

const SHAPES: readonly Shape[] = [
  { name: 'empty (baseline)', families: 0, revisions: 0, keep: false },
  wide(100_000),
  deep(100_000),
  { name: 'all ACTIVE', families: 10_000, revisions: 100_000, keep: true },
];

const peak = ({ peakKilobytes }: Usage): string =>
  held(`${(peakKilobytes / 1024).toFixed(0)} MB`, peakKilobytes <= 200 * 1024);

export async function memory(): Promise<void> {
  const rows = [];
  for (const shape of SHAPES) {
    const handlers = new Handlers(await new Cloud().start());
    fill(handlers.cloud.scope(), shape);
    rows.push([
      shape.name,
      shape.families,
      shape.revisions,
      peak(await handlers.scan(UNPACED)),
      peak(await handlers.scan(UNPACED)),
    ]);
    handlers.cloud.stop();
  }
  printTable('Peak memory of the scan handler', ['Account', 'Families', 'Revisions', 'First scan', 'Quiet scan'], rows);
}
