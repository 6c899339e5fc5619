import { eachLauncher } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { type Draft, tagged } from '../findings/draft';
import { launcherLabel } from '../kinds';
import type { Launcher } from '../launcher/launcher';

function literalPathDrafts(launcher: Launcher): Draft[] {
  const { literalPaths = [] } = launcher.overrides;
  if (literalPaths.length === 0) return [];
  return [
    {
      title: `${launcherLabel(launcher)} gives its container the text of a path, and not the value there`,
      signature: [],
      field: 'overrides',
      faults: literalPaths,
      evidence: literalPaths.map((path) => tagged(`${path} holds a path that is not resolved.`, path)),
      fix: 'end the key in .$, as in "Value.$": "$.name" or "Command.$": "States.Array($.name)"; with JSONata, write "{% $states.input.name %}"',
    },
  ];
}

export const overrideLiteralPath: Rule<'override-literal-path'> = {
  id: 'override-literal-path',
  kind: 'files only',
  severity: 'warning',
  meaning:
    'A Step Functions state overrides a variable or a command with a path such as $.name, under a key that does not end in .$.',
  why: 'The container gets the text of the path in place of the value, and Step Functions reports no error.',
  howToFix: 'End the key in .$. In the CDK, use JsonPath.stringAt or JsonPath.listAt.',
  check: eachLauncher(({ launcher }) => (launcher.file === undefined ? [] : literalPathDrafts(launcher))),
};
