// What the AWS CLI, the console and Cloud Control print, and what the CLI takes as input.
import { scopeOfArn } from '../../core/util/arn';
import { TASK_DEFINITION } from '../../core/definition/fields';
import { asObject, asText, isObject, type Json, type JsonObject, tryParse } from '../../core/util/json';
import type { Launcher } from '../../core/launcher/launcher';
import { dig, pick } from '../../core/launcher/loose';
import { type Identity, readPipe, readRuleTarget, readSchedule, readService } from '../../core/launcher/read';
import { toRevision } from '../../core/revision/revision';
import { type Contents, joinRecognised } from '../parse/contents';
import { FileError } from '../parse/file-error';
import { respellObject } from '../parse/respell';

function definitionIn(object: JsonObject, file: string, containersOnly = false): Partial<Contents> {
  const body = respellObject(TASK_DEFINITION, object, 'json');
  const containers = body.containerDefinitions;
  if (!Array.isArray(containers) || !containers.every(isObject)) {
    throw new FileError(
      `${file}, at containerDefinitions`,
      'must be a list of objects; compare it with aws ecs describe-task-definition',
    );
  }
  return { definitions: [{ ...toRevision(body, file), file, containersOnly }] };
}

function identify(object: Json | undefined, file: string): Identity {
  const arn = asText(pick(object, 'arn', 'serviceArn'));
  const name = asText(pick(object, 'name', 'serviceName', 'rule')) ?? arn?.split('/').pop();
  return {
    name: name ?? `in ${file}`,
    resource: arn ?? (name ? `${file}#${name}` : file),
    scope: scopeOfArn(arn),
    file,
  };
}

const launchers = (...found: (Launcher | undefined)[]): Partial<Contents> => ({
  launchers: found.flatMap((launcher) => (launcher ? [{ launcher }] : [])),
});
const has = (object: Json, ...names: string[]): boolean =>
  isObject(object) && names.every((name) => pick(object, name) !== undefined);

function launchersIn(object: JsonObject, file: string): Partial<Contents> | undefined {
  const identity = identify(object, file);
  if (has(object, 'targetParameters') || has(object, 'source', 'target', 'roleArn'))
    return launchers(readPipe(object, identity));
  if (has(object, 'target', 'scheduleExpression')) return launchers(readSchedule(object, identity));
  if (has(object, 'serviceArn') || has(object, 'serviceName', 'taskDefinition'))
    return launchers(readService(object, identity));
  const targets = pick(object, 'targets');
  if (Array.isArray(targets) && targets.every((target) => has(target, 'id', 'arn'))) {
    const rule = isObject(pick(object, 'rule')) ? pick(object, 'rule') : object;
    return launchers(...targets.map((target) => readRuleTarget(target, pick(rule, 'state'), identify(rule, file))));
  }
  return has(object, 'id', 'ecsParameters')
    ? launchers(readRuleTarget(object, undefined, identify({}, file)))
    : undefined;
}

/** Many tools' files have a name and an image, so a lone container needs a key that is ECS's own. */
const isContainer = (item: Json): boolean =>
  has(item, 'name') &&
  ['essential', 'portMappings', 'logConfiguration', 'memoryReservation', 'mountPoints'].some((key) => has(item, key));

const isContainerList = (list: Json[]): boolean =>
  list.every((item) => has(item, 'name') || has(item, 'image')) &&
  list.some((item) => has(item, 'name', 'image') || isContainer(item));

function readList(list: Json[], file: string): Partial<Contents> | undefined {
  if (isContainerList(list)) return definitionIn({ containerDefinitions: list }, file, true);
  return joinRecognised(
    list.map((item) => readAwsOutput(item, file)),
    (position) =>
      new FileError(
        `${file}, at entry ${position} of the list`,
        'neither a task definition nor a launcher, as the others are; remove it',
      ),
  );
}

/** Gives undefined for a document of none of these forms. */
export function readAwsOutput(document: Json | undefined, file: string): Partial<Contents> | undefined {
  if (Array.isArray(document)) return readList(document, file);
  if (!isObject(document)) return undefined;
  if (has(document, 'containerDefinitions')) return definitionIn(document, file);
  if (isContainer(document)) return definitionIn({ containerDefinitions: [document] }, file, true);
  const direct = launchersIn(document, file);
  if (direct) return direct;
  const properties = dig(document, 'resourceDescription', 'properties');
  if (typeof properties === 'string') return readAwsOutput(asObject(tryParse(properties)), file);
  const wrapped = pick(document, 'taskDefinition', 'taskDefinitions', 'service', 'services');
  const items = Array.isArray(wrapped) ? wrapped : [wrapped ?? null];
  // Other tools have lists of services with a name and an image, which are no container definitions.
  return isContainerList(items) ? undefined : readList(items, file);
}
