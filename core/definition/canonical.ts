import { type Home, homeOf } from '../util/arn';
import { asList, asObject, asText, digest, type JsonObject } from '../util/json';
import type { Context } from './field';
import { TASK_DEFINITION } from './fields';
import { type Node, readNode } from './tree';

/** Fingerprints of different versions are never compared, so a change to the canonical form raises no alert. */
const FORM_VERSION = 1;

export interface Reading {
  /** The definition comes from Terraform's AWS provider, or from Pulumi's, which wraps it. */
  readonly terraform?: boolean;
  /** Where it is registered, if its own ARN does not say. */
  readonly home?: Home;
}

export function contextOf(definition: JsonObject, reading: Reading = {}): Context {
  const compatibilities = asList(definition.requiresCompatibilities);
  return {
    networkMode: definition.networkMode,
    fargate: compatibilities.length > 0 && compatibilities.every((kind) => kind === 'FARGATE'),
    windows: asText(asObject(definition.runtimePlatform).operatingSystemFamily)?.startsWith('WINDOWS') ?? false,
    terraform: reading.terraform ?? false,
    home: homeOf(definition.taskDefinitionArn) ?? reading.home,
  };
}

export const readTree = (definition: JsonObject, context: Context): Node =>
  readNode(TASK_DEFINITION, definition, context, {});

/**
 * A task definition without its noise: no metadata, defaults or empty lists, and unordered lists sorted.
 * It still holds every value, secrets included.
 */
export const canonicalize = (definition: JsonObject): JsonObject =>
  asObject(readTree(definition, contextOf(definition)).meaning);

/** Never shown: with the rest of a definition known, it would let a weak secret be guessed. */
export const fingerprint = (canonical: JsonObject): string => `${FORM_VERSION}:${digest(canonical)}`;

/** Whether two fingerprints stand for one meaning; undefined if they come from different canonical forms. */
export function sameMeaning(a: string, b: string): boolean | undefined {
  return a.split(':')[0] === b.split(':')[0] ? a === b : undefined;
}
