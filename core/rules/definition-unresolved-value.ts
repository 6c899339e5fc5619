import type { Placeholder, PlaceholderKind } from '../definition/schema/placeholders';
import { allOf, eachDefinition, eachLauncher } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { type Draft, tagged } from '../findings/draft';
import { launcherLabel } from '../kinds';
import { revisionName } from '../revision/revision';
import { unique } from '../util/collections';

const FIXES: Readonly<Record<PlaceholderKind, string>> = {
  'Pulumi Output': 'build the text with pulumi.jsonStringify, pulumi.interpolate or apply',
  'CDK token': 'pass the token unaltered, and build JSON with Stack.toJsonString',
  'JavaScript object': 'await or JSON.stringify the value before putting it into text',
};

function unresolvedDrafts(holder: string, placeholders: readonly Placeholder[]): Draft[] {
  if (placeholders.length === 0) return [];
  return [
    {
      title: `${holder} holds a placeholder where a value should be`,
      signature: [],
      faults: placeholders,
      evidence: placeholders.map(({ path, kind }) => tagged(`${path} holds an unresolved ${kind}.`, path, kind)),
      fix: unique(placeholders.map(({ kind }) => FIXES[kind])).join('; '),
    },
  ];
}

export const definitionUnresolvedValue: Rule<'definition-unresolved-value'> = {
  id: 'definition-unresolved-value',
  kind: 'condition',
  severity: 'critical',
  meaning:
    "A family's newest revision, or a launcher's override, holds the text of a Pulumi Output, a CDK token or [object Object].",
  why: 'The container gets that text in place of a URL, an image or a password, and fails with errors that seem unrelated.',
  howToFix:
    'Resolve the value before it is turned into text: pulumi.jsonStringify or apply in Pulumi, Stack.toJsonString in the CDK.',
  check: allOf(
    eachDefinition(({ revision, facts }) => unresolvedDrafts(revisionName(revision), facts.placeholders)),
    eachLauncher(({ launcher }) =>
      unresolvedDrafts(`The override of ${launcherLabel(launcher)}`, launcher.overrides.placeholders),
    ),
  ),
};
