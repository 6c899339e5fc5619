// How fast two definitions are compared by meaning, against a JSON copy and a deep equality test.
import { createRequire } from 'node:module';
import { isDeepStrictEqual } from 'node:util';
import type * as Core from '../core';
import { asObjects, type JsonObject } from '../core/util/json';
import { typicalDefinition } from './accounts';
import { held, printTable, race } from './report';

const BATCH = 300;

/** A new image, with each container's variables in another order. */
function pair(variables: number): [JsonObject, JsonObject] {
  const after = typicalDefinition('v2', variables);
  for (const container of asObjects(after.containerDefinitions)) {
    container.environment = asObjects(container.environment).reverse();
  }
  return JSON.parse(JSON.stringify([typicalDefinition('v1', variables), after])) as [JsonObject, JsonObject];
}

const batch =
  (compare: (a: JsonObject, b: JsonObject) => unknown, [a, b]: [JsonObject, JsonObject]) =>
  (): void => {
    for (let index = 0; index < BATCH; index++) compare(a, b);
  };

export async function comparisons(): Promise<void> {
  const { diffDefinitions } = createRequire(__filename)('../dist/core') as typeof Core;
  const [typical, large] = [pair(20), pair(200)];
  const copyAndCompare = (a: JsonObject): boolean => isDeepStrictEqual(a, JSON.parse(JSON.stringify(a)));
  const [ours = 0, oursLarge = 0, plain = 0, plainLarge = 0] = await race(
    21,
    batch(diffDefinitions, typical),
    batch(diffDefinitions, large),
    batch(copyAndCompare, typical),
    batch(copyAndCompare, large),
  );
  const rate = (time: number): number => Math.round((BATCH * 10) / time) * 100;
  printTable(
    'Comparisons',
    ['Way', 'A second, 20 variables', 'Time with 200 variables'],
    [
      [
        'by meaning',
        held(rate(ours).toLocaleString('en'), rate(ours) >= 5_000),
        held(`${(oursLarge / ours).toFixed(1)} times`, oursLarge / ours <= 12),
      ],
      ['baseline: a JSON copy and a deep equality test', rate(plain), `${(plainLarge / plain).toFixed(1)} times`],
    ],
  );
}
