// A Step Functions state machine. Each of its states that runs an ECS task is a launcher.
import type { DeclaredLauncher, Identity, LauncherDescriptor } from '../../launcher/descriptor';
import type { Launcher } from '../../launcher/launcher';
import { hasAll, knownText, type Path, pick, referenceAt } from '../../launcher/loose';
import { readOverrides, settingsWithText } from '../../launcher/overrides';
import { readSettings } from '../../launcher/settings';
import { parseArn, type Reference } from '../../util/arn';
import { asObject, isObject, type JsonObject } from '../../util/json';
import { parseTime } from '../../util/time';
import { holdsUnknown, isUnknown, SHOWN_UNKNOWN } from '../../util/unknown';
import { declaredDefinition, markVariables, variablesIn, whyNoDefinition } from './declared-machine';
import {
  findRunTaskStates,
  hasUnknownStates,
  isChosenAtRunTime,
  isLiteralPath,
  type RunTaskState,
} from './states-language';

/** ECS looks a bare family up in the caller's account. For a state that assumes a role, that is the role's. */
function referenceOf(machine: JsonObject, state: RunTaskState, { scope }: Identity): Reference | undefined {
  const reference = referenceAt(state.request, ['taskDefinition']);
  if (!reference || reference.scope || state.assumedRole === undefined) return reference;

  const account = parseArn(state.assumedRole)?.account ?? SHOWN_UNKNOWN;
  const ownAccount = scope?.account ?? parseArn(pick(machine, 'roleArn'))?.account;
  if (account === ownAccount) return reference;
  return { ...reference, scope: { account, region: scope?.region ?? SHOWN_UNKNOWN } };
}

function readState(machine: JsonObject, state: RunTaskState, identity: Identity): Launcher {
  const { name, request } = state;
  const override = pick(request, 'overrides');
  const isDeleting = pick(machine, 'status') === 'DELETING';
  const source = {
    definition: pick(request, 'taskDefinition'),
    assumedRole: state.assumedRole,
    task: request,
    override,
    cluster: pick(request, 'cluster'),
    role: pick(machine, 'roleArn'),
  };
  return {
    kind: 'state-machine',
    ...identity,
    targetId: name,
    reference: referenceOf(machine, state, identity),
    // One that is being deleted starts no new execution. There is no other way to switch a machine off.
    enabled: !isDeleting,
    overrides: { ...readOverrides(override), literalPaths: settingsWithText(override, isLiteralPath) },
    values: readSettings(source, identity.scope),
    deletion: isDeleting ? 'under way' : undefined,
    createdAt: parseTime(pick(machine, 'creationDate')),
  };
}

/** `machine` is the answer of DescribeStateMachine, and `definition` its parsed definition. */
export function readStateMachine(machine: JsonObject, definition: JsonObject, identity: Identity): Launcher[] {
  return findRunTaskStates(definition).map((state) => readState(machine, state, identity));
}

/** Where the resource has an expression for the state's task definition, if it has one. */
function definitionPathOf({ request }: RunTaskState): Path | undefined {
  const written = asObject(request).TaskDefinition;
  if (isChosenAtRunTime(written)) return undefined;
  const [variable, ...others] = variablesIn(knownText(written) ?? '');
  if (variable !== undefined && others.length === 0) return ['definitionSubstitutions', variable];
  return isUnknown(written) ? ['definition'] : undefined;
}

function withVariablesMarked({ name, request, assumedRole }: RunTaskState): RunTaskState {
  return { name, request: markVariables(request), assumedRole: assumedRole && markVariables(assumedRole) };
}

/** In a definition that is deployed, a `${...}` that remains is plain text, such as a shell's variable. */
function readStates(machine: JsonObject, identity: Identity, isDeployed = false): DeclaredLauncher[] {
  const states = findRunTaskStates(declaredDefinition(machine) ?? {});
  return states.map((state) => ({
    launcher: readState(machine, isDeployed ? state : withVariablesMarked(state), identity),
    definitionPath: definitionPathOf(state),
  }));
}

/** A file of nothing but a definition counts as a machine without a name. */
const asMachine = (object: JsonObject): JsonObject => (isBareDefinition(object) ? { definition: object } : object);
const isBareDefinition = ({ StartAt, States }: JsonObject): boolean => StartAt !== undefined && isObject(States);

export const stateMachineDescriptor: LauncherDescriptor = {
  kind: 'state-machine',
  noun: 'State machine',
  targetNoun: 'state',
  types: {
    cloudFormation: 'AWS::StepFunctions::StateMachine',
    terraform: { classic: 'aws_sfn_state_machine', native: 'awscc_stepfunctions_state_machine' },
    pulumi: { classic: 'aws:sfn/stateMachine:StateMachine', native: 'aws-native:stepfunctions:StateMachine' },
  },

  identify: (machine) => ({
    name: pick(machine, 'stateMachineName') ?? pick(machine, 'name'),
    arn: pick(machine, 'arn'),
  }),

  readResource: (machine, { identity, isDeployed }) => readStates(machine, identity, isDeployed),
  places() {
    const states = ['definition', 'definitionString', 'definitionSubstitutions'];
    return {
      definition: states,
      task: states,
      override: states,
      cluster: states,
      assumedRole: states,
      role: ['roleArn'],
    };
  },
  hidesWhatItStarts: (machine) => holdsUnknown(pick(machine, 'definitionSubstitutions')),

  readCliOutput(output, identityOf) {
    const machine = asMachine(output);
    const hasDefinition = pick(machine, 'definition', 'definitionString', 'definitionS3Location') !== undefined;
    const isNamed =
      hasAll(output, 'stateMachineArn') || hasAll(output, 'stateMachineName') || hasAll(output, 'roleArn');
    if (!isBareDefinition(output) && !(hasDefinition && isNamed)) return undefined;
    return readStates(machine, identityOf(machine)).map(({ launcher }) => launcher);
  },

  whyUnread(properties) {
    const machine = asMachine(properties);
    const definition = declaredDefinition(machine);
    if (!definition) return whyNoDefinition(machine);
    return hasUnknownStates(definition) ? 'some of its states are known only after apply' : undefined;
  },
};
