// The declarations in one folder of Terraform files.
import { readdirSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { FileError } from '../../text/file-error';
import { readText, toFileError } from '../../text/text';
import { parseHcl } from '../hcl/parser';
import { type Attribute, type Block, generatedType } from '../hcl/syntax';

export interface Folder {
  /** By the name that refers to each: `TYPE.name`, `data.TYPE.name`, `module.name`, `var.name` or `output.name`. */
  readonly blocks: ReadonlyMap<string, Block>;
  readonly locals: ReadonlyMap<string, Attribute>;
  /** Files in the JSON syntax, which are not read. They may declare whatever the others lack. */
  readonly jsonFiles: readonly string[];
}

const HCL_FILE = /^[^.].*\.(tf|tofu)$/;
const JSON_FILE = /^[^.].*\.(tf|tofu)\.json$/;
export const isOverrideFile = (path: string): boolean => /(^|[_/])override\.(tf|tofu)(\.json)?$/.test(path);

/** From the working directory, with the slashes that a CI system expects. */
export const shownPath = (path: string): string => relative('.', path).replaceAll(sep, '/') || '.';

function namesIn(path: string): string[] {
  try {
    return readdirSync(path).sort();
  } catch (error) {
    const isFile = (error as NodeJS.ErrnoException).code === 'ENOTDIR';
    if (isFile) throw new FileError(path, 'not a folder; name the folder that holds the .tf files');
    throw toFileError(path, error);
  }
}

/** OpenTofu reads `x.tofu` in place of `x.tf`. Override files are read last. */
function hclFilesAmong(names: readonly string[]): string[] {
  const isShadowed = (name: string): boolean => name.endsWith('.tf') && names.includes(name.replace(/tf$/, 'tofu'));
  const files = names.filter((name) => HCL_FILE.test(name) && !isShadowed(name));
  return files.toSorted((a, b) => Number(isOverrideFile(a)) - Number(isOverrideFile(b)));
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

export async function readFolder(path: string): Promise<Folder> {
  const names = namesIn(path);
  const blocks = new Map<string, Block>();
  const locals = new Map<string, Attribute>();
  for (const name of hclFilesAmong(names)) {
    const file = shownPath(join(path, name));
    for (const block of await parseHcl(await readText(file), file)) {
      if (block.type === 'locals') for (const [local, attribute] of block.attributes) locals.set(local, attribute);
      const original = blocks.get(referenceTo(block));
      blocks.set(referenceTo(block), original ? overridden(original, block) : block);
    }
  }
  const jsonFiles = names.filter((name) => JSON_FILE.test(name)).map((name) => shownPath(join(path, name)));
  return { blocks, locals, jsonFiles };
}
