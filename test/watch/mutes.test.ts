// What a scan makes of mutes that are added and ended with no deploy.
import { HOUR } from '../../core/util/time';
import { HOME } from '../stand-in/scope';
import { definition, ecsTarget, memoryInput, pipe, SIZES, times } from '../support/builders';
import { Timeline } from '../support/timeline';

const NO_CPU = { ...SIZES, Cpu: 0 };

let watch, scope;
beforeEach(async () => {
  watch = new Timeline({ rules: { 'override-zero-cpu': 'warning' } });
  scope = watch.scope;
  scope.register('web', definition());
  scope.putPipe('jobs', pipe('web', NO_CPU));
  await watch.tick();
});

function mute(hours, rest = {}) {
  const until = new Date(watch.clock.now() + hours * HOUR).toISOString();
  watch.mutes = [{ resource: 'jobs', reason: 'known', until, ...rest }];
}

test('a warning that was sent before its mute is sent again, once, when the mute ends', async () => {
  mute(1);
  expect(await watch.sentOver(11)).toEqual([]);
  expect(await watch.sentOver(3)).toEqual(['override-zero-cpu']);
});

test('a mute that is made longer holds until its new end', async () => {
  mute(1);
  await watch.tick();
  mute(3);
  expect(await watch.sentRules(120)).toEqual([]);
  expect(await watch.sentRules(61)).toEqual(['override-zero-cpu']);
});

test('a mute that is ended early is over with the next scan', async () => {
  mute(48);
  await watch.tick();
  mute(0);
  expect(await watch.sentOver(3)).toEqual(['override-zero-cpu']);
});

test('what was fixed during a mute is not sent at its end', async () => {
  mute(1);
  await watch.tick();
  scope.putPipe('jobs', pipe('web', SIZES));
  expect([...(await watch.sentRules()), ...(await watch.sentRules(120))]).toEqual([]);
});

test.each([
  [HOME.account, []],
  ['444455556666', ['revision-changed']],
])('a mute for the account %s lets %j through', async (account, expected) => {
  mute(1, { resource: 'web', account });
  scope.register('web', definition({ command: ['other'] }));
  expect(await watch.sentRules()).toEqual(expected);
});

test('a new mute does not have every row judged again', async () => {
  times(50, (index) => scope.putService(`service-${index}`, 'web:1'));
  await watch.tick();
  mute(1);
  await watch.tick();
  expect(watch.count('dynamodb:PutItem')).toBeLessThan(10);
});

test.each([
  [{ maxSeverity: 'critical' }, []],
  [{ maxSeverity: 'info' }, ['revision-changed']],
  [{ part: 'app' }, ['revision-changed']],
])('a mute in the settings with %j lets %j through', async (limit, expected) => {
  watch.settings = { ...watch.settings, mute: [{ resource: 'web', ...limit }] };
  scope.register('web', definition({ command: ['other'] }));
  expect(await watch.sentRules()).toEqual(expected);
});

test.each([
  ['*-test', ['override-zero-memory']],
  ['*#smoke-test', []],
])("the glob %s is held against a rule's target only if it has a #", async (resource, expected) => {
  mute(1, { resource });
  scope.putRule('purge', [ecsTarget('web', { Id: 'smoke-test', Input: memoryInput(0) })]);
  expect(await watch.sentRules()).toEqual(expected);
});

test.each([
  ['warning', { linuxParameters: { capabilities: { add: ['SYS_PTRACE'] } } }, []],
  ['critical', { command: ['other'] }, ['revision-changed']],
])('a mute up to warning goes by the severity that "rules" gives, here %s', async (severity, edit, expected) => {
  watch.settings = { rules: { ...watch.settings.rules, 'revision-changed': severity } };
  mute(1, { resource: 'web', maxSeverity: 'warning' });
  scope.register('web', definition(edit));
  expect(await watch.sentRules()).toEqual(expected);
});
