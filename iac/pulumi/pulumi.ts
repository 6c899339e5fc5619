// `pulumi preview --json` and `pulumi stack export`.
import type { Path } from '../../core/launcher/loose';
import { groupBy } from '../../core/util/collections';
import {
  asList,
  asObject,
  asObjects,
  asText,
  asTexts,
  isObject,
  type Json,
  type JsonObject,
  mapValues,
  own,
  tryParse,
} from '../../core/util/json';
import { UNKNOWN } from '../../core/util/unknown';
import type { Contents } from '../model/contents';
import { type Action, type Resource, resourceTypesOf, sensitiveParts } from '../model/resource';
import { contentsOfState, plannedContentsOf } from '../resources/contents';
import { FileError } from '../text/file-error';

const UNKNOWN_MARK = '04da6b54-80e4-46f7-96ec-b56ff0331ba9';
const SIGNATURE_KEY = '4dabf18193072939515e22adb298388d';
const BOOKKEEPING = new Set(['__defaults', '__meta', '__inputs', '__pulumi_raw_state_delta', '__createBeforeDelete']);

const isSecret = (value: Json | undefined): boolean => value === '[secret]' || SIGNATURE_KEY in asObject(value);

/** A secret that the file does not show is unknown. One that it shows goes into `sensitive`. */
function unmarkSecret(secret: JsonObject, sensitive: Set<string>): Json {
  const shown = secret.value ?? tryParse(asText(secret.plaintext) ?? '');
  if (shown === undefined) return UNKNOWN;
  const plain = unmark(shown, sensitive);
  for (const part of sensitiveParts(plain)) sensitive.add(part);
  return plain;
}

/** Removes Pulumi's own marks, and adds each secret to `sensitive`. */
function unmark(value: Json, sensitive: Set<string>): Json {
  if (value === UNKNOWN_MARK || value === '[secret]') return UNKNOWN;
  if (Array.isArray(value)) return value.map((item) => unmark(item, sensitive));
  if (!isObject(value)) return value;
  if (SIGNATURE_KEY in value) return unmarkSecret(value, sensitive);
  return mapValues(value, (inner, key) => (BOOKKEEPING.has(key) ? undefined : unmark(inner, sensitive)));
}

/** `value` as an export would give it with its secrets encrypted. What is secret in `twin` counts too. */
export function masked(value: Json, twin?: Json): Json {
  if (isSecret(value) || isSecret(twin)) return UNKNOWN;
  if (Array.isArray(value)) return value.map((item, index) => masked(item, asList(twin)[index]));
  if (!isObject(value)) return value;
  return mapValues(value, (inner, key) => (BOOKKEEPING.has(key) ? undefined : masked(inner, own(asObject(twin), key))));
}

const typeNamed = resourceTypesOf('pulumi');

const ACTIONS = new Map<Json | undefined, Action>([
  ['replace', 'replace'],
  ['create-replacement', 'replace'],
  ['update', 'update'],
  ['same', 'keep'],
  ['import', 'keep'],
]);

/** Steps that leave no resource of this stack behind. */
const LEAVES_NOTHING = /^(delete|discard|read|refresh|remove)/;

/** What AWS holds: the outputs, and the inputs that have no output. */
const storedValues = ({ inputs, outputs }: JsonObject): JsonObject => ({ ...asObject(inputs), ...asObject(outputs) });

/** Pulumi records dependencies for each top-level input, or else for the whole resource. */
function dependenciesOf(state: JsonObject, [input = '']: Path): string[] {
  if (!state.propertyDependencies) return asTexts(state.dependencies);
  return asTexts(asObject(state.propertyDependencies)[input]);
}

/** A URN is `urn:pulumi:STACK::PROJECT::PARENT$TYPE::NAME`. */
const typeInUrn = (urn: string): string => urn.split('::')[2]?.split('$').at(-1) ?? '';

/** `storedState` is the state that holds its outputs, unless it is about to change. */
function resourceOf(
  state: JsonObject,
  storedState: JsonObject | undefined,
  oldState?: JsonObject,
): Resource | undefined {
  const type = typeNamed(state.type);
  if (!type || state.delete === true || state.external === true) return undefined;
  const sensitive = new Set<string>();
  const plain = (marked: Json | undefined): JsonObject => asObject(unmark(asObject(marked), sensitive));
  let before: JsonObject | undefined;
  if (oldState) {
    // A service's outputs hold much that its inputs leave to AWS, so there like is compared with like.
    before = plain(type.role === 'definition' ? storedValues(oldState) : oldState.inputs);
  }
  return {
    type,
    address: asText(state.urn) ?? '',
    values: plain(storedState ? storedValues(storedState) : state.inputs),
    inputs: storedState && plain(state.inputs ?? storedState.inputs),
    before,
    stored: oldState && plain(storedValues(oldState)),
    sensitive,
    definitionSources: (path) => dependenciesOf(state, path),
    sourceTypes: (path) => dependenciesOf(state, path).map(typeInUrn),
  };
}

export function readStackExport({ deployment }: JsonObject, file: string): Contents {
  const states = asObjects(asObject(deployment).resources);
  const resources = states.flatMap((state) => {
    const resource = resourceOf(state, state);
    return resource ? [{ ...resource, masked: asObject(masked(storedValues(state), state.inputs)) }] : [];
  });
  return contentsOfState(resources, file, 'pulumi');
}

/** The top-level inputs that force a replacement. */
function replaceReasonsOf(steps: readonly JsonObject[]): string[] {
  const paths = steps.flatMap(({ replaceReasons }) => asTexts(replaceReasons));
  return paths.flatMap((path) => /^\w+/.exec(path) ?? []);
}

/**
 * A launcher as it was before any change outside Pulumi. A refresh may overwrite the old inputs too. But a service that
 * takes its revision from one of the stack's definitions was last given what it is given now, or an older one.
 */
function recordedValues(resource: Resource, firstState: JsonObject | undefined): JsonObject | undefined {
  if (resource.type.role !== 'launcher' || !firstState) return undefined;
  const sources = resource.sourceTypes?.(['taskDefinition']) ?? [];
  if (sources.some((type) => typeNamed(type)?.role === 'definition')) return resource.values;
  return asObject(unmark(asObject(firstState.inputs), new Set()));
}

/** A replacement comes as several steps of one resource. What a step of an unknown kind leaves behind is judged too. */
function previewedResource(steps: readonly JsonObject[]): Resource[] {
  const liveSteps = steps.filter(({ op, newState }) => newState && !LEAVES_NOTHING.test(asText(op) ?? ''));
  const step = liveSteps.find(({ op }) => ACTIONS.has(op)) ?? liveSteps[0];
  if (!step) return [];
  const action = ACTIONS.get(step.op) ?? 'create';
  // With --refresh, a step of its own comes first, which has the state from before the refresh.
  const firstState = steps.map((one) => one.oldState).find(isObject);
  const oldState = isObject(step.oldState) ? step.oldState : firstState;
  const state: JsonObject = { urn: step.urn, ...asObject(step.newState) };
  const storedState = action === 'keep' ? oldState : undefined;
  const resource = resourceOf(state, storedState, oldState);
  if (!resource) return [];
  return [{ ...resource, action, forcedBy: replaceReasonsOf(steps), recorded: recordedValues(resource, firstState) }];
}

function deletedResource(steps: readonly JsonObject[]): Resource[] {
  const step = steps.find(({ op }) => op === 'delete');
  if (!step || steps.some(({ op }) => ACTIONS.has(op))) return [];
  const state = { urn: step.urn, ...asObject(step.oldState) };
  const resource = resourceOf(state, state);
  return resource ? [{ ...resource, action: 'keep' }] : [];
}

export function readPreview({ steps, diagnostics }: JsonObject, file: string): Contents {
  if (asObjects(diagnostics).some(({ severity }) => severity === 'error')) {
    throw new FileError(file, 'Pulumi stopped on an error, so this preview is incomplete; fix that and preview again');
  }
  const stepsByResource = groupBy(asObjects(steps), ({ urn }) => urn);
  const resources = [...stepsByResource.values()].flatMap(previewedResource);
  const deleted = [...stepsByResource.values()].flatMap(deletedResource);
  return plannedContentsOf(resources, deleted, file, 'pulumi');
}
