import { type Ignored, noise } from '../definition/diff/diff';
import type { Rule } from '../engine/rule';
import type { NoopPlan } from '../engine/snapshot';
import { aboutResource, type Draft, type Tagged, tagged, textOf } from '../findings/draft';
import { unique } from '../util/collections';
import type { Json } from '../util/json';

export const planNoop: Rule<'plan-noop'> = {
  id: 'plan-noop',
  kind: 'files only',
  severity: 'warning',
  meaning:
    'A Terraform plan or Pulumi preview replaces a task definition, or updates an ECS service, without really changing anything. This includes three service updates that come back in every plan: removing a capacity provider strategy that is the default of the cluster; changing the platform version from 1.4.0 to LATEST under CodeDeploy; and changing family:N to family while the definition stays at revision N. If the configuration sets a value that is known only after apply, the result is undecided and this rule reports nothing.',
  why: 'Every apply registers a revision and restarts the service, and the next plan does the same.',
  howToFix: 'Write each field that the finding names the way that ECS stores it. The finding gives the lines.',
  check: ({ noopPlan }) =>
    noopPlan ? [{ about: aboutResource(noopPlan.about), draft: planNoopDraft(noopPlan.plan) }] : [],
};

/** A path's last field or key, and the path of what holds it. */
function splitPath(path: string): { parent: string; name: string } {
  const match = /^(.*)\.(\w+)$/.exec(path) ?? /^(.*)\[([^\]]*)\]$/.exec(path);
  return { parent: match?.[1] ?? '', name: match?.[2] ?? path };
}

/** In an HCL string, `${` and `%{` start a template unless their first character is doubled. */
const escapeHcl = (text: string): string => text.replace(/([$%])\{/g, '$1$1{');

function lineFor({ path, cause, before, after, hidden }: Ignored, { spell, isHcl }: NoopPlan): Tagged {
  const literal = (value: Json): string => (isHcl ? escapeHcl(JSON.stringify(value)) : JSON.stringify(value));
  if (cause === 'order' && Array.isArray(before)) {
    return tagged(`list ${path} in the order ${literal(before)}`, { order: before });
  }
  if (hidden) return tagged(`write ${path} as the state has it`, 'hidden');

  const { parent, name } = splitPath(path);
  const where = parent ? `in ${parent}, ` : '';
  const field = path.endsWith(']') ? literal(name) : spell(path, name);
  const isStored = cause !== 'discarded' && before !== undefined && before !== null && before !== '';
  if (isStored) return tagged(`${where}write ${field} = ${literal(before)}`, field, { before });
  if (after === undefined) {
    return tagged(`${where}only the state has ${field}; refresh the state, or upgrade the provider`, field, 'state');
  }
  if (typeof after === 'object') return tagged(`${where}remove ${field}`, field);
  return tagged(`${where}remove ${field} = ${literal(after)}`, field, { after });
}

function planNoopDraft(plan: NoopPlan): Draft {
  const { address, verb, diff, blames, overlooks, unset, cause } = plan;
  const blamed = noise(diff).filter(({ path, cause: why }) => why !== 'tags' && blames(path));
  const suspects = blamed.filter((difference) => !overlooks?.(difference));
  const causes = suspects.length > 0 || cause ? suspects : blamed;
  const overlooked = blamed.filter((difference) => !causes.includes(difference));
  const overlookedNames = unique(overlooked.map(({ path }) => /\w*$/.exec(path)?.[0] ?? path));

  const evidence = causes.map(({ path, reason, cause: why }) => tagged(`${path}: ${reason}.`, path, why));
  const rewrites = causes.map((difference) => lineFor(difference, plan));
  const fixes = rewrites.map(textOf);
  if (unset.length > 0) {
    const names = unset.join(', ');
    evidence.push(tagged(`Not set in the configuration, so planned as unknown: ${names}.`, { unset }));
    fixes.push(`upgrade the provider, or add  lifecycle { ignore_changes = [${names}] }  while these stay unset`);
  }
  if (cause) {
    evidence.push(tagged(cause.says, ...cause.values));
    fixes.push(cause.fix);
  }
  if (overlookedNames.length > 0) {
    const line = `Also written differently, which matters only to older providers: ${overlookedNames.join(', ')}.`;
    evidence.push(tagged(line, { overlookedNames }));
  }
  const fix =
    fixes.join('\n') || 'no field differs; look for replace_triggered_by, replaceOnChanges or a changed provider';
  return {
    title: `${address} would be ${verb} with no change of meaning`,
    signature: [verb],
    field: causes.some(({ path }) => path.startsWith('containerDefinitions')) ? 'containerDefinitions' : undefined,
    evidence,
    fix: tagged(fix, ...rewrites.map(({ values }) => values)),
  };
}
