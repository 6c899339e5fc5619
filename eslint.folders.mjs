// An ESLint rule that keeps the imports between folders running one way, at every depth.
import { statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

const ROOT = import.meta.dirname;

/**
 * The subfolders of each folder, lowest first. Each may import only those before it. A folder's own files may import its
 * subfolders, and never the other way round. Subfolders that are not listed may not import each other.
 */
const ORDER = {
  core: 'util definition revision launcher reads kinds references findings task wording engine rules journal settings events contract',
  'core/definition': 'schema diff analysis',
  aws: 'client revisions references tasks inventory',
  iac: 'text model resources cloudformation pulumi terraform',
  commands: 'check drift',
  cli: 'format shared commands',
  lambda: 'runtime state notify paging dispatch watch on-demand handlers',
  'lambda/notify': 'alert shared channels',
  'iac/terraform': 'shared hcl source',
  'lambda/watch': 'lifecycle shared plan launcher family references alerts scope run hints',
};

const TOP_LEVEL = {
  core: [],
  aws: ['core'],
  iac: ['core'],
  commands: ['aws', 'iac', 'core'],
  cli: ['commands', 'aws', 'iac', 'core'],
  lambda: ['commands', 'aws', 'core'],
  lib: ['core'],
  bin: ['cli', 'lib'],
};

/** The names of the folders that lead to a file. */
function foldersOf(path) {
  const isFolder =
    statSync(path, { throwIfNoEntry: false })?.isDirectory() && !statSync(`${path}.ts`, { throwIfNoEntry: false });
  return relative(ROOT, isFolder ? path : dirname(path))
    .split(/[\\/]/)
    .filter(Boolean);
}

export const SOURCE_FOLDERS = Object.keys(TOP_LEVEL);

export function mayImport(importer, imported) {
  const from = foldersOf(importer);
  const to = foldersOf(imported);
  const depth = from.findIndex((name, index) => name !== to[index]);
  // It is in the importer's own folder or below it, or it is a file at the root, such as package.json.
  if (depth === -1 || to.length === 0) return true;
  if (depth === 0) return TOP_LEVEL[from[0]].includes(to[0]);

  const order = ORDER[from.slice(0, depth).join('/')]?.split(' ') ?? [];
  // What the subfolders of any folder have in common is in its "shared" one.
  if (order.length === 0) return to[depth] === 'shared';
  return order.includes(to[depth]) && order.indexOf(to[depth]) < order.indexOf(from[depth]);
}

export const oneWayImports = {
  meta: { type: 'problem', messages: { wrongWay: 'Imports run one way: see the order in eslint.folders.mjs.' } },
  create(context) {
    function check({ source }) {
      if (typeof source?.value !== 'string' || !source.value.startsWith('.')) return;
      const imported = join(dirname(context.filename), source.value);
      if (!mayImport(context.filename, imported)) context.report({ node: source, messageId: 'wrongWay' });
    }
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportAllDeclaration: check,
      ExportNamedDeclaration: check,
    };
  },
};
