import { iso, MINUTE } from '../../core/util/time';
import { definition, ecsTarget } from '../support/builders';
import { Timeline } from '../support/timeline';

const ZEROED = { Input: JSON.stringify({ containerOverrides: [{ name: 'app', memory: 0 }] }) };

let watch, scope;
beforeEach(async () => {
  watch = new Timeline();
  ({ scope } = watch);
  scope.register('web', definition());
  await watch.tick();
});

const inMinutes = (minutes) => watch.clock.now() + minutes * MINUTE;
const once = (minutes) => ({ ScheduleExpression: `at(${iso(inMinutes(minutes)).slice(0, 19)})` });
const until = (minutes) => ({ ScheduleExpression: 'rate(1 hour)', EndDate: inMinutes(minutes) / 1000 });

describe.each([
  ['one-time', once],
  ['recurring', until],
])('a %s schedule', (_, ending) => {
  test('is judged until it ends, and then its condition resolves', async () => {
    scope.putSchedule('job', ecsTarget('web', ZEROED), ending(60));
    expect(await watch.sentRules()).toEqual(['override-zero-memory']);
    expect(await watch.sentRules(50)).toEqual([]);
    expect(await watch.sentRules(10)).toEqual(['override-zero-memory resolved']);
    expect(await watch.sentRules(48 * 60)).toEqual([]);
  });

  test('that has ended raises nothing, and does not count as running its family', async () => {
    scope.putSchedule('old', ecsTarget('web', ZEROED), ending(-60));
    scope.putSchedule('orphan', ecsTarget('gone:1'), ending(-60));
    scope.putSchedule('coming', ecsTarget('web'), ending(600));
    scope.register('web', definition({ memory: 512 }));
    expect(await watch.tick()).toMatchObject([{ rule: 'revision-changed', affected: [{ name: 'coming' }] }]);
    expect(await watch.sentRules(30)).toEqual([]);
  });
});

test('a service counts as running the family of each of its task sets', async () => {
  scope.register('next', definition());
  const taskSets = [
    { status: 'PRIMARY', taskDefinition: 'next:1' },
    { status: 'DRAINING', taskDefinition: 'web:1' },
  ];
  scope.putService('shop', 'next:1', { deploymentController: { type: 'EXTERNAL' }, taskSets });
  scope.register('web', definition({ memory: 512 }));
  expect(await watch.tick()).toMatchObject([{ family: 'web', affected: [{ name: 'shop', revision: 1 }] }]);
});
