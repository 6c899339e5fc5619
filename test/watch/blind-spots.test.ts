import { outOfTime } from '../../aws/client/failures';
import { definition } from '../support/builders';
import { denied, failed, Timeline } from '../support/timeline';

let watch;

beforeEach(async () => {
  watch = new Timeline();
  watch.scope.register('web', definition());
  watch.scope.putService('web', 'web:1');
  await watch.tick();
});

const failInTurn =
  (...actions) =>
  (scan) =>
    (watch.fault = (action) => action === actions[scan % actions.length] && failed(action));

test('a part that fails at another action each time is one finding, sent by the second scan', async () => {
  const fail = failInTurn('ecs:ListServices', 'ecs:DescribeServices');
  expect(await watch.sentOver(2, fail)).toEqual(['scan-incomplete']);
  expect(await watch.sentOver(6, fail)).toEqual([]);
  watch.fault = () => false;
  expect(await watch.sentRules()).toEqual(['scan-incomplete resolved']);
});

test('parts that fail by turns are sent by the third scan, and nothing resolves while that lasts', async () => {
  const fail = failInTurn('ecs:ListServices', 'pipes:ListPipes');
  expect(await watch.sentOver(2, fail)).toEqual([]);
  expect(await watch.sentOver(20, fail)).toEqual(['scan-incomplete']);
});

test('a denial is not resolved by a scan that had no time to try the read', async () => {
  watch.fault = (action) => action === 'pipes:ListPipes' && denied(action);
  await watch.tick();
  watch.fault = (action) => action === 'pipes:ListPipes' && outOfTime();
  expect(await watch.sentRules()).toEqual([]);
  watch.fault = () => false;
  expect(await watch.sentRules()).toEqual(['scan-incomplete resolved']);
});

test('a lasting denial does not turn a blip elsewhere into an alert', async () => {
  watch.fault = (action) => action === 'pipes:ListPipes' && denied(action);
  expect(await watch.sentOver(4)).toEqual(['scan-incomplete']);
  watch.fault = (action) =>
    ['pipes:ListPipes', 'ecs:ListServices'].includes(action) && (action.startsWith('ecs') ? failed : denied)(action);
  expect(await watch.sentRules()).toEqual([]);
});

describe('with several scopes', () => {
  const denyPipes = (action) => action === 'pipes:ListPipes' && denied(action);
  beforeEach(() => {
    watch.isOneOfMany = true;
    watch.fault = denyPipes;
  });

  test('a failure waits one scan for those of the other scopes, and a change does not', async () => {
    watch.scope.register('web', definition({ memory: 256 }), { keep: true });
    expect(await watch.sentRules()).toEqual(['revision-changed']);
    expect(await watch.sentOver(3)).toEqual(['scan-incomplete']);
  });

  test('while SNS is down it is kept and the alarm is on, and an outdated resolution is never sent', async () => {
    const snsDown = (action) => action === 'sns:Publish' && new Error('down');
    for (const isDenied of [true, false, true]) {
      watch.fault = (action) => snsDown(action) || (isDenied && denyPipes(action));
      await watch.tick();
    }
    expect((await watch.status()).scopes[0].undelivered).toBe(true);
    watch.fault = denyPipes;
    expect(new Set(await watch.sentOver(2))).toEqual(new Set(['scan-incomplete']));
  });
});

describe('a trusted deployer', () => {
  const app = {
    environment: [{ name: 'DATABASE_URL', value: 'a' }],
    secrets: [{ name: 'KEY', valueFrom: 'production' }],
  };

  test.each([
    ['removes a variable', { environment: [] }, 'warning'],
    ['removes a secret', { secrets: [] }, 'warning'],
    ['points a secret elsewhere', { secrets: [{ name: 'KEY', valueFrom: 'staging' }] }, 'warning'],
    ['changes a variable', { environment: [{ name: 'DATABASE_URL', value: 'b' }] }, 'info'],
    ['adds a secret', { secrets: [...app.secrets, { name: 'OTHER', valueFrom: 'production-2' }] }, 'info'],
  ])('who %s', async (_, edit, severity) => {
    watch.settings = { trustedDeployers: ['*'], minSeverity: 'info' };
    watch.scope.register('api', definition(app));
    await watch.tick();
    watch.scope.register('api', definition({ ...app, ...edit }));
    expect(await watch.tick()).toMatchObject([{ rule: 'revision-changed', severity }]);
  });
});

test('changes of access come before any number of harmless ones', async () => {
  const families = ['a', 'b', 'c', 'y', 'z'];
  for (const family of families) watch.scope.register(family, definition());
  await watch.tick();
  for (const family of families.slice(0, 3)) {
    watch.scope.register(
      family,
      definition({ environment: [{ name: `FEATURE_${family.toUpperCase()}X`, value: 'on' }] }),
    );
  }
  for (const family of families.slice(3)) {
    watch.scope.register(family, { ...definition(), taskRoleArn: 'arn:aws:iam::111122223333:role/Admin' });
  }
  expect(
    (await watch.tick())
      .map(({ family }) => family)
      .slice(0, 2)
      .sort(),
  ).toEqual(['y', 'z']);
});
