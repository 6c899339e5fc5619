import { makeReport } from '../../core/findings/report';
import { withinLimit } from '../../lambda/on-demand/actions';

const padded = (count, rest) => Array.from({ length: count }, () => ({ padding: 'x'.repeat(1000), ...rest }));
const report = makeReport([
  { comparisons: padded(50), findings: [...padded(40, { severity: 'info' }), ...padded(10, { severity: 'critical' })] },
]);

test("a report that fits Lambda's answer is left whole", () => {
  expect(withinLimit(report)).toBe(report);
});

test('one that does not gives up comparisons and then the mildest findings, and says that it is incomplete', () => {
  const cut = withinLimit(report, 20_000);
  expect(JSON.stringify(cut).length).toBeLessThanOrEqual(20_000);
  expect(cut).toMatchObject({ complete: false, comparisons: [], notes: [expect.stringContaining('was cut')] });
  expect(cut.findings.filter(({ severity }) => severity === 'critical')).toHaveLength(10);
});
