// Definitions and container lists that a tool has yet to fill in.
import { join } from 'node:path';
import { diffSides, pickFromFile } from '../../commands/diff';
import { makeConfig } from '../../core/settings/config';
import { readNamedFile } from '../../iac/file';
import { check, useScratch } from '../support/checking';
import { rulesOf } from '../support/scanning';

const scratch = useScratch();
let folderCount = 0;

function checkInFolder(name, text) {
  const folder = `folder-${folderCount++}`;
  scratch.save(join(folder, name), text);
  return check([join(scratch.path, folder)]);
}

const FAULT = ['definition-invalid-log-option'];
const logs = (createGroup) =>
  `"logConfiguration": {"logDriver": "awslogs", "options": {"awslogs-group": "g", "awslogs-region": "r", "awslogs-stream-prefix": "p", "awslogs-create-group": "${createGroup}"}}`;
const task = (members, createGroup = 'true', sidecars = '') => `{
  "family": "web", "cpu": 256, "memory": 512, "executionRoleArn": "run",
  "containerDefinitions": [{"name": "app", "image": "app:1", ${members}
    ${logs(createGroup)}}${sidecars}]
}`;

const PLACEHOLDERS = [
  ...['${x}', '${jsonencode({ a = "${b}" })}', '{{ must_env `X` }}', '{{ env "X" "1" }}', "{{ x | default('a') }}"],
  ...['<X>', '<%= x["a"] %>', '$X', '$(X)', '#{X}', '__X__', '%X%', '@X@', '${{ vars.X }}'],
];
const PLACES = [
  ...['"memory": GAP,', '"essential": GAP,', '"environment": GAP,', '"secrets": [GAP],', '"user": "a-GAP",', 'GAP'],
  ...['"portMappings": [{"containerPort": GAP}],', '"mountPoints": [{"sourceVolume": "GAP"}],', '"healthCheck": GAP,'],
  ...['"dependsOn": [{"containerName": GAP, "condition": "GAP"}],', '"dockerLabels": { GAP },', '"ulimits": "GAP",'],
];

test.each(PLACEHOLDERS)('%s raises nothing wherever it stands, and hides no fault beside it', async (placeholder) => {
  for (const place of PLACES) {
    const members = place.replaceAll('GAP', () => placeholder);
    const healthy = await check([scratch.save('healthy.json', task(members))]);
    const faulty = await check([scratch.save('faulty.json', task(members, 'false'))]);
    expect({ place, complete: healthy.complete, findings: healthy.findings }).toEqual({
      place,
      complete: true,
      findings: [],
    });
    expect({ place, rules: rulesOf(faulty.findings) }).toEqual({ place, rules: FAULT });
  }
});

test('a placeholder among the log options may stand for any of them', async () => {
  const text = task('').replace(/"awslogs-group.*"true"/, '${options}');
  expect(await checkInFolder('web.json', text)).toMatchObject({ complete: true, findings: [] });
});

test.each(['web.json', 'web.json.tpl', 'web.tftpl', 'web.tmpl', 'web.json.j2', 'web.json.erb', 'web.json.template'])(
  '%s is found in a folder',
  async (name) => {
    const { findings } = await checkInFolder(
      name,
      `[{"name": "app", "image": "\${image}", "cpu": \${cpu}, ${logs('false')}}]`,
    );
    expect(rulesOf(findings)).toEqual(FAULT);
  },
);

describe.each([
  ['%{ if x ~}', '%{ endif ~}'],
  ['%{ for a in list }', '%{ endfor }'],
  ['{%- if x == "a" %}', '{% endif -%}'],
  ['{{ if eq (env "X") "a" }}', '{{- end }}'],
  ['{{#if x}}', '{{/if}}'],
  ['<% list.each do |a| -%>', '<% end %>'],
  ['<% if (x) { %>', '<% } %>'],
  ['#{if X}', '#{/if}'],
])('what stands between %s and %s', (open, close) => {
  const rulesIn = async (text) => rulesOf((await check([scratch.save('block.tpl', text)])).findings);
  const sidecar = (members = '') => `${open}, {"name": "side", "image": "side:1"${members}}${close}`;
  const waits = '"dependsOn": [{"containerName": "side", "condition": "START"}],';

  test('may be there', async () => {
    expect(await rulesIn(task(waits, 'true', sidecar()))).toEqual([]);
    expect(await rulesIn(task(`${open}${waits}${close}`, 'true', sidecar()))).toEqual([]);
  });

  test('hides no fault beside it', async () => {
    expect(await rulesIn(task(`${open}"cpu": 1,${close}`, 'false', sidecar()))).toEqual(FAULT);
  });

  test('is checked, and a finding says when it applies', async () => {
    const text = `[${open}{"name": "app", "image": "app:1", ${logs('false')}},${close}]`;
    const { findings } = await checkInFolder('all.tpl', text);
    expect(rulesOf(findings)).toEqual(FAULT);
    expect(JSON.stringify(findings)).toContain('This applies when the template enters');
  });
});

describe('YAML', () => {
  const yaml = (lines, createGroup) => `family: {{ name }}
executionRoleArn: run
memory: {{ memory }}
containerDefinitions:
  - name: app
    image: {{ repository }}:{{ tag }}
    logConfiguration:
      logDriver: awslogs
      options: { awslogs-group: g, awslogs-region: \${region}, awslogs-stream-prefix: p, awslogs-create-group: "${createGroup}" }
${lines}
`;

  test.each([
    '    cpu: {{ env "CPU" "1" }}',
    '    environment: {{ variables | to_json }}',
    '    environment:\n{{ toYaml .variables | indent 6 }}',
    '    environment:\n      - { name: A, value: b }\n      ${more}',
    '    environment:\n{% for a in list %}\n    - name: {{ a }}\n      value: b\n{% endfor %}\n    cpu: 1',
    '    {% if x %}\n    cpu: 1\n    {% else %}\n    cpu: 2\n    {% endif %}',
    '    essential: {% if x %}true{% else %}{{ y }}{% endif %}',
    '    dependsOn: [{ containerName: side, condition: START }]\n%{ if x }\n  - name: side\n    image: side:1\n%{ endif }',
    '{# a remark #}\n{% set a = 1 %}',
  ])('with %j is read', async (lines) => {
    for (const name of ['web.yml', 'web.yaml.j2']) {
      expect(await checkInFolder(name, yaml(lines, 'true'))).toMatchObject({
        findings: [],
        unjudged: [],
        complete: true,
      });
      expect(rulesOf((await checkInFolder(name, yaml(lines, 'false'))).findings)).toEqual(FAULT);
    }
  });
});

test.each([
  ['[{"name": "a", "cpu": ${cpu},\n "image": "a" "user": "b"}]', /bad.tpl:2:15: not valid JSON/],
  ['[{"name": "{{ env "A" }}",\n "image": nonsense}]', /bad.tpl:2:11: not valid JSON/],
  ['[{"name": "${a}",\n "image": "a" "user": "b"}]', /bad.tpl:2:15: not valid JSON \(comma expected\)/],
  ['[{"name": "a", "image": "a", "cpu": ${cpu}', /bad.tpl:1:43: the file is cut off/],
  ['{% if a %}\nfamily: a\ncpu: 1\n{% endif %}\ncontainerDefinitions: {{ a }}\nb: : c', /bad.tpl:6:\d+: neither JSON/],
])('the syntax error in %j has its position', async (text, message) => {
  await expect(readNamedFile(scratch.save('bad.tpl', text))).rejects.toThrow(message);
});

test.each(['"user": "${Token[TOKEN.12]}", "cpu": ${cpu},', '"cpu": ${Token[TOKEN.12]}, "memory": ${memory},'])(
  'the token that leaked into %s is still a finding',
  async (members) => {
    const { findings } = await check([scratch.save('leak.json', task(members))]);
    expect(rulesOf(findings)).toEqual(['definition-unresolved-value']);
  },
);

describe('two versions of a template', () => {
  async function diff(before, after) {
    const sides = [scratch.save('a.json', task(before)), scratch.save('b.json', task(after))];
    return diffSides(await pickFromFile(sides[0]), await pickFromFile(sides[1]), makeConfig({}));
  }

  test.each([
    ['"cpu": ${a}, "user": "${u}",', '"user": "${u}", "cpu": ${ a },'],
    ['"cpu": ${a},', '"cpu": "${a}",'],
    ['%{ if a }"cpu": 1,%{ endif }', '%{ if a }\n"cpu": 1,\n%{ endif }'],
  ])('%s and %s are the same', async (before, after) => {
    const { changes, unknown = [] } = await diff(before, after);
    expect({ changes, unknown }).toEqual({ changes: [], unknown: [] });
  });

  test.each([
    ['"cpu": ${a},', '"cpu": ${b},'],
    ['"cpu": ${a},', '"cpu": 1,'],
    ['"cpu": {{ env "A" "1" }},', '"cpu": {{ env "A" "2" }},'],
    ['"user": "{{ env "A" }}",', '"user": "{{ env "B" }}",'],
    ['%{ if a }"cpu": 1,%{ endif }', '%{ if a }"cpu": 2,%{ endif }'],
  ])('%s and %s may differ', async (before, after) => {
    const { changes, unknown = [] } = await diff(before, after);
    expect([...changes, ...unknown]).not.toEqual([]);
  });

  test('a placeholder may still drop the capabilities that were dropped', async () => {
    const dropping = (list) => task(`"linuxParameters": {"capabilities": {"drop": ${list}}},`);
    const base = scratch.save('base.json', dropping('["NET_RAW"]'));
    const rulesAfter = async (list) =>
      rulesOf((await check([scratch.save('new.json', dropping(list))], {}, { base })).findings);
    expect(await rulesAfter('${drop}')).toEqual([]);
    expect(await rulesAfter('["KILL"]')).toEqual(['revision-changed']);
  });
});

test("a Helm chart's containers are not ECS's", async () => {
  const report = await checkInFolder(
    '_sidecars.tpl',
    '- name: {{ .name }}\n  image: {{ .image }}\n  imagePullPolicy: Always\n',
  );
  expect(report).toMatchObject({ complete: true, findings: [], unjudged: [] });
});

test.each([
  [50, 0],
  [51, 1],
])('a template with %d branches is unjudged %d times', async (count, times) => {
  const variables = '{% if a %}{"name": "A", "value": "1"},{% endif %}'.repeat(count);
  const text = `[{"name": "app", "image": "app:1", "memory": 512, "environment": [${variables}]}]`;
  expect((await check([scratch.save('many.json.j2', text)])).unjudged).toHaveLength(times);
});
