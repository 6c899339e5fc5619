// No code reads a sentence: whatever the rules' words, findings are grouped, muted, excused and located alike.
import { reportOnChange } from '../../commands/check/check';
import { aboutLauncher, observe } from '../../core/findings/draft';
import { RULES } from '../../core/rules';
import { makeConfig } from '../../core/settings/config';
import { entriesOf } from '../../core/wording/entry';
import { listName } from '../../core/wording/subject';
import { readPaths } from '../../iac/paths';
import { definition, pipe, SIZES, times, ZEROS } from '../support/builders';
import { useScratch } from '../support/checking';
import { Timeline } from '../support/timeline';

const scratch = useScratch();

/** The real rules, with other words for each title, line of evidence and fix. */
function reworded(words) {
  const line = (old) => (typeof old === 'string' ? words() : { ...old, text: words() });
  function reword(result) {
    if (result === 'cannot tell') return result;
    const { evidence, fix } = result.draft;
    return { ...result, draft: { ...result.draft, title: words(), evidence: evidence.map(line), fix: line(fix) } };
  }
  return RULES.map((rule) => ({ ...rule, check: (...input) => rule.check(...input).map(reword) }));
}

let count = 0;
const WORDINGS = [
  ['all the same', reworded(() => 'Service other (target x) changed')],
  ['all different', reworded(() => `Sentence ${count++}.`)],
];

/** Each entry as the rules and the names of its members. */
const grouping = (findings) =>
  entriesOf(findings).map(({ status, rules, members }) => {
    const names = members.map(([finding]) => listName(finding));
    return `${status ?? 'found'} ${rules.join('+')}: ${names.sort().join(', ')}`;
  });

async function watchFleet(rules) {
  const watch = new Timeline({ mute: [{ resource: 'quiet' }] });
  const { scope } = watch;
  watch.rules = rules;
  const families = times(4, (n) => `shop-${n}`);
  for (const family of families) scope.register(family, definition());
  await watch.tick();

  for (const family of families) scope.register(family, definition({ memory: family === 'shop-3' ? 512 : 1024 }));
  const pipes = { a: 'shop-0', b: 'shop-1', quiet: 'shop-2', small: 'shop-3' };
  for (const [name, family] of Object.entries(pipes)) scope.putPipe(name, pipe(family, ZEROS));
  const opened = await watch.tick();

  scope.putPipe('a', pipe('shop-0', SIZES));
  scope.putPipe('b', pipe('shop-1', SIZES));
  scope.putPipe('small', pipe('shop-3', SIZES, { DesiredState: 'STOPPED', CurrentState: 'STOPPED' }));
  const resolved = (await watch.tick()).filter(({ status }) => status === 'resolved');
  return [grouping(opened), grouping(resolved)];
}

test.each([['their own', RULES], ...WORDINGS])(
  'the watch groups and mutes alike when the words are %s',
  async (_, rules) => {
    const zeros = 'override-zero-memory+override-zero-cpu';
    expect(await watchFleet(rules)).toEqual([
      [
        `firing ${zeros}: small`,
        `firing ${zeros}: a, b`,
        'firing revision-changed: shop-3:2',
        'firing revision-changed: shop-0:2, shop-1:2, shop-2:2',
      ],
      [`resolved ${zeros}: small`, `resolved ${zeros}: a, b`],
    ]);
  },
);

const container = (rest) => ({ name: 'app', image: 'app:1', memory: 512, ...rest });
const task = (family, one) => ({ family, container_definitions: JSON.stringify([one]) });

function change(type, name, before, after) {
  const actions = before ? ['update'] : ['create'];
  return {
    address: `${type}.${name}`,
    mode: 'managed',
    type,
    name,
    change: { actions, before, after, after_unknown: {} },
  };
}

const zeroPipe = (name) => ({
  name,
  target_parameters: [
    {
      ecs_task_parameters: [
        { task_definition_arn: 'same', overrides: [{ container_override: [{ name: 'app', cpu: 0, memory: 0 }] }] },
      ],
    },
  ],
});

const SOURCE = `resource "aws_ecs_task_definition" "same" {
  container_definitions = var.containers
}
resource "aws_ecs_task_definition" "worse" {
  container_definitions = var.containers
}
resource "aws_pipes_pipe" "jobs" {
  target_parameters {
    ecs_task_parameters {
      overrides {
        container_override {
          name = "app"
        }
      }
    }
  }
}
`;

async function checkPlan(rules, settings = {}) {
  const unresolved = (...names) =>
    container({ environment: names.map((name) => ({ name, value: '[object Object]' })) });
  const image = { image: 'app:' };
  scratch.save('plan/main.tf', SOURCE);
  const plan = scratch.save('plan/plan.json', {
    format_version: '1.2',
    terraform_version: '1.9.0',
    resource_changes: [
      change('aws_ecs_task_definition', 'same', task('same', unresolved('A', 'B')), task('same', unresolved('A'))),
      change(
        'aws_ecs_task_definition',
        'worse',
        task('worse', unresolved('A')),
        task('worse', { ...unresolved('A', 'B'), ...image }),
      ),
      change('aws_pipes_pipe', 'jobs', null, zeroPipe('(job a)')),
    ],
  });
  const read = await readPaths([plan]);
  const report = reportOnChange(read, { onlyNew: true }, makeConfig(settings, rules), 0);
  return read.source.locate(report).findings;
}

test.each([['their own', RULES], ...WORDINGS])(
  '--only-new and locations are alike when the words are %s',
  async (_, rules) => {
    const findings = await checkPlan(rules);
    const lines = findings.map(({ rule, subject, preexisting, location }) =>
      [rule, subject.name, preexisting ? 'old' : 'new', `line ${location.line}`].join(', '),
    );
    expect(lines.sort()).toEqual([
      'definition-invalid-image, worse, new, line 5',
      'definition-unresolved-value, same, old, line 1',
      'definition-unresolved-value, worse, new, line 4',
      'override-zero-memory, (job a), new, line 11',
    ]);
  },
);

test('a launcher may have any name, and is muted by it', async () => {
  const findings = await checkPlan(RULES, { mute: [{ resource: '(job a)' }] });
  expect(findings.filter(({ muted }) => muted).map(({ subject }) => subject)).toEqual([
    { type: 'launcher', kind: 'pipe', name: '(job a)' },
  ]);
});

test('a target named like "(job a)" keeps its name in a group', () => {
  const onTarget = (targetId) => {
    const about = aboutLauncher({ kind: 'rule', name: 'purge', resource: 'Purge', targetId, enabled: true });
    const draft = { title: `Rule purge (target ${targetId}) was deleted`, signature: [], evidence: [], fix: 'undo it' };
    return observe({ id: 'launcher-changed', severity: 'warning' }, about, draft).finding;
  };
  expect(entriesOf([onTarget('(job a)'), onTarget('(job b)')])).toMatchObject([
    { title: 'Rules purge (target (job a)) and purge (target (job b)) were deleted' },
  ]);
});
