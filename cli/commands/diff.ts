import { statSync } from 'node:fs';
import type { Command } from 'commander';
import { type Compared, diffSides, pickFromFile } from '../../commands/diff';
import { readRevision, requireReference } from '../../commands/history';
import { makeConfig } from '../../core/settings/config';
import type { Settings } from '../../core/settings/settings';
import { parseReference } from '../../core/util/arn';
import { UserError } from '../../core/util/errors';
import { STDIN } from '../../iac/text/text';
import { diffMarkdown } from '../format/markdown';
import { diffText } from '../format/text';
import { inOneScope } from '../shared/aws';
import {
  type AwsOptions,
  type CommonOptions,
  type SetExitStatus,
  settingsFor,
  withAwsOptions,
  withCommonOptions,
} from '../shared/options';
import { show, STATUS } from '../shared/output';

type Options = CommonOptions & AwsOptions;

async function readSide(side: string, options: Options, settings: Settings): Promise<Compared> {
  const isName = side !== STDIN && (side.startsWith('arn:') || parseReference(side) !== undefined);
  // A folder often has the name of the family that it deploys.
  if (!isName || statSync(side, { throwIfNoEntry: false })?.isFile()) return pickFromFile(side);
  const reference = requireReference(side);
  return { definition: await inOneScope(reference.scope, options, settings, (aws) => readRevision(aws, reference)) };
}

async function diff(a: string, b: string, options: Options): Promise<number> {
  if ([a, b].every((side) => /^-(#|$)/.test(side))) {
    throw new UserError('standard input can be only one side of a diff: save the other to a file.');
  }
  const settings = await settingsFor(options);
  const before = await readSide(a, options, settings);
  const after = await readSide(b, options, settings);
  const result = { schemaVersion: 1, ...diffSides(before, after, makeConfig(settings)) };
  show(result, options.format, { text: diffText, markdown: diffMarkdown });
  return result.verdict === 'equivalent' ? STATUS.clean : STATUS.findings;
}

export function addDiff(program: Command, setExitStatus: SetExitStatus): void {
  const command = program
    .command('diff')
    .description('compare two task definitions, or two services, ignoring differences that have no effect')
    .argument('<before>', 'a file, FILE#NAME, - for standard input, family, family:revision or an ARN')
    .argument('<after>', 'the definition or service to compare it with, in any of the same forms');
  withCommonOptions(withAwsOptions(command)).action(async (a: string, b: string, options: Options) =>
    setExitStatus(await diff(a, b, options)),
  );
}
