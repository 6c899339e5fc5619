import { emailText, subjectLine } from '../../lambda/notify/alert/email';
import { definition, pipe, SIZES, times, ZEROS } from '../support/builders';
import { Timeline } from '../support/timeline';

const snsBytes = (alert) =>
  Buffer.byteLength(JSON.stringify({ default: JSON.stringify(alert), email: emailText(alert) }));

let watch, scope;
beforeEach(async () => {
  watch = new Timeline();
  ({ scope } = watch);
  scope.register('web', definition());
  await watch.tick();
});

const failing = (prefix) => (action) => action.startsWith(prefix) && new Error('down');

test('what SNS did not take waits in the outbox, shows in status, and is sent once', async () => {
  scope.register('web', definition({ memory: 512 }));
  watch.fault = failing('sns');
  expect([await watch.sentRules(), await watch.sentRules()]).toEqual([[], []]);
  expect((await watch.status()).scopes[0].undelivered).toBe(true);
  watch.fault = () => false;
  expect([await watch.sentRules(), await watch.sentRules()]).toEqual([['revision-changed'], []]);
  expect((await watch.status()).scopes[0].undelivered).toBe(false);
});

test('a crash after publishing repeats the alert under the same id', async () => {
  scope.register('web', definition({ memory: 512 }));
  watch.fault = (action) => watch.count('sns:Publish') > 0 && failing('dynamodb')(action);
  await expect(watch.tick()).rejects.toThrow('down');
  watch.fault = () => false;
  await watch.tick();
  const [first, second, ...rest] = watch.alerts.flatMap(({ findings }) => findings);
  expect([second.id, rest]).toEqual([first.id, []]);
});

test('an all-clear that was not sent is dropped if the condition is back by then', async () => {
  scope.putPipe('jobs', pipe('web', ZEROS));
  await watch.tick();
  scope.putPipe('jobs', pipe('web', SIZES));
  watch.fault = failing('sns');
  await watch.tick();
  scope.putPipe('jobs', pipe('web', ZEROS));
  watch.fault = () => false;
  expect(await watch.sentRules()).toEqual(['override-zero-cpu', 'override-zero-memory']);
});

test('through a long outage a busy family stays within its item, and loses nothing', async () => {
  watch.fault = failing('sns');
  await watch.sentOver(10, (scan) =>
    times(20, (n) => scope.register('web', definition({ memory: 100 + 20 * scan + n }))),
  );
  expect(Math.max(...[...watch.rows.values()].map(({ data }) => data.length))).toBeLessThan(110_000);
  watch.fault = () => false;
  expect(await watch.sentRules()).toEqual([
    ...Array(200).fill('revision-changed'),
    'scan-incomplete',
    'scan-incomplete resolved',
  ]);
});

test('1,000 changes in one scan are all delivered, in few messages that SNS takes', async () => {
  const families = Array.from({ length: 1000 }, (_, index) => `service-${index}`);
  for (const memory of [2048, 512]) families.forEach((family) => scope.register(family, definition({ memory })));
  expect(new Set((await watch.tick()).map(({ id }) => id)).size).toBe(1000);
  expect(watch.alerts.length).toBeLessThanOrEqual(6);
  expect(Math.max(...watch.alerts.map(snsBytes))).toBeLessThan(261_000);
});

test('a huge change is shortened, and says how much is left out', async () => {
  const environment = Array.from({ length: 900 }, (_, index) => ({ name: `VARIABLE_${index}`, value: 'x' }));
  scope.register('web', definition({ environment }));
  const [finding] = await watch.tick();
  expect(finding.changes.length + finding.omitted).toBe(902);
  expect(JSON.stringify(finding).length).toBeLessThan(32_000);
});

test('an alert that SNS refuses as invalid goes as a stub', async () => {
  watch.isValid = (alert) => !JSON.stringify(alert).includes('§');
  scope.register('web', definition({ user: '§' }));
  expect(await watch.tick()).toMatchObject([
    { rule: 'revision-changed', title: 'web:2 changed', evidence: ['SNS refused the full message.'] },
  ]);
});

test('a subject is one line of under 100 ASCII characters', async () => {
  scope.putPipe('jobs', pipe('web', { Name: `é\n${'x'.repeat(200)}` }));
  await watch.tick();
  expect(subjectLine(watch.alerts[1])).toMatch(/^[ -~]{20,99}$/);
});
