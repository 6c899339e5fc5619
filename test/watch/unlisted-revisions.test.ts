// A revision that is deregistered at once is in no listing of ACTIVE ones.
import { definition, pipe, SIZES } from '../support/builders';
import { aboutFamily, aboutTask } from '../support/hints';
import { failed, Timeline } from '../support/timeline';

let watch, scope;
beforeEach(async () => {
  watch = new Timeline();
  ({ scope } = watch);
  scope.register('web', definition(), { at: 0 });
  scope.register('dead', definition({ privileged: true }), { at: 0 });
  scope.deregister('dead', 1);
  await watch.tick();
  await watch.tick();
  await watch.wait(120);
  watch.alerts.length = 0;
});

function fleeting(family, container: object = { privileged: true }) {
  const number = scope.register(family, definition(container), { keep: true });
  scope.deregister(family, number);
  return aboutFamily(family, number);
}

const removal = (family) => ({ ...aboutFamily(family), isRemoval: true });
const sentTitles = () => watch.alerts.flatMap(({ findings }) => findings.map(({ title }) => title));

describe.each([
  ['web', 'web:2 gained privilege'],
  ['fresh', 'fresh:1 starts a new family with privilege'],
])('a privileged revision of %s', (family, title) => {
  test.each([
    ['its registration', (registration) => registration],
    ['a registration that gives no number', () => aboutFamily(family)],
    ['its deregistration', () => removal(family)],
  ])('is sent after %s alone, and never again', async (_, eventOf) => {
    const registration = fleeting(family);
    expect(await watch.hint(eventOf(registration))).toMatchObject([{ title, severity: 'critical' }]);
    await watch.hint(registration, removal(family));
    await watch.tick();
    scope.register(family, definition({ privileged: true }));
    await watch.tick();
    expect(sentTitles().filter((sent) => sent.includes('privilege'))).toEqual([title]);
  });

  test('is sent when a scheduled scan comes before its event is followed', async () => {
    await watch.receive([fleeting(family)]);
    await watch.tick(0);
    await watch.wait(5);
    expect(sentTitles()).toEqual([title]);
  });

  test('is sent when reads fail for longer than the usual three tries', async () => {
    watch.fault = (action) => action === 'ecs:DescribeTaskDefinition' && failed(action);
    await watch.hint(fleeting(family));
    watch.fault = () => false;
    await watch.wait(300);
    expect(sentTitles()).toEqual([title]);
  });

  test('is sent when a task of it fails', async () => {
    const { revision } = fleeting(family);
    await watch.hint(aboutTask(scope.stopTask(family, revision, { stopCode: 'TaskFailedToStart' })));
    expect(sentTitles()).toContain(title);
  });

  test('is sent by the schedule alone, if a launcher is pinned to it', async () => {
    scope.putPipe('jobs', pipe(`${family}:${fleeting(family).revision}`, SIZES));
    await watch.tick();
    expect(sentTitles()).toContain(title);
  });
});

test('the schedule alone finds one that replaced the newest revision', async () => {
  fleeting('web');
  scope.deregister('web', 1);
  expect(await watch.tick()).toMatchObject([{ title: 'web:2 gained privilege' }]);
});

test('one event has all the revisions up to its own judged, however many', async () => {
  for (let memory = 3000; memory < 3045; memory++) fleeting('web', { memory });
  expect(await watch.hint(aboutFamily('web', 46))).toHaveLength(45);
});

test('an ACTIVE one that the listing does not show yet is sent, and its launchers are judged once it does', async () => {
  scope.putPipe('jobs', pipe('web', SIZES));
  await watch.tick();
  const stale = { taskDefinitionArns: [scope.revisionArn('web', 1)] };
  watch.tamper = (action, answer) => (action === 'ecs:ListTaskDefinitions' ? stale : answer);
  await watch.receive([aboutFamily('web', scope.register('web', definition({ name: 'renamed' }), { keep: true }))]);
  expect(await watch.wait(5)).toMatchObject([{ title: 'web:2 changed' }]);
  watch.tamper = (_, answer) => answer;
  expect(await watch.wait(120)).toMatchObject([{ rule: 'override-unknown-container' }]);
});

test('an event about a revision that never was moves no cursor, and leaves no row', async () => {
  await watch.hint(aboutFamily('web', 999), aboutFamily('nobody', 1));
  expect([...watch.rows.keys()].filter((key) => key.includes('nobody'))).toEqual([]);
  scope.register('web', definition({ memory: 512 }));
  await watch.tick();
  expect(sentTitles()).toEqual(['web:2 changed']);
});

test('an event about a revision from before the watch replays no history', async () => {
  expect(await watch.hint(aboutFamily('dead', 1), removal('dead'))).toEqual([]);
});

test('one that comes just before its family would retire is not sent again when the family returns', async () => {
  scope.deregister('web', 1);
  await watch.tick();
  await watch.tick(47 * 60);
  await watch.hint(fleeting('web'));
  await watch.tick(120);
  scope.register('web', definition({ privileged: true }));
  await watch.tick();
  expect(sentTitles().filter((sent) => sent.includes('privilege'))).toEqual(['web:2 gained privilege']);
});
