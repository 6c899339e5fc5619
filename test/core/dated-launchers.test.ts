import { datedLauncherEntries } from '../../core/journal/launcher-entries';
import { MINUTE } from '../../core/util/time';
import { HOME } from '../stand-in/scope';

const WINDOW = { since: 10 * MINUTE, until: 60 * MINUTE };
const INSIDE = 30 * MINUTE;
const SERVICE = { kind: 'service', name: 'shop', resource: 'arn', reference: { family: 'web', revision: 4 } };
const ABANDONED = { family: 'web', revision: 5 };

test.each([
  ['nothing, when AWS gives no time', {}, []],
  ['nothing from outside the window', { createdAt: 0, deployedAt: 61 * MINUTE }, []],
  ['a creation once', { createdAt: INSIDE, modifiedAt: INSIDE + 40, deployedAt: INSIDE }, ['was created']],
  ['a modification', { createdAt: 0, modifiedAt: INSIDE }, ['was modified; AWS does not say how']],
  ['a deployment', { createdAt: 0, deployedAt: INSIDE }, ['started a deployment of web:4']],
  [
    'a rollback once',
    { deployedAt: INSIDE, rollback: { at: INSIDE, from: ABANDONED } },
    ['was rolled back from web:5'],
  ],
])("a launcher's own dates give %s", (_, dates, told) => {
  const entries = datedLauncherEntries({ ...SERVICE, ...dates }, HOME, WINDOW);
  expect(entries.map(({ title }) => title)).toEqual(told.map((words) => `Service shop ${words}`));
});
