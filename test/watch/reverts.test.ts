// Reverts to revisions from long ago, and what it costs to look back for them.
import { readHistory } from '../../commands/history';
import { DEFAULT_DEPTH, scanOnce } from '../../commands/scan';
import { makeConfig } from '../../core/settings/config';
import { byteSize } from '../../core/util/json';
import { memoryClient } from '../stand-in/memory';
import { definition, times } from '../support/builders';
import { failed, Timeline } from '../support/timeline';

const DESCRIBE = 'ecs:DescribeTaskDefinition';

let watch;
beforeEach(() => (watch = new Timeline()));

const register = (role, tag, more = {}, family = 'web') =>
  watch.scope.register(family, definition({ image: `example/app:${tag}`, ...more }), { role });

/** Terraform's revision and then CI's, all before the watch. */
async function startAfter(deploys, families = ['web']) {
  for (const family of families) {
    register('terraform', 'first', {}, family);
    times(deploys, (n) => register('ci', `build-${n}`, {}, family));
  }
  await watch.tick();
}

const account = () => memoryClient(watch.scope, watch.clock, async (_, work) => work(), Infinity);

test.each([
  [1, 'revert'],
  [12, 'revert'],
  [99, 'revert'],
  [100, 'deploy'],
])('the image from before %d deploys is a %s to the watch, scan and history', async (deploys, kind) => {
  await startAfter(deploys);
  register('terraform', 'first');
  const expected = kind === 'revert' ? [`web:${deploys + 2} goes back to the definition of web:1`] : [];
  expect((await watch.tick()).map(({ title }) => title)).toEqual(expected);

  const { findings } = await scanOnce(account(), makeConfig({}), DEFAULT_DEPTH);
  expect(findings.filter(({ severity }) => severity !== 'info').map(({ title }) => title)).toEqual(expected);
  const { entries } = await readHistory(account(), 'web', 2, makeConfig({}));
  expect(entries[0].kind).toBe(kind);
});

test('a role that goes back on its own deploys reads nothing older, and reverts nothing', async () => {
  await startAfter(50);
  register('ci', 'build-3');
  expect(await watch.tick()).toEqual([]);
  expect(watch.count(DESCRIBE)).toBe(2);
});

test('a change that keeps the image looks back only to the image before', async () => {
  await startAfter(50);
  register('terraform', 'build-49', { memory: 512 });
  expect(await watch.sentRules()).toEqual(['revision-changed']);
  expect(watch.count(DESCRIBE)).toBe(3);
});

test('roles that take turns read each old revision once, deleted ones too, and keep the row small', async () => {
  await startAfter(150);
  times(70, (n) => watch.scope.delete('web', 40 + n));
  const reads = [];
  for (let turn = 0; turn < 120; turn++) {
    register(turn % 2 === 0 ? 'terraform' : 'ci', `new-${turn}`);
    expect(await watch.tick()).toEqual([]);
    reads.push(watch.count(DESCRIBE));
  }
  expect(reads[0]).toBeLessThan(110);
  expect(new Set(reads.slice(1))).toEqual(new Set([2]));
  expect(Math.max(...[...watch.rows.values()].map(byteSize))).toBeLessThan(20_000);
});

test('a look back that runs out of time goes on in the next scan', async () => {
  await startAfter(60);
  register('terraform', 'first');
  watch.describesPerScan = 20;
  const sent = await watch.sentOver(6);
  expect(sent.filter((rule) => rule.startsWith('revision'))).toEqual(['revision-reverted']);
});

test("long look backs do not hold up another family's change", async () => {
  const families = times(8, (n) => `shop-${n}`);
  await startAfter(90, [...families, 'web']);
  for (const family of families) register('terraform', 'new', {}, family);
  register('ci', 'build-89', { memory: 512 });
  watch.describesPerScan = 70;
  expect(await watch.sentRules()).toContain('revision-changed');
});

test('a broken old revision blocks nothing, and the revert is sent once it can be read', async () => {
  await startAfter(20);
  register('terraform', 'first');
  register('terraform', 'first', { memory: 512 });
  watch.fault = (action, { taskDefinition }) => taskDefinition === 'web:18' && failed(action);
  expect(await watch.sentOver(2)).toEqual(expect.arrayContaining(['revision-changed', 'scan-incomplete']));
  watch.fault = () => false;
  const sent = await watch.sentOver(3);
  expect(sent.filter((rule) => rule.startsWith('revision'))).toEqual(['revision-reverted']);
});

test('the deploy that repairs a revert is not advised to bring the old image back', async () => {
  await startAfter(3);
  register('terraform', 'first');
  expect(await watch.tick()).toMatchObject([{ fix: expect.stringContaining('deploy the definition of web:4 again') }]);
  register('ci', 'build-2');
  expect(await watch.tick()).toMatchObject([{ fix: expect.stringMatching(/^check that this is the right image/) }]);
});
