// The linter's rule on imports between folders.
import { execFileSync } from 'node:child_process';
import { ROOT } from '../support/environment';

const CASES = [
  ['core/rules/plan-noop.ts', 'core/engine/rule', true],
  ['core/engine/rule.ts', 'core/rules', false],
  ['core/kinds/index.ts', 'core/kinds/pipe/launcher', true],
  ['core/kinds/pipe/launcher.ts', 'core/kinds', false],
  ['core/kinds/pipe/launcher.ts', 'core/kinds/rule/launcher', false],
  ['core/kinds/pipe/launcher.ts', 'core/kinds/shared/kind', true],
  ['core/new-folder/file.ts', 'core/util/json', false],
  ['lambda/state/rows.ts', 'lambda/watch/plan/plan', false],
  ['lambda/handlers/scan.ts', 'iac/paths', false],
  ['aws/client/connect.ts', 'commands/scan', false],
  ['cli/main.ts', 'package.json', true],
];

test('lets imports run one way only, at every depth', () => {
  const script = `
    import { mayImport } from './eslint.folders.mjs';
    const cases = ${JSON.stringify(CASES)};
    console.log(JSON.stringify(cases.map(([from, to]) => [from, to, mayImport(from, to)])));`;
  const out = execFileSync(process.execPath, ['--input-type=module', '-e', script], { cwd: ROOT, encoding: 'utf8' });
  expect(JSON.parse(out)).toEqual(CASES);
});
