// Terraform source, with no plan and beside one.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { checkPaths } from '../../commands/check/check';
import { makeConfig } from '../../core/settings/config';
import { SECRET, times } from '../support/builders';
import { useScratch } from '../support/checking';
import { plan, resourceChange } from '../support/plans';
import { rulesOf } from '../support/scanning';

const scratch = useScratch();
let folderCount = 0;

function folderOf(files) {
  const name = `repository-${folderCount++}`;
  for (const [file, content] of Object.entries(files)) scratch.save(join(name, file), content);
  return join(scratch.path, name);
}

const run = (paths, flags = {}) => checkPaths(paths, flags, makeConfig({}), 0);

async function reportOn(files, flags = {}) {
  const { report, problems } = await run([folderOf(files)], flags);
  expect(problems).toEqual([]);
  return report;
}

const rulesIn = async (files) => rulesOf((await reportOn(files)).findings);

const APP = 'jsonencode([{ name = "app", image = "app:1" }])';
const task = ({ containers = APP, memory = '512', more = '' } = {}) => `resource "aws_ecs_task_definition" "web" {
  family                   = "web"
  cpu                      = 256
  memory                   = ${memory}
  network_mode             = "awsvpc"
  requires_compatibilities = ["FARGATE"]
  container_definitions    = ${containers}
  ${more}
}
`;
const SIZED = `variable "memory" {\n  default = 512\n}\n${task({ memory: 'var.memory' })}`;
const call = (source, inputs = '', name = 'web') => `module "${name}" {\n  source = "${source}"\n  ${inputs}\n}\n`;
const TOO_LARGE = ['definition-invalid-size'];
const NO_VOLUME = ['definition-missing-volume'];
const MOUNTS = '"mountPoints": [{"sourceVolume": "data", "containerPath": "/data"}]';

describe('a root', () => {
  test.each([
    ['its defaults', {}, []],
    ['terraform.tfvars', { 'terraform.tfvars': 'memory = 4096\n' }, TOO_LARGE],
    [
      'the last automatic file',
      { 'terraform.tfvars': 'memory = 512\n', 'a.auto.tfvars.json': { memory: 4096 } },
      TOO_LARGE,
    ],
    ['no other file of values', { 'live.tfvars': 'memory = 4096\n' }, []],
    ['an override file', { 'a_override.tf': 'variable "memory" {\n  default = 4096\n}\n' }, TOO_LARGE],
  ])('gets %s', async (_, files, rules) => {
    expect(await rulesIn({ 'main.tf': SIZED, ...files })).toEqual(rules);
  });

  test.each([
    ['as it is', (text) => text],
    ['with a byte-order mark and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['in UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ])('has its faults at their lines, saved %s', async (_, save) => {
    const containers = `<<-END\n    [{"name": "app", "image": "\${var.image}", ${MOUNTS}}]\n  END`;
    const { findings } = await reportOn({ 'ecs.tf': save(task({ containers })) });
    expect(findings).toMatchObject([
      { rule: NO_VOLUME[0], location: { file: expect.stringMatching(/ecs\.tf$/), line: 7 } },
    ]);
  });

  test.each(['""', 'null'])('takes a default of %s for a value that a deploy gives', async (value) => {
    const containers = 'jsonencode([{ name = "app", image = "app:${var.tag}" }])';
    expect(await rulesIn({ 'main.tf': `variable "tag" {\n  default = ${value}\n}\n${task({ containers })}` })).toEqual(
      [],
    );
  });

  test.each([
    [{}, ['definition-invalid-size']],
    [{ 'values/live.tfvars': 'memory = 512\n' }, []],
  ])('takes a null default for its value unless a file may give another: %j', async (files, rules) => {
    expect(await rulesIn({ 'main.tf': SIZED.replace('512', 'null'), ...files })).toEqual(rules);
  });

  test('is read whole when one of its files is named', async () => {
    const folder = folderOf({ 'main.tf': SIZED, 'terraform.tfvars': 'memory = 4096\n' });
    expect(rulesOf((await run([join(folder, 'main.tf')])).report.findings)).toEqual(TOO_LARGE);
  });

  test('may be written in JSON', async () => {
    const web = {
      '//': 'a comment',
      family: 'web',
      memory: '${local.memory}',
      dynamic: { volume: { for_each: ['logs'], content: { name: '${volume.value}' } } },
      container_definitions: `[{"name": "app", "image": "\${var.image}", ${MOUNTS}}]`,
    };
    const files = (for_each) => {
      web.dynamic.volume.for_each = for_each;
      const all = { locals: { memory: 512 }, resource: { aws_ecs_task_definition: { web } } };
      return { 'main.tf.json': JSON.stringify(all, null, 2) };
    };
    expect((await reportOn(files(['logs']))).findings).toMatchObject([{ rule: NO_VOLUME[0], location: { line: 7 } }]);
    expect(await rulesIn(files(['data']))).toEqual([]);
  });

  test('with a syntax error does not stop another', async () => {
    const folder = folderOf({ 'a/main.tf': `${task()}}`, 'b/main.tf': task({ memory: '4096' }), 'c/vpc.tf': '}' });
    const { report, problems } = await run([folder]);
    expect(problems).toEqual([expect.stringMatching(/a\/main\.tf:\d+:\d+: .*terraform validate/)]);
    expect(rulesOf(report.findings)).toEqual(TOO_LARGE);
  });
});

describe('a module', () => {
  test('has its fault reported for each root that has it, and only for those', async () => {
    const root = (memory) => call('../module', `memory = ${memory}`);
    const files = { 'module/main.tf': SIZED, 'a/main.tf': root(4096), 'b/main.tf': root(512), 'c/main.tf': root(4096) };
    const { findings } = await reportOn(files);
    expect(findings.map(({ location }) => location.root.at(-1))).toEqual(['a', 'c']);
    const { out } = await scratch.command(['check', folderOf(files)]);
    expect(out).toMatch(/module\/main\.tf:4: module\.web\.aws_ecs_task_definition\.web in \S+\/c\n/);
  });

  test('that only a comment calls is a root', async () => {
    const files = { 'main.tf': '# source = "./module"\n', 'module/main.tf': task({ memory: '4096' }) };
    expect(await rulesIn(files)).toEqual(TOO_LARGE);
  });

  test.each([
    ['for_each = { a = 512, b = 4096 }\nmemory = each.value', ['module.web["b"]']],
    ['count = 2\nmemory = count.index == 1 ? 4096 : 512', ['module.web[1]']],
    ['for_each = data.a.b.names\nmemory = 4096', ['module.web[*]']],
    ['for_each = data.a.b.sizes\nmemory = each.value', []],
  ])('with %j has its fault in %j', async (inputs, modules) => {
    const { findings } = await reportOn({ 'main.tf': call('./module', inputs), 'module/main.tf': SIZED });
    expect(findings.map(({ resource }) => resource)).toEqual(
      modules.map((one) => `${one}.aws_ecs_task_definition.web`),
    );
  });

  test('with no instance is named as not judged', async () => {
    const report = await reportOn({ 'main.tf': call('./module', 'count = 0\nmemory = 4096'), 'module/main.tf': SIZED });
    expect(report).toMatchObject({ findings: [], unjudged: [{ resource: 'module.web', location: { line: 1 } }] });
  });

  test('that is off in one root and on in another is not named', async () => {
    const root = (count) => call('../module', `instances = ${count}`);
    const module = `variable "instances" {}\n${task({ more: 'count = var.instances' })}`;
    const report = await reportOn({ 'a/main.tf': root(0), 'b/main.tf': root(1), 'module/main.tf': module });
    expect(report.unjudged).toEqual([]);
  });

  test('that is downloaded is read, and its fault is at the block that calls it', async () => {
    const { findings } = await reportOn({
      'main.tf': `\n${call('example/app/aws', 'memory = 4096')}`,
      '.terraform/modules/modules.json': { Modules: [{ Key: 'web', Dir: '.terraform/modules/web' }] },
      '.terraform/modules/web/main.tf': SIZED,
    });
    expect(findings).toMatchObject([{ location: { file: expect.not.stringContaining('.terraform'), line: 2 } }]);
  });

  test.each([
    [call('terraform-aws-modules/ecs/aws'), /terraform init/],
    [call('example/app/aws', 'container_definitions = []'), /terraform init/],
    [call('./ecs'), /folder that is missing/],
  ])('that is absent, as in %j, is named', async (text, advice) => {
    const { report, problems } = await run([folderOf({ 'main.tf': text })]);
    expect(report).toBeUndefined();
    expect(problems.join()).toMatch(advice);
  });

  test('that is absent and has nothing to do with ECS only leaves its outputs unknown', async () => {
    const text = call('example/sizes/aws') + call('./gone', '', 'other') + task({ memory: 'module.web.memory' });
    expect(await reportOn({ 'main.tf': text })).toMatchObject({ findings: [], unjudged: [] });
  });
});

describe('containers', () => {
  const TEMPLATE = `[{"name": "app", "image": "\${url}:1", "cpu": \${cpu}, ${MOUNTS}}]`;
  const VALUES = '{ url = aws_ecr_repository.a.repository_url, cpu = data.a.b.cpu }';
  const rendered = `data "template_file" "a" {\n  template = file("a.json.tpl")\n  vars = ${VALUES}\n}\n`;

  test.each([
    task({ containers: `templatefile("\${path.module}/a.json.tpl", ${VALUES})` }),
    task({ containers: `templatestring(file("a.json.tpl"), ${VALUES})` }),
    rendered + task({ containers: 'data.template_file.a.rendered' }),
  ])('from a template are checked once, with their holes (%#)', async (text) => {
    expect(await reportOn({ 'main.tf': text, 'a.json.tpl': TEMPLATE })).toMatchObject({
      findings: [{ rule: NO_VOLUME[0] }],
      unjudged: [],
      notes: expect.arrayContaining([expect.stringContaining('with 1 task definition and')]),
    });
  });

  test('that are partly unknown are checked as far as they are known, and named', async () => {
    const containers = 'jsonencode(concat([{ name = "app", image = "app:" }], var.sidecars))';
    const { findings, unjudged } = await reportOn({ 'main.tf': task({ containers }) });
    expect(rulesOf(findings)).toEqual(['definition-invalid-image']);
    expect(unjudged).toMatchObject([{ reason: expect.stringContaining('does not show all of its containers') }]);
  });

  test.each([
    ['initProcessEnabled = true', ['definition-unknown-field']],
    ['networkMode = "host"', ['definition-unknown-field']],
    ['networkMode = "awsvpc"', []],
    ['expanded = true', []],
  ])('with %s lose that setting, or not', async (setting, rules) => {
    const containers = `jsonencode([{ name = "app", image = "app:1", ${setting} }])`;
    expect(await rulesIn({ 'main.tf': task({ containers }) })).toEqual(rules);
  });

  test.each(['../outside.json', '.git/config'])('are not read from %s', async (path) => {
    const text = `[{"name": "${SECRET}", "image": "app:"}]`;
    scratch.save('outside.json', text);
    const report = await reportOn({ 'main.tf': task({ containers: `file("${path}")` }), '.git/config': text });
    expect(report).toMatchObject({ findings: [], unjudged: [{ resource: 'aws_ecs_task_definition.web' }] });
  });

  test('that are not JSON are an error, and the other definitions are checked', async () => {
    const other = task({ memory: '4096' }).replaceAll('"web"', '"other"');
    const { report, problems } = await run([folderOf({ 'main.tf': task({ containers: '"[{"' }) + other })]);
    expect(problems).toEqual([expect.stringContaining('aws_ecs_task_definition.web, container definitions')]);
    expect(rulesOf(report.findings)).toEqual(TOO_LARGE);
  });
});

describe('a launcher is tied to its definition', () => {
  const definition = task({ more: 'count = var.on ? 1 : 0' }).replace('= "web"', '= "web-${var.stage}"');
  const other = task().replaceAll('"web"', '"other"');
  const OVERRIDE = '{ containerOverrides = [{ name = "gone", command = [var.word] }] }';

  test.each([
    'aws_ecs_task_definition.web[0].arn',
    'aws_ecs_task_definition.web[0].family',
    'one(aws_ecs_task_definition.web[*].arn)',
    'try(aws_ecs_task_definition.web[0].arn, null)',
    '"${aws_ecs_task_definition.web[0].family}:${max(aws_ecs_task_definition.web[0].revision, data.a.b.revision)}"',
  ])('by %s', async (reference) => {
    const target = `resource "aws_cloudwatch_event_target" "job" {
  rule     = "nightly"
  arn      = var.cluster
  role_arn = var.role
  input    = jsonencode(${OVERRIDE})
  ecs_target {
    task_definition_arn = ${reference}
    network_configuration {
      subnets = var.subnets
    }
  }
}`;
    expect(await rulesIn({ 'main.tf': definition + other + target })).toEqual(['override-unknown-container']);
  });

  test("in each of a state machine's states", async () => {
    const state = (name, container) => `{
      Type = "Task", Resource = "arn:aws:states:::ecs:runTask.sync"
      Parameters = {
        TaskDefinition = aws_ecs_task_definition.${name}.arn
        NetworkConfiguration = var.network
        Overrides = { ContainerOverrides = [{ Name = "${container}" }] }
      }
    }`;
    const states = `{ StartAt = "A", States = { A = ${state('web', 'app')}, B = ${state('other', 'gone')} } }`;
    const machine = `resource "aws_sfn_state_machine" "jobs" {\n  name = "jobs"\n  definition = jsonencode(${states})\n}`;
    const { findings, unjudged } = await reportOn({ 'main.tf': task() + other + machine });
    expect(findings).toMatchObject([{ rule: 'override-unknown-container', family: 'other' }]);
    expect(unjudged).toEqual([]);
  });
});

describe('against a base', () => {
  const app = (settings) => ({
    'main.tf': `variable "key" {\n  sensitive = true\n  default = "${SECRET}"\n}\n${task({
      containers: `jsonencode([{ name = "app", ${settings} }])`,
      more: 'execution_role_arn = aws_iam_role.a.arn',
    })}`,
  });
  const compare = (before, after) => reportOn(app(after), { base: folderOf(app(before)), onlyNew: true });

  test('what is unknown in the same way is unchanged, and the edit shows', async () => {
    const { comparisons } = await compare('image = "${var.url}:1"', 'image = "${var.url}:2"');
    expect(comparisons).toMatchObject([{ changes: [{ before: '(unknown):1', after: '(unknown):2' }] }]);
    expect(comparisons[0].unknown ?? []).toEqual([]);
  });

  test('another unknown value is never a no-op', async () => {
    expect((await compare('image = var.a', 'image = var.b')).comparisons).toMatchObject([{ kind: 'unknown' }]);
  });

  test('a secret that becomes a variable is a gain, and its value is not shown', async () => {
    const before = 'image = "a:1", secrets = [{ name = "KEY", valueFrom = var.arn }]';
    const report = await compare(before, 'image = var.key, environment = [{ name = "KEY", value = "a:${var.key}" }]');
    expect(rulesOf(report.findings)).toEqual(['revision-changed']);
    expect(JSON.stringify(report)).not.toContain(SECRET);
  });

  test.each([
    ['[desired_count, task_definition]', 1],
    ['[desired_count]', 0],
  ])('a service that ignores %s is said to stay behind, or not', async (ignored, count) => {
    const service = `resource "aws_ecs_service" "web" {
  task_definition = aws_ecs_task_definition.web.arn
  network_configuration {
    subnets = var.subnets
  }
  lifecycle {
    ignore_changes = ${ignored}
  }
}`;
    const base = folderOf({ 'main.tf': task() + service });
    const { notes } = await reportOn({ 'main.tf': task({ memory: '1024' }) + service }, { base });
    expect(notes.filter((note) => note.includes('will not reach it'))).toHaveLength(count);
  });

  test('a root is paired with its base however their folders are written', async () => {
    const files = { 'main.tf': task({ memory: '4096' }) };
    const { report } = await run([`${folderOf(files)}/`], { base: `${folderOf(files)}/./`, onlyNew: true });
    expect(report).toMatchObject({ findings: [{ preexisting: true }], planned: [] });
  });

  test('a module that is downloaded on one side only is not called deleted, and is named', async () => {
    const without = { 'main.tf': task() + call('example/ecs/aws') };
    const manifest = { Modules: [{ Key: 'web', Dir: '.terraform/web' }] };
    const downloaded = { ...without, '.terraform/modules/modules.json': manifest, '.terraform/web/main.tf': task() };
    expect((await reportOn(without, { base: folderOf(downloaded) })).planned).toEqual([]);
    const { notes } = await reportOn(downloaded, { base: folderOf(without) });
    expect(notes.join()).toContain('The base lacks the source of module.web');
  });

  test('a fault from before is not new', async () => {
    const { findings } = await compare('image = "a:"', 'image = "a:", user = "1"');
    expect(findings).toMatchObject([{ rule: 'definition-invalid-image', preexisting: true }]);
  });
});

describe('a plan', () => {
  const SOURCE = task({ containers: 'jsonencode([{ name = "app", image = "${aws_ecr_repository.a.url}:" }])' });
  const created = (name = 'web') => {
    const change = resourceChange(`aws_ecs_task_definition.${name}`, ['create'], null, { family: name, memory: '512' });
    return { ...change, change: { ...change.change, after_unknown: { container_definitions: true } } };
  };

  test('is read with the source beside it, and a fault of both is reported once', async () => {
    const { findings } = await reportOn({ 'main.tf': SOURCE, 'plan.json': { resource_changes: [created()] } });
    expect(findings).toMatchObject([{ file: expect.stringMatching(/plan\.json$/), location: { line: 7 } }]);
  });

  test('is read with the source in the current folder', async () => {
    const folder = folderOf({ 'main.tf': SOURCE, 'out/plan.json': { resource_changes: [created()] } });
    const { status, out } = await scratch.command(['check', 'out/plan.json'], { cwd: folder });
    expect(out).toContain('main.tf:7');
    expect(status).toBe(1);
  });

  test('of another source says so, and both are checked', async () => {
    const report = await reportOn({ 'main.tf': SOURCE, 'plan.json': { resource_changes: [created('other')] } });
    expect(report.findings).toMatchObject([{ resource: 'aws_ecs_task_definition.web' }]);
    expect(report.notes.join()).toContain('not the source of');
  });

  test('from before a block was added does not stand for the source', async () => {
    const configuration = { root_module: { resources: [] } };
    expect(await rulesIn({ 'main.tf': SOURCE, 'plan.json': { ...plan([]), configuration } })).toEqual([
      'definition-invalid-image',
    ]);
  });
});

describe('source beside its plan', () => {
  const ADDRESS = 'aws_ecs_task_definition.web';
  function planWith(memory, action = 'create') {
    const values = {
      family: 'web',
      cpu: '256',
      memory,
      network_mode: 'awsvpc',
      requires_compatibilities: ['FARGATE'],
      container_definitions: '[{"name": "app", "image": "app:1"}]',
    };
    return {
      variables: { memory: { value: memory } },
      resource_changes: [resourceChange(ADDRESS, [action], action === 'create' ? null : values, values)],
      configuration: { root_module: { resources: [{ address: ADDRESS }] } },
    };
  }

  test.each([
    ['a default', { 'main.tf': SIZED.replace('512', '4096') }, TOO_LARGE],
    ['terraform.tfvars', { 'main.tf': SIZED, 'terraform.tfvars': 'memory = 4096\n' }, TOO_LARGE],
    ['a local', { 'main.tf': `locals {\n  size = 4096\n}\n${task({ memory: 'local.size' })}` }, TOO_LARGE],
    [
      'a file',
      { 'main.tf': task({ containers: 'file("a.json")' }), 'a.json': `[{"name": "app", "image": "app:1", ${MOUNTS}}]` },
      NO_VOLUME,
    ],
  ])('has a later edit to %s judged, as new', async (_, files, rules) => {
    const { findings } = await reportOn({ ...files, 'plan.json': planWith('512', 'no-op') }, { onlyNew: true });
    expect(rulesOf(findings)).toEqual(rules);
    expect(findings[0].preexisting).toBeUndefined();
  });

  test('does not repeat a fault that the plan has', async () => {
    const { findings, notes } = await reportOn({ 'main.tf': task({ memory: '4096' }), 'plan.json': planWith('4096') });
    expect(notes).toContain('Read 2 files, with 1 task definition and 0 launchers.');
    expect(findings).toMatchObject([{ rule: TOO_LARGE[0], file: expect.stringMatching(/plan\.json$/) }]);
  });

  test('has a service named once among those that a fault affects', async () => {
    const service = 'resource "aws_ecs_service" "web" {\n  name = "web"\n  task_definition = "web"\n}\n';
    const planned = planWith('4096');
    const values = { name: 'web', task_definition: 'web' };
    planned.resource_changes.push(resourceChange('aws_ecs_service.web', ['create'], null, values));
    const { findings } = await reportOn({ 'main.tf': task({ memory: '4096' }) + service, 'plan.json': planned });
    expect(findings.find(({ rule }) => rule === TOO_LARGE[0]).affected).toHaveLength(1);
  });

  test('is unjudged only in the blocks that the plan lacks', async () => {
    const open = task({ containers: 'var.containers' });
    const files = { 'main.tf': open + open.replaceAll('"web"', '"later"'), 'plan.json': planWith('512') };
    expect((await reportOn(files)).unjudged).toMatchObject([{ resource: 'aws_ecs_task_definition.later' }]);
  });

  test('is not called deleted against a base', async () => {
    const base = folderOf({ 'main.tf': task() });
    expect((await reportOn({ 'main.tf': task(), 'plan.json': planWith('512', 'no-op') }, { base })).planned).toEqual(
      [],
    );
  });
});

test.each(['ecs.tf', 'other/ecs.tf', 'terraform.tfvars', 'task-def.json'])(
  'a link %s to nothing is an error, and the rest is checked',
  async (name) => {
    const folder = folderOf({ 'main.tf': task({ memory: '4096' }), 'other/README': '' });
    symlinkSync('gone', join(folder, name));
    const { report, problems } = await run([folder]);
    expect(problems).toEqual([expect.stringContaining(`${name}: a link to a file that is not there`)]);
    expect(report).toMatchObject({ complete: false, findings: [{ rule: TOO_LARGE[0] }] });
  },
);

test('a number with an exponent does not swallow the block after it', async () => {
  const containers = `jsonencode([{ name = "app", image = "app:1", ${MOUNTS} }])`;
  const more = 'count = 1e0\n  volume {\n    name = "data"\n  }';
  expect(await reportOn({ 'main.tf': task({ containers, more }) })).toMatchObject({ findings: [], unjudged: [] });
});

describe('source that would never end is refused, with the cause', () => {
  const doubling = (double) => {
    const locals = times(60, (n) => `a${n + 1} = ${double(`local.a${n}`)}`).join('\n');
    return { 'main.tf': `locals {\na0 = ["x"]\n${locals}\n}\n${task({ containers: 'jsonencode(local.a60)' })}` };
  };
  const twice = (source) => call(source, '', 'a') + call(source, '', 'b');
  const chain = Object.fromEntries(times(40, (n) => [`m${n}/main.tf`, twice(`../m${n + 1}`)]));
  const deep = times(20_000, (n) => `a${n + 1} = local.a${n}`).join('\n');

  test.each([
    ['lists that double', doubling((name) => `concat(${name}, ${name})`), /2 million/],
    ['texts that double', doubling((name) => `["\${${name}[0]}\${${name}[0]}"]`), /2 million/],
    ['objects that double', doubling((name) => `{ a = ${name}, b = ${name} }`), /2 million/],
    ['a huge count', { 'main.tf': task({ more: 'count = 1000000000000' }) }, /10 million steps/],
    ['modules that call the next twice', { ...chain, 'm40/main.tf': task() }, /10 million steps/],
    [
      'modules that call each other',
      { 'a/main.tf': twice('../b') + task(), 'b/main.tf': twice('../a') },
      /calls itself/,
    ],
    [
      'a template that renders itself',
      { 'main.tf': task({ containers: 'templatefile("a", {})' }), a: '${templatefile("a", {})}' },
      /too deeply/,
    ],
    ['a chain of locals', { 'main.tf': `locals {\n${deep}\n}\n${task({ memory: 'local.a20000' })}` }, /too deeply/],
  ])('%s', async (_, files, cause) => {
    expect((await run([folderOf(files)])).problems.join()).toMatch(cause);
  });

  test.each([
    ['.', /calls itself/],
    ['loop', /links lead in a circle/],
  ])('a module that is a link to %s', async (target, cause) => {
    const folder = folderOf({ 'main.tf': twice('./loop') + task() });
    symlinkSync(target, join(folder, 'loop'));
    expect((await run([folder])).problems.join()).toMatch(cause);
  });
});

test('a large map that each of its instances looks through is within the limits', async () => {
  const entries = times(600, (n) => `s${n} = { note = "${'x'.repeat(1000)}" }`).join('\n');
  const memory = 'contains(keys(local.all), each.key) && each.key == "s7" ? 4096 : 512';
  const text = `locals {\nall = {\n${entries}\n}\n}\n${task({ memory, more: 'for_each = local.all' })}`;
  expect(await rulesIn({ 'main.tf': text })).toEqual(TOO_LARGE);
});

test('hundreds of unjudged resources are counted, and not listed', async () => {
  const { out } = await scratch.command([
    'check',
    folderOf({ 'main.tf': task({ containers: 'var.all', more: 'count = 300' }) }),
  ]);
  expect(out).toMatch(/300 resources: [^]*and 290 more/);
  expect(out.split('\n').length).toBeLessThan(20);
});
