import fc from 'fast-check';
import { largestFit } from '../../core/util/collections';

test('finds the largest count that fits, in few tries, none of them far beyond it', () => {
  const size = fc.oneof(fc.nat(10), fc.nat(1_000_000));
  fc.assert(
    fc.property(size, size, (max, room) => {
      const tried = [];
      const count = largestFit(max, (candidate) => {
        tried.push(candidate);
        return candidate <= room;
      });
      expect(count).toBe(Math.min(max, room));
      expect(Math.max(0, ...tried)).toBeLessThanOrEqual(Math.min(max, 2 * count + 1));
      expect(tried.length).toBeLessThanOrEqual(2 * Math.log2(count + 1) + 3);
    }),
    { seed: 7, numRuns: 500 },
  );
});

test('gives 0 when nothing fits', () => {
  expect(largestFit(10, () => false)).toBe(0);
});
