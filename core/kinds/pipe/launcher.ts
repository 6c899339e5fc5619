// An EventBridge Pipe with an ECS task as its target.
import type { SensitiveValues } from '../../definition/schema/redact';
import { aimsAtEcs, declaredAt, type Identity, type LauncherDescriptor, listOf } from '../../launcher/descriptor';
import { readFailureReason } from '../../launcher/failure-reason';
import { LAUNCHER_FIELDS, type SettingsSource } from '../../launcher/fields';
import type { PipeLauncher } from '../../launcher/launcher';
import { dig, hasAll, isPresent, knownText, pick, referenceAt } from '../../launcher/loose';
import { hiddenInOverride } from '../../launcher/override-entries';
import { freeTextOf, readOverrides } from '../../launcher/overrides';
import { readSettings } from '../../launcher/settings';
import { isObject, type Json, leaves, tryParse } from '../../util/json';
import { parseTime } from '../../util/time';
import { isUnknown } from '../../util/unknown';

const PARAMETERS_PATH = ['targetParameters', 'ecsTaskParameters'];
const DEFINITION_PATH = [...PARAMETERS_PATH, 'taskDefinitionArn'];
const CHANGING_STATES = ['CREATING', 'UPDATING', 'STARTING', 'STOPPING'];

/** The values of the settings that are compared by their hashes. The names of variables are not among them. */
function hiddenSettings(source: SettingsSource): Json[] {
  const hiddenFields = LAUNCHER_FIELDS.filter(({ hidden }) => hidden);
  const listed = hiddenFields.map(({ from: [part, ...path] }) => dig(source[part], ...path) ?? null);
  return [...listed, ...hiddenInOverride(source.override), ...freeTextOf(source.override)];
}

function reasonOf(pipe: Json, source: SettingsSource, { sensitive = new Set() }: SensitiveValues): string | undefined {
  const calls = [pick(pipe, 'enrichmentParameters'), pick(pipe, 'targetParameters')];
  const httpParameters = calls.map((call) => pick(call, 'httpParameters') ?? null);
  const inputTemplates = calls.map((call) => pick(call, 'inputTemplate') ?? null);
  const hidden = leaves([hiddenSettings(source), httpParameters, [...sensitive]]);

  // A filter is JSON text, of which AWS may quote a single value.
  const documents = hidden.filter((text) => isObject(tryParse(text)));
  return readFailureReason(pick(pipe, 'stateReason'), hidden, [...inputTemplates, ...documents]);
}

/** `sendsZeros`: the pipe is about to go through a provider that sends 0 for each container size left out. */
export function readPipe(
  pipe: Json,
  identity: Identity,
  sendsZeros = false,
  secrets: SensitiveValues = {},
): PipeLauncher | undefined {
  const parameters = dig(pipe, ...PARAMETERS_PATH);
  if (!isPresent(parameters) || isUnknown(parameters)) return undefined;
  const override = pick(parameters, 'overrides');
  const desiredState = knownText(pick(pipe, 'desiredState')) ?? 'RUNNING';
  const state = knownText(pick(pipe, 'currentState')) ?? '';
  const hasFailed = state.endsWith('_FAILED') || (state === 'STOPPED' && desiredState === 'RUNNING');
  const source = {
    definition: dig(pipe, ...DEFINITION_PATH),
    state: pick(pipe, 'desiredState'),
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
    enabled: desiredState !== 'STOPPED' && desiredState !== 'DELETED',
    failure: hasFailed ? { state, reason: reasonOf(pipe, source, secrets) } : undefined,
    changing: CHANGING_STATES.includes(state),
    overrides: readOverrides(override, sendsZeros ? 0 : undefined),
    zerosImplied: sendsZeros,
    values: readSettings(source, identity.scope),
    deletion: desiredState === 'DELETED' ? 'under way' : undefined,
    createdAt: parseTime(pick(pipe, 'creationTime')),
    modifiedAt: parseTime(pick(pipe, 'lastModifiedTime')),
  };
}

export const pipeDescriptor: LauncherDescriptor = {
  kind: 'pipe',
  noun: 'Pipe',
  types: {
    cloudFormation: 'AWS::Pipes::Pipe',
    terraform: { classic: 'aws_pipes_pipe', native: 'awscc_pipes_pipe' },
    pulumi: { classic: 'aws:pipes/pipe:Pipe', native: 'aws-native:pipes:Pipe' },
  },

  identify: (pipe) => ({ name: pick(pipe, 'name'), arn: pick(pipe, 'arn') }),

  readResource(pipe, { identity, provider, pending, sensitive }) {
    const sendsZeros = pending && provider === 'classic';
    return declaredAt(DEFINITION_PATH, readPipe(pipe, identity, sendsZeros, { sensitive }));
  },

  hasProvidersZero: true,
  places: () => ({
    definition: [DEFINITION_PATH.join('.')],
    state: ['desiredState'],
    task: [PARAMETERS_PATH.join('.')],
    override: [`${PARAMETERS_PATH.join('.')}.overrides`],
    trigger: [''],
    cluster: ['target'],
    role: ['roleArn'],
  }),
  targets(pipe) {
    const parameters = dig(pipe, ...PARAMETERS_PATH);
    return [{ arnPath: ['target'], parameters, override: pick(parameters, 'overrides') }];
  },
  hidesWhatItStarts(pipe) {
    const target = pick(pipe, 'target');
    const mayBeEcs = isUnknown(target) || aimsAtEcs(knownText(target) ?? '');
    return mayBeEcs && isUnknown(dig(pipe, ...PARAMETERS_PATH));
  },
  readCliOutput(output, identityOf) {
    const isPipe = hasAll(output, 'targetParameters') || hasAll(output, 'source', 'target', 'roleArn');
    return isPipe ? listOf(readPipe(output, identityOf(output))) : undefined;
  },
};
