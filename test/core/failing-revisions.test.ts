import { evaluate } from '../../core/engine/evaluate';
import { toRevision } from '../../core/revision/revision';
import { makeConfig } from '../../core/settings/config';
import { readFailedTask } from '../../core/task/failed-task';
import { recentChanges } from '../../core/task/recent-change';
import { fitsStarter } from '../../core/task/starter';
import { DAY, HOUR, MINUTE } from '../../core/util/time';
import { FakeScope, HOME } from '../stand-in/scope';
import { definition, SECRET } from '../support/builders';
import * as tasks from '../support/stopped-tasks';

const { BY_PIPE, CANNOT_INITIALISE, CANNOT_PULL, CANNOT_START, exited, KILLED, OUT_OF_MEMORY } = tasks;
const NOW = 100 * DAY;
const newScope = () => new FakeScope(() => NOW);
const read = (ending, number = 1) => readFailedTask(newScope().stopTask('web', number, ending), HOME);

/** The first of `bodies` is old, and the others are recent. The task ran the last. */
function judge(bodies, ending, { suspects = [], settings = {} } = {}) {
  const scope = newScope();
  const revisions = bodies.map((body, index) => {
    const at = index === 0 ? 0 : NOW - HOUR + index * MINUTE;
    return toRevision(scope.describe('web', scope.register('web', body, { at })));
  });
  const pairs = revisions.slice(1).map((after, index) => ({ before: revisions[index], after }));
  const past = { revision: revisions.at(-1), pairs: pairs.reverse(), isCutShort: false, left: [] };
  const [task, config] = [read(ending, bodies.length), makeConfig(settings)];
  const recent = recentChanges(task, past, suspects, config, NOW);
  const [event] = evaluate({ failedTask: { task, past, suspects, recent } }, config).events;
  expect(JSON.stringify(event ?? {})).not.toContain(SECRET);
  return event?.finding;
}

const withSidecar = (app, sidecar) => {
  const body = definition(app);
  const other = { name: 'agent', image: 'example/agent:1', memory: 512, ...sidecar };
  return { ...body, containerDefinitions: [...body.containerDefinitions, other] };
};

test.each([
  ['a finished job', exited({ exitCode: 0 })],
  ['a job whose child process was killed', exited({ ...KILLED, exitCode: 0 })],
  ['a crash', exited({ exitCode: 1 })],
  ['any SIGKILL', exited({ exitCode: 137 })],
  ['a Spot interruption', { ...OUT_OF_MEMORY, stopCode: 'SpotInterruption' }],
  [
    'a stop by a person',
    { ...exited({ exitCode: 143 }), stopCode: 'UserInitiated', stoppedReason: 'OutOfMemoryError' },
  ],
  ['a scale-in', { ...OUT_OF_MEMORY, stopCode: 'ServiceSchedulerInitiated' }],
  [
    "another account's definition",
    { ...OUT_OF_MEMORY, taskDefinitionArn: 'arn:aws:ecs:us-east-1:999988887777:task-definition/web:1' },
  ],
])('%s is no failure', (_, ending) => {
  expect(read(ending)).toBeUndefined();
});

test.each([
  [exited({ exitCode: 137, reason: 'OutOfMemoryError: container killed' }), 'memory', 'OutOfMemoryError'],
  [CANNOT_PULL, 'pull', 'CannotPullContainerError'],
  [
    { stopCode: 'TaskFailedToStart', containers: [{ reason: 'CannotPullContainerError: x' }] },
    'pull',
    'CannotPullContainerError',
  ],
  [
    tasks.failedToStart('CannotStartContainerError: ResourceInitializationError'),
    'container',
    'CannotStartContainerError',
  ],
  [tasks.failedToStart('Hunter2Error'), 'start', undefined],
  [tasks.failedToStart('constructor'), 'start', undefined],
])('only the class of a known error is kept: %#', (ending, type, error) => {
  const task = read(ending);
  expect([task.failure.type, task.failure.error]).toEqual([type, error]);
  expect(JSON.stringify(task)).not.toMatch(/hunter2/i);
});

test.each([
  [tasks.byService('web'), ['service/main/web']],
  [{ ...BY_PIPE, group: 'service:web' }, ['service/main/web']],
  [BY_PIPE, ['pipe/jobs']],
  [{ overrides: { containerOverrides: [{ name: 'app', memory: 0 }] } }, ['pipe/jobs']],
  [{ startedBy: 'events-rule/night' }, ['rule/bus/night']],
  [{ startedBy: 'chronos-schedule/a-name-that-is-very' }, ['schedule/default/a-name-that-is-very-long']],
  [{ startedBy: 'AWS Step Functions' }, ['stateMachine:load']],
  [{ startedBy: 'alice' }, []],
])('a task started as %j fits %j', (mark, expected) => {
  const { starter } = read({ ...OUT_OF_MEMORY, ...mark });
  const resources = [
    ...['service/main/web', 'service/other/web', 'pipe/jobs', 'rule/bus/night', 'rule/nightly'],
    ...['schedule/default/a-name-that-is-very-long', 'schedule/default/a-name', 'stateMachine:load'],
  ];
  const fits = (resource) => {
    const kind = resource.split(/[:/]/)[0].replace('stateMachine', 'state-machine');
    return starter && fitsStarter(starter, { kind, address: newScope().arn('ecs', resource) });
  };
  expect(resources.filter(fits)).toEqual(expected);
});

const BASE = definition();
const CUT = definition({ memory: 256 });
const NEW_IMAGE = { image: 'example/app:2.0.0' };
const NEW_SECRET = { secrets: [{ name: 'KEY', valueFrom: 'key' }] };
const EVERYTHING = definition({ memory: 256, ...NEW_IMAGE, ...NEW_SECRET, command: [SECRET] });
const OVERRIDDEN = { ...OUT_OF_MEMORY, overrides: { containerOverrides: [{ name: 'app', memory: 1024 }] } };
const AGENT_CANNOT_PULL = { ...CANNOT_PULL, containers: [{ name: 'agent', reason: 'CannotPullContainerError' }] };

test.each([
  [[BASE, EVERYTHING], OUT_OF_MEMORY, 'web:2 runs out of memory; it cut memory from 2048 to 256'],
  [[BASE, EVERYTHING], CANNOT_PULL, 'web:2 cannot pull its image; it changed the image'],
  [[BASE, EVERYTHING], CANNOT_INITIALISE, 'web:2 fails to start; it changed the secrets'],
  [[BASE, EVERYTHING], CANNOT_START, 'web:2 fails to start; it changed how a container is run'],
  [
    [BASE, definition({}, { executionRoleArn: 'new' })],
    CANNOT_INITIALISE,
    'web:2 fails to start; it changed the execution role',
  ],
  [
    [BASE, definition({ memory: null }, { memory: '3 GB' })],
    OUT_OF_MEMORY,
    'web:2 runs out of memory; it cut memory from 4096 to 3072',
  ],
  [[definition({ memory: null }), CUT], OUT_OF_MEMORY, 'web:2 runs out of memory; it cut memory from 4096 to 256'],
  [
    [BASE, CUT, definition({ memory: 256, ...NEW_IMAGE })],
    OUT_OF_MEMORY,
    'web:3 runs out of memory; web:2 cut memory from 2048 to 256',
  ],
  [[BASE, CUT, CUT], OUT_OF_MEMORY, 'web:3 runs out of memory; web:2 cut memory from 2048 to 256'],
  [[BASE, withSidecar()], AGENT_CANNOT_PULL, 'web:2 cannot pull its image; it added a container'],
])('the change that fits the failure leads: %#', (bodies, ending, title) => {
  expect(judge(bodies, ending)).toMatchObject({ severity: 'critical', title, by: expect.stringMatching(/run-2$/) });
});

test.each([
  ['memory that was raised', [CUT, BASE], OUT_OF_MEMORY],
  ['a limit that was removed', [CUT, definition({ memory: null })], OUT_OF_MEMORY],
  ['a limit above what the task had', [definition({ memory: null }, { memory: '512' }), BASE], OUT_OF_MEMORY],
  [
    "a cut to the task that stays above its container's limit",
    [BASE, definition({}, { memory: '3072' })],
    OUT_OF_MEMORY,
  ],
  ['a cut that was undone', [BASE, CUT, BASE], OUT_OF_MEMORY],
  ['a cut to another container', [withSidecar(), withSidecar({}, { memory: 64 })], OUT_OF_MEMORY],
  ['a cut that the task overrides', [BASE, CUT], OVERRIDDEN],
  ['a cut, when the pull fails', [BASE, CUT], CANNOT_PULL],
  ["another container's image", [withSidecar(), withSidecar(NEW_IMAGE)], AGENT_CANNOT_PULL],
  ['a new image, when memory runs out', [BASE, definition(NEW_IMAGE)], OUT_OF_MEMORY],
])('%s is shown, but not as the cause', (_, bodies, ending) => {
  const { severity, title, changes } = judge(bodies, ending);
  expect(severity).toBe('critical');
  expect(title).toMatch(/^[^;]* after a (change|deploy)$/);
  expect(changes).not.toEqual([]);
});

test.each([
  ['an old revision', [BASE], {}],
  ['a no-op', [BASE, definition({ essential: true, mountPoints: [] })], {}],
  ['a change that the settings ignore', [BASE, CUT], { ignore: [{ path: '*.memory' }] }],
])('%s is info, and names nobody', (_, bodies, settings) => {
  const finding = judge(bodies, OUT_OF_MEMORY, { settings });
  expect(finding).toMatchObject({ severity: 'info', by: undefined, changes: undefined });
  expect(finding.title).toMatch(/runs out of memory$/);
});

test('a job that finished is no failure because an optional container ran out of memory', () => {
  const ending = exited({ exitCode: 0 }, { name: 'agent', ...KILLED });
  const cutTo = (sidecar) => [withSidecar({}, sidecar), withSidecar({}, { ...sidecar, memory: 64 })];
  expect(judge(cutTo({ essential: false }), ending)).toBeUndefined();
  expect(judge(cutTo({}), ending).title).toContain('from 512 to 64');
});

describe('with a launcher', () => {
  const launcher = { kind: 'pipe', name: 'jobs', resource: 'pipe/jobs', reference: { family: 'web' }, enabled: true };
  const override = (before, after) => ({
    path: 'overrides.containerOverrides[app].memory',
    kind: 'modified',
    before,
    after,
  });
  const edited = (change, at = NOW - HOUR) => ({
    suspects: [{ launcher, zeros: [], edits: [{ type: 'modified', at, by: 'alice', changes: [change] }] }],
  });

  test.each([
    [override(1024, 512), '; Pipe jobs cut memory from 1024 to 512'],
    [override(undefined, 512), '; Pipe jobs cut memory from 2048 to 512'],
    [override(3072, undefined), '; Pipe jobs cut memory from 3072 to 2048'],
    [override(undefined, 3072), ' after a change to Pipe jobs'],
  ])('its override counts against the size in the definition: %#', (change, remark) => {
    const expected = { severity: 'critical', title: `web:1 runs out of memory${remark}`, by: 'alice' };
    expect(judge([BASE], OUT_OF_MEMORY, edited(change))).toMatchObject(expected);
  });

  test.each([NOW - DAY, NOW + 5 * MINUTE])('a change a day before the task, or after it, is none: %d', (at) => {
    expect(judge([BASE], OUT_OF_MEMORY, edited(override(1024, 512), at)).severity).toBe('info');
  });

  test('a zero leads, unless the task failed before its sizes counted', () => {
    const zero = { title: 'Pipe jobs starts it with 0 MiB', fix: 'set memory', signature: { title: 't', body: 'b' } };
    const suspects = [{ launcher, edits: [], zeros: [zero] }];
    const bodies = [BASE, definition(NEW_IMAGE)];
    expect(judge(bodies, CANNOT_START, { suspects }).fix).toMatch(/^for Pipe jobs, set memory/);
    const { title, evidence } = judge(bodies, CANNOT_PULL, { suspects });
    expect(title).toContain('it changed the image');
    expect(evidence).toContain('Apart from that, Pipe jobs starts it with 0 MiB.');
  });
});
