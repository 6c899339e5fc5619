// Which names a mute may have, by what the scans have stored.
import { checkName } from '../../lambda/on-demand/mute-names';
import { HOME } from '../stand-in/scope';
import { memoryTable } from '../stand-in/table';
import { definition, ecsTarget } from '../support/builders';
import { Timeline } from '../support/timeline';

const ECS = 'arn:aws:ecs:us-east-1:111122223333';
const RULE = 'arn:aws:events:us-east-1:111122223333:rule/purge';
const NEVER_SCANNED = { account: '444455556666', region: 'eu-west-1' };

let watch;
beforeEach(async () => {
  watch = new Timeline();
  for (const family of ['web', 'unused']) watch.scope.register(family, definition());
  watch.scope.putService('checkout', 'web:1');
  watch.scope.putRule('purge', [ecsTarget('web')]);
  await watch.tick();
});

const check = (name, table = memoryTable(watch.rows), limit = 60_000) =>
  checkName(name, [NEVER_SCANNED, HOME], table, limit);

test.each([
  ...['checkout', 'web', 'unused', 'purge', 'check*', '{web,other}', '*'],
  ...[`${ECS}:service/main/checkout`, RULE, `${RULE}#task`, '444455556666/eu-west-1', '111122223333/*'],
  ...[`${ECS}:task-definition/web:*`, `${ECS}:task-definition/web:7`, '*/web:{3..9}'],
])('%s is known', async (name) => {
  await expect(check(name)).resolves.toBeUndefined();
});

test.each([
  ['chekout', 'checkout'],
  ['chek*t', 'checkout'],
  ['web:1', 'web'],
  ['111122223333', '111122223333/us-east-1'],
  [`${ECS}:service/mian/checkout`, `${ECS}:service/main/checkout`],
  [`${ECS}:task-definition/web`, `${ECS}:task-definition/web:*`],
  [`${RULE}#tsak`, `${RULE}#task`],
])('%s is refused, and %s is the nearest', async (name, nearest) => {
  await expect(check(name)).rejects.toThrow(`The nearest is "${nearest}".`);
});

test('a launcher is known although the scan that stored it died before it wrote the index', async () => {
  watch.scope.putService('fresh', 'web:1');
  const table = memoryTable(watch.rows);
  const put = watch.rows.set.bind(watch.rows);
  watch.rows.set = (key, row) => {
    if (key.includes('index#')) throw new Error('It died.');
    return put(key, row);
  };
  await expect(watch.tick()).rejects.toThrow('It died.');
  await expect(check('fresh', table)).resolves.toBeUndefined();
});

test('a name is not refused if some state cannot be read', async () => {
  const table = { ...memoryTable(watch.rows), query: () => Promise.reject(new Error('Throttled.')) };
  await expect(check('checkout', table)).resolves.toMatch(/was not checked/);
});

test('nor if some state never arrives', async () => {
  const table = { ...memoryTable(watch.rows), query: () => new Promise(() => undefined) };
  await expect(check('checkout', table, 1)).resolves.toMatch(/was not checked/);
});
