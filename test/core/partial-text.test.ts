import fc from 'fast-check';
import { fillGaps, joinTexts, mayBeEqual, unknownFrom } from '../../core/util/unknown';

const [X, Y] = [unknownFrom('x'), unknownFrom('y')];

test('texts that can turn out equal are never said to differ', () => {
  const text = fc.array(fc.constantFrom('a', 'b', X, Y), { maxLength: 4 }).map(joinTexts);
  const value = fc.constantFrom('', 'a', 'b', 'ab');
  const law = fc.property(text, text, value, value, (first, second, x, y) => {
    const filled = (one) => fillGaps(one, (unknown) => (unknown === X ? x : y));
    return filled(first) !== filled(second) || mayBeEqual(first, second);
  });
  fc.assert(law, { seed: 1, numRuns: 5000 });
});

test.each([
  [
    [X, ':1'],
    [X, ':2'],
  ],
  [
    ['a', X],
    ['b', Y],
  ],
  [[X, '-app-', Y], ['worker']],
  [[X], [X, '-app']],
])('%# can never be equal', (first, second) => {
  expect(mayBeEqual(joinTexts(first), joinTexts(second))).toBe(false);
});
