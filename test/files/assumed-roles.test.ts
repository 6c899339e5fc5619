// A Task state with `Credentials` runs its task in the account of that role.
import { arn, fill, ROLE } from '../drift/account';
import { storedState, terraformClassic } from '../drift/states';
import { Cloud } from '../stand-in/cloud';
import { definition, runTaskState, workflow } from '../support/builders';
import { check, useScratch } from '../support/checking';
import { rulesOf, scanCloud } from '../support/scanning';

const scratch = useScratch();
let cloud;
beforeEach(async () => (cloud = await new Cloud().start()));
afterEach(() => cloud.stop());

const OTHER_ROLE = 'arn:aws:iam::999988887777:role/runner';
const ELSEWHERE = [
  ['a role of another account', { RoleArn: OTHER_ROLE }],
  ['a role from a path', { 'RoleArn.$': '$.role' }],
  ['a role from JSONata', { RoleArn: '{% $states.input.role %}' }],
  ['credentials from JSONata', '{% $credentials %}'],
];

const machine = (family, Credentials, override = {}) =>
  workflow({ Run: { ...runTaskState(family, override), Credentials } });

describe('a scan', () => {
  async function rulesFor(...state) {
    cloud.scope().putStateMachine('flow', machine(...state), { roleArn: ROLE });
    return rulesOf((await scanCloud(cloud)).findings);
  }

  test.each(ELSEWHERE)('does not look for a bare family here, under %s', async (_, credentials) => {
    expect(await rulesFor('batch', credentials)).toEqual([]);
  });

  test.each([
    ['a bare family, under a role of this account', 'batch', { RoleArn: ROLE }],
    ['an ARN of this account, under any role', arn('ecs', 'task-definition/batch'), { 'RoleArn.$': '$.role' }],
  ])('misses %s', async (_, family, credentials) => {
    expect(await rulesFor(family, credentials)).toEqual(['target-missing-revision']);
  });

  test('still finds a zero in the override', async () => {
    expect(await rulesFor('batch', { RoleArn: OTHER_ROLE }, { Memory: 0 })).toEqual(['override-zero-memory']);
  });
});

describe('a template', () => {
  function checked(credentials) {
    const Definition = machine('batch', credentials, { Name: 'other' });
    const Resources = {
      Task: { Type: 'AWS::ECS::TaskDefinition', Properties: definition({}, { family: 'batch' }) },
      Flow: { Type: 'AWS::StepFunctions::StateMachine', Properties: { RoleArn: ROLE, Definition } },
    };
    return check([scratch.save('template.json', { Resources })]);
  }

  test.each([...ELSEWHERE, ['a role from a parameter', { RoleArn: { Ref: 'Role' } }]])(
    'does not tie the state to its own family of that name, under %s',
    async (_, credentials) => {
      expect(await checked(credentials)).toMatchObject({ findings: [], unjudged: [{ resource: 'Flow' }] });
    },
  );

  test("ties it under a role of the machine's account", async () => {
    expect(rulesOf((await checked({ RoleArn: ROLE })).findings)).toEqual(['override-unknown-container']);
  });
});

describe('drift', () => {
  async function driftOf(declared, live) {
    fill(cloud.scope());
    cloud.scope().putStateMachine('flow', live, { roleArn: ROLE });
    const resources = terraformClassic();
    resources.at(-1).values.definition = JSON.stringify(declared);
    const file = scratch.save('state.json', storedState(resources));
    return JSON.parse((await scratch.command(['drift', file, '--format', 'json'], { endpoint: cloud.url })).out)
      .findings;
  }

  test.each(ELSEWHERE)('does not look for the revision here, under %s', async (_, credentials) => {
    expect(await driftOf(machine('flow:9', credentials), machine('flow:9', credentials))).toEqual([]);
  });

  test('still sees a move to another family', async () => {
    const credentials = { 'RoleArn.$': '$.role' };
    const findings = await driftOf(machine('a', credentials), machine('b', credentials));
    expect(findings).toMatchObject([{ changes: [{ path: 'taskDefinition' }] }]);
  });
});
