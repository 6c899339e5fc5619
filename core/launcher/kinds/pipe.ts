// An EventBridge Pipe with an ECS task as its target.
import type { Json } from '../../util/json';
import { parseTime } from '../../util/time';
import { isUnknown } from '../../util/unknown';
import { declaredAt, type Identity, type LauncherDescriptor, listOf } from '../descriptor';
import { readFailureReason } from '../failure-reason';
import type { Launcher } from '../launcher';
import { dig, hasAll, isPresent, knownText, pick } from '../loose';
import { freeTextOf, readOverrides } from '../overrides';
import { readRunSettings, referenceAt } from '../run-settings';
import { readSettings } from '../settings/settings';

const PARAMETERS_PATH = ['targetParameters', 'ecsTaskParameters'];
const DEFINITION_PATH = [...PARAMETERS_PATH, 'taskDefinitionArn'];
const CHANGING_STATES = ['CREATING', 'UPDATING', 'STARTING', 'STOPPING'];

function reasonOf(pipe: Json, override: Json | undefined): string | undefined {
  const enrichment = pick(pipe, 'enrichmentParameters');
  const freeText = [...freeTextOf(override), pick(enrichment, 'httpParameters') ?? null];
  const templates = [dig(pipe, 'targetParameters', 'inputTemplate') ?? null, pick(enrichment, 'inputTemplate') ?? null];
  return readFailureReason(pick(pipe, 'stateReason'), freeText, templates);
}

/** `sendsZeros`: the pipe is about to go through a provider that sends 0 for each container size left out. */
export function readPipe(pipe: Json, identity: Identity, sendsZeros = false): Launcher | undefined {
  const parameters = dig(pipe, ...PARAMETERS_PATH);
  if (!isPresent(parameters) || isUnknown(parameters)) return undefined;
  const override = pick(parameters, 'overrides');
  const desiredState = knownText(pick(pipe, 'desiredState')) ?? 'RUNNING';
  const state = knownText(pick(pipe, 'currentState')) ?? '';
  const hasFailed = state.endsWith('_FAILED') || (state === 'STOPPED' && desiredState === 'RUNNING');
  const source = {
    task: parameters,
    override,
    trigger: pipe,
    cluster: pick(pipe, 'target'),
    role: pick(pipe, 'roleArn'),
  };
  return {
    kind: 'pipe',
    ...identity,
    reference: referenceAt(pipe, DEFINITION_PATH),
    ...readRunSettings(parameters),
    enabled: desiredState !== 'STOPPED' && desiredState !== 'DELETED',
    failure: hasFailed ? { state, reason: reasonOf(pipe, override) } : undefined,
    changing: CHANGING_STATES.includes(state),
    overrides: readOverrides(override, sendsZeros ? 0 : undefined),
    zerosImplied: sendsZeros,
    settings: readSettings(source, identity),
    deletion: desiredState === 'DELETED' ? 'under way' : undefined,
    createdAt: parseTime(pick(pipe, 'creationTime')),
    modifiedAt: parseTime(pick(pipe, 'lastModifiedTime')),
  };
}

export const pipeDescriptor: LauncherDescriptor = {
  noun: 'Pipe',
  types: {
    cloudFormation: 'AWS::Pipes::Pipe',
    terraform: { classic: 'aws_pipes_pipe', native: 'awscc_pipes_pipe' },
    pulumi: { classic: 'aws:pipes/pipe:Pipe', native: 'aws-native:pipes:Pipe' },
  },

  identify: (pipe) => ({ name: pick(pipe, 'name'), arn: pick(pipe, 'arn') }),

  readResource(pipe, { identity, provider, pending }) {
    const sendsZeros = pending && provider === 'classic';
    return declaredAt(DEFINITION_PATH, readPipe(pipe, identity, sendsZeros));
  },

  readCliOutput(output, identityOf) {
    const isPipe = hasAll(output, 'targetParameters') || hasAll(output, 'source', 'target', 'roleArn');
    return isPipe ? listOf(readPipe(output, identityOf(output))) : undefined;
  },
};
