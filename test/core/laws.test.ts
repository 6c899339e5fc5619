import fc from 'fast-check';
import { canonicalize, diffDefinitions } from '../../core';
import { TASK_DEFINITION } from '../../core/definition/schema/fields';
import { equal, isObject } from '../../core/util/json';
import { SECRET } from '../support/builders';

fc.configureGlobal({ seed: 20261225, numRuns: 300 });

const name = fc.stringMatching(/^[a-z]{1,4}$/);
const secret = name.map((word) => `${SECRET}-${word}`);
const keyed = (key, fields, minLength = 0) =>
  fc.uniqueArray(fc.record(fields), { selector: (entry) => entry[key], minLength, maxLength: 3 });
const secretMap = fc.dictionary(name, secret, { maxKeys: 3, noNullPrototype: true });
const commandLine = fc.array(secret, { minLength: 1, maxLength: 3 });

const definitions = fc.record({
  networkMode: fc.constantFrom('awsvpc', 'host', 'bridge'),
  cpu: fc.constantFrom('256', '1024'),
  volumes: keyed('name', { name, dockerVolumeConfiguration: fc.record({ driverOpts: secretMap, labels: secretMap }) }),
  proxyConfiguration: fc.record({ containerName: name, properties: keyed('name', { name, value: secret }) }),
  containerDefinitions: keyed(
    'name',
    {
      name,
      image: name,
      memory: fc.integer({ min: 6, max: 9000 }),
      command: commandLine,
      entryPoint: commandLine,
      environment: keyed('name', { name, value: secret }),
      secrets: keyed('name', { name, valueFrom: name }),
      ulimits: keyed('name', { name, softLimit: fc.nat(99), hardLimit: fc.nat(99) }),
      portMappings: keyed('containerPort', { containerPort: fc.integer({ min: 1, max: 9000 }) }),
      healthCheck: fc.record({ command: commandLine }),
      dockerLabels: secretMap,
      logConfiguration: fc.record({ logDriver: name, options: secretMap }),
      firelensConfiguration: fc.record({ type: name, options: secretMap }),
      fieldOfNextYear: fc.record({ token: secret }),
    },
    1,
  ),
});

function shuffle(items, randomNumbers) {
  const ranked = items.map((item) => ({ item, rank: randomNumbers.next().value }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}

/** Shuffles every object and list, except lists of text, which are command lines. */
function shuffled(value, randomNumbers) {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) {
    if (typeof value[0] === 'string') return value;
    const items = value.map((item) => shuffled(item, randomNumbers));
    return shuffle(items, randomNumbers);
  }
  const entries = Object.entries(value).map(([key, inner]) => [key, shuffled(inner, randomNumbers)]);
  return Object.fromEntries(shuffle(entries, randomNumbers));
}

const withDefaults = (task) => ({
  ...task,
  placementConstraints: [],
  pidMode: null,
  containerDefinitions: task.containerDefinitions.map((container) => ({
    ...container,
    cpu: 0,
    essential: true,
    privileged: false,
    user: '0',
    mountPoints: [],
    healthCheck: { ...container.healthCheck, interval: 30, timeout: 5, retries: 3 },
    portMappings: container.portMappings.map((port) => ({
      ...port,
      protocol: 'tcp',
      hostPort: task.networkMode === 'bridge' ? 0 : port.containerPort,
    })),
  })),
});

function leafPaths(value, path = []) {
  if (typeof value !== 'object' || value === null) return [path];
  return Object.entries(value).flatMap(([key, inner]) => leafPaths(inner, [...path, key]));
}

function mutated(task, choice, change) {
  const copy = JSON.parse(JSON.stringify(task));
  const paths = leafPaths(copy);
  const path = paths[choice % paths.length];
  const holder = path.slice(0, -1).reduce((inner, key) => inner[key], copy);
  holder[path.at(-1)] = change(holder[path.at(-1)]);
  return copy;
}

const differentValue = (leaf) => (typeof leaf === 'number' ? leaf + 10_000 : `${leaf}X`);
const noisy = (task, order) => shuffled(withDefaults(task), order);
const orders = fc.infiniteStream(fc.noBias(fc.nat()));

test('a shuffle or a written-out default is never a change', () => {
  fc.assert(
    fc.property(definitions, orders, (task, order) => {
      const other = noisy(task, order);
      expect(diffDefinitions(task, other).changes).toEqual([]);
      expect(canonicalize(other)).toEqual(canonicalize(task));
    }),
  );
});

test('a mutated value is always a change, however much noise lies over it', () => {
  fc.assert(
    fc.property(definitions, fc.noBias(fc.nat()), orders, (task, choice, order) => {
      expect(diffDefinitions(noisy(task, order), mutated(task, choice, differentValue)).verdict).toBe('changed');
    }),
  );
});

test('no hidden value reaches a diff', () => {
  fc.assert(
    fc.property(definitions, definitions, fc.noBias(fc.nat()), (task, other, choice) => {
      const variants = [
        other,
        {},
        mutated(task, choice, differentValue),
        mutated(task, choice, (leaf) => [{ leaf }]),
        mutated(task, choice, () => null),
      ];
      const diffs = variants.flatMap((variant) => [
        diffDefinitions(task, variant),
        diffDefinitions(variant, task, { ignore: ['*'] }),
      ]);
      expect(JSON.stringify(diffs)).not.toContain(SECRET);
    }),
  );
});

/** Any value that a row of the field table could be given, defaults and wrong types included. */
function anyValueOf(field) {
  const likelyDefault = typeof field.default === 'object' ? 30 : (field.default ?? 'b');
  const anyLeaf = fc.constantFrom(
    null,
    [],
    {},
    '',
    0,
    1,
    '1',
    true,
    false,
    'a',
    'udp',
    'host',
    '/',
    '/a',
    likelyDefault,
  );
  if (field.type === 'list') {
    return fc.oneof(anyLeaf, { weight: 6, arbitrary: fc.array(anyValueOf(field.item), { maxLength: 3 }) });
  }
  if (field.type !== 'object') return anyLeaf;
  const entry = fc.oneof(
    fc.tuple(fc.constant('other'), anyLeaf),
    ...[...field.fields].map(([key, inner]) => fc.tuple(fc.constant(key), anyValueOf(inner))),
  );
  return fc.oneof(anyLeaf, { weight: 6, arbitrary: fc.array(entry, { maxLength: 6 }).map(Object.fromEntries) });
}

const anyDefinition = anyValueOf(TASK_DEFINITION).filter((value) => isObject(value) && leafPaths(value).length > 0);

test('the canonical form is idempotent', () => {
  fc.assert(
    fc.property(fc.oneof(definitions, anyDefinition), (task) => {
      expect(canonicalize(canonicalize(task))).toEqual(canonicalize(task));
    }),
    { numRuns: 3000 },
  );
});

test('the diff finds two definitions equivalent exactly when their canonical forms are equal', () => {
  fc.assert(
    fc.property(
      anyDefinition,
      fc.noBias(fc.nat()),
      fc.constantFrom(null, 0, '', false, 'z', [], {}),
      (task, choice, leaf) => {
        const other = mutated(task, choice, () => leaf);
        expect(diffDefinitions(task, other).verdict).toBe(
          equal(canonicalize(task), canonicalize(other)) ? 'equivalent' : 'changed',
        );
      },
    ),
    { numRuns: 3000 },
  );
});
