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

test('no finding is given up while a comparison is left, and no more is cut than must be', () => {
  const cut = withinLimit(report, 80_000);
  expect(cut.findings).toEqual(report.findings);
  expect(JSON.stringify(cut).length).toBeLessThanOrEqual(80_000);
  const oneMore = { ...cut, comparisons: report.comparisons.slice(0, cut.comparisons.length + 1) };
  expect(JSON.stringify(oneMore).length).toBeGreaterThan(80_000);
});
