import { scanOnce } from '../../commands/scan';
import { makeConfig } from '../../core/settings/config';
import { DAY } from '../../core/util/time';
import { memoryClient } from '../stand-in/memory';
import { HOME } from '../stand-in/scope';
import { definition, pipe, SECRET, SIZES } from '../support/builders';
import { linesOf } from '../support/findings';
import { RunningService } from '../support/running-service';
import { Timeline } from '../support/timeline';

let watch: Timeline;
let web: RunningService;
afterEach(() => expect(JSON.stringify([watch.alerts, [...watch.rows]])).not.toContain(SECRET));

const PRODUCTION = { production: { accounts: [HOME.account] } };
const STAGING = { production: { accounts: ['999988887777'] } };

const scan = async (minutes = 5) => linesOf(await watch.tick(minutes));

const PERSON = 'AWSReservedSSO_Admin_0123456789abcdef';
const PERSON_ARN = `arn:aws:sts::111122223333:assumed-role/${PERSON}/ana@example.com`;
const TOOL_ARN = 'arn:aws:sts::111122223333:assumed-role/terraform/apply';
const image = (tag) => ({ image: `example/app:${tag}` });
const DOUBLED = { memory: 4096 };

async function start(settings = PRODUCTION) {
  watch = new Timeline(settings);
  web = new RunningService(watch).deploy(definition());
  watch.clock.advance(DAY);
  await watch.tick();
}

/** Registers a revision, and gives its number. */
const register = (container, by = TOOL_ARN) =>
  watch.scope.register('web', { ...definition(container), registeredBy: by }, { keep: true });

async function deploy(container, by = TOOL_ARN) {
  web.deploy(register(container, by));
  return scan();
}

const hotFix = (container = DOUBLED) => deploy(container, PERSON_ARN);
const UNDONE = (number) => [`critical: web:${number} undoes a change by ana@example.com`];

describe('a deploy', () => {
  test("that drops a person's change names them and the change, even with a new image", async () => {
    await start();
    await hotFix();
    web.deploy(register(image('2.0.0')));
    const [finding] = await watch.tick();
    expect(finding).toMatchObject({ rule: 'revision-reverted', severity: 'critical', by: TOOL_ARN });
    expect(finding.changes[0]).toMatchObject({ path: 'containerDefinitions[app].memory', before: 4096, after: 2048 });
    expect(finding.evidence[0]).toBe('ana@example.com had changed app memory in web:2.');

    const { findings } = await scanOnce(memoryClient(watch.scope, watch.clock), makeConfig(PRODUCTION), 3);
    expect(linesOf(findings)).toContain(UNDONE(3)[0]);
  });

  test.each([[STAGING], [{ trustedDeployers: ['*'] }]])('is a warning under %j', async (settings) => {
    await start(settings);
    await hotFix();
    expect(await deploy({})).toEqual(['warning: web:3 undoes a change by ana@example.com']);
  });

  test('is recognised after other deploys have carried the change along', async () => {
    await start();
    await hotFix();
    for (let tag = 2; tag < 20; tag++) expect(await deploy({ ...DOUBLED, ...image(`${tag}.0.0`) })).toEqual([]);
    expect(await deploy(image('20.0.0'))).toEqual(UNDONE(21));
  });

  test('is recognised after a change in two steps, and of a hidden value', async () => {
    await start();
    await hotFix({ command: ['first', SECRET] });
    await hotFix({ command: ['second', SECRET] });
    expect(await deploy({})).toEqual(UNDONE(4));
  });

  test('is recognised for an IAM user', async () => {
    await start();
    await deploy(DOUBLED, 'arn:aws:iam::111122223333:user/ops/ben');
    expect(await deploy({})).toEqual(['critical: web:3 undoes a change by ben']);
  });

  test.each([
    ['gives the field a third value', () => deploy({ memory: 3072 })],
    ['is by a person too', () => deploy({}, PERSON_ARN)],
    ['goes back on what a tool has set since', () => deploy({ memory: 3072 }).then(() => deploy({}))],
  ])('that %s does not page', async (_, act) => {
    await start();
    await hotFix();
    expect(await act()).toEqual([expect.stringMatching(/^warning: /)]);
  });

  test("that replaces only a person's image does not page", async () => {
    await start();
    await hotFix(image('hot'));
    expect(await deploy(image('2.0.0'))).toEqual([]);
  });

  test('that drops what a person never deployed does not page', async () => {
    await start();
    register(DOUBLED, PERSON_ARN);
    await scan();
    expect(await deploy(image('2.0.0'))).toEqual(['warning: web:3 changed']);
  });
});

describe('a rollback', () => {
  async function rollBack(by) {
    web.deploy(1);
    const address = watch.scope.arn('ecs', 'service/main/web');
    if (by) await watch.receive([{ type: 'launcher', kind: 'service', address }], { by });
    return linesOf(by ? await watch.wait(120) : await watch.tick());
  }

  test.each([[TOOL_ARN], [undefined]])("by %s that drops a person's change pages", async (by) => {
    await start();
    await hotFix();
    await deploy({ ...DOUBLED, ...image('2.0.0') });
    expect(await rollBack(by)).toEqual([
      'critical: Service web lost a change by ana@example.com in a rollback to web:1',
    ]);
  });

  test('by a person does not, and sends nobody to CloudTrail', async () => {
    await start();
    await hotFix();
    expect(await rollBack(PERSON_ARN)).toEqual(['warning: Service web was rolled back from web:2 to web:1']);
    expect(watch.alerts.at(-1).findings[0].fix).not.toContain('CloudTrail');
  });

  test('by ECS does not', async () => {
    await start();
    const [restored] = web.deployments;
    web.roll(register(DOUBLED, PERSON_ARN));
    await scan();
    web.say(`(deployment ${web.deployments[0].id}) deployment failed: tasks failed to start.`);
    web.deployments = [restored];
    web.say(`rolling back to deployment ${restored.id}.`);
    expect(await scan()).toEqual([expect.stringMatching(/^warning: Service web was rolled back by ECS/)]);
  });
});

describe('after a rollback, the next revision is held against the one that runs', () => {
  async function rolledBack() {
    await start({});
    await deploy({ memory: 64 });
    web.deploy(1);
    await scan();
  }

  test.each([
    ['a plain deploy', image('2.0.0'), []],
    ['the same definition', {}, []],
    ['the abandoned change again', { memory: 64 }, ['warning: web:3 changed']],
  ])('%s', async (_, container, sent) => {
    await rolledBack();
    expect(await deploy(container)).toEqual(sent);
  });

  test('a real change shows only itself, while the journal has the whole step', async () => {
    await rolledBack();
    register({ cpu: 512 });
    const [{ changes, evidence }] = await watch.tick();
    expect(changes.map(({ path }) => path)).toEqual(['containerDefinitions[app].cpu']);
    expect(evidence).toContain('Compared with web:1, which has run since a rollback.');
    const journal = [...watch.rows.values()].filter(
      ({ partition, data }) => partition.startsWith('journal') && data.includes('web:3 changed'),
    );
    expect(journal.map(({ data }) => data)).toEqual([expect.stringContaining('"before":64')]);
  });

  test('but taking the abandoned change back is a change for a Pipe that follows the family', async () => {
    await rolledBack();
    watch.scope.putPipe('jobs', pipe('web'));
    await scan();
    expect(await deploy({})).toEqual([expect.stringMatching(/^warning: web:3 (changed|goes back)/)]);
  });

  test('unless another service runs the abandoned one', async () => {
    await rolledBack();
    new RunningService(watch, 'worker', {}, 'web').deploy(2);
    await scan();
    expect(await deploy(image('2.0.0'))).toEqual(['warning: web:3 changed']);
  });
});

test("a tool that takes back a person's change to a launcher pages", async () => {
  await start();
  async function edit(Memory, by) {
    const address = watch.scope.putPipe('jobs', pipe('web', { ...SIZES, Memory }));
    await watch.receive([{ type: 'launcher', kind: 'pipe', address, mayBeNew: true }], { by });
    return linesOf(await watch.wait(600));
  }
  await edit(2048, TOOL_ARN);
  expect(await edit(4096, PERSON_ARN)).toEqual(['warning: Pipe jobs changed']);
  expect(await edit(2048, TOOL_ARN)).toEqual(['critical: Pipe jobs changed, which undoes a change by ana@example.com']);
});

test.each([
  ['deployer', true, 'register a revision only when'],
  ['terraform', true, 'run drift-watch check'],
  ['deployer', false, 'run drift-watch check'],
])('a no-op by %s, keeping its predecessor: %s, is advised to %s', async (role, keep, advice) => {
  await start();
  watch.scope.register('web', definition(), { role, keep });
  expect((await watch.tick())[0].fix).toContain(advice);
});
