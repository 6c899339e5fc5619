// An EventBridge Scheduler schedule, with an ECS target or the universal target for ecs:RunTask.
import { declaredAt, type Identity, type LauncherDescriptor, listOf } from '../../launcher/descriptor';
import type { Launcher } from '../../launcher/launcher';
import { dig, hasAll, knownText, pick } from '../../launcher/loose';
import { parseInput, readOverrides } from '../../launcher/overrides';
import { readRunSettings, referenceAt } from '../../launcher/run-settings';
import { readSettings } from '../../launcher/settings';
import { isRunTask, launchesTasks } from '../../launcher/target-arn';
import type { Json } from '../../util/json';
import { parseTime } from '../../util/time';
import { scheduleEnd } from './end';

const INPUT_PATH = ['target', 'input'];
const PARAMETERS_PATH = ['target', 'ecsParameters'];
const DEFINITION_PATH = [...PARAMETERS_PATH, 'taskDefinitionArn'];

const targetArnOf = (schedule: Json): string => knownText(dig(schedule, 'target', 'arn')) ?? '';

interface TaskRequest {
  readonly parameters: Json | undefined;
  readonly reference: Launcher['reference'];
  readonly override: Json | undefined;
  readonly cluster: Json | undefined;
}

/** The input of a universal target is the whole RunTask request. That of an ECS target is only the override. */
function taskRequestOf(schedule: Json): TaskRequest {
  const input = parseInput(dig(schedule, ...INPUT_PATH));
  if (isRunTask(targetArnOf(schedule))) {
    return {
      parameters: input,
      reference: referenceAt(input, ['taskDefinition']),
      override: pick(input, 'overrides'),
      cluster: pick(input, 'cluster'),
    };
  }
  return {
    parameters: dig(schedule, ...PARAMETERS_PATH),
    reference: referenceAt(schedule, DEFINITION_PATH),
    override: input,
    cluster: targetArnOf(schedule),
  };
}

export function readSchedule(schedule: Json, identity: Identity): Launcher | undefined {
  const { parameters, reference, override, cluster } = taskRequestOf(schedule);
  if (!launchesTasks(parameters, targetArnOf(schedule))) return undefined;
  const source = { task: parameters, override, trigger: schedule, cluster, role: dig(schedule, 'target', 'roleArn') };
  return {
    kind: 'schedule',
    ...identity,
    reference,
    ...readRunSettings(parameters),
    enabled: pick(schedule, 'state') !== 'DISABLED',
    endsAt: scheduleEnd(schedule),
    overrides: readOverrides(override),
    settings: readSettings(source, identity),
    deletion: pick(schedule, 'actionAfterCompletion') === 'DELETE' ? 'when finished' : undefined,
    createdAt: parseTime(pick(schedule, 'creationDate')),
    modifiedAt: parseTime(pick(schedule, 'lastModificationDate')),
  };
}

export const scheduleDescriptor: LauncherDescriptor = {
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

  readCliOutput(output, identityOf) {
    const isSchedule = hasAll(output, 'target', 'scheduleExpression');
    return isSchedule ? listOf(readSchedule(output, identityOf(output))) : undefined;
  },
};
