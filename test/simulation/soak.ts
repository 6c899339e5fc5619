// `npm run soak -- COUNT FIRST_SEED` plays a part of it, such as one seed that broke a promise.
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { Scratch } from '../support/run';
import type * as Simulation from './simulation';

const TIMELINES = Number(process.argv[2] ?? 10_000);
const FIRST_SEED = Number(process.argv[3] ?? 1);

/** The loader that runs this file adds work to every call and every closure, and a bundle does not. */
async function bundledSimulation(): Promise<typeof Simulation> {
  const scratch = new Scratch();
  const outfile = scratch.save('simulation.cjs', '');
  try {
    buildSync({ entryPoints: [join(__dirname, 'simulation.ts')], outfile, bundle: true, platform: 'node' });
    return (await import(outfile)) as typeof Simulation;
  } finally {
    scratch.remove();
  }
}

async function soak(): Promise<void> {
  const { simulateMany } = await bundledSimulation();
  const outcome = await simulateMany(TIMELINES, FIRST_SEED);
  const { broken, scans, faults, changes, launcherChanges, outages, resolutions, events } = outcome;
  for (const promise of broken) console.error(promise);
  const counts = `${scans} scans, ${faults} faults, ${changes} real changes, ${launcherChanges} launcher alerts, ${outages} outages, ${resolutions.length} resolutions, ${events} events`;
  console.log(`${TIMELINES} timelines, ${counts}: ${broken.length} broken promises`);
  process.exitCode = broken.length > 0 ? 1 : 0;
}

void soak();
