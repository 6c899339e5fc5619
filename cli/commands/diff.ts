import { existsSync, statSync } from 'node:fs';
import type { Command } from 'commander';
import { parseReference } from '../../core/util/arn';
import { UserError } from '../../core/util/errors';
import { makePolicy } from '../../core/settings/policy';
import { revisionName } from '../../core/revision/revision';
import type { Settings } from '../../core/settings/settings';
import { analyseRevisions } from '../../core/revision/step';
import { readRevision, requireReference } from '../../scan/lookup';
import { inOneScope } from '../aws';
import type { FileDefinition } from '../../files/parse/contents';
import { readNamedFile } from '../../files/read/file';
import { nameOf, STDIN } from '../../files/parse/text';
import { diffMarkdown } from '../format/markdown';
import { diffText } from '../format/text';
import {
  type AwsOptions,
  type CommonOptions,
  type Finish,
  settingsFor,
  withAwsOptions,
  withCommonOptions,
} from '../options';
import { show } from '../output';
import { STATUS } from '../trouble';

type Options = CommonOptions & AwsOptions;

const MOST_LISTED = 20;

/** The file's one definition, or the one that `FILE#NAME` picks by its address, family, `family:revision` or position. */
function fromFile(side: string): FileDefinition {
  const [, path = side, wanted] = existsSync(side) ? [] : (/^(.+?)#(.+)$/s.exec(side) ?? []);
  const { definitions } = readNamedFile(path);
  const namesOf = (one: FileDefinition, index: number): string[] => [
    revisionName(one),
    one.resource,
    one.family,
    String(index + 1),
  ];
  const [picked, ...others] = definitions.filter(
    (one, index) => wanted === undefined || namesOf(one, index).includes(wanted),
  );
  if (picked && others.length === 0) return picked;
  if (definitions.length === 0)
    throw new UserError(`${nameOf(path)}: holds no task definition; drift-watch check judges its launchers.`);
  const isTelling = (name: string): boolean =>
    definitions.filter((one, index) => namesOf(one, index).includes(name)).length === 1;
  const names = definitions.slice(0, MOST_LISTED).map((one, index) => namesOf(one, index).find(isTelling) ?? '');
  const more = definitions.length > MOST_LISTED ? ` and ${definitions.length - MOST_LISTED} more` : '';
  throw new UserError(
    `${nameOf(path)}: ${wanted === undefined ? 'holds several task definitions' : `"${wanted}" picks no one task definition`}. Pick one of ${names.join(', ')}${more}, as in '${path}#${names[0] ?? ''}'.`,
  );
}

async function readSide(side: string, options: Options, settings: Settings): Promise<FileDefinition> {
  const isName = side !== STDIN && (side.startsWith('arn:') || parseReference(side) !== undefined);
  // A folder often has the name of the family that it deploys.
  if (!isName || statSync(side, { throwIfNoEntry: false })?.isFile()) return fromFile(side);
  const reference = requireReference(side);
  return inOneScope(reference.scope, options, settings, (account) => readRevision(account, reference));
}

/** A bare list of containers says nothing of the task around it, so it is taken to have the other side's. */
const inTaskOf = (side: FileDefinition, other: FileDefinition): FileDefinition =>
  side.containersOnly ? { ...side, family: other.family, body: { ...other.body, ...side.body } } : side;

async function diff(a: string, b: string, options: Options): Promise<number> {
  if ([a, b].every((side) => /^-(#|$)/.test(side)))
    throw new UserError('standard input can be only one side of a diff: save the other to a file.');
  const settings = settingsFor(options);
  const [before, after] = [await readSide(a, options, settings), await readSide(b, options, settings)];
  const result = {
    schemaVersion: 1,
    ...analyseRevisions(inTaskOf(before, after), inTaskOf(after, before), makePolicy(settings)).diff,
  };
  show(result, options.format, { text: diffText, markdown: diffMarkdown });
  return result.verdict === 'equivalent' ? STATUS.clean : STATUS.findings;
}

export function addDiff(program: Command, finish: Finish): void {
  const command = program
    .command('diff')
    .description('compare two task definitions by meaning')
    .argument('<before>', 'a file, FILE#NAME, - for standard input, family, family:revision or an ARN')
    .argument('<after>', 'the same');
  withCommonOptions(withAwsOptions(command)).action(async (a: string, b: string, options: Options) =>
    finish(await diff(a, b, options)),
  );
}
