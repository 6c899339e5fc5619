// `pulumi preview --json` and `pulumi stack export`.
import { groupBy } from '../../core/util/collections';
import {
  asList,
  asObject,
  asObjects,
  asText,
  isObject,
  type Json,
  type JsonObject,
  mapValues,
  tryParse,
} from '../../core/util/json';
import { UNKNOWN } from '../../core/util/unknown';
import type { Contents } from '../parse/contents';
import { contentsOf, type Deployed } from '../resources/contents';
import { FileError } from '../parse/file-error';
import { type ResourceType, sensitiveParts } from '../resources/resource';

const TYPES = new Map<Json | undefined, ResourceType>([
  ['aws:ecs/taskDefinition:TaskDefinition', { kind: 'definition', provider: 'classic' }],
  ['aws:ecs/service:Service', { kind: 'service', provider: 'classic' }],
  ['aws:pipes/pipe:Pipe', { kind: 'pipe', provider: 'classic' }],
  ['aws:cloudwatch/eventRule:EventRule', { kind: 'rule', provider: 'classic' }],
  ['aws:cloudwatch/eventTarget:EventTarget', { kind: 'target', provider: 'classic' }],
  ['aws:scheduler/schedule:Schedule', { kind: 'schedule', provider: 'classic' }],
  ['aws-native:ecs:TaskDefinition', { kind: 'definition', provider: 'native' }],
  ['aws-native:ecs:Service', { kind: 'service', provider: 'native' }],
  ['aws-native:pipes:Pipe', { kind: 'pipe', provider: 'native' }],
  ['aws-native:scheduler:Schedule', { kind: 'schedule', provider: 'native' }],
]);

/** The input that names the task definition, for each kind of launcher. */
const DEFINITION_INPUT: Readonly<Partial<Record<ResourceType['kind'], string>>> = {
  service: 'taskDefinition',
  pipe: 'targetParameters',
  target: 'ecsTarget',
  schedule: 'target',
};

const UNKNOWN_MARK = '04da6b54-80e4-46f7-96ec-b56ff0331ba9';
const SIGNATURE_KEY = '4dabf18193072939515e22adb298388d';
const BOOKKEEPING = new Set(['__defaults', '__meta', '__inputs', '__pulumi_raw_state_delta', '__createBeforeDelete']);

/** Removes Pulumi's own marks. A secret that the file does not show is unknown; one that it shows goes into `sensitive`. */
function unmark(value: Json, sensitive: Set<string>): Json {
  if (value === UNKNOWN_MARK || value === '[secret]') return UNKNOWN;
  if (Array.isArray(value)) return value.map((item) => unmark(item, sensitive));
  if (!isObject(value)) return value;
  if (!(SIGNATURE_KEY in value))
    return mapValues(value, (inner, key) => (BOOKKEEPING.has(key) ? undefined : unmark(inner, sensitive)));
  const shown = value.value ?? tryParse(asText(value.plaintext) ?? '');
  if (shown === undefined) return UNKNOWN;
  const plain = unmark(shown, sensitive);
  for (const part of sensitiveParts(plain)) sensitive.add(part);
  return plain;
}

function resourceOf(state: JsonObject, values: JsonObject, old?: JsonObject): Deployed[] {
  const type = TYPES.get(state.type);
  if (!type || state.delete === true || state.external === true) return [];
  const sensitive = new Set<string>();
  const dependencies = asObject(state.propertyDependencies)[DEFINITION_INPUT[type.kind] ?? ''];
  // A service's outputs hold much that its inputs leave to AWS, so there like is compared with like.
  const before = old && (type.kind === 'definition' ? deployed(old) : asObject(old.inputs));
  return [
    {
      ...type,
      address: asText(state.urn) ?? '',
      values: asObject(unmark(values, sensitive)),
      before: before && asObject(unmark(before, sensitive)),
      sensitive,
      runs: () =>
        asList(state.propertyDependencies ? dependencies : state.dependencies).flatMap((urn) => asText(urn) ?? []),
    },
  ];
}

const deployed = ({ inputs, outputs }: JsonObject): JsonObject => ({ ...asObject(inputs), ...asObject(outputs) });

export const readStackExport = ({ deployment }: JsonObject, file: string): Contents =>
  contentsOf(
    asObjects(asObject(deployment).resources).flatMap((state) => resourceOf(state, deployed(state))),
    file,
    'pulumi',
  );

const ACTIONS = new Map<Json | undefined, Deployed['action']>([
  ['replace', 'replace'],
  ['create-replacement', 'replace'],
  ['update', 'update'],
  ['same', 'keep'],
  ['import', 'keep'],
]);

/** A replacement comes as several steps of one resource. What a step of an unknown kind leaves behind is judged too. */
function previewed(steps: readonly JsonObject[]): Deployed[] {
  const live = steps.filter(
    ({ op, newState }) => newState && !/^(delete|discard|read|refresh|remove)/.test(asText(op) ?? ''),
  );
  const step = live.find(({ op }) => ACTIONS.has(op)) ?? live[0];
  if (!step) return [];
  const action = ACTIONS.get(step.op) ?? 'create';
  const old = steps.map(({ oldState }) => oldState).find(isObject);
  const state: JsonObject = { urn: step.urn, ...asObject(step.newState) };
  const values = action === 'keep' && old ? deployed(old) : asObject(state.inputs);
  const blamed = steps.flatMap(({ replaceReasons }) =>
    asList(replaceReasons).flatMap((reason) => /^\w+/.exec(asText(reason) ?? '') ?? []),
  );
  return resourceOf(state, values, old).map((resource) => ({
    ...resource,
    action,
    blamed,
  }));
}

export function readPreview({ steps, diagnostics }: JsonObject, file: string): Contents {
  if (asObjects(diagnostics).some(({ severity }) => severity === 'error')) {
    throw new FileError(file, 'Pulumi stopped on an error, so this preview is incomplete; mend that and preview again');
  }
  return contentsOf([...groupBy(asObjects(steps), ({ urn }) => urn).values()].flatMap(previewed), file, 'pulumi');
}
