// The bundled `check` on a plan in two sizes, against parsing that plan alone.
import { spawnSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import type { JsonObject } from '../core/util/json';
import { childEnvironment, ROOT } from '../test/support/environment';
import { Scratch } from '../test/support/run';
import { typicalDefinition } from './accounts';
import type * as Checker from './checker';
import { held, printTable, race } from './report';

/** Each definition is replaced for nothing, and has a new Pipe that is tied to it by `each.key`. */
function plan(count: number): JsonObject {
  const { containerDefinitions, executionRoleArn: role, memory } = typicalDefinition();
  // ECS refuses a log router that no container uses.
  const stored = JSON.stringify(containerDefinitions).replace('"logDriver":"awslogs"', '"logDriver":"awsfirelens"');
  const parameters = (inner: JsonObject): JsonObject => ({ target_parameters: [{ ecs_task_parameters: [inner] }] });
  const resource = (type: string, index: string, change: JsonObject): JsonObject => ({
    address: `${type}.all["${index}"]`,
    mode: 'managed',
    type,
    name: 'all',
    index,
    change,
  });
  const changes = Array.from({ length: count }, (_, index) => `family-${index}`).flatMap((family) => [
    resource('aws_ecs_task_definition', family, {
      actions: ['delete', 'create'],
      before: { family, memory, execution_role_arn: role, container_definitions: stored },
      after: { family, memory, execution_role_arn: role, container_definitions: stored.replace('"user":"0",', '') },
      after_unknown: { arn: true },
    }),
    resource('aws_pipes_pipe', family, {
      actions: ['create'],
      after: parameters({ overrides: [{ container_override: [{ name: 'app' }] }] }),
      after_unknown: parameters({ task_definition_arn: true }),
    }),
  ]);
  const expressions = parameters({ task_definition_arn: { references: ['aws_ecs_task_definition.all', 'each.key'] } });
  return {
    resource_changes: changes,
    configuration: {
      root_module: {
        resources: [{ address: 'aws_pipes_pipe.all', expressions }, { address: 'aws_ecs_task_definition.all' }],
      },
    },
  };
}

/** Bundled, as in the command. The loader that runs this file adds work to every call and every closure. */
async function bundledChecker(scratch: Scratch): Promise<typeof Checker> {
  const outfile = scratch.save('checker.cjs', '');
  buildSync({
    entryPoints: [join(ROOT, 'bench/checker.ts')],
    outfile,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    // A plan with no source beside it does not load them.
    external: ['*.wasm'],
  });
  return (await import(outfile)) as typeof Checker;
}

export async function plans(): Promise<void> {
  const scratch = new Scratch();
  const { countFindings } = await bundledChecker(scratch);
  const reporter = scratch.save('peak.cjs', 'process.on("exit", () => console.error(process.resourceUsage().maxRSS));');
  const peak = (file: string): number =>
    Number(
      spawnSync(process.execPath, ['-r', reporter, join(ROOT, 'dist/bin/drift-watch.js'), 'check', file], {
        env: childEnvironment(),
        stdio: ['ignore', 'ignore', 'pipe'],
      }).stderr,
    ) / 1024;
  const sizes = [200, 2_000].map((count) => ({
    count,
    file: scratch.save(`${count}.json`, JSON.stringify(plan(count))),
  }));
  const checks = sizes.map(({ count, file }) => async (): Promise<void> => {
    if ((await countFindings(file)) !== 2 * count) throw new Error('The plan was not judged in full.');
  });
  const times = await race(
    15,
    ...checks,
    ...sizes.map(
      ({ file }) =>
        (): unknown =>
          JSON.parse(readFileSync(file, 'utf8')),
    ),
  );
  const rows = sizes.map(({ count, file }, index) => {
    const ratio = (times[index] ?? 0) / (times[0] ?? 0);
    const overParsing = (times[index] ?? 0) / (times[index + 2] ?? 0);
    const size = `${(statSync(file).size / 2 ** 20).toFixed(1)} MB`;
    return [
      count,
      size,
      `${times[index]?.toFixed(0) ?? ''} ms`,
      held(`${ratio.toFixed(1)} times`, ratio <= 12),
      `${peak(file).toFixed(0)} MB`,
      `${times[index + 2]?.toFixed(0) ?? ''} ms`,
      held(`${overParsing.toFixed(1)} times`, index === 0 || overParsing <= 15),
    ];
  });
  scratch.remove();
  printTable(
    'Plans',
    [
      'Definitions',
      'File',
      'Check',
      'Against the smaller',
      'Peak memory',
      'Baseline: parsing alone',
      'Against the baseline',
    ],
    rows,
  );
}
