// `check --source`, through the built command, which has to find its WASM files.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { useScratch } from '../support/checking';
import { ROOT } from '../support/environment';
import { run } from '../support/run';

const scratch = useScratch();

const MAIN = `resource "aws_ecs_task_definition" "job" {
  for_each = { small = 512, large = 2048 }
  family   = each.key
  container_definitions = jsonencode([
    { name = "app", image = "app:1", memory = each.value, environment = [{ name = "KEY", value = var.key }] }
  ])
}
variable "key" {
  sensitive = true
}
locals {
  task = { arn = aws_ecs_task_definition.job["large"].arn, container = "app" }
}
module "jobs" {
  source = "example/pipes/aws"
  pipes  = { jobs = { task = local.task } }
}
`;

const MODULE = `variable "pipes" {}
resource "aws_pipes_pipe" "this" {
  for_each = var.pipes
  dynamic "target_parameters" {
    for_each = try([each.value.task], [])
    content {
      ecs_task_parameters {
        task_definition_arn = target_parameters.value.arn
        overrides {
          container_override {
            name = target_parameters.value.container
          }
        }
      }
    }
  }
}
`;
const WITH_MEMORY = MODULE.replace('name = ', 'memory = try(target_parameters.value.memory, null)\nname = ');

function created(module, type, name, index, after, unknown) {
  const address = `${[module, type, name].filter(Boolean).join('.')}["${index}"]`;
  const change = { actions: ['create'], before: null, after, after_unknown: unknown };
  return { address, module_address: module, mode: 'managed', type, name, index, change };
}

const definition = (family) =>
  created('', 'aws_ecs_task_definition', 'job', family, { family }, { arn: true, container_definitions: true });
const PIPE = { name: 'jobs', target: 'arn:aws:ecs:us-east-1:111122223333:cluster/prod' };
const PLAN = {
  variables: { key: { value: 'planted-secret' } },
  resource_changes: [
    definition('small'),
    definition('large'),
    created('module.jobs', 'aws_pipes_pipe', 'this', 'jobs', PIPE, { target_parameters: true }),
  ],
};

const MANIFEST = '.terraform/modules/modules.json';
const DOWNLOADED = '.terraform/modules/jobs/main.tf';
const FILES = {
  'main.tf': MAIN,
  [MANIFEST]: { Modules: [{ Key: 'jobs', Dir: '.terraform/modules/jobs' }] },
  [DOWNLOADED]: MODULE,
};
let runs = 0;

/** Checks the plan against a new folder of FILES with these changes. */
async function checked(changes = {}, { format = 'json', within = '' } = {}) {
  const folder = `infra${runs++}`;
  for (const [name, content] of Object.entries({ ...FILES, ...changes })) scratch.save(`${folder}/${name}`, content);
  scratch.save('plan.json', PLAN);
  const ran = await scratch.command(['check', 'plan.json', '--source', folder + within, '--format', format]);
  return { ...ran, folder, report: format === 'json' ? JSON.parse(ran.out) : undefined };
}

test.each([
  ['as it is', (text) => text],
  ['with a byte-order mark and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ['in UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
])("a downloaded module's zero is reported at the block that calls it, saved %s", async (_, save) => {
  const { status, out, folder, report } = await checked({ 'main.tf': save(MAIN), [DOWNLOADED]: save(MODULE) });
  expect(status).toBe(1);
  expect(report.unjudged).toEqual([]);
  expect(report.findings).toMatchObject([
    { rule: 'override-zero-memory', location: { file: `${folder}/main.tf`, line: 14 } },
  ]);
  expect(report.findings[0].fix).toMatch(/declare your own aws_pipes_pipe.*memory = 2048/s);
  expect(out).not.toContain('planted-secret');
});

test("a local module's zero is annotated at its override", async () => {
  const changes = { 'main.tf': MAIN.replace('example/pipes/aws', './pipes'), 'pipes/main.tf': MODULE };
  const { out, folder } = await checked(changes, { format: 'github' });
  expect(out).toContain(`${folder}/pipes/main.tf,line=10,`);
});

test('a module that takes the memory is fixed through its inputs, and then passes', async () => {
  const { report } = await checked({ [DOWNLOADED]: WITH_MEMORY });
  expect(report.findings[0].fix).toContain('through the inputs of module.jobs');

  const fixed = MAIN.replace('container = "app"', 'container = "app", memory = 2048');
  const after = await checked({ 'main.tf': fixed, [DOWNLOADED]: WITH_MEMORY });
  expect(after).toMatchObject({ status: 0, report: { findings: [], unjudged: [] } });
});

test('a size that is not evaluated is unjudged, and not taken for a zero', async () => {
  const computed = MAIN.replace('container = "app"', 'container = "app", memory = pow(2, 11)');
  const { report } = await checked({ 'main.tf': computed, [DOWNLOADED]: WITH_MEMORY });
  expect(report).toMatchObject({ findings: [], unjudged: [{ location: { line: 14 } }] });
});

test.each([
  ['a missing folder', {}, '/nowhere', /nowhere: no such file or folder/],
  ['a file for a folder', {}, '/main.tf', /main\.tf: not a folder/],
  ['a folder without Terraform', {}, '/.terraform', /no \.tf file in it/],
  [
    'a module that is not downloaded',
    { [MANIFEST]: { Modules: [] } },
    '',
    /main\.tf:14: module\.jobs is not downloaded/,
  ],
  ['a syntax error', { 'bad.tf': 'locals {\n  a = = 1\n}\n' }, '', /bad\.tf:2:\d+: .*could not be parsed/],
  ['a syntax error in a module', { [DOWNLOADED]: MODULE.slice(0, -3) }, '', /jobs\/main\.tf:\d+:\d+: /],
  ['another source', { 'main.tf': MAIN.replace('"job"', '"other"') }, '', /not the source of plan\.json/],
])('%s is an error, and the Pipe stays unjudged', async (_, changes, within, message) => {
  const { status, err, report } = await checked(changes, { within });
  expect(err).toMatch(message);
  expect({ status, complete: report.complete }).toEqual({ status: 2, complete: false });
  expect(report.unjudged.map(({ resource }) => resource)).toContain('module.jobs.aws_pipes_pipe.this["jobs"]');
});

test('the command needs no WASM file where there is no Terraform source', async () => {
  const alone = join(scratch.path, 'alone');
  cpSync(join(ROOT, 'dist/bin'), alone, { recursive: true, filter: (path) => !path.endsWith('.wasm') });
  const args = [join(alone, 'drift-watch.js'), 'check', scratch.save('plan.json', PLAN)];
  expect(await run(process.execPath, args)).toMatchObject({ status: 0, err: '' });
});

test('the command reads Terraform source with no package installed beside it', async () => {
  const copy = join(scratch.path, 'copy');
  cpSync(join(ROOT, 'dist/bin'), copy, { recursive: true });
  const args = [join(copy, 'drift-watch.js'), 'check', scratch.save('installed/main.tf', MAIN)];
  const { status, out, err } = await run(process.execPath, args);
  expect({ status, err }).toEqual({ status: 0, err: '' });
  expect(out).toContain('with 2 task definitions');
});
