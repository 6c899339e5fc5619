// What scans cost, counted at the stand-in through the real SDK.
import { withClient } from '../../aws/client/connect';
import { makeConfig } from '../../core/settings/config';
import { watchScope } from '../../lambda/watch/run/watch-scope';
import { SimulatedClock } from '../stand-in/clock';
import { Cloud, isDefinitionRead } from '../stand-in/cloud';
import { HOME } from '../stand-in/scope';
import { memoryTable } from '../stand-in/table';
import { definition } from '../support/builders';

let clock, cloud, rows;
beforeEach(async () => {
  clock = new SimulatedClock();
  cloud = await new Cloud(clock.now).start();
  rows = new Map();
  process.env.AWS_ENDPOINT_URL = cloud.url;
});
afterEach(() => cloud.stop());

function fill(families, revisions, keep) {
  for (let n = 0; n < families * revisions; n++) cloud.scope().register(`f${n % families}`, definition(), { keep });
}

async function tick(minutes = 5) {
  clock.advance(minutes * 60_000);
  cloud.calls.length = 0;
  let writes = 0;
  const table = memoryTable(rows, async (action, work) => {
    if (/Put|Delete/.test(action)) writes++;
    return work();
  });
  const watch = { table, publish: async () => 'sent', config: makeConfig({}), isHome: true };
  await withClient(HOME, { ownAccount: HOME.account, clock }, (aws) => watchScope({ ...watch, aws }, clock.now()));
  return { reads: cloud.calls.filter(isDefinitionRead).length, writes };
}

test.each([
  ['wide', 300, 2, false, 3],
  ['deep', 5, 2000, true, 6],
])('a quiet scan of a %s account reads the floor, and writes one item', async (_, families, revisions, keep, floor) => {
  fill(families, revisions, keep);
  await tick();
  expect(await tick()).toEqual({ reads: floor, writes: 1 });
});

test('a new revision costs one read, and one for its predecessor', async () => {
  fill(50, 2, false);
  await tick();
  cloud.scope().register('f7', definition({ memory: 512 }));
  expect((await tick()).reads).toBe(1 + 2);
});

test('unchanged services cost no describes, whichever revision they are pinned to', async () => {
  fill(60, 3, true);
  for (let n = 0; n < 180; n++) {
    cloud.scope().putService(`s${n}`, cloud.scope().revisionArn(`f${n % 60}`, 1 + Math.floor(n / 60)));
  }
  for (let n = 0; n < 60; n++) cloud.scope().deregister(`f${n}`, 1);
  await tick(60);
  expect(await tick()).toEqual({ reads: 2, writes: 1 });
});

test('the other way of listing is tried after a day, and kept if it has become cheaper', async () => {
  fill(5, 2000, true);
  await tick();
  for (let n = 0; n < 5 * 1999; n++) cloud.scope().deregister(`f${n % 5}`, 1 + Math.floor(n / 5));
  expect([(await tick()).reads, (await tick(24 * 60)).reads, (await tick()).reads]).toEqual([6, 1, 1]);
});
