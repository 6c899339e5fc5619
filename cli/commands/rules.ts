import type { Command } from 'commander';
import type { Rule } from '../../core/engine/rule';
import { RULE_IDS, RULES } from '../../core/rules';
import { UserError } from '../../core/util/errors';
import { nearest } from '../../core/util/words';
import { ruleMarkdown } from '../format/markdown';
import { ruleJson, ruleListText, ruleText } from '../format/text';
import { type CommonOptions, formatOption } from '../shared/options';
import { show } from '../shared/output';

function requireRule(id: string): Rule {
  const rule = RULES.find((one) => one.id === id);
  if (rule) return rule;
  throw new UserError(`there is no rule "${id}"; did you mean "${nearest(id, RULE_IDS) ?? ''}"?`);
}

function rules(id: string | undefined, { format }: Pick<CommonOptions, 'format'>): void {
  const rule = id === undefined ? undefined : requireRule(id);
  const chosen = rule ? [rule] : RULES;
  show({ schemaVersion: 1, rules: chosen.map(ruleJson) }, format, {
    text: (_, terminal) => (rule ? ruleText(rule, terminal) : ruleListText(RULES)),
    markdown: () => chosen.map(ruleMarkdown).join('\n\n'),
  });
}

export function addRules(program: Command): void {
  program
    .command('rules')
    .description('list the rules, or explain one')
    .argument('[id]', 'a rule id')
    .addOption(formatOption('text', 'json', 'markdown'))
    .action(rules);
}
