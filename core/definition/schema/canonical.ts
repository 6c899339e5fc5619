// A definition's canonical form, and its fingerprint.
import { type ArnLocation, parseArn } from '../../util/arn';
import { asList, asObject, asText, digest, type JsonObject } from '../../util/json';
import type { FieldContext } from './field';
import { TASK_DEFINITION } from './fields';
import { type FieldNode, readNode } from './tree';

/** A task definition in the ECS API's shape: parsed JSON, or the AWS SDK's `TaskDefinition`. */
export type DefinitionInput =
  JsonObject | { readonly family?: string; readonly containerDefinitions?: readonly object[] };

/** The SDK gives times as Dates, all of them at the top level. They become the text that the AWS CLI prints. */
export function toJson(definition: DefinitionInput): JsonObject {
  const json: Record<string, unknown> = { ...definition };
  for (const name of Object.keys(json)) {
    const value = json[name];
    if (value instanceof Date) json[name] = value.toJSON();
  }
  return json as JsonObject;
}

/**
 * Fingerprints of different versions are never compared, so raising this makes the watch forget every family's past.
 * Raise it when the canonical form of ordinary registered revisions changes. A rule that only ignores more, in input
 * that ECS never stores or in a rare setting, keeps it: equal fingerprints still prove equal meaning, and at worst a
 * revision with that setting is not recognised by a fingerprint from before the upgrade.
 */
const FORM_VERSION = 1;

export interface ReadOptions {
  /** The definition comes from Terraform's AWS provider, or from Pulumi's, which wraps it. */
  readonly terraform?: boolean;
  /** Where it is registered, if its own ARN does not say. */
  readonly location?: ArnLocation;
}

export function contextOf(definition: JsonObject, options: ReadOptions = {}): FieldContext {
  const compatibilities = asList(definition.requiresCompatibilities);
  const operatingSystem = asText(asObject(definition.runtimePlatform).operatingSystemFamily) ?? '';
  return {
    networkMode: definition.networkMode,
    fargate: compatibilities.length > 0 && compatibilities.every((kind) => kind === 'FARGATE'),
    windows: operatingSystem.startsWith('WINDOWS'),
    terraform: options.terraform === true,
    location: parseArn(definition.taskDefinitionArn) ?? options.location,
  };
}

export function readTree(definition: JsonObject, context: FieldContext, twin?: FieldNode): FieldNode {
  return readNode(TASK_DEFINITION, definition, context, {}, twin);
}

/**
 * A task definition without its noise: no metadata, defaults or empty lists, and unordered lists sorted.
 * It still holds every value, secrets included.
 */
export function canonicalize(definition: DefinitionInput): JsonObject {
  const json = toJson(definition);
  return asObject(readTree(json, contextOf(json)).meaning);
}

/** Never shown: with the rest of a definition known, it would let a weak secret be guessed. */
export const fingerprint = (canonical: JsonObject): string => `${FORM_VERSION}:${digest(canonical)}`;

/** Whether two fingerprints stand for one meaning; undefined if they come from different canonical forms. */
export function sameMeaning(a: string, b: string): boolean | undefined {
  const [versionOfA] = a.split(':');
  const [versionOfB] = b.split(':');
  if (versionOfA !== versionOfB) return undefined;
  return a === b;
}
