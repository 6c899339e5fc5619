// Finds the states that run an ECS task in a definition written in the Amazon States Language.
import { asObject, isObject, type Json, type JsonObject } from '../util/json';
import { isUnknown, unknownFrom } from '../util/unknown';
import { knownText, type Path } from './loose';

export interface RunTaskState {
  readonly name: string;
  /** The RunTask request. What is decided in each execution is unknown in it. */
  readonly request: Json;
  /** Where the request is in the definition. */
  readonly path: Path;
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

function markJsonPaths(value: Json): Json {
  if (Array.isArray(value)) return value.map(markJsonPaths);
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, inner = null]): [string, Json] => {
    if (!key.endsWith(JSONPATH_SUFFIX)) return [key, markJsonPaths(inner)];
    return [key.slice(0, -JSONPATH_SUFFIX.length), RUN_TIME + JSON.stringify(inner)];
  });
  return Object.fromEntries(entries);
}

/** Changes each string of a value, at any depth. */
export function mapTexts(value: Json, change: (text: string) => Json): Json {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner = null]) => [key, mapTexts(inner, change)]));
}

const markJsonata = (text: string): string => (JSONATA_EXPRESSION.test(text) ? RUN_TIME + text : text);

/** Only JSONata allows `Arguments` and only JSONPath `Parameters`, so the field tells the language. */
function requestOf(state: JsonObject, path: Path): Omit<RunTaskState, 'name'> {
  if (state.Arguments) return { request: mapTexts(state.Arguments, markJsonata), path: [...path, 'Arguments'] };
  if (state.Parameters) return { request: markJsonPaths(state.Parameters), path: [...path, 'Parameters'] };
  // The state's input is the request.
  return { request: RUN_TIME, path };
}

function runsTask({ Type, Resource }: JsonObject, request: Json): boolean {
  if (Type !== 'Task') return false;
  const resource = knownText(Resource) ?? '';
  if (resource.startsWith('arn:')) return RUN_TASK.test(resource);
  // A template may leave the whole ARN open, and then the request shows what it is for.
  const { TaskDefinition, Cluster } = asObject(request);
  return TaskDefinition !== undefined && Cluster !== undefined;
}

interface Workflow {
  readonly body: Json | undefined;
  readonly path: Path;
}

/** The branches of a Parallel state, or the body of a Map state. */
function workflowsIn(state: JsonObject, path: Path): Workflow[] {
  const branches = Array.isArray(state.Branches) ? state.Branches : [state.Branches];
  const workflows = [
    ...branches.map((body, index) => ({ body, path: [...path, 'Branches', index] })),
    { body: state.ItemProcessor, path: [...path, 'ItemProcessor'] },
    { body: state.Iterator, path: [...path, 'Iterator'] },
  ];
  return workflows.filter(({ body }) => body !== undefined);
}

export interface FoundStates {
  readonly states: RunTaskState[];
  /** A file leaves a whole state or branch open, so there may be more. */
  hasGaps: boolean;
}

function collect({ body, path }: Workflow, found: FoundStates): void {
  if (!hasStates(body)) found.hasGaps = true;
  for (const [name, value] of Object.entries(asObject(asObject(body).States))) {
    if (isUnknown(value)) found.hasGaps = true;
    const state = asObject(value);
    const statePath = [...path, 'States', name];
    const launch = requestOf(state, statePath);
    if (runsTask(state, launch.request)) found.states.push({ name, ...launch });
    for (const inner of workflowsIn(state, statePath)) collect(inner, found);
  }
}

/** A state's name is unique in its whole machine, branches included. */
export function findRunTaskStates(definition: JsonObject): FoundStates {
  const found: FoundStates = { states: [], hasGaps: false };
  collect({ body: definition, path: [] }, found);
  return found;
}
