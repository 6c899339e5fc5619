// The parts of a Terraform address, such as `module.jobs["a"].aws_pipes_pipe.this[0]`.
import { asText, type JsonObject } from '../../../core/util/json';

/** The pattern of an instance's key. */
export const KEY = String.raw`\[(?:"(?:[^"\\]|\\.)*"|\d+)\]`;
const MODULE_STEP = new RegExp(String.raw`module\.([^.[]+)(${KEY})?(?:\.|$)`, 'gy');

interface ModuleStep {
  /** All of it, such as `module.jobs["a"]`. */
  readonly text: string;
  readonly name: string;
  /** `["a"]`, `[0]`, or nothing. */
  readonly key: string;
}

/** The modules that an address starts with, outermost first. */
export function moduleSteps(address: string): ModuleStep[] {
  if (address === '') return [];
  return [...address.matchAll(MODULE_STEP)].map(([, name = '', key = '']) => ({
    text: `module.${name}${key}`,
    name,
    key,
  }));
}

/** `type.name`, with `data.` before it for a data source. */
export function blockNameOf({ mode, type, name }: JsonObject): string {
  const blockName = `${asText(type) ?? ''}.${asText(name) ?? ''}`;
  return mode === 'data' ? `data.${blockName}` : blockName;
}
