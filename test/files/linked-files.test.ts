// Files that belong together.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { definition } from '../support/builders';
import { check, useScratch } from '../support/checking';
import { rulesOf } from '../support/scanning';

const scratch = useScratch();
let folderCount = 0;

function folderOf(files) {
  const name = `folder-${folderCount++}`;
  for (const [file, content] of Object.entries(files)) scratch.save(join(name, file), content);
  return join(scratch.path, name);
}

const task = (containerPort, settings = {}) =>
  definition(
    { name: 'app', portMappings: [{ containerPort }] },
    { family: '{{ must_env `NAME` }}', networkMode: 'bridge', ...settings },
  );
const service = (port) =>
  `{"desiredCount": {{ env "COUNT" "1" }}, "loadBalancers": [{"containerName": "app", "containerPort": ${port}}]}`;
const config = (serviceFile, taskFile) =>
  `region: {{ must_env "REGION" }}\nservice: web\nservice_definition: ${serviceFile}\ntask_definition: ${taskFile}\n`;
const MISMATCH = ['service-definition-mismatch'];

test.each([
  ['the only one beside it', { 'a.json': service(80), 'b.json': task(81) }, MISMATCH],
  ['one that fits', { 'a.json': service(80), 'b.json': task(80) }, []],
  ['one whose port is open', { 'a.json': service('{{ must_env `PORT` }}'), 'b.json': task(81) }, []],
  [
    'the one that is named alike',
    { 'a-service.json': service(80), 'a-task.json': task(81), 'b-task.json': task(80) },
    MISMATCH,
  ],
  ['none of several', { 'a.json': service(80), 'b.json': task(81), 'c.json': task(82) }, []],
  [
    "not another service's",
    { 'a-service.json': service(80), 'b-service.json': service(81), 'b-task.json': task(81) },
    [],
  ],
  ['none in another folder', { 'a/service.json': service(80), 'b/task.json': task(81) }, []],
  [
    'the one that its configuration names',
    {
      'ecspresso.yml': config('a/s.json', 'b/t.json'),
      'a/s.json': service(80),
      'a/t.json': task(80),
      'b/t.json': task(81),
    },
    MISMATCH,
  ],
  [
    'none, if its configuration names Jsonnet',
    { 'ecspresso.yml': config('s.json', 't.jsonnet'), 's.json': service(80), 't.json': task(81) },
    [],
  ],
])("a service file's definition is %s", async (_, files, rules) => {
  const report = await check([folderOf(files)]);
  expect(report.complete).toBe(true);
  expect(rulesOf(report.findings)).toEqual(rules);
});

describe('environments that share a service file', () => {
  const files = {
    '.git/HEAD': '',
    'service.json': service(80),
    'prod/ecspresso.yml': config('../service.json', 'task.json'),
    'prod/task.json': task(80),
    'test/ecspresso.yml': config('../service.json', 'task.json'),
    'test/task.json': task(81),
  };

  test('are each checked', async () => {
    const { findings } = await check([folderOf(files)]);
    expect(findings).toMatchObject([{ resource: expect.stringMatching(/test.task\.json$/) }]);
  });

  test('can be named by their configuration', async () => {
    const rulesIn = async (name) => rulesOf((await check([join(folderOf(files), name, 'ecspresso.yml')])).findings);
    expect(await rulesIn('prod')).toEqual([]);
    expect(await rulesIn('test')).toEqual(MISMATCH);
  });

  test('are unchanged against the same files', async () => {
    const report = await check([folderOf(files)], {}, { base: folderOf(files), onlyNew: true });
    expect(report).toMatchObject({ planned: [], comparisons: [], findings: [{ preexisting: true }] });
  });
});

test.each([
  [{ serviceName: 'web', desiredCount: 1 }, ['launcher-network-mismatch']],
  [{ service: 'web', desiredCount: 1 }, []],
  [{ desiredCount: 1, launchType: 'FARGATE', stage: 'prod', domain: 'example.com' }, []],
])('%j beside an awsvpc definition raises %j', async (input, rules) => {
  const { findings } = await check([folderOf({ 'a.json': input, 'b.json': task(80, { networkMode: 'awsvpc' }) })]);
  expect(rulesOf(findings)).toEqual(rules);
});

test('a file that serverless.yml includes is read once', async () => {
  const Properties = { ContainerDefinitions: [{ Name: 'app', Image: 'app:1', Memory: 512 }] };
  const folder = folderOf({
    'serverless.yml': { service: 'web', provider: {}, resources: ['${file(ecs.yml)}'] },
    'ecs.yml': { Resources: { Task: { Type: 'AWS::ECS::TaskDefinition', Properties } } },
  });
  expect((await check([folder])).notes).toContain('Read 1 file, with 1 task definition and 0 launchers.');
});

describe.each([
  [
    'an ecspresso configuration',
    (path) => ({ 'app/ecspresso.yml': config('service.json', path), 'app/service.json': service(80) }),
    task(81),
    MISMATCH,
  ],
  [
    'serverless.yml',
    (path) => {
      const Properties = { ContainerDefinitions: [{ Name: 'app', Image: `\${file(${path}):image}`, Memory: 512 }] };
      const resources = { Resources: { Task: { Type: 'AWS::ECS::TaskDefinition', Properties } } };
      return { 'app/serverless.yml': { service: 'web', provider: {}, resources } };
    },
    { image: 'app:' },
    ['definition-invalid-image'],
  ],
])('a file that %s names', (_, filesNaming, content, rules) => {
  async function rulesFor(path, checked, others = {}) {
    const folder = folderOf({ ...filesNaming(path), 'named.json': content, ...others });
    symlinkSync('..', join(folder, 'app/node_modules'));
    return rulesOf((await check([join(folder, checked)])).findings);
  }

  test('is read in the checked folder, or in the checkout', async () => {
    expect(await rulesFor('../named.json', '.')).toEqual(rules);
    expect(await rulesFor('../named.json', 'app', { '.git/HEAD': '' })).toEqual(rules);
  });

  test.each(['../named.json', 'node_modules/named.json'])('is not read outside the project, as %s', async (path) => {
    expect(await rulesFor(path, 'app')).toEqual([]);
  });
});

test('an ecspresso configuration that names a file outside the project is unjudged', async () => {
  const folder = folderOf({ 'app/ecspresso.yml': config('s.json', '../t.json'), 't.json': task(80) });
  const { unjudged } = await check([join(folder, 'app')]);
  expect(unjudged).toMatchObject([{ reason: expect.stringContaining('outside the project') }]);
});
