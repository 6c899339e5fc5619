import fc from 'fast-check';
import { globs } from '../../core/util/glob';

test.each([
  ['web-*', ['web-', 'web-a/b.c'], ['web', 'my-web-1']],
  ['*', ['.hidden', 'a/b', '..'], []],
  ['web-?', ['web-1', 'web-.', 'web-/'], ['web-', 'web-10']],
  ['./start*', ['./start.sh'], ['start.sh']],
  ['{web,api}-*', ['web-1', 'api-1'], ['worker-1']],
  ['v{1.2,1.3}', ['v1.2', 'v1.3'], ['v1x2', 'v1']],
  ['containerDefinitions[*].image', ['containerDefinitions[app].image'], ['containerDefinitions[app]ximage']],
  ['!(a|b)+', ['!(a|b)+'], ['a', 'c']],
  ['web-{1..10}', ['web-1', 'web-5', 'web-10'], ['web-0', 'web-11', 'web-05', 'web-']],
  ['web-{10..8}', ['web-8', 'web-9', 'web-10'], ['web-7', 'web-1']],
  ['web-{01..12}', ['web-01', 'web-09', 'web-12'], ['web-1', 'web-00', 'web-13']],
  ['web-{001..10}', ['web-001', 'web-010'], ['web-01', 'web-10']],
  ['ci-{1..999999999999999}', ['ci-1', 'ci-111122223333'], ['ci-0', 'ci-1000000000000000']],
  ['shard-{a..c}', ['shard-a', 'shard-b'], ['shard-d', 'shard-B']],
  ['{web-{1..20},api}-{8..11}', ['web-15-9', 'api-11'], ['web-21-9', 'api-1']],
])('%s matches %j and not %j', (pattern, matching, others) => {
  expect([...matching, ...others].filter(globs([pattern]))).toEqual(matching);
});

test.each(['{v1..v3}', '{1..}', '{1..9..2}', '{1..a}', '{1..9999999999999999}', 'a..b'])(
  '%s is no range, so it is plain text',
  (pattern) => {
    expect([pattern, '1', '3', 'v2', 'a'].filter(globs([pattern]))).toEqual([pattern]);
  },
);

test('a range matches exactly the numbers between its ends', () => {
  const number = fc.oneof(fc.nat(120), fc.nat(12_000), fc.nat());
  fc.assert(
    fc.property(number, number, number, fc.constantFrom(0, 11), (from, to, other, width) => {
      const written = (value) => String(value).padStart(width, '0');
      const matches = globs([`web-{${written(from)}..${written(to)}}`]);
      for (const value of [other, from - 1, from, from + 1, to - 1, to, to + 1]) {
        const isBetween = Math.min(from, to) <= value && value <= Math.max(from, to);
        expect(matches(`web-${written(value)}`)).toBe(isBetween);
      }
    }),
    { seed: 20261225, numRuns: 500 },
  );
});
