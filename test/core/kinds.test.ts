// What must hold for every kind of launcher, and that the compiler cannot check.
import { eventRules } from '../../core/events/rules';
import { consoleLink } from '../../core/findings/console-link';
import { KINDS } from '../../core/kinds';
import { addressOf } from '../../core/kinds/shared/kind';
import { readOverrides } from '../../core/launcher/overrides';
import { readStarter } from '../../core/task/starter';

const SCOPE = { account: '111122223333', region: 'eu-west-1' };
const CLUSTER = 'arn:aws:ecs:eu-west-1:111122223333:cluster/main';

describe.each(Object.entries(KINDS))('a %s', (kind, { descriptor, address, actions, events }) => {
  test('has its own descriptor', () => {
    expect(descriptor.kind).toBe(kind);
  });

  test.each([
    ['its own names', () => 'web'],
    ["AWS's defaults", (_, byDefault) => byDefault ?? 'web'],
  ])('with %s has an address that can be read, and a page in the console', (_, nameIn) => {
    const arn = addressOf(address, SCOPE, address.pathFrom(nameIn));
    expect(address.isWhole(arn)).toBe(true);
    expect(consoleLink(arn)).toMatch(/^https:.*region=eu-west-1/);
  });

  test('with no name has no address, in a state or in an event', () => {
    const path = address.pathFrom((_, byDefault) => byDefault);
    expect(addressOf(address, SCOPE, path)).toBeUndefined();
    for (const { addressIn } of events) expect(addressIn(SCOPE, {})).toBeUndefined();
  });

  test('is granted only actions that read', () => {
    for (const action of actions) expect(action).toMatch(/:(Describe|Get|List)/);
  });
});

test('no two event rules share a name, by which their messages are told apart', () => {
  const names = eventRules().map(({ name }) => name);
  expect(names).toEqual([...new Set(names)]);
});

test.each([
  [{}, 'pipe'],
  [{ startedBy: 'AWS Step Functions' }, 'state-machine'],
  [{ startedBy: 'events-rule/eventbridge-pipes' }, 'rule'],
  [{ startedBy: 'events-rule/nightly', group: 'service:web' }, 'service'],
])("a task with a Pipe's zero and %j was started by a %s", (task, kind) => {
  const zeroed = readOverrides({ containerOverrides: [{ name: 'app', memory: 0 }] });
  expect(readStarter(task, CLUSTER, zeroed).kind).toBe(kind);
});
