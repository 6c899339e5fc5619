import type { Command } from 'commander';
import { UserError } from '../../core/util/errors';
import { nearest } from '../../core/util/nearest';
import { RULE_IDS, RULES } from '../../core/rules';
import { ruleMarkdown } from '../format/markdown';
import { ruleJson } from '../format/rule-text';
import { ruleListText, ruleText } from '../format/text';
import { type CommonOptions, formatOption } from '../options';
import { show } from '../output';

function rules(id: string | undefined, { format }: Pick<CommonOptions, 'format'>): void {
  const chosen = RULES.filter((rule) => id === undefined || rule.id === id);
  if (chosen.length === 0)
    throw new UserError(`there is no rule "${id ?? ''}"; did you mean "${nearest(id ?? '', RULE_IDS) ?? ''}"?`);
  show({ schemaVersion: 1, rules: chosen.map(ruleJson) }, format, {
    text: (_, terminal) =>
      id === undefined ? ruleListText(chosen) : chosen.map((rule) => ruleText(rule, terminal)).join(),
    markdown: () => chosen.map(ruleMarkdown).join('\n\n'),
  });
}

export function addRules(program: Command): void {
  program
    .command('rules')
    .description('list the rules, or explain one')
    .argument('[id]', 'a rule id')
    .addOption(formatOption())
    .action(rules);
}
