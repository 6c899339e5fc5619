// The declarations in one folder of Terraform files.
import { readdirSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { FileError } from '../../text/file-error';
import { BROKEN_LINK, isBrokenLink, readLinkedText, toFileError } from '../../text/text';
import { parseJsonConfiguration } from '../hcl/json-syntax';
import { parseHcl } from '../hcl/parser';
import { type Attribute, type Block, generatedType } from '../hcl/syntax';
import { isTerraformSource } from '../shared/configuration';

export interface Folder {
  /** Absolute, with links resolved. */
  readonly path: string;
  readonly files: readonly string[];
  /** An error for each of its files that is a link to nothing. The others are still read. */
  readonly brokenLinks: readonly FileError[];
  /** By the name that refers to each: `TYPE.name`, `data.TYPE.name`, `module.name`, `var.name` or `output.name`. */
  readonly blocks: ReadonlyMap<string, Block>;
  readonly locals: ReadonlyMap<string, Attribute>;
}

const isOverrideFile = (name: string): boolean => /(^|_)override\.(tf|tofu)(\.json)?$/.test(name);

/** From the working directory, with the slashes that a CI system expects. */
export const shownPath = (path: string): string => relative('.', path).replaceAll(sep, '/') || '.';

export function namesIn(path: string): string[] {
  try {
    return readdirSync(path).sort();
  } catch (error) {
    const isFile = (error as NodeJS.ErrnoException).code === 'ENOTDIR';
    if (isFile) throw new FileError(path, 'not a folder; name the folder that holds the .tf files');
    throw toFileError(path, error);
  }
}

/** OpenTofu reads `x.tofu` in place of `x.tf`. Override files are read last. */
export function sourceFilesIn(folder: string): string[] {
  const names = new Set(namesIn(folder).filter(isTerraformSource));
  const isShadowed = (name: string): boolean =>
    /\.tf(\.json)?$/.test(name) && names.has(name.replace(/\.tf(?=(\.json)?$)/, '.tofu'));
  const inOrder = [...names]
    .filter((name) => !isShadowed(name))
    .sort((a, b) => Number(isOverrideFile(a)) - Number(isOverrideFile(b)));
  return inOrder.map((name) => shownPath(join(folder, name)));
}

const AUTOMATIC_FILE = /^[^.].*\.auto\.tfvars(\.json)?$/;

/** The files of values that Terraform reads by itself. A later one wins. */
export function variableFilesIn(folder: string): string[] {
  const names = namesIn(folder);
  const fixed = ['terraform.tfvars', 'terraform.tfvars.json'].filter((name) => names.includes(name));
  return [...fixed, ...names.filter((name) => AUTOMATIC_FILE.test(name))].map((name) => shownPath(join(folder, name)));
}

function referenceTo({ type, labels }: Block): string {
  if (type === 'resource') return labels.join('.');
  return [type === 'variable' ? 'var' : type, ...labels].join('.');
}

/** An override replaces the attributes that it has, and all nested blocks of the types that it has. */
function overridden(original: Block, override: Block): Block {
  const replacedTypes = override.blocks.map(generatedType);
  const kept = original.blocks.filter((block) => !replacedTypes.includes(generatedType(block)));
  const attributes = new Map([...original.attributes, ...override.attributes]);
  return { ...original, attributes, blocks: [...kept, ...override.blocks] };
}

function blocksIn(file: string): readonly Block[] {
  const text = readLinkedText(file) ?? '';
  return file.endsWith('.json') ? parseJsonConfiguration(text, file) : parseHcl(text, file).blocks;
}

export function readFolder(path: string): Folder {
  const files = sourceFilesIn(path);
  const blocks = new Map<string, Block>();
  const locals = new Map<string, Attribute>();
  for (const block of files.flatMap(blocksIn)) {
    if (block.type === 'locals') for (const [local, attribute] of block.attributes) locals.set(local, attribute);
    const original = blocks.get(referenceTo(block));
    blocks.set(referenceTo(block), original ? overridden(original, block) : block);
  }
  const broken = [...files, ...variableFilesIn(path)].filter(isBrokenLink);
  return { path, files, brokenLinks: broken.map((file) => new FileError(file, BROKEN_LINK)), blocks, locals };
}
