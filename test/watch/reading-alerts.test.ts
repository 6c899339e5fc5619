// What a person reads: subjects, groups, authors and resolutions, on findings that the real rules made.
import fc from 'fast-check';
import { entryCard } from '../../cli/format/html/cards';
import { entryLines } from '../../cli/format/text';
import { aboutLauncher, aboutResource, observe } from '../../core/findings/draft';
import { readPipe } from '../../core/kinds/pipe/launcher';
import { RULES } from '../../core/rules';
import { mapTexts } from '../../core/util/json';
import { entriesOf } from '../../core/wording/entry';
import { authorName, detailLines, fixLines, titleText } from '../../core/wording/finding';
import { emailText, subjectLine } from '../../lambda/notify/alert/email';
import { pack } from '../../lambda/notify/alert/pack';
import { blocksText } from '../../lambda/notify/channels/slack/blocks';
import { slackMessages } from '../../lambda/notify/channels/slack/message';
import { HOME } from '../stand-in/scope';
import { definition, ecsTarget, pipe, runTaskState, SIZES, times, workflow, ZEROS } from '../support/builders';
import { check, useScratch } from '../support/checking';
import { changed, found, modified, session, SIDECAR } from '../support/findings';
import { playFortnight } from '../support/fortnight';
import { lifecycleRule, provide } from '../support/references';
import { registerInput, SECRET_ARN, withSecret } from '../support/refusals';
import { denied, Timeline } from '../support/timeline';

const scratch = useScratch();

async function watchedFaults() {
  const watch = new Timeline({ minSeverity: 'info', production: { accounts: [HOME.account] } });
  const { scope } = watch;
  const register = (family, container?, task?) => scope.register(family, definition(container, task), { keep: true });
  const target = (family, override) => ecsTarget(family, { Input: JSON.stringify(override) });
  for (const family of ['work', 'stale', 'gone', 'same', 'masked', 'site']) {
    register(family, { memoryReservation: 512 });
  }
  scope.putPipe('masking', pipe('masked', SIZES));
  scope.putService('sleeper', 'site:1');
  scope.register('needy', provide(scope, 'needy'));
  scope.putService('needer', 'needy:1');
  watch.clock.advance(2 * 24 * 3_600_000);
  await watch.tick();

  register('same', { memoryReservation: 512 });
  register('stale', { memory: 1024 });
  register('masked', { memory: 3072 });
  register('tool', { privileged: true });
  register('bridged', {}, { networkMode: 'bridge', requiresCompatibilities: ['EC2'] });
  scope.deregister('gone', 1);
  scope.resources.gone.add('needy-key').add('/ecs/needy');
  scope.resources.roles.set('needy-task', []);
  scope.resources.repositories.get('needy').rules = [lifecycleRule(1, 'sinceImagePushed', 30)];
  const overrides = {
    zeroed: ZEROS,
    unknown: { Name: 'ap' },
    large: { Memory: 5000 },
    soft: { MemoryReservation: 3000 },
  };
  for (const [name, sizes] of Object.entries(overrides)) scope.putPipe(name, pipe('work', sizes));
  const targets = { behind: 'stale:1', inactive: 'gone:1', missing: 'work:9', unwired: 'bridged' };
  for (const [name, reference] of Object.entries(targets)) scope.putPipe(name, pipe(reference));
  scope.putPipe('broken', pipe('work', {}, { CurrentState: 'START_FAILED' }));
  scope.putRule('oversized', [target('work', { cpu: '256', memory: '8192' })]);
  scope.putRule('nameless', [target('work', { containerOverrides: [{ command: ['run'] }] })]);
  scope.putService('balanced', 'site:1', { loadBalancers: [{ containerName: 'app', containerPort: 81 }] });
  scope.putService('sleeper', 'site:1', { desiredCount: 0 });
  for (const minutes of [5, 60, 25 * 60]) await watch.tick(minutes);

  const by = (role) => ({ keep: true, role });
  scope.register('site', definition({ memory: 3072 }), by('AWSReservedSSO_Admin_01'));
  await watch.tick();
  scope.register('site', definition({ memoryReservation: 512 }), by('pipeline'));
  await watch.tick();
  watch.fault = (action) => action === 'pipes:ListPipes' && denied(action);
  await watch.sentOver(4);
  return watch.alerts.flatMap(({ findings }) => findings);
}

async function faultsInFiles() {
  const container = {
    image: 'app:',
    memry: 1,
    healthCheck: { command: ['curl -f localhost'] },
    environment: [{ name: 'A', value: '[object Object]' }],
    dependsOn: [{ containerName: 'absent', condition: 'START' }],
    mountPoints: [{ sourceVolume: 'absent', containerPath: '/data' }],
    logConfiguration: { logDriver: 'awslogs', options: { 'awslogs-create-group': 'false' } },
    ...withSecret(`${SECRET_ARN}:key`),
  };
  const file = scratch.save('web.json', registerInput(container, { memory: '3000', executionRoleArn: null }));
  const machine = scratch.save('machine.json', workflow({ Run: runTaskState('web', { Command: ['$.id'] }) }));
  const reports = [
    await check([file]),
    await check([machine]),
    await check([`${__dirname}/../cases/plans/noop-replace-a.json`]),
  ];
  return reports.flatMap(({ findings }) => findings);
}

function otherFaults() {
  const live = readPipe(pipe('work'), { name: 'jobs', resource: 'jobs' });
  const refusal = {
    id: 'a',
    reason: 'denied',
    calls: [
      { eventId: 'a', at: 2 },
      { eventId: 'b', at: 1 },
    ],
  };
  const mute = {
    title: 'Findings on "jobs" are muted until 2026-12-02 09:00 UTC',
    signature: [],
    evidence: [],
    fix: '',
  };
  return [
    ...found({ refusals: [{ role: 'role/run', refusal, launchers: [live], areStartsKnown: true, isOpen: true }] }),
    ...found({
      drifts: [{ type: 'undeclared', live, place: { file: 'state', address: 'a.b' }, about: aboutLauncher(live) }],
    }),
    observe({ id: 'mute-added', severity: 'warning' }, aboutResource({ resource: 'jobs' }), mute).finding,
  ];
}

let fortnight, samples;
beforeAll(async () => {
  fortnight = await playFortnight();
  const sent = [...fortnight.values()].flat().flatMap(({ findings }) => findings);
  const all = [...sent, ...(await watchedFaults()), ...(await faultsInFiles()), ...otherFaults()];
  const firing = all.filter(({ status }) => status !== 'resolved');
  samples = [...new Map(firing.map((one) => [one.signature.title, { ...one, status: 'firing' }])).values()];
}, 60_000);

/** The same finding on a subject, and a family, of another name. */
function renamed(finding, name) {
  const own = [finding.subject.name, finding.family]
    .filter(Boolean)
    .join('|')
    .replaceAll(/[.[\]]/g, '\\$&');
  const copy = mapTexts(JSON.parse(JSON.stringify(finding)), (text) =>
    text.replace(new RegExp(`(?<![\\w-])(${own})(?![\\w-])`, 'g'), name),
  );
  const signature = { ...finding.signature, cause: finding.signature.cause && name };
  return { ...copy, rule: finding.rule, group: finding.group, signature, account: HOME.account };
}

const isCondition = ({ rule }) => RULES.find(({ id }) => id === rule).kind === 'condition';
const resolved = (finding) => ({ ...finding, status: 'resolved', evidence: [], changes: [] });
const slackText = (alert) =>
  slackMessages(alert, 0)
    .map(({ blocks }) => blocksText(blocks))
    .join('\n');
const nameOfLength = (max) => fc.integer({ min: 3, max }).map((length) => 'qz'.repeat(max).slice(0, length));

test('the samples cover every rule', () => {
  expect(RULES.map(({ id }) => id).filter((id) => !samples.some(({ rule }) => rule === id))).toEqual([]);
});

test('a subject has the account, the thing and a whole symptom, whatever the names', () => {
  const law = (accountName, name, count) => {
    for (const sample of samples.filter(({ subject }) => subject.type !== 'scope')) {
      const firing = times(count, (n) => renamed(sample, `x${n}${name}`));
      for (const findings of isCondition(sample) ? [firing, firing.map(resolved)] : [firing]) {
        const [alert] = pack('findings', { ...HOME, accountName }, findings, 0);
        const subject = subjectLine(alert);
        expect(subject).toMatch(/^[ -~]{1,99}$/);
        expect(subject).toMatch(
          /^\[drift-watch\] [A-Z]+ qzq[qz.]*: .*(x0qz|\d+ (log |security |state )?[a-z]+s\b).* [^ ]*[^. ]$/,
        );
        expect(slackMessages(alert, 0)[0].blocks[0].text.text).toContain(accountName.slice(0, 5));
      }
      const [baseline] = pack('baseline', { ...HOME, accountName }, firing, 0);
      expect(subjectLine(baseline)).toMatch(/^(?=.{1,99}$)\[drift-watch\] qzq.* already there$/);
    }
  };
  const property = fc.property(nameOfLength(64), nameOfLength(58), fc.constantFrom(1, 1, 2, 3, 12), law);
  fc.assert(property, { seed: 1, numRuns: 12, examples: [['qz'.repeat(32), 'qz'.repeat(29), 1]] });
});

test("a group shows no placeholder, and loses no member's fix", () => {
  const law = (name, count) => {
    for (const sample of samples) {
      const findings = times(count, (n) => renamed(sample, `x${n}${name}`));
      const [entry, ...others] = entriesOf(findings);
      expect(others).toEqual([]);
      const [alert] = pack('findings', HOME, findings, 0);
      const unescaped = (text) => text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
      const page = entryCard(entry, () => undefined).text.replaceAll(/&#(\d+);/g, (_, code) =>
        String.fromCharCode(code),
      );
      const terminal = entryLines(entry, { colour: false, now: 0 }, false).join('\n');
      const formats = [
        [emailText(alert), 10],
        [unescaped(slackText(alert)), 10],
        [terminal, count],
        [page, count],
      ];
      for (const [text, shown] of formats) {
        expect(text).not.toMatch(/<(name|n|tag|subject)>|\\u0000/);
        const lines = findings.slice(0, shown).flatMap(({ fix }) => fix.split('\n'));
        expect(lines.filter((line) => !text.includes(line))).toEqual([]);
      }
    }
  };
  fc.assert(fc.property(nameOfLength(30), fc.integer({ min: 2, max: 14 }), law), {
    seed: 1,
    numRuns: 5,
    examples: [['qz', 13]],
  });
});

test("every condition's end has words of its own", () => {
  for (const sample of samples.filter(isCondition)) {
    for (const names of [['a'], ['a', 'b']]) {
      const [entry] = entriesOf(names.map((name) => resolved(renamed(sample, name))));
      expect(titleText(entry)).toMatch(
        /no longer (?!ha(s|ve) that fault)|ha(s|ve) stopped|out of (its|their) failed|again$/,
      );
    }
  }
});

test('the subjects of a fortnight', () => {
  expect([...fortnight.values()].flat().map((alert) => subjectLine(alert).replace('[drift-watch] ', ''))).toEqual([
    'production: First scan done: 2 findings already there',
    'RESOLVED production: Pipe jobs no longer starts tasks with 0 MiB',
    'CRITICAL production: orders keeps crashing since a deploy removed DB_PASSWORD',
    'WARNING production: orders changed: DB_PASSWORD (by deployer)',
    'WARNING production: Service orders was rolled back from orders:2 to orders:1',
    'RESOLVED production: orders has stopped failing',
    'CRITICAL production: 12 families run out of memory (changed by deployer)',
    'WARNING production: 12 families changed: memory (by deployer)',
    'WARNING production: 12 services were rolled back',
    'RESOLVED production: 12 families have stopped failing',
    'CRITICAL production: Services geo and search run too few tasks',
    'RESOLVED production: Services geo and search are no longer short of tasks',
    'CRITICAL production: report keeps failing',
    'RESOLVED production: report has stopped failing',
    'WARNING production: geo and search got another role (by deployer)',
    'WARNING production: Services geo, orders and search were scaled to zero',
  ]);
});

test('many outages give shared lines once, and ten members their own counts and commands', () => {
  const [alert] = fortnight.get('many outages');
  for (const text of [emailText(alert), slackText(alert)]) {
    expect(text.match(/OutOfMemoryError|undo that change/g)).toHaveLength(2);
    expect(text).toContain('For shop-9: 12 tasks ran out of memory');
    expect(text.match(/Go back: .* --service (shop-\d) --task-definition \1:1 /g)).toHaveLength(10);
    expect(text).toContain('For 2 more, see the JSON.');
    expect(text).not.toMatch(/image|Run by/);
  }
});

test('a group leaves out the tags that differ, and the names of containers that are named after their families', () => {
  const moved = (name, tag) => modified(`containerDefinitions[${name}].image`, `a.io/x:${tag}`, `b.io/x:${tag}`);
  const [entry] = entriesOf([changed('web', [moved('web', 1)]), changed('api', [moved('api', 2)])]);
  expect(detailLines(entry)).toEqual(['its own container  image  a.io/x -> b.io/x']);
  expect(fixLines(entry)).toEqual([
    'Fix: For api: restore the settings of api:3',
    '     For web: restore the settings of web:3',
  ]);
});

test('build stamps are shown only for a plain deploy', () => {
  const stamps = ['image', 'environment[GIT_SHA]'].map((field) =>
    modified(`containerDefinitions[app].${field}`, 'a:1', 'a:2', { stamp: true }),
  );
  const linesOf = (changes) => detailLines(entriesOf([changed('web', changes, { severity: 'info' })])[0]).join('\n');
  expect(linesOf(stamps)).toContain('GIT_SHA');
  expect(linesOf([...stamps, SIDECAR])).toMatch(/^agent +memoryReservation.*\napp +image +a:1 -> a:2$/);
});

test.each([
  [session('AWSReservedSSO_AdministratorAccess_5f1c2ab9d3e4f607/on-call@example.com'), 'on-call@example.com'],
  ['arn:aws:iam::111122223333:user/staff/alice', 'alice'],
  ['arn:aws:iam::111122223333:root', 'root'],
  [session('ops/on-call'), 'ops/on-call'],
  [session('ops/e1234@example.com'), 'ops/e1234@example.com'],
  [session('terraform/aws-go-sdk-1799056800123456789'), 'terraform'],
  [session('deployer/run-2'), 'deployer'],
  [session('build/i-0abc12def'), 'build'],
])('the author %s is %s', (arn, name) => {
  expect(authorName(arn)).toBe(name);
});
