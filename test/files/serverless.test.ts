// The CloudFormation in a Serverless Framework service.
import { join } from 'node:path';
import { check, useScratch } from '../support/checking';
import { rulesOf } from '../support/scanning';

const scratch = useScratch();
let folderCount = 0;

const resources = (properties) => ({
  Resources: {
    Task: {
      Type: 'AWS::ECS::TaskDefinition',
      Properties: {
        Family: '${self:service}-${sls:stage}',
        Cpu: 256,
        Memory: 512,
        NetworkMode: 'awsvpc',
        RequiresCompatibilities: ['FARGATE'],
        ContainerDefinitions: [
          { Name: 'app', Image: { 'Fn::Sub': '${AWS::AccountId}.example/${self:service}:${opt:tag}' } },
        ],
        ...properties,
      },
    },
  },
});

function save(service, others = {}) {
  const folder = `service-${folderCount++}`;
  for (const [name, content] of Object.entries(others)) scratch.save(join(folder, name), content);
  return scratch.save(join(folder, 'serverless.yml'), { service: 'web', provider: { name: 'aws' }, ...service });
}

const INVALID = ['definition-invalid-size'];
const custom = { big: 4096, alias: '${self:custom.sizes}', sizes: { a: 4096 }, key: 'a', loop: '${self:custom.loop}' };

test.each([
  [4096, INVALID],
  ['${self:custom.big}', INVALID],
  ['${self:custom.alias.${self:custom.key}}', INVALID],
  ["${self:custom.absent, '4096'}", INVALID],
  ['${file(./sizes.yml):memory}', INVALID],
  ['${opt:memory, 4096}', []],
  ['${self:custom.sizes.${sls:stage}, 4096}', []],
  ['${file(./absent.yml):memory, 4096}', []],
  ['${file(./sizes.js):memory}', []],
  ['${self:custom.loop}', []],
  ['${param:memory}', []],
])('a memory of %s raises %j', async (Memory, rules) => {
  const report = await check([save({ custom, resources: resources({ Memory }) }, { 'sizes.yml': 'memory: 4096' })]);
  expect(report.complete).toBe(true);
  expect(rulesOf(report.findings)).toEqual(rules);
});

test("a list's entries are merged, with the service's variables in the files that they name", async () => {
  const service = { custom, resources: ['${file(ecs/task.yml)}', { Outputs: {} }, '${file(more.js)}'] };
  const report = await check([save(service, { 'ecs/task.yml': resources({ Memory: '${self:custom.big}' }) })]);
  expect(rulesOf(report.findings)).toEqual(INVALID);
  expect(report.unjudged).toMatchObject([{ reason: expect.stringContaining('serverless package') }]);
});

test.each([
  ['${param:memory}', 512, []],
  ['${param:memory}', 1024, ['unknown']],
  ['${param:other}', 512, ['unknown']],
])('against a base, %s with a value of %d compares as %j', async (Memory, memory, kinds) => {
  const base = save({ params: { prod: { memory: 512 } }, resources: resources({ Memory: '${param:memory}' }) });
  const report = await check([save({ params: { prod: { memory } }, resources: resources({ Memory }) })], {}, { base });
  expect(report.comparisons.map(({ kind }) => kind)).toEqual(kinds);
});

test('variables that double at each step are refused', async () => {
  const doubling = Array.from({ length: 40 }, (_, step) => `\${self:custom.${step + 1}}`.repeat(2));
  const report = await check([
    save({ custom: [...doubling, 'a'], resources: resources({ Family: '${self:custom.0}' }) }),
  ]);
  expect(report.notes.join()).toContain('its variables expand to more than 32 MB');
});
