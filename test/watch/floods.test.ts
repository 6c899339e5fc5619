// No more messages than there are causes.
import { removedScopes } from '../../lambda/dispatch/dispatch';
import { fleetOf } from '../../lambda/state/fleet';
import { readScopeRows } from '../../lambda/state/health';
import { stopWatching } from '../../lambda/watch/run/watch-scope';
import { HOME } from '../stand-in/scope';
import { memoryTable } from '../stand-in/table';
import { definition, NOISE, pipe, SIZES, times } from '../support/builders';
import { denied, failed, Timeline } from '../support/timeline';

const DAY = 24 * 60;

let watch, scope, memory;
beforeEach(() => {
  watch = new Timeline();
  ({ scope } = watch);
  memory = 100;
  scope.register('web', definition());
});

const change = (family = 'web') => scope.register(family, definition({ memory: memory++ }));
const changeDaily = (days) => watch.sentOver(days, () => [change(), watch.clock.advance(DAY * 60_000)]);

async function expectOnlyNews() {
  expect(await watch.sentRules()).not.toContain('revision-changed');
  change();
  expect(await watch.sentRules()).toEqual(['revision-changed']);
}

describe('history is not replayed', () => {
  test.each(['sts:AssumeRole', 'ecs:ListTaskDefinitions', 'ecs:DescribeTaskDefinition'])(
    'when %s is first allowed 60 days late',
    async (late) => {
      watch.fault = (action) => action === late && denied(action);
      await changeDaily(60);
      watch.fault = () => false;
      change();
      await expectOnlyNews();
    },
  );

  test('when an account is removed and added again', async () => {
    await watch.tick();
    const elsewhere = fleetOf({ accounts: ['444455556666'] }, HOME);
    const removed = async () => removedScopes(elsewhere, await readScopeRows(memoryTable(watch.rows)));
    expect(await removed()).toEqual([HOME]);
    await stopWatching(memoryTable(watch.rows), HOME, watch.clock.now());
    expect(await removed()).toEqual([]);
    times(500, () => change());
    await expectOnlyNews();
  });

  test('when families is edited, however often', async () => {
    await watch.tick();
    for (let edit = 0; edit < 25; edit++) {
      watch.settings = { families: { exclude: ['web', `other-${edit}`] } };
      change();
      await watch.tick();
    }
    watch.settings = { families: { exclude: ['other'] } };
    watch.fault = (action) => action === 'ecs:DescribeTaskDefinition' && denied(action);
    await watch.tick();
    watch.settings = {};
    watch.fault = () => false;
    await expectOnlyNews();
  });

  test.each([/family#web/, /^scopes/, /^index/, /./])('when the items that match %s are deleted', async (pattern) => {
    await watch.tick();
    await watch.sentOver(5, () => change());
    for (const key of watch.rows.keys()) if (pattern.test(key)) watch.rows.delete(key);
    await expectOnlyNews();
  });

  test('when it was deregistered, and is newer than the ACTIVE revision', async () => {
    scope.register('web', definition({ privileged: true }), { keep: true });
    scope.deregister('web', 2);
    await watch.tick();
    change();
    expect(await watch.tick()).toMatchObject([{ title: 'web:3 changed' }]);
  });

  test('when a retired family returns', async () => {
    await watch.tick();
    await watch.sentOver(3, () => change());
    scope.deregister('web', 4);
    await watch.tick();
    await watch.tick(3 * DAY);
    await watch.tick(60);
    expect([...watch.rows.keys()].filter((key) => key.includes('family#'))).toEqual([]);
    change();
    expect(await watch.tick()).toMatchObject([{ title: 'web:5 changed' }]);
  });
});

test('what changed while a watched scope could not be read is still sent', async () => {
  await watch.tick();
  watch.fault = (action) => action === 'sts:AssumeRole' && denied(action);
  times(2, () => change('new'));
  await changeDaily(5);
  watch.fault = () => false;
  expect((await watch.sentRules()).filter((rule) => rule === 'revision-changed')).toHaveLength(6);
});

test('a Pipe that stops and restarts all day sends three messages, and a fourth an hour after it has calmed down', async () => {
  await watch.tick();
  const setState = (CurrentState) => scope.putPipe('jobs', pipe('web', SIZES, { CurrentState }));
  const sent = await watch.sentOver(280, (scan) => setState(scan % 2 ? 'RUNNING' : 'STOPPED'));
  expect(sent).toEqual(['launcher-failed-state', 'launcher-failed-state resolved', 'launcher-failed-state']);
  expect((await watch.status()).scopes[0].openCount).toBe(1);
  expect([await watch.sentRules(50), await watch.sentRules(10)]).toEqual([[], ['launcher-failed-state resolved']]);

  await watch.tick(61);
  expect(await watch.sentOver(2, (scan) => setState(scan % 2 ? 'RUNNING' : 'STOPPED'))).toHaveLength(2);
});

describe("the no-ops of CI's short-lived families", () => {
  const registerTwice = (name) => [definition(), definition(NOISE)].forEach((body) => scope.register(name, body));
  beforeEach(() => watch.tick());

  test('come once at once, then in one message an hour, and each gets its resolution', async () => {
    registerTwice('ci-first');
    expect(await watch.sentRules()).toEqual(['revision-noop']);
    await watch.sentOver(36, (scan) => registerTwice(`ci-${scan}`));
    await watch.tick(7 * DAY - 4 * 60);
    await watch.sentOver(72, (scan) => registerTwice(`later-${scan}`));

    const sentAt = watch.alerts.slice(1).map(({ at }) => Date.parse(at));
    expect(Math.min(...sentAt.slice(1).map((time, index) => time - sentAt[index]))).toBeGreaterThanOrEqual(3_600_000);
    const early = watch.alerts.flatMap(({ findings }) => findings).filter(({ family }) => family.startsWith('ci-'));
    const count = (status) => early.filter((finding) => finding.status === status).length;
    expect([count('firing'), count('resolved')]).toEqual([37, 37]);
  });

  test('never come after their own resolution, when a digest with both is sent again', async () => {
    registerTwice('ci-first');
    await watch.tick();
    registerTwice('ci-second');
    await watch.tick();
    // The function dies after it has noted the digest's time, and before it has emptied the outbox.
    const sentBefore = watch.alerts.length;
    let writes = 0;
    watch.fault = (action) =>
      action === 'dynamodb:PutItem' && watch.alerts.length > sentBefore && ++writes > 1 && new Error('died');
    await expect(watch.tick(8 * DAY)).rejects.toThrow('died');
    watch.fault = () => false;
    await watch.sentOver(15);
    const about = watch.alerts.flatMap(({ findings }) => findings).filter(({ family }) => family === 'ci-second');
    expect(about.at(-1).status).toBe('resolved');
  });

  test("hold back neither an older family's no-op nor their own real changes", async () => {
    registerTwice('ci-first');
    await watch.tick();
    registerTwice('ci-second');
    change('ci-second');
    scope.register('web', definition(NOISE));
    expect((await watch.tick()).map(({ family, rule }) => `${family} ${rule}`).sort()).toEqual([
      'ci-second revision-changed',
      'web revision-noop',
    ]);
  });
});

describe('the baseline', () => {
  test('is sent again, under the same ids, to each address that is confirmed later', async () => {
    scope.putPipe('jobs', pipe('web', { ...SIZES, Cpu: 0 }));
    watch.subscribers = { confirmed: 0, pending: 2 };
    const [{ id }] = await watch.tick();
    expect(await watch.sentOver(2)).toEqual([]);
    for (const confirmed of [1, 2]) {
      watch.subscribers = { confirmed, pending: 2 - confirmed };
      expect(await watch.tick(2 * DAY)).toMatchObject([{ id }]);
      expect(await watch.sentOver(2)).toEqual([]);
    }
    expect(watch.alerts.map(({ kind, repeat }) => [kind, repeat])).toEqual([
      ['baseline', undefined],
      ['baseline', true],
      ['baseline', true],
    ]);
  });

  test('is sent once where the subscribers cannot be counted', async () => {
    watch.subscribers = undefined;
    await watch.sentOver(5);
    expect(watch.alerts).toHaveLength(1);
  });
});

describe('a condition that comes back too mild to send, after its resolution failed to go,', () => {
  const setPipe = (Memory, state) =>
    scope.putPipe('jobs', pipe('web', { ...SIZES, Memory }, { DesiredState: state, CurrentState: state }));

  beforeEach(async () => {
    setPipe(0, 'RUNNING');
    await watch.tick();
    setPipe(2048, 'RUNNING');
    watch.fault = (action) => action === 'sns:Publish' && failed(action);
    await watch.tick();
    watch.fault = () => false;
    setPipe(0, 'STOPPED');
    await watch.tick();
  });

  test('is still resolved in the end', async () => {
    setPipe(2048, 'STOPPED');
    expect(await watch.sentOver(14)).toEqual(['override-zero-memory resolved']);
  });

  test('is sent again as soon as it matters', async () => {
    setPipe(0, 'RUNNING');
    expect(await watch.sentRules()).toEqual(['override-zero-memory']);
  });
});

test('a failure too brief to be sent does not make the watch forget that a read is flapping', async () => {
  const flapping = new Timeline();
  await flapping.tick();
  const faults = [denied, undefined, failed, undefined, denied, undefined, undefined];
  const sent = await flapping.sentOver(faults.length, (scan) => {
    flapping.fault = (action) => action === 'pipes:ListPipes' && (faults[scan]?.(action) ?? false);
  });
  expect(sent).toEqual(['scan-incomplete', 'scan-incomplete resolved', 'scan-incomplete']);
});
