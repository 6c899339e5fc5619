// No hidden value reaches any output, from the places where a secret is not expected.
import fc from 'fast-check';
import { diffDefinitions } from '../../core';
import { factsOf } from '../../core/definition/analysis/facts';
import { readPipe } from '../../core/kinds/pipe/launcher';
import { readService } from '../../core/kinds/service/launcher';
import { toRevision, traceOf } from '../../core/revision/revision';
import { compareRevisions } from '../../core/revision/step';
import { makeConfig } from '../../core/settings/config';
import { changeLines } from '../../core/wording/changes';
import { definition, pipe, SECRET } from '../support/builders';

fc.configureGlobal({ seed: 20261225, numRuns: 300 });

const identity = { name: 'jobs', resource: 'jobs' };
const DIGEST = `@sha256:${'ab'.repeat(32)}`;
const revealAll = makeConfig({ reveal: ['*'] });
const step = (before, after) => compareRevisions(toRevision(before), toRevision(after), [], revealAll);

describe('credentials in an image, and names that hold "="', () => {
  const name = fc.constantFrom(`A=${SECRET}`, `B=${SECRET}`, `${SECRET}==`, 'PLAIN');
  const value = fc.constantFrom('x', 'y', '', '[object Object]', null, 7);
  const named = (field) => fc.array(fc.record({ name, [field]: value }), { maxLength: 3 });
  const map = fc.dictionary(name, value, { maxKeys: 3, noNullPrototype: true });
  const image = fc
    .tuple(
      fc.constantFrom('', 'https://'),
      fc.constantFrom('', '@x', '/x', ':x', DIGEST),
      fc.constantFrom(':1', DIGEST),
    )
    .map(([scheme, rest, version]) => `${scheme}ci:${SECRET}${rest}@registry.example:5000/app${version}`);
  const container = fc.record(
    {
      name: fc.constantFrom('app', 'app', 'app', 'other'),
      image: fc.oneof(image, fc.array(image, { maxLength: 1 })),
      environment: fc.oneof(named('value'), named('value'), map),
      secrets: named('valueFrom'),
      dockerLabels: map,
      logConfiguration: fc.record({ options: map, secretOptions: named('valueFrom') }),
    },
    { requiredKeys: ['name'] },
  );
  const definitions = fc.record({
    containerDefinitions: fc.array(container, { maxLength: 2 }),
    proxyConfiguration: fc.record({ properties: named('value') }),
  });

  test('reach no diff, gain or stored fact, even when everything is revealed', () => {
    fc.assert(
      fc.property(definitions, definitions, (before, after) => {
        const { comparison, gains } = step(before, after);
        const setAside = diffDefinitions(before, after, { ignore: ['*'] });
        expect(JSON.stringify([comparison, gains, setAside, factsOf(after)])).not.toContain(SECRET);
      }),
      { numRuns: 1500 },
    );
  });

  test('reach no launcher', () => {
    fc.assert(
      fc.property(name, named('value'), (Name, Environment) => {
        const StateReason = `Bad override ${JSON.stringify({ Name, Environment })}`;
        const failed = pipe('worker', { Name, Environment }, { CurrentState: 'UPDATE_FAILED', StateReason });
        expect(JSON.stringify(readPipe(failed, identity))).not.toContain(SECRET);
      }),
    );
  });

  test('a new password alone is a change, and no plain deploy', () => {
    const [before, after] = ['old', 'new'].map((password) => definition({ image: `ci:${password}@example.com/app:1` }));
    const { comparison } = step(before, after);
    expect(comparison.kind).toBe('change');
    expect(comparison.changes[0].after).toBe('(hidden)@example.com/app:1');
    expect(changeLines(comparison.changes)[0]).toContain('its credentials changed');
    expect(traceOf(toRevision(before)).images).toEqual(traceOf(toRevision(after)).images);
  });

  test.each([`app${DIGEST}`, `example.com:5000/app:2${DIGEST}`])('%s is shown whole', (image) => {
    const { comparison } = step(definition({ image: image.replace(DIGEST, '') }), definition({ image }));
    expect(comparison).toMatchObject({ kind: 'deploy', changes: [{ after: image }] });
  });
});

describe("a failure's reason", () => {
  const PLACES = {
    variable: (value) => pipe('worker', { Environment: [{ name: 'KEY', value }] }),
    command: (value) => pipe('worker', { Command: ['run', `--key=${value}`] }),
    template(value) {
      const { TargetParameters } = pipe('worker');
      const InputTemplate = `{"job": <$.body>, "key": ${JSON.stringify(value)}}`;
      return { TargetParameters: { ...(TargetParameters as object), InputTemplate } };
    },
    enrichment: (value) => pipe('worker', {}, { EnrichmentParameters: { InputTemplate: `key ${value} for <$.id>` } }),
  };
  const reasonOf = (described, StateReason) =>
    readPipe({ ...described, CurrentState: 'UPDATE_FAILED', StateReason }, identity).failure.reason;

  const json = (text) => JSON.stringify(text).slice(1, -1);
  const ESCAPES = [
    String,
    json,
    (text) => json(json(text)),
    (text) => json(text).replace(/[^ -~]|[<&=]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`),
    encodeURIComponent,
    (text) => encodeURIComponent(json(text)),
    (text) => new URLSearchParams({ k: text }).toString().slice(2),
  ];
  // No letter of a piece is in the reason's own words, or in an escape.
  const piece = fc.stringMatching(/^[G-Z]{4,7}$/);
  const mark = fc.constantFrom('"', '\\', '/', ' ', '\n', '&', '=', '+', '%', 'é', '-');
  const secret = fc.array(fc.tuple(piece, mark), { minLength: 1, maxLength: 5 }).map((parts) => parts.flat().join(''));
  const quote = fc.constantFrom(
    (text) => `bad value '${text}' given`,
    (text, cut) => `bad value ${text.slice(0, cut)}`,
    (text, cut) => `bad value "${text.slice(0, cut)}..." given`,
    (text, cut) => `bad value ...${text.slice(cut)} given`,
  );

  test('holds no four letters of a value, however it is escaped or cut off', () => {
    const places = fc.constantFrom(...Object.values(PLACES));
    fc.assert(
      fc.property(secret, places, fc.constantFrom(...ESCAPES), quote, fc.nat(40), (value, place, escape, say, cut) => {
        const reason = reasonOf(place(value), say(escape(value), cut));
        expect(reason).not.toMatch(/[G-Z]{4}/);
        expect(reason).toMatch(/^bad value/);
      }),
      { numRuns: 3000 },
    );
  });

  test.each([
    'The container could not start because the task role lacks permission.',
    'User arn:aws:sts::111122223333:assumed-role/dev/ann@example.com is not authorized to perform ecs:RunTask',
    `Cannot pull app:1${DIGEST} to C:\\temp`,
  ])('stays readable: %s', (reason) => {
    for (const value of ['container-tasks', 'arn:aws:sqs:eu-west-1:444455556666:permissions']) {
      for (const place of Object.values(PLACES)) expect(reasonOf(place(value), reason)).toBe(reason);
    }
  });

  test("of a service hides an image's credentials", () => {
    const rolloutStateReason = `Cannot pull "ci:${SECRET}@example.com/app${DIGEST}"`;
    const deployments = [{ status: 'PRIMARY', rolloutState: 'FAILED', rolloutStateReason }];
    expect(readService({ deployments }, identity).failure.reason).toBe(
      `Cannot pull "(hidden)@example.com/app${DIGEST}"`,
    );
  });
});

test('a note on a hidden value shares its brackets', () => {
  const change = {
    path: 'containerDefinitions[app].environment[KEY]',
    kind: 'removed',
    hidden: true,
    note: 'now undone',
  };
  expect(changeLines([change])).toEqual(['app  env KEY  removed (value hidden; now undone)']);
});
