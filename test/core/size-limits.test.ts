// Whatever an override or a definition holds, what is stored of it stays small.
import { factsOf } from '../../core/definition/analysis/facts';
import { evaluate } from '../../core/engine/evaluate';
import { readPipe } from '../../core/kinds/pipe/launcher';
import { toRevision } from '../../core/revision/revision';
import { makeConfig } from '../../core/settings/config';
import { byteSize } from '../../core/util/json';
import { withinSizeLimit } from '../../lambda/watch/lifecycle/lifecycle';
import { found } from '../support/findings';

const config = makeConfig({});
const NAMES = ['x'.repeat(250), 'x'.repeat(9000), '語'.repeat(250), '\u0001'.repeat(250), '\u0001'.repeat(9000)];

const containers = (stem, count, sizes) =>
  Array.from({ length: count }, (_, index) => ({
    name: `${stem}${index}`,
    environment: [{ name: stem, value: '[object Object]' }],
    ...sizes,
  }));
const body = (stem, count) => ({
  family: 'worker',
  containerDefinitions: containers(stem, count, { cpu: 1, memory: 9, memoryReservation: 8 }),
});

test.each(NAMES.map((stem) => [stem]))('absurd names and counts, case %#', (stem) => {
  const huge = body(stem, 300);
  const drafts = found({ definition: toRevision(huge) });
  expect(drafts).toHaveLength(1);
  expect(byteSize([factsOf(huge), drafts])).toBeLessThan(20_000);

  const containerOverrides = containers(stem, 300, { cpu: 0, memory: 0, memoryReservation: 0 });
  const ecsTaskParameters = { taskDefinitionArn: 'worker', overrides: { containerOverrides } };
  const launcher = readPipe({ targetParameters: { ecsTaskParameters } }, { name: 'jobs', resource: 'jobs' });
  const target = {
    state: 'found',
    family: 'worker',
    name: 'worker:1',
    facts: factsOf(body(stem, 3)),
    active: false,
  } as const;
  const findings = withinSizeLimit(evaluate({ launches: [{ launcher, target }] }, config).conditions).map(
    ({ finding }) => finding,
  );
  expect(byteSize(findings)).toBeLessThan(100_000);
  expect(new Set(findings.map(({ key }) => key)).size).toBe(findings.length);
  expect(findings.map(({ rule }) => rule)).toEqual(
    expect.arrayContaining([
      'override-zero-memory',
      'override-zero-cpu',
      'override-unknown-container',
      'definition-unresolved-value',
      'target-inactive-revision',
    ]),
  );

  const wasCut = findings.some(({ evidence }) => evidence.at(-1)?.endsWith('did not fit.'));
  const warnings = findings.filter(({ rule }) => rule === 'override-zero-cpu');
  expect(warnings).toHaveLength(wasCut ? 1 : 3);
});
