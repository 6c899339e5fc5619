// What a Pipe's failure reason may quote.
import { storedState } from '../drift/states';
import { pipe, SIZES } from '../support/builders';
import { check, useScratch } from '../support/checking';

const scratch = useScratch();
const PATTERN = JSON.stringify({ body: { tenant: ['hush-tenant'], pin: [54321] } });

function failedPipe(StateReason) {
  const EnvironmentFiles = [{ type: 's3', value: 'arn:aws:s3:::hush-bucket/a.env' }];
  const SourceParameters = { FilterCriteria: { Filters: [{ Pattern: PATTERN }] } };
  const state = { Name: 'jobs', CurrentState: 'UPDATE_FAILED', StateReason, SourceParameters };
  const failed = pipe('web', { ...SIZES, EnvironmentFiles }, state);
  failed.TargetParameters.EcsTaskParameters.PlacementConstraints = [{ expression: 'attribute:team == hush-team' }];
  return failed;
}

async function reasonIn(document) {
  const { findings } = await check([scratch.save('pipe.json', document)]);
  return findings.find(({ rule }) => rule === 'launcher-failed-state').evidence.join();
}

test.each([
  ['a whole filter', PATTERN],
  ['an escaped filter', JSON.stringify(PATTERN)],
  ['a filter that is cut off', `${PATTERN.slice(0, 27)}...`],
  ["a filter's values", '{body={tenant=[hush-tenant], pin=[54321]}}'],
  ['a placement constraint', 'attribute:team == hush-team'],
  ['an environment file', 'arn:aws:s3:::hush-bucket/a.env'],
])('%s is hidden, and the words of AWS stay', async (_, quote) => {
  const reason = await reasonIn(failedPipe(`Validation failed for ${quote}`));
  expect(reason).toContain('Validation failed for');
  expect(reason).not.toMatch(/hush|54321/);
});

test('a value that a state marks as sensitive is hidden', async () => {
  const values = { ...failedPipe('Cannot read from hush-queue'), Source: 'hush-queue' };
  const state = storedState([{ type: 'awscc_pipes_pipe', name: 'jobs', values, sensitive: ['Source'] }]);
  expect(await reasonIn(state)).toContain('Cannot read from (hidden)');
});
