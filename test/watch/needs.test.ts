// A rule that says what it needs read gets it in the watch and in scan, with no other code.
import { isGone } from '../../aws/client/errors';
import { scanOnce } from '../../commands/scan';
import { eachDefinitionWith } from '../../core/engine/checks';
import { RULES } from '../../core/rules';
import { makeConfig } from '../../core/settings/config';
import { HOUR } from '../../core/util/time';

import { AwsError } from '../stand-in/api';
import { memoryClient } from '../stand-in/memory';
import { definition } from '../support/builders';
import { failed, Timeline } from '../support/timeline';

const THINGS = {
  noun: 'things',
  actions: ['ecs:DescribeTasks'],
  interval: HOUR,
  read: async (reader, { family }) => {
    const answer = await reader.read('ecs:DescribeTasks', { cluster: 'main', tasks: [family] });
    return answer.isGone === true;
  },
};
const goneRule = {
  id: 'thing-gone',
  kind: 'condition',
  severity: 'critical',
  needs: [THINGS],
  check: eachDefinitionWith(THINGS, (isGone) =>
    isGone ? [{ title: 'It is gone', evidence: [], fix: 'restore it', signature: [] }] : [],
  ),
};

let watch, isGone;

beforeEach(async () => {
  isGone = false;
  watch = new Timeline();
  watch.rules = [...RULES, goneRule];
  watch.tamper = (action, answer) => (action === 'ecs:DescribeTasks' ? { isGone } : answer);
  watch.scope.register('web', definition());
  await watch.tick();
});

test('the watch reads it again at its interval, although the family has not changed', async () => {
  isGone = true;
  expect(await watch.sentRules(5)).toEqual([]);
  expect(watch.count('ecs:DescribeTasks')).toBe(0);
  expect(await watch.sentRules(60)).toEqual(['thing-gone']);
  isGone = false;
  expect(await watch.sentRules(61)).toEqual(['thing-gone resolved']);
});

test('a read that is denied resolves nothing, and is one warning for as long as it lasts', async () => {
  isGone = true;
  await watch.tick(61);
  watch.fault = (action) => action === 'ecs:DescribeTasks' && new AwsError('AccessDeniedException');
  expect(await watch.sentRules(61)).toEqual(['scan-incomplete']);
  expect(await watch.sentOver(20)).toEqual([]);
  expect((await watch.status()).complete).toBe(true);
});

test('a read that fails is tried again by the next scan', async () => {
  isGone = true;
  watch.fault = (action) => action === 'ecs:DescribeTasks' && failed(action);
  await watch.tick(61);
  watch.fault = () => false;
  expect(await watch.sentRules()).toEqual(['thing-gone']);
});

test('with the rule off, it is not read', async () => {
  watch.settings = { rules: { 'thing-gone': 'off' } };
  await watch.tick(61);
  expect(watch.count('ecs:DescribeTasks')).toBe(0);
});

test('scan reads it too', async () => {
  const aws = memoryClient(watch.scope, watch.clock, async (action, work) =>
    action === 'ecs:DescribeTasks' ? { isGone: true } : work(),
  );
  const { findings } = await scanOnce(aws, makeConfig({}, [goneRule]), 1);
  expect(findings).toMatchObject([{ rule: 'thing-gone', family: 'web' }]);
});
