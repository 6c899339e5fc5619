// Changes that must not fail a pull request, each beside those that look alike and must.
import { definition } from '../support/builders';
import { check, useScratch } from '../support/checking';
import {
  DEFINITION,
  definitionValues,
  pipeValues,
  plan,
  replacedDefinition,
  resourceChange,
  revisionArn,
} from '../support/plans';
import { rulesOf } from '../support/scanning';

const scratch = useScratch();
const ROLE = 'arn:aws:iam::111122223333:role/execution';
const web = (container, task = {}) => definition(container, { family: 'web', executionRoleArn: ROLE, ...task });

describe('a secret that becomes a variable', () => {
  const asSecret = { environment: [], secrets: [{ name: 'PROFILE', valueFrom: '/web/profile' }] };
  const asVariable = (value) => ({ environment: [{ name: 'PROFILE', value }] });
  const GAIN = [{ rule: 'revision-changed', severity: 'critical' }];

  async function findingsOf(before, after) {
    const base = scratch.save('before.json', before);
    return (await check([scratch.save('after.json', after)], {}, { base, onlyNew: true })).findings;
  }

  test.each(['${stage}', '$STAGE', '{{ must_env `STAGE` }}', '<stage>', '__STAGE__', 'https://${stage}.example.com'])(
    'is no gain of privilege as the placeholder %s',
    async (value) => {
      expect(await findingsOf(web(asSecret), web(asVariable(value)))).toEqual([]);
    },
  );

  test.each([
    'hunter2',
    'pa$$w<o>rd%',
    '{"user":"a","password":"b"}',
    'postgres://app:hunter2@${host}/db',
    '{{resolve:secretsmanager:web/profile}}',
    '${{ secrets.PROFILE }}',
  ])('is one as %s', async (value) => {
    expect(await findingsOf(web(asSecret), web(asVariable(value)))).toMatchObject(GAIN);
  });

  test('does not hide another gain', async () => {
    const after = web({ ...asVariable('${stage}'), privileged: true });
    expect(await findingsOf(web(asSecret), after)).toMatchObject(GAIN);
  });

  test('is one in a registered revision, where no text is a placeholder', async () => {
    const revisions = [web(asSecret, { revision: 1 }), web(asVariable('$TAGE'), { revision: 2 })];
    const { findings } = await check(revisions.map((one) => scratch.save(`${one.revision}.json`, one)));
    expect(findings).toMatchObject(GAIN);
  });

  test.each([
    [false, []],
    [true, GAIN],
  ])("from a template's parameter depends on NoEcho: %s", async (NoEcho, expected) => {
    const template = (container) => ({
      Parameters: { Profile: { Type: 'String', NoEcho } },
      Resources: { Task: { Type: 'AWS::ECS::TaskDefinition', Properties: web(container) } },
    });
    expect(await findingsOf(template(asSecret), template(asVariable({ Ref: 'Profile' })))).toMatchObject(expected);
  });
});

describe('--only-new, after a deploy has moved a definition on from the revision that a Pipe runs', () => {
  function pipeOn(name, cpu) {
    const values = pipeValues('jobs', { cpu, memory_reservation: 256 });
    values.target_parameters[0].ecs_task_parameters[0].task_definition_arn = revisionArn(name);
    return values;
  }

  async function zeroCpu({ recordedCpu, pipeCpu }) {
    const [recorded, deployed] = [definitionValues({ cpu: recordedCpu }, 6), definitionValues({ cpu: 256 }, 7)];
    const changes = [
      replacedDefinition({ cpu: 256 }, { cpu: 256, stopTimeout: 60 }),
      resourceChange('aws_pipes_pipe.jobs', ['update'], pipeOn('web:6', pipeCpu), pipeOn('web', null)),
    ];
    const file = scratch.save('plan.json', plan(changes, [resourceChange(DEFINITION, ['update'], recorded, deployed)]));
    const { findings } = await check([file], {}, { onlyNew: true });
    expect(rulesOf(findings)).toEqual(['override-zero-cpu']);
    return findings[0];
  }

  test('knows a zero that the Pipe already had', async () => {
    expect(await zeroCpu({ recordedCpu: 256, pipeCpu: 0 })).toHaveProperty('preexisting', true);
  });

  test.each([
    ['that the plan brings', { recordedCpu: 256, pipeCpu: 256 }],
    ['that was harmless in that revision', { recordedCpu: 0, pipeCpu: 0 }],
  ])('fails for a zero %s', async (_, earlier) => {
    expect(await zeroCpu(earlier)).not.toHaveProperty('preexisting');
  });
});

test('the answer of deregister-task-definition is the same as the definition', async () => {
  const answer = { taskDefinition: web({}, { revision: 7, status: 'INACTIVE', previousStatus: 'ACTIVE' }) };
  const files = [scratch.save('web.json', web({})), scratch.save('answer.json', answer)];
  expect(await scratch.command(['diff', ...files])).toMatchObject({ status: 0 });
});
