// `npm run bench` runs every part; `npm run bench -- load plans` only those.
import { spawnSync } from 'node:child_process';
import { cpus, totalmem } from 'node:os';
import '../test/support/setup';
import { comparisons } from './comparisons';
import { cost } from './cost';
import { events } from './events';
import { backlog, shards } from './growth';
import { large } from './large-accounts';
import { load } from './load';
import { memory } from './memory';
import { organization } from './organization';
import { outages } from './outages';
import { plans } from './plans';
import { reads } from './reads';
import { references } from './references';
import { repository } from './repository';
import { scaling } from './scaling';

const PARTS = {
  comparisons,
  plans,
  repository,
  scaling,
  load,
  memory,
  cost,
  events,
  outages,
  references,
  backlog,
  shards,
  organization,
  reads,
  large,
};

const ALONE = '--alone';

/** Otherwise one part's heap slows the next, and on Linux it counts towards the peak memory of every child process. */
function runInOwnProcess(name: string): void {
  const { status } = spawnSync(process.execPath, [...process.execArgv, __filename, ALONE, name], { stdio: 'inherit' });
  if (status !== 0) process.exitCode = 1;
}

function runParts(wanted: readonly string[]): void {
  const unknown = wanted.find((name) => !Object.hasOwn(PARTS, name));
  if (unknown !== undefined) {
    throw new Error(`There is no benchmark "${unknown}": choose from ${Object.keys(PARTS).join(', ')}.`);
  }
  console.log(
    `Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model ?? ''}, ${(totalmem() / 2 ** 30).toFixed(0)} GB`,
  );
  for (const name of Object.keys(PARTS)) {
    if (wanted.length === 0 || wanted.includes(name)) runInOwnProcess(name);
  }
}

const args = process.argv.slice(2);
if (args[0] === ALONE) void PARTS[args[1] as keyof typeof PARTS]();
else runParts(args);
