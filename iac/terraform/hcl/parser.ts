// From the text of a .tf file to its blocks, with tree-sitter.
import { readFileSync } from 'node:fs';
import { Language, type Node, Parser, type Tree } from 'web-tree-sitter';
import type { Location } from '../../../core/findings/finding';
import { FileError } from '../../text/file-error';
import { TOO_DEEP } from '../../text/json';
import { childrenOfType, toExpression, unquote } from './expression';
import type { Attribute, Block } from './syntax';

/** Valid HCL that the grammar takes for a function call: a name, and on the next line a `(computed) = key`. */
const BEFORE_COMPUTED_KEY = /^([ \t]*[^\s#/=][^\n=]*=[^\n]*\w[ \t\r]*\n\s*)(?=\(.*\)[ \t]*=[^=>])/gm;

let loading: Promise<Parser> | undefined;

/** The build copies both WASM files beside the command, and points these two names at them. */
async function loadParser(): Promise<Parser> {
  await Parser.init({ locateFile: () => require.resolve('web-tree-sitter/web-tree-sitter.wasm') });
  const grammar = readFileSync(require.resolve('@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm'));
  return new Parser().setLanguage(await Language.load(grammar));
}

const locationOf = (node: Node, file: string): Location => ({ file, line: node.startPosition.row + 1 });

function toAttribute(node: Node, file: string): [string, Attribute][] {
  const name = node.firstChild?.text ?? '';
  const location = locationOf(node, file);
  return childrenOfType(node, 'expression').map((value) => [name, { expression: toExpression(value), location }]);
}

function toBlock(node: Node, file: string): Block {
  const words = node.children.filter(({ type }) => type === 'identifier' || type === 'string_lit');
  const [type = '', ...labels] = words.map((word) => (word.type === 'identifier' ? word.text : unquote(word)));
  const [body] = childrenOfType(node, 'body');
  return {
    type,
    labels,
    attributes: new Map(childrenOfType(body, 'attribute').flatMap((attribute) => toAttribute(attribute, file))),
    blocks: childrenOfType(body, 'block').map((inner) => toBlock(inner, file)),
    location: locationOf(node, file),
  };
}

const childWithError = (node: Node): Node | undefined => node.children.find(({ hasError }) => hasError);

function syntaxError(root: Node, file: string): FileError {
  let node = root;
  // The innermost node with an error is the nearest to the mistake.
  for (let inner = childWithError(root); inner; inner = childWithError(inner)) node = inner;
  const { row, column } = node.startPosition;
  const fix = 'run terraform validate to learn why, or leave out --source';
  return new FileError(`${file}:${row + 1}:${column + 1}`, `the HCL that starts here could not be parsed; ${fix}`);
}

function parseTree(parser: Parser, text: string): Tree {
  const tree = parser.parse(text);
  if (!tree) throw new Error('The HCL parser has no grammar.');
  return tree;
}

export async function parseHcl(text: string, file: string): Promise<Block[]> {
  loading ??= loadParser();
  const parser = await loading;
  let tree = parseTree(parser, text);
  if (tree.rootNode.hasError) {
    tree.delete();
    tree = parseTree(parser, text.replace(BEFORE_COMPUTED_KEY, '$1,'));
  }
  try {
    if (tree.rootNode.hasError) throw syntaxError(tree.rootNode, file);
    const [body] = childrenOfType(tree.rootNode, 'body');
    return childrenOfType(body, 'block').map((block) => toBlock(block, file));
  } catch (error) {
    throw error instanceof RangeError ? new FileError(file, TOO_DEEP) : error;
  } finally {
    tree.delete();
  }
}
