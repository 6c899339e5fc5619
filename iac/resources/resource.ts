// A resource of Terraform or Pulumi, which wraps Terraform's provider and shares its quirks.
import type { Path } from '../../core/launcher/loose';
import type { NoopPlan } from '../../core/rules/plan-noop';
import { type Json, type JsonObject, leaves, tryParse } from '../../core/util/json';
import type { ResourceType } from './types';

export type Action = 'keep' | 'create' | 'update' | 'replace';

/** A resource as it is in a state, or as it will be after a plan. */
export interface Resource {
  readonly type: ResourceType;
  readonly address: string;
  readonly values: JsonObject;
  /** What the program gave, where `values` are what AWS made of it. Only Pulumi keeps both. */
  readonly inputs?: JsonObject;
  readonly sensitive: ReadonlySet<string>;
  /** A state's `values` with an unknown value at each sensitive place. Such a place may be empty, or change in AWS. */
  readonly masked?: JsonObject;
  /** What the tool means to do to it. A state has no actions. */
  readonly action?: Action;
  readonly before?: JsonObject;
  /** What AWS holds now, where `before` is what the program gave. Only Pulumi keeps both. */
  readonly stored?: JsonObject;
  /** What Terraform had recorded, if its refresh found `before` to be something else. */
  readonly recorded?: JsonObject;
  /** The default capacity provider strategy of a service's cluster, if the plan shows it. */
  readonly clusterStrategy?: Json;
  /** The top-level attributes that force its replacement. Empty if the tool does not say. */
  readonly forcedBy?: readonly string[];
  /** Top-level attributes that are planned as unknown only because the configuration leaves them out. */
  readonly unset?: readonly string[];
  /** Whether a top-level attribute's planned value may come from the state, and not from the configuration. */
  readonly mayBeRetained?: (attribute: string) => boolean;
  readonly cause?: NoopPlan['cause'];
  /** The addresses of the resources that the task definition named at this path is taken from. */
  readonly definitionSources?: (path: Path) => readonly string[];
  /** The types of the resources that the value at this path is taken from. `""` is one that the file does not show. */
  readonly sourceTypes?: (path: Path) => readonly string[];
  /** How to show more of what is known only after apply, as the end of a sentence. */
  readonly advice?: string;
}

/** The scalars of a sensitive value. A string of JSON is sensitive in each of its parts. */
export function sensitiveParts(value: Json | undefined): string[] {
  return leaves(value).flatMap((text) => {
    const looksLikeJson = /^\s*[[{]/.test(text);
    return looksLikeJson ? [text, ...leaves(tryParse(text))] : [text];
  });
}
