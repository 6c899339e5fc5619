// Each rule beside its healthy look-alikes. The cases in test/cases run through the whole scan instead.
import { factsOf } from '../../core/definition/analysis/facts';
import { launcherSubject } from '../../core/findings/draft';
import { readPipe } from '../../core/kinds/pipe/launcher';
import { readRuleTarget } from '../../core/kinds/rule/launcher';
import { readSchedule } from '../../core/kinds/schedule/launcher';
import { readService } from '../../core/kinds/service/launcher';
import { lackWording } from '../../core/references';
import { explainFailure } from '../../core/rules/shared/failure-explanation';
import { makeConfig } from '../../core/settings/config';
import { definition, ecsTarget, pipe, SECRET, SIZES, ZEROS } from '../support/builders';
import { found } from '../support/findings';
import { rulesOf } from '../support/scanning';

const identity = { name: 'jobs', resource: 'jobs' };
const judge = (launcher, body = definition()) =>
  found({
    launches: [
      { launcher, target: { state: 'found', family: 'worker', name: 'worker:1', facts: factsOf(body), active: true } },
    ],
  });
const fromPipe = (sizes, rest) => readPipe(pipe('worker', sizes, rest), identity);
const fromRule = (input) => readRuleTarget(ecsTarget('worker', { Input: JSON.stringify(input) }), undefined, identity);
const fromTemplate = (InputTemplate) =>
  readRuleTarget(ecsTarget('worker', { InputTransformer: { InputTemplate } }), undefined, identity);
const app = (sizes) => ({ containerOverrides: [{ name: 'app', ...sizes }] });
const unsized = definition({ cpu: 0, memory: null });
const windows = definition(
  { cpu: 0, memory: null },
  { runtimePlatform: { operatingSystemFamily: 'WINDOWS_SERVER_2022_CORE' } },
);

test.each([
  [
    'zeros over sizes',
    fromPipe(ZEROS),
    definition({ memoryReservation: 512 }),
    ['override-zero-cpu', 'override-zero-memory', 'override-zero-memory-reservation'],
  ],
  ['zeros over nothing', fromPipe(ZEROS), unsized, ['override-zero-memory']],
  ['the usual workaround', fromPipe(SIZES), definition(), []],
  ['a misspelt container', fromPipe({ Name: 'ap' }), definition(), ['override-unknown-container']],
  ['a container named by each event', fromPipe({ Name: '$.body.container' }), definition(), []],
  ['more memory than the task', fromPipe({ Memory: 4097 }), definition(), ['override-exceeds-task']],
  ['exactly as much as the task', fromPipe({ Memory: 4096 }), definition(), []],
  [
    'more memory in a task that is raised too',
    fromRule({ memory: '8192', ...app({ memory: 8192 }) }),
    definition(),
    [],
  ],
  [
    'a reservation above the limit',
    fromPipe({ MemoryReservation: 3000 }),
    definition(),
    ['override-reservation-above-memory'],
  ],
  ['a reservation equal to the limit', fromPipe({ MemoryReservation: 2048 }), definition(), []],
  ['a size that Fargate lacks', fromRule({ cpu: '256' }), unsized, ['override-invalid-fargate-size']],
  ['32 vCPU', fromRule({ cpu: '32768', memory: '249856' }), unsized, []],
  ['a Linux size on Windows', fromRule({ cpu: '512' }), windows, ['override-invalid-fargate-size']],
  ['the same size on Linux', fromRule({ cpu: '512' }), unsized, []],
  [
    'a bare placeholder for a size',
    fromTemplate('{"containerOverrides":[{"name":"app","memory":<size>}]}'),
    definition(),
    [],
  ],
  [
    'a zero beside a bare placeholder',
    fromTemplate('{"containerOverrides":[{"name":"app","memory":0,"command":<job>}]}'),
    definition(),
    ['override-zero-memory'],
  ],
  [
    'network settings in bridge mode',
    fromPipe(SIZES),
    definition({}, { networkMode: 'bridge' }),
    ['launcher-network-mismatch'],
  ],
  [
    'a Pipe that stopped unasked',
    fromPipe(SIZES, { CurrentState: 'STOPPED' }),
    definition(),
    ['launcher-failed-state'],
  ],
  ['a Pipe that was stopped', fromPipe(SIZES, { CurrentState: 'STOPPED', DesiredState: 'STOPPED' }), definition(), []],
  ['a Pipe that is starting', fromPipe(SIZES, { CurrentState: 'STARTING' }), definition(), []],
  [
    'a placeholder in an override',
    fromPipe({ Command: ['[object Object]'] }),
    definition(),
    ['definition-unresolved-value'],
  ],
  [
    'a CodeDeploy service, whose network is in its task sets',
    readService({ taskDefinition: 'worker:1', deploymentController: { type: 'CODE_DEPLOY' } }, identity),
    definition(),
    [],
  ],
])('%s', (_, launcher, body, rules) => {
  expect(rulesOf(judge(launcher, body))).toEqual(rules);
});

test.each([
  [{ TaskDefinition: 'worker', Overrides: { ContainerOverrides: [{ Name: 'app', Memory: 0 }] } }],
  [{ taskDefinition: 'worker', overrides: app({ memory: 0 }) }],
])('a universal schedule is read in either letter case', (input) => {
  const launcher = readSchedule(
    { Target: { Arn: 'arn:aws:scheduler:::aws-sdk:ecs:runTask', Input: JSON.stringify(input) } },
    identity,
  );
  expect(rulesOf(judge(launcher, definition({}, { networkMode: 'bridge' })))).toEqual(['override-zero-memory']);
});

const IN_WORDS = 'in that override, set cpu to 1024 and memory to 2048';
const WITH_HCL = `${IN_WORDS}. In Terraform:\n  cpu = 1024\n  memory = 2048`;

test.each([
  ['arn:aws:pipes:us-east-1:111122223333:pipe/jobs', WITH_HCL],
  ['module.jobs.aws_pipes_pipe.this', WITH_HCL],
  ['urn:pulumi:dev::app::aws:pipes/pipe:Pipe::jobs', IN_WORDS],
  ['JobsPipe', IN_WORDS],
])('a zero in %s gives the numbers to restate', (resource, fix) => {
  expect(judge({ ...fromPipe(ZEROS), resource })[0].fix).toBe(fix);
});

test('an invalid Fargate size names the nearest valid ones', () => {
  expect(judge(fromRule({ cpu: '256' }), unsized)[0].fix).toMatch(/256.*2048.*512.*4096/);
});

test('findings on a launcher that was switched off are info', () => {
  expect(
    judge(fromPipe(ZEROS, { DesiredState: 'STOPPED', CurrentState: 'STOPPED' })).map(({ severity }) => severity),
  ).toEqual(['info', 'info']);
});

test('a state that is not known to mean "off" leaves findings at their severity', () => {
  expect(judge(fromPipe(ZEROS, { DesiredState: 'running' }))[0].severity).toBe('critical');
});

test("a failure's reason does not echo the override's values", () => {
  const [finding] = judge(
    fromPipe(SIZES, { CurrentState: 'UPDATE_FAILED', StateReason: `Bad value ${SECRET} for KEY` }),
  );
  expect(finding.evidence).toEqual(['AWS gives the reason: Bad value (hidden) for KEY']);
});

test.each([
  [{ name: 'jobs', scope: { account: '111122223333', region: 'eu-west-1' } }, '--name jobs --region eu-west-1'],
  [{ name: 'jobs; $(id)' }, "--name 'jobs; $(id)'"],
])('the command that starts a stopped Pipe can be pasted: %j', (named, flags) => {
  const launcher = readPipe(pipe('worker', SIZES, { CurrentState: 'STOPPED' }), { ...identity, ...named });
  expect(judge(launcher).map(({ fix }) => fix)).toEqual([`fix the cause, then run  aws pipes start-pipe ${flags}`]);
});

test('when a missing secret explains an outage, no line of the fix for a zero is left in its fix', () => {
  const resource = 'arn:aws:pipes:us-east-1:111122223333:pipe/jobs';
  const launcher = readPipe(pipe('worker', ZEROS), { name: 'jobs', resource });
  const facts = factsOf(definition());
  const launch = { launcher, target: { state: 'found', family: 'worker', name: 'worker:1', facts, active: true } };
  const created = { type: 'created', subject: launcherSubject(launcher), at: 1000, changes: [] };
  const background = {
    revision: 'worker:1',
    facts,
    logGroups: [],
    workedAt: 0,
    firstFailureAt: 2000,
    recent: [created],
  };
  const fixFor = (lack) => {
    const health = { launch, runs: { background, lack }, now: 3000 };
    const failure = { type: 'start', containers: [] };
    return explainFailure({ health, failing: { revision: 'worker:1' }, failure }, makeConfig({})).fix;
  };
  const lack = { needed: { type: 'secret', id: 'key', name: 'key' }, loss: { how: 'gone' } };
  expect(fixFor(undefined)).toContain('In Terraform:\n');
  expect(fixFor(lack)).toBe(lackWording(lack).fix);
});
