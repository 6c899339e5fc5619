import { unique } from '../util/collections';
import { type Diff, type Ignored, noise } from '../definition/diff';
import type { Draft, Rule } from './rule';

export const planNoop: Rule<'plan-noop'> = {
  id: 'plan-noop',
  kind: 'files only',
  severity: 'warning',
  meaning:
    'A Terraform plan or Pulumi preview replaces a task definition, or updates an ECS service, with no change of meaning. A value that the configuration sets and that is known only after apply is "cannot tell", and raises nothing.',
  why: 'Every apply registers a revision and restarts the service, and the next plan does the same.',
  howToFix: 'Write each field that the finding names the way that ECS stores it. The finding gives the lines.',
};

/** How a tool's configuration spells the field at a path. */
export type Speller = (path: string, name: string) => string;

function lineFor({ path, cause, before, after, hidden }: Ignored, spell: Speller): string {
  const [, parent = '', name = path] = /^(.*)\.(\w+)$/.exec(path) ?? /^(.*)\[([^\]]*)\]$/.exec(path) ?? [];
  const [where, field] = [
    parent ? `in ${parent}, ` : '',
    path.endsWith(']') ? JSON.stringify(name) : spell(path, name),
  ];
  if (cause === 'order' && Array.isArray(before)) return `list ${path} in the order ${JSON.stringify(before)}`;
  if (hidden) return `write ${path} as the state has it`;
  if (cause === 'discarded' || before === undefined || before === null || before === '') {
    return `${where}remove ${field}${after === undefined || typeof after === 'object' ? '' : ` = ${JSON.stringify(after)}`}`;
  }
  return `${where}write ${field} = ${JSON.stringify(before)}`;
}

export interface NoopPlan {
  readonly address: string;
  readonly verb: 'replaced' | 'updated';
  readonly diff: Diff;
  readonly spell: Speller;
  /** Whether the tool blames the attribute at this path. */
  readonly blames: (path: string) => boolean;
  /** Whether current releases of the provider see past this difference, so that it is rarely the cause. */
  readonly overlooks?: (difference: Ignored) => boolean;
  /** Attributes that force the change only because the configuration leaves them to the provider. */
  readonly unset: readonly string[];
  /** Another cause, such as a tainted resource. */
  readonly cause?: { readonly says: string; readonly fix: string };
}

export function planNoopDraft({ address, verb, diff, spell, blames, overlooks, unset, cause }: NoopPlan): Draft {
  const blamed = noise(diff).filter(({ path, cause: why }) => why !== 'tags' && blames(path));
  const suspects = blamed.filter((difference) => !overlooks?.(difference));
  const causes = suspects.length > 0 || cause ? suspects : blamed;
  const others = unique(
    blamed.filter((difference) => !causes.includes(difference)).map(({ path }) => /\w*$/.exec(path)?.[0] ?? path),
  );
  const fixes = [
    ...causes.map((difference) => lineFor(difference, spell)),
    ...(unset.length > 0
      ? [`upgrade the provider, or add  lifecycle { ignore_changes = [${unset.join(', ')}] }  while these stay unset`]
      : []),
    ...(cause ? [cause.fix] : []),
  ];
  return {
    title: `${address} would be ${verb} with no change of meaning`,
    evidence: [
      ...causes.map(({ path, reason }) => `${path}: ${reason}.`),
      ...(unset.length > 0 ? [`Not set in the configuration, so planned as unknown: ${unset.join(', ')}.`] : []),
      ...(cause ? [cause.says] : []),
      ...(others.length > 0
        ? [`Also written differently, which only older providers mind: ${others.join(', ')}.`]
        : []),
    ],
    fix: fixes.join('\n') || 'no field differs; look for replace_triggered_by, replaceOnChanges or a changed provider',
  };
}
