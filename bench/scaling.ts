// Inputs whose parts could each be held against all the others. Four times the input may take at most six times as long.
import { reportOnFiles } from '../commands/check/files';
import { makeConfig } from '../core/settings/config';
import type { Json, JsonObject } from '../core/util/json';
import { readPaths } from '../iac/paths';
import { times } from '../test/support/builders';
import { Scratch } from '../test/support/run';
import { held, printTable } from './report';

const MAX_RATIO = 6;
const RUNS = 3;
const ARN = 'arn:aws:ecs:us-east-1:111122223333';

function revision(number: number, container: JsonObject): JsonObject {
  const containerDefinitions = [{ name: 'app', image: `web:${number}`, memory: 512, ...container }];
  const taskDefinitionArn = `${ARN}:task-definition/web:${number}`;
  return { taskDefinitionArn, family: 'web', revision: number, volumes: [{ name: 'data' }], containerDefinitions };
}

function lookups(count: number): Json[] {
  const row = (stage: string): JsonObject =>
    Object.fromEntries(times(count, (index) => [`key${index}`, `${stage}${index}`]));
  const Environment = times(count, (index) => ({
    Name: `VARIABLE_${index}`,
    Value: { 'Fn::FindInMap': ['Config', { Ref: 'Stage' }, `key${index}`] },
  }));
  const Properties = { ContainerDefinitions: [{ Name: 'app', Image: 'web:1', Memory: 512, Environment }] };
  const Resources = { Task: { Type: 'AWS::ECS::TaskDefinition', Properties } };
  return [{ Mappings: { Config: { dev: row('dev'), prod: row('prod') } }, Resources }];
}

function mounts(count: number): Json[] {
  const mountPoints = times(count, (index) => ({ sourceVolume: 'data', containerPath: `/data/${index}` }));
  return [revision(1, { mountPoints }), revision(2, { mountPoints: mountPoints.toReversed() })];
}

/** Each service runs a revision of its own. */
function family(count: number): Json[] {
  const services = times(count, (index) => ({
    serviceArn: `${ARN}:service/main/web-${index}`,
    serviceName: `web-${index}`,
    taskDefinition: `${ARN}:task-definition/web:${index + 1}`,
  }));
  return [times(count, (index) => revision(index + 1, {})), { services }];
}

const INPUTS = [
  { name: '`Fn::FindInMap` lookups in one mapping', count: 1_000, documentsOf: lookups },
  { name: 'mount points, in two revisions', count: 2_000, documentsOf: mounts },
  { name: 'revisions of one family, each with a service', count: 250, documentsOf: family },
];

/** Processor time, in milliseconds, which other work on the machine alters less than the clock's. */
async function timeToCheck(files: string[]): Promise<number> {
  const start = process.cpuUsage();
  const { complete } = reportOnFiles(await readPaths(files), makeConfig({}), 0);
  if (!complete) throw new Error('The files were not read in full.');
  return process.cpuUsage(start).user / 1000;
}

export async function scaling(): Promise<void> {
  const scratch = new Scratch();
  const rows = [];
  for (const { name, count, documentsOf } of INPUTS) {
    const save = (size: number): string[] =>
      documentsOf(size).map((document, index) => scratch.save(`${size}-${index}.json`, document));
    const [smallFiles, largeFiles] = [save(count), save(4 * count)];
    let [small, large] = [Infinity, Infinity];
    // They take turns, so that both gain alike as the code is compiled.
    for (let run = 0; run < RUNS; run++) {
      small = Math.min(small, await timeToCheck(smallFiles));
      large = Math.min(large, await timeToCheck(largeFiles));
    }
    const ratio = held(`${(large / small).toFixed(1)} times`, large / small <= MAX_RATIO);
    rows.push([name, count, `${small.toFixed(0)} ms`, `${large.toFixed(0)} ms`, ratio]);
  }
  scratch.remove();
  printTable('Scaling', ['Input', 'Count', 'Check', 'With four times as many', 'Against the smaller'], rows);
}
