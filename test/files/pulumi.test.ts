import { SECRET } from '../support/builders';
import { check, useScratch } from '../support/checking';

const scratch = useScratch();
const urn = 'urn:pulumi:dev::shop::aws:ecs/taskDefinition:TaskDefinition::web';
const containers = (container) => JSON.stringify([{ name: 'app', image: 'app:1', ...container }]);
const secret = (text) => ({
  '4dabf18193072939515e22adb298388d': '1b47061264138c4ac30d75fd1eb44270',
  plaintext: JSON.stringify(text),
});

function replacing(stored, declared) {
  const state = (containerDefinitions) => ({
    urn,
    type: 'aws:ecs/taskDefinition:TaskDefinition',
    inputs: { __defaults: [], family: 'web', memory: '512', networkMode: 'host', containerDefinitions },
  });
  const oldState = {
    ...state(declared),
    outputs: { ...state(stored).inputs, revision: 4, ipcMode: '', volumes: [], region: 'us-east-1' },
  };
  const steps = ['create-replacement', 'replace', 'delete-replaced'].map((op) => ({
    op,
    urn,
    oldState,
    newState: op.startsWith('delete') ? undefined : state(declared),
    replaceReasons: ['containerDefinitions'],
  }));
  return check([scratch.save('preview.json', { steps, changeSummary: { replace: 1 } })], { reveal: ['*'] });
}

test('a replacement for nothing is reported once, with the line to write', async () => {
  const report = await replacing(
    containers({ portMappings: [{ containerPort: 80, hostPort: 80 }] }),
    containers({ portMappings: [{ containerPort: 80 }] }),
  );
  expect(report.findings).toMatchObject([
    { rule: 'plan-noop', resource: urn, fix: 'in containerDefinitions[app].portMappings[80/tcp], write hostPort = 80' },
  ]);
});

test.each(['[secret]', '04da6b54-80e4-46f7-96ec-b56ff0331ba9'])('%s on both sides is "cannot tell"', async (mark) => {
  expect(await replacing(mark, mark)).toMatchObject({ findings: [], comparisons: [{ kind: 'unknown' }] });
});

test('what a step of an unknown kind leaves behind is still judged', async () => {
  const newState = {
    type: 'aws:ecs/taskDefinition:TaskDefinition',
    inputs: { memory: '512', containerDefinitions: containers({ image: '[object Object]' }) },
  };
  expect(
    (await check([scratch.save('preview.json', { steps: [{ op: 'next-year', urn, newState }] })])).findings,
  ).toMatchObject([{ rule: 'definition-unresolved-value' }]);
});

test.each([
  'Calling [toString] on an [Output<T>] is not supported.',
  '[{"name":"app","image":"Calling [toString] on an [Output<T>] is not supported.\n\nTo get the value"}]',
])('a placeholder that breaks the JSON is a finding, not a bad file', async (leaked) => {
  expect(await replacing(containers({}), leaked)).toMatchObject({
    complete: true,
    findings: [{ rule: 'definition-unresolved-value' }],
  });
});

test('a secret that the file shows is compared, and stays hidden under reveal', async () => {
  const { comparisons } = await replacing(
    secret(containers({ command: [SECRET] })),
    secret(containers({ command: [`${SECRET}2`] })),
  );
  expect(comparisons[0].changes).toEqual([
    { path: 'containerDefinitions[app].command', kind: 'modified', hidden: true },
  ]);
});

const LEAK = 'Calling [toJSON] on an [Output<T>] is not supported.\n\nTo get the value of an Output';
const UNRESOLVED = 'definition-unresolved-value';

describe.each([
  ['a stack export', (state) => ({ version: 3, deployment: { manifest: {}, resources: [state] } })],
  [
    "a preview's unchanged resource",
    (state) => ({ steps: [{ op: 'same', urn, oldState: state, newState: { ...state, outputs: undefined } }] }),
  ],
])('in %s', (_, fileOf) => {
  const findingsOf = async (type, inputs, outputs) =>
    (await check([scratch.save('stack.json', fileOf({ urn, type, inputs, outputs }))])).findings;
  const TYPE = 'aws:ecs/taskDefinition:TaskDefinition';
  const withPort = (port, more = {}) => ({
    family: 'web',
    containerDefinitions: containers({ portMappings: [{ containerPort: 80, ...port }], ...more }),
  });

  test("a placeholder that ECS dropped from a definition's outputs is found in its inputs", async () => {
    expect(await findingsOf(TYPE, withPort({ targetGroup: { arn: LEAK } }), withPort({}))).toMatchObject([
      { rule: UNRESOLVED, evidence: [expect.stringContaining('portMappings[80/tcp].targetGroup holds')] },
    ]);
  });

  test('placeholders in both inputs and outputs make one finding that names them all', async () => {
    const more = { command: [LEAK] };
    const findings = await findingsOf(TYPE, withPort({ targetGroup: LEAK }, more), withPort({}, more));
    expect(findings.map(({ evidence }) => evidence.length)).toEqual([2]);
  });

  test('inputs without a placeholder raise nothing', async () => {
    expect(await findingsOf(TYPE, withPort({ targetGroup: 'web' }), withPort({}))).toEqual([]);
  });

  const pipe = (container) => ({
    targetParameters: { ecsTaskParameters: { overrides: { containerOverrides: [{ name: 'app', ...container }] } } },
  });
  const input = (container) => JSON.stringify({ containerOverrides: [{ name: 'app', ...container }] });
  const ecsParameters = { taskDefinitionArn: 'web' };

  test.each([
    ['aws:pipes/pipe:Pipe', pipe],
    ['aws:cloudwatch/eventTarget:EventTarget', (container) => ({ ecsTarget: ecsParameters, input: input(container) })],
    ['aws:scheduler/schedule:Schedule', (container) => ({ target: { ecsParameters, input: input(container) } })],
    ['aws-native:events:Rule', (container) => ({ targets: [{ id: 'a', ecsParameters, input: input(container) }] })],
  ])("%s is judged on its inputs' placeholders and its outputs' sizes", async (type, make) => {
    const findings = await findingsOf(type, make({ command: [LEAK] }), make({ memory: 0 }));
    expect(findings.map(({ rule }) => rule).sort()).toEqual([UNRESOLVED, 'override-zero-memory']);
  });

  test('a placeholder is found where the outputs are encrypted', async () => {
    const outputs = { targetParameters: '[secret]' };
    expect(await findingsOf('aws:pipes/pipe:Pipe', pipe({ commands: [LEAK] }), outputs)).toMatchObject([
      { rule: UNRESOLVED },
    ]);
  });

  test("a placeholder that breaks the JSON of a target's input is found, and the input is not shown", async () => {
    const target = {
      ecsTarget: ecsParameters,
      input: `{"containerOverrides": [{"command": ["${SECRET}", "${LEAK}"]}]}`,
    };
    const findings = await findingsOf('aws:cloudwatch/eventTarget:EventTarget', target, target);
    expect(findings).toMatchObject([{ rule: UNRESOLVED, evidence: ['overrides holds an unresolved Pulumi Output.'] }]);
    expect(JSON.stringify(findings)).not.toContain(SECRET);
  });
});
