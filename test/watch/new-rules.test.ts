// A rule of any kind works everywhere once it is listed.
import { reportOnFiles } from '../../commands/check/files';
import { scanOnce } from '../../commands/scan';
import { eachDefinition, eachLauncher, eachStep } from '../../core/engine/checks';
import { RULES } from '../../core/rules';
import { makeConfig } from '../../core/settings/config';
import { readPaths } from '../../iac/paths';
import { memoryClient } from '../stand-in/memory';
import { definition, pipe, SIZES } from '../support/builders';
import { useScratch } from '../support/checking';
import { rulesOf } from '../support/scanning';
import { denied, Timeline } from '../support/timeline';

const scratch = useScratch();
const draft = { title: 'found', signature: [], evidence: [], fix: 'fix it' };
const rule = (id, kind, check) => ({ id, kind, severity: 'warning', ...check });

const runsAsRoot = rule('runs-as-root', 'condition', {
  check: eachDefinition(({ revision }) => (revision.body.containerDefinitions[0].user === 'root' ? [draft] : [])),
});
const anyStep = rule('any-step', 'event', { check: eachStep(() => [draft]) });
const anyLauncher = rule('any-launcher', 'condition', { check: eachLauncher(() => [draft]) });

let watch, scope;
beforeEach(async () => {
  watch = new Timeline();
  ({ scope } = watch);
  scope.register('web', definition({ user: 'root' }));
  await watch.tick();
});

describe('a new definition rule', () => {
  beforeEach(() => (watch.rules = [...RULES, runsAsRoot]));

  test('sees a revision that was cached before it was listed, at the cost of one read', async () => {
    expect(await watch.sentRules()).toEqual(['runs-as-root']);
    expect(watch.count('ecs:DescribeTaskDefinition')).toBe(1);
    await watch.tick();
    expect(watch.count('ecs:DescribeTaskDefinition')).toBe(0);
  });

  test('is not resolved by a denied read, and is by a fix', async () => {
    await watch.tick();
    scope.register('web', definition({ user: 'app' }));
    watch.fault = (action) => action === 'ecs:DescribeTaskDefinition' && denied(action);
    expect(await watch.sentRules()).toEqual(['scan-incomplete']);
    watch.fault = () => false;
    expect(await watch.sentRules()).toEqual(['revision-changed', 'runs-as-root resolved', 'scan-incomplete resolved']);
  });
});

test('two event rules on one revision have different ids', async () => {
  watch.rules = [...RULES, anyStep];
  scope.register('web', definition({ memory: 512 }));
  const ids = Object.fromEntries((await watch.tick()).map((finding) => [finding.rule, finding.id]));
  expect(Object.keys(ids).sort()).toEqual(['any-step', 'revision-changed']);
  expect(ids['any-step']).not.toBe(ids['revision-changed']);
});

test('the watch, scan and check all run a listed rule of each kind', async () => {
  const added = [anyLauncher, anyStep, runsAsRoot];
  const ids = added.map(({ id }) => id);
  const config = makeConfig({}, added);
  scope.register('web', definition({ user: 'root', memory: 512 }));
  scope.putPipe('jobs', pipe('web', SIZES));
  const saved = [scope.describe('web', 1), scope.describe('web', 2), scope.pipes.get('jobs')];
  const paths = saved.map((content, index) => scratch.save(`${index}.json`, content));
  watch.rules = added;

  expect(await watch.sentRules()).toEqual(ids);
  expect(rulesOf((await scanOnce(memoryClient(scope, watch.clock), config, 3)).findings)).toEqual(ids);
  expect(rulesOf(reportOnFiles(await readPaths(paths), config, 0).findings)).toEqual(ids);
});
