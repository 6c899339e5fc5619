// Finds the states that run an ECS task in a definition written in the Amazon States Language.
import { knownText } from '../../launcher/loose';
import { asObject, isObject, type Json, type JsonObject, mapTexts } from '../../util/json';
import { UNKNOWN, unknownFrom } from '../../util/unknown';

export interface RunTaskState {
  readonly name: string;
  /** The RunTask request. What is decided in each execution is unknown in it. */
  readonly request: Json;
  /** The role that it assumes for the call, if it has `Credentials`. It may be unknown. */
  readonly assumedRole?: Json;
}

/** A template may leave the partition open. */
const RUN_TASK = /^arn:.+:states:::(aws-sdk:)?ecs:runTask(\.sync|\.waitForTaskToken)?$/;
const JSONATA_EXPRESSION = /^\s*\{%.*%\}\s*$/s;
const JSONPATH_SUFFIX = '.$';

const RUN_TIME = unknownFrom('run time:');

/** Tells what each execution decides from what a file leaves open until it is applied. */
export const isChosenAtRunTime = (value: Json | undefined): boolean =>
  typeof value === 'string' && value.startsWith(RUN_TIME);

/** Every valid definition has a state. Step Functions gives `{}` for one that it has not decrypted. */
export function hasStates(definition: Json | undefined): definition is JsonObject {
  return Object.keys(asObject(asObject(definition).States)).length > 0;
}

/** Drops the spaces around the commas of an intrinsic function, outside its quoted strings. */
const withPlainCommas = (expression: string): string =>
  expression.replace(/('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")|\s*,\s*/g, (_, quoted?: string) => quoted ?? ',');

function markJsonPaths(value: Json): Json {
  if (Array.isArray(value)) return value.map(markJsonPaths);
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, inner = null]): [string, Json] => {
    if (!key.endsWith(JSONPATH_SUFFIX)) return [key, markJsonPaths(inner)];
    return [key.slice(0, -JSONPATH_SUFFIX.length), RUN_TIME + JSON.stringify(mapTexts(inner, withPlainCommas))];
  });
  return Object.fromEntries(entries);
}

function markJsonata(text: string): string {
  if (!JSONATA_EXPRESSION.test(text)) return text;
  const expression = text.trim().slice('{%'.length, -'%}'.length).trim();
  return `${RUN_TIME}{% ${expression} %}`;
}

/** Only JSONata allows `Arguments` and only JSONPath `Parameters`, so the field tells the language. */
function requestOf({ Arguments, Parameters }: JsonObject): Json {
  if (Arguments) return mapTexts(Arguments, markJsonata);
  if (Parameters) return markJsonPaths(Parameters);
  // The state's input is the request.
  return RUN_TIME;
}

function assumedRoleOf({ Credentials }: JsonObject): Json | undefined {
  if (Credentials === undefined || Credentials === null) return undefined;
  return asObject(mapTexts(Credentials, markJsonata)).RoleArn ?? RUN_TIME;
}

function runsTask(state: JsonObject): boolean {
  if (state.Type !== 'Task') return false;
  const resource = knownText(state.Resource) ?? '';
  if (resource.startsWith('arn:')) return RUN_TASK.test(resource);
  // A template may leave the whole ARN open, and then the request shows what it is for.
  const { TaskDefinition, NetworkConfiguration, Overrides } = asObject(requestOf(state));
  return TaskDefinition !== undefined && (NetworkConfiguration ?? Overrides) !== undefined;
}

/** The branches of a Parallel state, or the body of a Map state. */
function workflowsIn({ Branches, ItemProcessor, Iterator }: JsonObject): Json[] {
  const branches = Array.isArray(Branches) ? Branches : [Branches];
  return [...branches, ItemProcessor, Iterator].filter((workflow) => workflow !== undefined);
}

/** Every state with its name, which is unique in the whole machine. A branch with no states in it counts as one unknown state. */
function statesIn(workflow: Json): [name: string, state: Json | undefined][] {
  if (!hasStates(workflow)) return [['', UNKNOWN]];
  const states = Object.entries(asObject(workflow.States));
  const nested = states.flatMap(([, state]) => workflowsIn(asObject(state))).flatMap(statesIn);
  return [...states, ...nested];
}

export function findRunTaskStates(definition: JsonObject): RunTaskState[] {
  return statesIn(definition).flatMap(([name, value]) => {
    const state = asObject(value);
    return runsTask(state) ? [{ name, request: requestOf(state), assumedRole: assumedRoleOf(state) }] : [];
  });
}

/** A file may leave a whole state or branch open. */
export const hasUnknownStates = (definition: JsonObject): boolean =>
  statesIn(definition).some(([, state]) => !isObject(state));

/** `$.batch`, `$$.Execution.Id`, `$[0]`, `$states.input.batch` and `States.Format(...)`. */
const PATH_OR_FUNCTION = /^(\$(\$|states)?(\.[\w*-]+|\[[^\]]+\])+|States\.[A-Z]\w+\(.*\))$/s;

/** In a request, each path that Step Functions resolves is unknown. One that is still there is passed on as text. */
export const isLiteralPath = (text: string): boolean => PATH_OR_FUNCTION.test(text);
