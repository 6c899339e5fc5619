// What a plan or preview does to launchers, and which of its findings were there before.
import { reportGithub } from '../../cli/format/github';
import { reportHtml } from '../../cli/format/html/report';
import { reportMarkdown } from '../../cli/format/markdown';
import { verdictLine } from '../../cli/format/shared/summary';
import { reportText } from '../../cli/format/text';
import { failsAt } from '../../core/findings/report';
import { SECRET } from '../support/builders';
import { check, useScratch } from '../support/checking';
import {
  DEFINITION,
  definitionValues,
  keptDefinition,
  pipeValues,
  plan,
  replacedDefinition,
  resourceChange,
  revisionArn,
  SERVICE,
  serviceValues,
  updatedService,
} from '../support/plans';

const scratch = useScratch();
const checked = (document, flags) => check([scratch.save('plan.json', document)], {}, flags);
const onlyNew = (...changes) => checked(plan(changes), { onlyNew: true });

const PIPE = 'aws_pipes_pipe.jobs';
const updatedPipe = (before, after, rest = {}) =>
  resourceChange(PIPE, ['update'], pipeValues('jobs', before), pipeValues('jobs', after, rest));
const ZERO = { memory: 0 };
const brokenPipe = resourceChange(PIPE, ['no-op'], pipeValues('jobs', ZERO), pipeValues('jobs', ZERO));

describe.each([
  ['text', (report) => reportText(report, { colour: false, now: 0 })],
  ['markdown', reportMarkdown],
  ['html', (report) => reportHtml(report, 0)],
  ['github', reportGithub],
])('%s', (_, render) => {
  test('shows what happens to launchers, and no hidden value', async () => {
    const variable = (value) => ({ environment: [{ name: 'KEY', value }] });
    const pipe = updatedPipe(variable(`${SECRET}-1`), variable(`${SECRET}-2`), { desired_state: 'STOPPED' });
    const report = await checked(plan([keptDefinition(), updatedService({}, { desired_count: 0 }), pipe]));
    const shown = render(report).replaceAll('</dt><dd>', ' ');
    expect(shown).toContain('Service web would be scaled to zero');
    expect(shown).toMatch(/desiredCount +2 -(>|&#62;) 0/);
    expect(shown).toContain('Pipe jobs would be switched off');
    expect(shown).toMatch(/environment\[KEY\] +changed \(value hidden\)/);
    expect(shown + JSON.stringify(report)).not.toContain(SECRET);
    expect(failsAt(report, 'info')).toBe(false);
  });

  test('marks a finding from before the change', async () => {
    const shown = render(await onlyNew(keptDefinition(), brokenPipe));
    expect(shown).toContain('It was there before this change');
    expect(shown).toContain('1 finding: 1 from before the change.');
  });
});

describe('planned changes', () => {
  test('hide a setting that Terraform marks as sensitive', async () => {
    const subnets = (name) => ({ network_configuration: [{ subnets: [name] }] });
    const marks = { network_configuration: true };
    const service = updatedService(subnets(`${SECRET}-1`), subnets(`${SECRET}-2`), {
      before_sensitive: marks,
      after_sensitive: marks,
    });
    const report = await checked(plan([keptDefinition(), service]));
    expect(report.planned).toMatchObject([{ changes: [{ path: 'network.subnets', hidden: true }] }]);
    expect(JSON.stringify(report)).not.toContain(SECRET);
  });

  test('name what is added and deleted, and not what is kept or forgotten', async () => {
    const { planned } = await checked(
      plan([
        keptDefinition(),
        resourceChange(PIPE, ['create'], null, pipeValues('jobs', {})),
        resourceChange(SERVICE, ['delete'], serviceValues(), null),
        resourceChange('aws_ecs_service.other', ['forget'], serviceValues({ name: 'other' }), null),
      ]),
    );
    expect(planned.map(({ action, resource }) => `${action} ${resource}`)).toEqual([
      `create ${PIPE}`,
      `delete ${SERVICE}`,
    ]);
  });

  test('come from a Pulumi preview too', async () => {
    const urn = 'urn:pulumi:prod::shop::aws:ecs/service:Service::web';
    const state = (desiredCount) => {
      const inputs = { name: 'web', taskDefinition: revisionArn('web:7'), desiredCount };
      return { urn, type: 'aws:ecs/service:Service', inputs, outputs: inputs };
    };
    const { planned } = await checked({ steps: [{ op: 'update', urn, oldState: state(2), newState: state(0) }] });
    expect(planned).toMatchObject([{ kind: 'service', changes: [{ path: 'desiredCount', before: 2, after: 0 }] }]);
  });
});

test.each([
  [
    "a service's only change",
    [keptDefinition(), updatedService({}, {}, { after_unknown: { desired_count: true } })],
    { [SERVICE]: ['desired_count'] },
  ],
  [
    "one of a service's changes",
    [
      keptDefinition(),
      updatedService({}, { enable_execute_command: true }, { after_unknown: { desired_count: true } }),
    ],
    { [SERVICE]: ['desired_count'] },
  ],
  [
    "one of a definition's changes",
    [
      resourceChange(DEFINITION, ['delete', 'create'], definitionValues({}, 7), definitionValues({ memory: 4096 }), {
        after_unknown: { task_role_arn: true },
      }),
    ],
    { [DEFINITION]: ['task_role_arn'] },
  ],
])('when %s cannot be told, the last line says so', async (_, changes, configured) => {
  expect(verdictLine(await checked(plan(changes, [], configured)))).toBe(
    'No findings in what could be judged. 1 resource could not be judged in full.',
  );
});

describe('--only-new', () => {
  const unresolved = (...names) => ({ environment: names.map((name) => ({ name, value: '[object Object]' })) });

  test.each([
    ['a Pipe that was broken, beside a new image', [replacedDefinition({}, { image: 'example/app:2' }), brokenPipe]],
    ['a zero that is sent again', [keptDefinition(), updatedPipe(ZERO, { memory: null }, { description: 'new' })]],
    ['a fault that the next revision keeps', [replacedDefinition(unresolved('A'), { ...unresolved('A'), memory: 1 })]],
  ])('passes %s', async (_, changes) => {
    const report = await onlyNew(...changes);
    expect(report.findings).toMatchObject([{ preexisting: true }]);
    expect(failsAt(report, 'info')).toBe(false);
    expect(failsAt(await checked(plan(changes)), 'warning')).toBe(true);
  });

  test.each([
    ['a zero that the plan brings', [keptDefinition(), updatedPipe({}, ZERO)]],
    [
      'a second Pipe with the fault of the first',
      [keptDefinition(), brokenPipe, resourceChange('aws_pipes_pipe.more', ['create'], null, pipeValues('more', ZERO))],
    ],
    ['a fault that spreads', [replacedDefinition(unresolved('A'), unresolved('A', 'B'))]],
    [
      'a definition that breaks an unchanged Pipe',
      [
        replacedDefinition({}, { name: 'renamed' }),
        resourceChange(PIPE, ['no-op'], pipeValues('jobs', {}), pipeValues('jobs', {})),
      ],
    ],
    ['a gain of privilege', [replacedDefinition({}, { privileged: true })]],
  ])('fails %s', async (_, changes) => {
    expect(failsAt(await onlyNew(...changes), 'warning')).toBe(true);
  });

  test.each([
    ['a saved definition', { family: 'web', containerDefinitions: [{ name: 'app', image: 'app:1' }] }, 1],
    ['a first plan', plan([resourceChange(DEFINITION, ['create'], null, definitionValues())]), 0],
  ])('says whether the past of %s is known', async (_, document, count) => {
    const { notes } = await checked(document, { onlyNew: true });
    expect(notes.filter((note) => note.startsWith('There is no earlier version'))).toHaveLength(count);
  });
});
