// An EventBridge Scheduler schedule, with an ECS target or the universal target for ecs:RunTask.
import { sizeOf } from '../../definition/analysis/facts';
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
import { DAY, HOUR, MINUTE, parseTime } from '../../util/time';
import { isUnknown } from '../../util/unknown';

const ONE_TIME = /^at\(\s*(\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d)?)\s*\)$/;
const RECURRING = /^(rate|cron)\b/;
const WESTERNMOST_OFFSET = -12 * HOUR;
const MAX_WINDOW = DAY;

/** How far a zone's clocks are ahead of UTC at a time. */
function offsetAt(time: number, timeZone: string): number {
  try {
    const text = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' }).format(time);
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(text) ?? [];
    const offset = Number(hours) * HOUR + Number(minutes) * MINUTE;
    return sign === '-' ? -offset : offset;
  } catch {
    // The zone is known only after apply, or this runtime has no such zone.
    return WESTERNMOST_OFFSET;
  }
}

/** When a zone's clocks show a time. Where daylight saving repeats or skips it, the later reading. */
function instantOf(wallClock: number, timeZone: string): number {
  const readings = [wallClock - DAY, wallClock + DAY].map((near) => wallClock - offsetAt(near, timeZone));
  const exact = readings.filter((time) => time + offsetAt(time, timeZone) === wallClock);
  return Math.max(...(exact.length > 0 ? exact : readings));
}

function flexibleWindowOf(schedule: Json): number {
  const window = pick(schedule, 'flexibleTimeWindow');
  if (pick(window, 'mode') === 'OFF') return 0;
  const minutes = sizeOf(pick(window, 'maximumWindowInMinutes')) ?? 0;
  return minutes === 'unknown' ? MAX_WINDOW : minutes * MINUTE;
}

/** Scheduler ignores the start and end dates of a one-time schedule. */
export function scheduleEnd(schedule: Json): number | undefined {
  const expression = knownText(pick(schedule, 'scheduleExpression'))?.trim() ?? '';
  if (RECURRING.test(expression)) {
    const endDate = pick(schedule, 'endDate');
    return parseTime(typeof endDate === 'number' ? endDate : knownText(endDate));
  }

  const [, localTime] = ONE_TIME.exec(expression) ?? [];
  const wallClock = localTime === undefined ? undefined : parseTime(`${localTime}Z`);
  if (wallClock === undefined) return undefined;
  const timeZone = pick(schedule, 'scheduleExpressionTimezone') ?? 'UTC';
  return instantOf(wallClock, knownText(timeZone) ?? '') + flexibleWindowOf(schedule);
}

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
