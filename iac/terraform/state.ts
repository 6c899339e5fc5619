// `terraform show -json` of a state, and a raw .tfstate.
import type { Path } from '../../core/launcher/loose';
import {
  asList,
  asObject,
  asObjects,
  asText,
  asTexts,
  childOf,
  isObject,
  type Json,
  type JsonObject,
} from '../../core/util/json';
import { UNKNOWN } from '../../core/util/unknown';
import type { Contents } from '../model/contents';
import { type Resource, sensitiveParts } from '../model/resource';
import { contentsOfState } from '../resources/contents';
import { FileError } from '../text/file-error';
import { keyText, typeOf } from './shared/configuration';
import { sensitiveIn, unknownAtMarks } from './shared/marks';

function shownResources(module: JsonObject): Resource[] {
  const own = asObjects(module.resources).flatMap((resource): Resource[] => {
    const type = typeOf(resource);
    if (!type || resource.deposed_key) return [];
    return [
      {
        type,
        address: asText(resource.address) ?? '',
        values: asObject(resource.values),
        sensitive: new Set(sensitiveIn(resource.values, resource.sensitive_values)),
        masked: unknownAtMarks(resource.values, resource.sensitive_values),
      },
    ];
  });
  return [...own, ...asObjects(module.child_modules).flatMap(shownResources)];
}

/** A step is `{type: "get_attr", value: "name"}` or `{type: "index", value: {value: 0}}`. */
function stepsOf(path: Json): Path {
  const steps: (string | number)[] = [];
  for (const step of asObjects(path)) {
    const key = isObject(step.value) ? step.value.value : step.value;
    // A set's member is addressed by its content, so there the whole set counts as sensitive.
    if (typeof key !== 'string' && typeof key !== 'number') break;
    steps.push(key);
  }
  return steps;
}

function maskedAt(value: Json | undefined, [step, ...rest]: Path): Json {
  if (step === undefined) return UNKNOWN;
  if (isObject(value)) return { ...value, [step]: maskedAt(childOf(value, step), rest) };
  if (!Array.isArray(value)) return UNKNOWN;
  return value.map((item, index) => (index === Number(step) ? maskedAt(item, rest) : item));
}

function sensitivePlaces(attributes: JsonObject, paths: readonly Path[]): Pick<Resource, 'sensitive' | 'masked'> {
  const values = paths.map((path) => path.reduce<Json | undefined>(childOf, attributes));
  return { sensitive: new Set(values.flatMap(sensitiveParts)), masked: asObject(paths.reduce(maskedAt, attributes)) };
}

function storedResources(resource: JsonObject): Resource[] {
  const type = typeOf(resource);
  if (!type) return [];
  const address = asTexts([resource.module, resource.type, resource.name]).join('.');
  return asObjects(resource.instances)
    .filter(({ deposed }) => !deposed)
    .map(({ index_key: index, attributes, sensitive_attributes: paths }) => ({
      type,
      address: address + keyText(index),
      values: asObject(attributes),
      ...sensitivePlaces(asObject(attributes), asList(paths).map(stepsOf)),
    }));
}

export const readShownState = ({ values }: JsonObject, file: string): Contents =>
  contentsOfState(shownResources(asObject(asObject(values).root_module)), file, 'terraform');

export const readStoredState = ({ resources }: JsonObject, file: string): Contents =>
  contentsOfState(asObjects(resources).flatMap(storedResources), file, 'terraform');

/** Up to version 3, a state kept its resources under "modules", with every attribute flattened to text. */
export function refuseOldState(document: JsonObject, file: string): void {
  const { version, serial, terraform_version: release, modules, backend } = document;
  const isTerraform = serial !== undefined || release !== undefined;
  if (!isTerraform || typeof version !== 'number' || version > 3) return;
  // Every release writes .terraform/terraform.tfstate as version 3.
  if (isObject(backend)) {
    throw new FileError(
      file,
      'this file holds only the backend configuration, not the state; run  terraform state pull > state.json',
    );
  }
  if (!Array.isArray(modules)) return;
  const fix = 'upgrade it with  terraform refresh  under Terraform 0.12, which writes version 4';
  throw new FileError(file, `a Terraform state of version ${version}, from before Terraform 0.12, is not read; ${fix}`);
}
