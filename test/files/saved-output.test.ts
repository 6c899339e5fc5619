import { symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { canonicalize } from '../../core';
import { readNamedFile } from '../../iac/file';
import { definition, ecsTarget, pipe, SECRET, ZEROS } from '../support/builders';
import { check, useScratch } from '../support/checking';
import { rulesOf } from '../support/scanning';

const scratch = useScratch();
const clean = definition(
  { healthCheck: { command: ['CMD', 'café'] }, dockerLabels: { Team: 'a', team: 'b' } },
  { family: 'web' },
);
const text = JSON.stringify({ taskDefinition: clean }, null, 2);
const meaningOf = async (content, name = 'file.json') =>
  canonicalize((await readNamedFile(scratch.save(name, content))).definitions[0].body);
const revision = (number, container) => ({
  taskDefinition: {
    ...definition(container),
    family: 'web',
    revision: number,
    taskDefinitionArn: `arn:aws:ecs:us-east-1:111122223333:task-definition/web:${number}`,
  },
});

test.each([
  ['a byte-order mark', `\uFEFF${text}`],
  ['UTF-16', Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
  ['CRLF', text.replaceAll('\n', '\r\n')],
  ['comments and trailing commas', `// it's "saved" {\n${text.replace('"web"', '"web" /* [ */,')}\n// end`],
  [
    'keys in another letter case',
    text
      .replace('healthCheck', 'healthcheck')
      .replace('containerDefinitions', 'ContainerDefinitions')
      .replaceAll('"name"', '"Name"'),
  ],
  ['numbers as strings', text.replace(/: (\d+)/g, ': "$1"')],
  [
    'a console export full of nulls',
    { ...clean, ipcMode: null, containerDefinitions: [{ ...clean.containerDefinitions[0], links: null, user: null }] },
  ],
  ['YAML', stringify({ taskDefinition: clean })],
  [
    "Cloud Control's answer",
    {
      ResourceDescription: {
        Properties: JSON.stringify(clean).replace(
          /"(image|family|cpu)"/g,
          (_, key) => `"${key[0].toUpperCase()}${key.slice(1)}"`,
        ),
      },
    },
  ],
])('%s gives the same definition as the clean file', async (_, content) => {
  expect(await meaningOf(content)).toEqual(canonicalize(clean));
});

test('YAML keeps free text that looks like a number or a date', async () => {
  const labels = (
    await meaningOf('containerDefinitions:\n- name: a\n  dockerLabels: {v: 1.10, agent: 007, on: 2026-01-01}')
  ).containerDefinitions[0].dockerLabels;
  expect(labels).toEqual({ v: '1.10', agent: '007', on: '2026-01-01' });
});

test("a lone container is read, and another tool's name and image are not", async () => {
  expect((await meaningOf(clean.containerDefinitions[0])).containerDefinitions).toEqual(
    canonicalize(clean).containerDefinitions,
  );
  await expect(meaningOf({ name: 'dev', image: 'node:24' })).rejects.toThrow('not in a recognised format');
});

test('two spellings of one key are both kept', async () => {
  expect((await meaningOf([{ name: 'a', image: 'a', memory: 1, Memory: 2 }])).containerDefinitions[0]).toMatchObject({
    memory: 1,
    Memory: 2,
  });
});

const aliasBomb = [
  'a0: &a0 [x, x, x, x, x, x, x, x, x]',
  ...Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n}, `.repeat(9)}]`),
].join('\n');

test.each([
  ['a binary plan', Buffer.from('PK\x03\x04\x14\x00'), /bad: a zip archive.*terraform show -json/],
  ['UTF-16 with no mark', Buffer.from(text, 'utf16le'), /bad: .*UTF-16 with no byte-order mark; save it as UTF-8/],
  ['Windows-1252', Buffer.from(text, 'latin1'), /bad:\d+:\d+: not valid UTF-8.*; save it as UTF-8/],
  ['an unquoted placeholder', `[{"name": "${SECRET}",\n "cpu": \${cpu}}]`, /bad:2:9: a template placeholder.*render/],
  [
    'a file cut off in a string',
    text.slice(0, text.indexOf(SECRET) + SECRET.length),
    /bad:\d+:\d+: the file is cut off/,
  ],
  ['a file cut off after a bracket', text.slice(0, text.lastIndexOf(']') + 1), /bad:\d+:\d+: the file is cut off/],
  ['a missing comma', `{"a": "${SECRET}" "b": 1}`, /bad:1:25: not valid JSON \(comma expected\)/],
  ['bad YAML', `a: ${SECRET}\n b: : c\n- d`, /bad:\d+:\d+: neither JSON nor valid YAML/],
  ['an empty file', '\n', /bad: the file is empty/],
  ['a file of no known form', { name: SECRET }, /bad: not in a recognised format; give a task definition/],
  ['a listing', { taskDefinitionArns: [] }, /bad: the output of a list command has too little detail/],
  [
    'Terraform source',
    `resource "aws_ecs_service" "a" {\n  name = "${SECRET}"\n}`,
    /bad: this is Terraform source.*terraform show -json/,
  ],
  ['containers that are no list', { containerDefinitions: SECRET }, /bad, at containerDefinitions: must be a list/],
  ['deep JSON', '['.repeat(100_000), /bad:1:201: nested more than 200 levels/],
  ['deep YAML', `a: ${'['.repeat(300)}${']'.repeat(300)}`, /nested more than 200 levels/],
  ['very deep YAML', `a: ${'['.repeat(20_000)}`, /bad/],
  ['YAML that holds itself', 'a: &a [*a]', /nested more than 200 levels|aliases expand/],
  ['too many aliases', `a: &a x\nb:\n${'- *a\n'.repeat(10_000)}`, /more than 10000 YAML anchors and aliases/],
  ['exploding aliases', aliasBomb, /aliases expand more than/],
])('%s is refused with its place and cause, and no value', async (_, content, message) => {
  const file = scratch.save('bad', content);
  await expect(readNamedFile(file)).rejects.toThrow(message);
  await expect(readNamedFile(file)).rejects.not.toThrow(SECRET);
});

test('a file over 256 MB is refused unread', async () => {
  const file = scratch.save('huge.json', '');
  truncateSync(file, 256 * 1024 * 1024 + 1);
  await expect(readNamedFile(file)).rejects.toThrow(/limit of 256 MB/);
});

test('revisions of one family are compared by number, and register input after them', async () => {
  const next = scratch.save('order/next.json', { ...definition({ memory: 256 }), family: 'web' });
  const appended = scratch.save(
    'order/all.json',
    [revision(10, { memory: 512 }), revision(2), revision(9), revision(9)].map((one) => JSON.stringify(one)).join('\n'),
  );
  expect((await check([next, appended])).comparisons.map(({ from, to, kind }) => [from, to, kind])).toEqual([
    [2, 9, 'noop'],
    [9, 10, 'change'],
    [10, null, 'change'],
  ]);
});

const Input = JSON.stringify({ containerOverrides: [{ name: 'app', cpu: 0 }] });

test.each([
  ['describe-pipe', pipe('web:1', { Cpu: 0 }, { Name: 'jobs' }), 'override-zero-cpu'],
  ['list-targets-by-rule', { Targets: [ecsTarget('web', { Input })] }, 'override-zero-cpu'],
  [
    'get-schedule',
    { Name: 'nightly', ScheduleExpression: 'rate(1 day)', Target: ecsTarget('web:1', { Input }) },
    'override-zero-cpu',
  ],
  [
    'describe-services',
    { services: [{ serviceName: 'shop', taskDefinition: 'web:1' }], failures: [] },
    'launcher-network-mismatch',
  ],
])('the output of %s is judged against a definition in another file', async (_, saved, rule) => {
  expect(
    rulesOf((await check([scratch.save('launcher.json', saved), scratch.save('web.json', revision(1))])).findings),
  ).toEqual([rule]);
});

test('a definition that is merely not in the files is not missing', async () => {
  const report = await check([
    scratch.save('launcher.json', pipe('web:7', ZEROS)),
    scratch.save('web.json', revision(1)),
  ]);
  expect(rulesOf(report.findings)).toEqual(['override-zero-memory']);
  expect(report.unjudged).toMatchObject([{ reason: expect.stringContaining('not among the files') }]);
});

describe('in a folder', () => {
  const folder = join(scratch.path, 'repo');
  beforeAll(() => {
    const unrelated = {
      'package.json': { name: 'x' },
      'README.md': '# x',
      'chart/pod.yaml': '{{- if .x }}\na: b',
      'compose.yml': 'services:\n  a: {image: x}',
      Dockerfile: 'FROM x',
    };
    Object.entries({ ...unrelated, 'deploy/web.json': revision(1), 'node_modules/x/web.json': revision(2) }).forEach(
      ([name, content]) => scratch.save(`repo/${name}`, content),
    );
    symlinkSync(folder, join(folder, 'deploy/loop'));
  });

  test('unrelated files are passed over and counted', async () => {
    expect(await check([folder])).toMatchObject({
      complete: true,
      notes: [expect.stringContaining('Read 1 file,'), 'Skipped 5 unrelated files.'],
    });
  });

  test('a broken definition is an error, and the rest is still read', async () => {
    scratch.save('repo/broken.json', text.slice(0, 99));
    expect(await check([folder])).toMatchObject({
      complete: false,
      notes: expect.arrayContaining([expect.stringContaining('Read 1 file,'), expect.stringContaining('broken.json')]),
    });
  });
});
