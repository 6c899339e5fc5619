// The last test type-checks this file, so it must stay free of casts.
import { spawnSync } from 'node:child_process';
import type { DescribeTaskDefinitionCommandOutput, TaskDefinition } from '@aws-sdk/client-ecs';
import { canonicalize, diffDefinitions } from '../../core';

const before: TaskDefinition = {
  family: 'web',
  registeredAt: new Date('2026-03-01T09:00:00Z'),
  containerDefinitions: [{ name: 'app', image: 'example/app:1', memory: 512 }],
};

test("the SDK's TaskDefinition is compared like JSON, its Dates and undefined properties included", () => {
  const after: TaskDefinition = {
    family: 'web',
    registeredAt: new Date('2026-03-02T09:00:00Z'),
    pidMode: undefined,
    containerDefinitions: [{ name: 'app', image: 'example/app:1', memory: 256, healthCheck: { command: undefined } }],
  };
  const diff = diffDefinitions(before, after);
  expect(diff.changes).toEqual([
    { path: 'containerDefinitions[app].memory', kind: 'modified', before: 512, after: 256 },
  ]);
  expect(diff.ignored).toContainEqual(expect.objectContaining({ path: 'registeredAt', cause: 'metadata' }));
});

test('its canonical form holds no Date', () => {
  expect(canonicalize(before)).toEqual({ family: 'web', containerDefinitions: before.containerDefinitions });
});

test('the whole answer of DescribeTaskDefinition is a type error, since it is no definition', () => {
  const answer: DescribeTaskDefinitionCommandOutput = { taskDefinition: before, $metadata: {} };
  // @ts-expect-error The definition is `answer.taskDefinition`.
  expect(canonicalize(answer)).not.toHaveProperty('family');
});

test('this file type-checks', () => {
  const tsc = require.resolve('typescript/bin/tsc');
  const options = '--ignoreConfig --noEmit --strict --skipLibCheck --module node20 --types node,jest'.split(' ');
  const result = spawnSync(process.execPath, [tsc, ...options, __filename], { encoding: 'utf8' });
  expect(result).toMatchObject({ status: 0, stdout: '' });
});
