// The AWS CLI output that is saved in the folder beside this file.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { asObject, asObjects, asText, type JsonObject } from '../core/util/json';
import type { FakeScope } from '../test/stand-in/scope';

const FOLDER = join(__dirname, 'account');

const savedFile = (name: string): JsonObject => JSON.parse(readFileSync(join(FOLDER, name), 'utf8')) as JsonObject;

export function restoreAccount(scope: FakeScope): void {
  for (const answer of readdirSync(FOLDER).map(savedFile)) {
    if (answer.taskDefinition) scope.restore(asObject(answer.taskDefinition));
    if (answer.TargetParameters) scope.pipes.set(asText(answer.Name) ?? '', answer);
    for (const service of asObjects(answer.services)) scope.services.set(asText(service.serviceArn) ?? '', service);
  }
}
