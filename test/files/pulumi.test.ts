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
    inputs: { __defaults: [], family: 'web', networkMode: 'host', containerDefinitions },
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

test('a replacement for nothing is told once, with the line to write', () => {
  const report = replacing(
    containers({ portMappings: [{ containerPort: 80, hostPort: 80 }] }),
    containers({ portMappings: [{ containerPort: 80 }] }),
  );
  expect(report.findings).toMatchObject([
    { rule: 'plan-noop', resource: urn, fix: 'in containerDefinitions[app].portMappings[80/tcp], write hostPort = 80' },
  ]);
});

test.each(['[secret]', '04da6b54-80e4-46f7-96ec-b56ff0331ba9'])('%s on both sides is "cannot tell"', (mark) => {
  expect(replacing(mark, mark)).toMatchObject({ findings: [], comparisons: [{ kind: 'unknown' }] });
});

test('what a step of an unknown kind leaves behind is still judged', () => {
  const newState = {
    type: 'aws:ecs/taskDefinition:TaskDefinition',
    inputs: { containerDefinitions: containers({ image: '[object Object]' }) },
  };
  expect(check([scratch.save('preview.json', { steps: [{ op: 'next-year', urn, newState }] })]).findings).toMatchObject(
    [{ rule: 'definition-unresolved-value' }],
  );
});

test.each([
  'Calling [toString] on an [Output<T>] is not supported.',
  '[{"name":"app","image":"Calling [toString] on an [Output<T>] is not supported.\n\nTo get the value"}]',
])('a placeholder that breaks the JSON is a finding, not a bad file', (leaked) => {
  expect(replacing(containers({}), leaked)).toMatchObject({
    complete: true,
    findings: [{ rule: 'definition-unresolved-value' }],
  });
});

test('a secret that the file shows is compared, and stays hidden under reveal', () => {
  const { comparisons } = replacing(
    secret(containers({ command: [SECRET] })),
    secret(containers({ command: [`${SECRET}2`] })),
  );
  expect(comparisons[0].changes).toEqual([
    { path: 'containerDefinitions[app].command', kind: 'modified', hidden: true },
  ]);
});
