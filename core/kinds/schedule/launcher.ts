// An EventBridge Scheduler schedule, with an ECS target or the universal target for ecs:RunTask.
import {
  declaredAt,
  type Identity,
  isRunTask,
  type LauncherDescriptor,
  launchesTasks,
  listOf,
} from '../../launcher/descriptor';
import type { Launcher } from '../../launcher/launcher';
import { dig, hasAll, knownText, pick, referenceAt } from '../../launcher/loose';
import { parseInput, readOverrides } from '../../launcher/overrides';
import { readSettings } from '../../launcher/settings';
import type { Json } from '../../util/json';
import { parseTime } from '../../util/time';
import { isUnknown } from '../../util/unknown';
import { scheduleEnd } from './end';

const INPUT_PATH = ['target', 'input'];
const PARAMETERS_PATH = ['target', 'ecsParameters'];
const DEFINITION_PATH = [...PARAMETERS_PATH, 'taskDefinitionArn'];

const targetArnOf = (schedule: Json): string => knownText(dig(schedule, 'target', 'arn')) ?? '';

interface TaskRequest {
  readonly parameters: Json | undefined;
  readonly definition: Json | undefined;
  readonly override: Json | undefined;
  readonly cluster: Json | undefined;
}

/** The input of a universal target is the whole RunTask request. That of an ECS target is only the override. */
function taskRequestOf(schedule: Json): TaskRequest {
  const input = parseInput(dig(schedule, ...INPUT_PATH));
  if (isRunTask(targetArnOf(schedule))) {
    return {
      parameters: input,
      definition: pick(input, 'taskDefinition'),
      override: pick(input, 'overrides'),
      cluster: pick(input, 'cluster'),
    };
  }
  return {
    parameters: dig(schedule, ...PARAMETERS_PATH),
    definition: dig(schedule, ...DEFINITION_PATH),
    override: input,
    cluster: dig(schedule, 'target', 'arn') ?? '',
  };
}

export function readSchedule(schedule: Json, identity: Identity): Launcher | undefined {
  const { parameters, definition, override, cluster } = taskRequestOf(schedule);
  if (!launchesTasks(parameters, targetArnOf(schedule))) return undefined;
  const source = {
    definition,
    state: pick(schedule, 'state'),
    task: parameters,
    override,
    trigger: schedule,
    cluster,
    role: dig(schedule, 'target', 'roleArn'),
  };
  return {
    kind: 'schedule',
    ...identity,
    reference: referenceAt(definition, []),
    enabled: pick(schedule, 'state') !== 'DISABLED',
    endsAt: scheduleEnd(schedule),
    overrides: readOverrides(override),
    values: readSettings(source, identity.scope),
    deletion: pick(schedule, 'actionAfterCompletion') === 'DELETE' ? 'when finished' : undefined,
    createdAt: parseTime(pick(schedule, 'creationDate')),
    modifiedAt: parseTime(pick(schedule, 'lastModificationDate')),
  };
}

export const scheduleDescriptor: LauncherDescriptor = {
  kind: 'schedule',
  noun: 'Schedule',
  types: {
    cloudFormation: 'AWS::Scheduler::Schedule',
    terraform: { classic: 'aws_scheduler_schedule', native: 'awscc_scheduler_schedule' },
    pulumi: { classic: 'aws:scheduler/schedule:Schedule', native: 'aws-native:scheduler:Schedule' },
  },

  identify: (schedule) => ({ name: pick(schedule, 'name'), arn: pick(schedule, 'arn') }),

  readResource(schedule, { identity }) {
    const definitionPath = isRunTask(targetArnOf(schedule)) ? INPUT_PATH : DEFINITION_PATH;
    return declaredAt(definitionPath, readSchedule(schedule, identity));
  },

  places(schedule) {
    const own = { state: ['state'], trigger: [''], role: ['target.roleArn'], override: ['target.input'] };
    const { override: input } = own;
    if (isRunTask(targetArnOf(schedule))) return { ...own, definition: input, task: input, cluster: input };
    return {
      ...own,
      definition: [DEFINITION_PATH.join('.')],
      task: [PARAMETERS_PATH.join('.')],
      cluster: ['target.arn'],
    };
  },
  targets(schedule) {
    const { parameters, override } = taskRequestOf(schedule);
    return [{ arnPath: ['target', 'arn'], parameters, override }];
  },
  hidesWhatItStarts: (schedule) => isUnknown(dig(schedule, 'target', 'arn')),
  readCliOutput(output, identityOf) {
    const isSchedule = hasAll(output, 'target', 'scheduleExpression');
    return isSchedule ? listOf(readSchedule(output, identityOf(output))) : undefined;
  },
};
