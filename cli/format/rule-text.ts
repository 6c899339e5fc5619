// A rule's explanation, which the rules command and the manual's page share.
import type { Rule } from '../../core/engine/rule';

export const ruleFacts = ({ kind, severity, exceptions }: Rule): string =>
  `Kind: ${kind}. Severity: ${severity}${exceptions ? ` (${exceptions})` : ''}.`;

const howToMute = ({ id }: Rule): string =>
  `Add \`{ "rule": "${id}", "resource": "*NAME*" }\` to "mute" in the settings, or \`"${id}": "off"\` to "rules".`;

export const ruleSections = (rule: Rule): [heading: string, text: string][] => [
  ['What it means', rule.meaning],
  ['Why it matters', rule.why],
  ['How to fix it', rule.howToFix],
  ['How to mute it', howToMute(rule)],
];

export function ruleJson(rule: Rule): object {
  const { id, kind, severity, exceptions, meaning, why, howToFix } = rule;
  return { id, kind, severity, exceptions, meaning, why, mend: howToFix, mute: howToMute(rule) };
}
