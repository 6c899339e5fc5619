// The files that are made from the source. `npm run generate` writes them, and a test keeps them current.
import * as z from 'zod/mini';
import { ruleMarkdown } from '../cli/format/markdown';
import { RULES } from '../core/rules';
import { settingsSchema } from '../core/settings/settings';
import { fieldsPage } from './fields-page';

const rulesPage = (): string => `# Rules

<!-- Generated from core/rules by npm run generate. -->

An **event** is told once. A **condition** opens, stays quiet, and is told again when it resolves; a critical one is
repeated daily. Findings alert from \`warning\` up, unless [\`minSeverity\`](settings.md) says otherwise.

A **launcher** is whatever runs a task definition: a Pipe, an EventBridge rule target, a Scheduler schedule or an ECS
service. Findings on one that was switched off on purpose are \`info\`. A value that is resolved for each event, such as
\`$.body\` or \`<name>\`, raises nothing.

${RULES.map(ruleMarkdown).join('\n\n')}
`;

export const generatedFiles = (): Record<string, string> => ({
  'settings.schema.json': `${JSON.stringify({ title: 'ecs-drift-watch settings', ...z.toJSONSchema(settingsSchema, { target: 'draft-7' }) }, null, 2)}\n`,
  'docs/rules.md': rulesPage(),
  'docs/what-counts-as-a-change.md': fieldsPage(),
});
