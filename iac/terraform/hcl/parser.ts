// From the text of a .tf file, a .tfvars file or a template to what it holds, with tree-sitter.
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Language, type Node, Parser, type Tree } from 'web-tree-sitter';
import type { Location } from '../../../core/findings/finding';
import { lazy } from '../../../core/util/collections';
import { FileError } from '../../text/file-error';
import { TOO_DEEP } from '../../text/json';
import { childrenOfType, toExpression, unquote } from './expression';
import { type Attribute, type Block, type Expression, literal, unsupported } from './syntax';
import { fromHeredoc } from './template';

/** Valid HCL that the grammar takes for a function call: a name, and on the next line a `(computed) = key`. */
const BEFORE_COMPUTED_KEY = /^([ \t]*[^\s#/=][^\n=]*=[^\n]*\w[ \t\r]*\n\s*)(?=\(.*\)[ \t]*=[^=>])/gm;

/** A number such as `1e12`, which the grammar takes only with a decimal point. */
const BARE_EXPONENT = /(?<![\w.])(\d+)(e[-+]?\d+)\b/gi;
/** It ends the heredoc that a template is parsed as. */
const END_OF_TEMPLATE = 'END_OF_THE_WHOLE_TEMPLATE';

let loaded: Parser | undefined;

/** The build copies the WASM files beside the command, since their packages are not installed with it. */
function wasmPath(inPackage: string): string {
  const copy = join(__dirname, basename(inPackage));
  return existsSync(copy) ? copy : require.resolve(inPackage);
}

/** To be awaited before anything is parsed. */
export const loadParser = lazy(async (): Promise<void> => {
  await Parser.init({ locateFile: () => wasmPath('web-tree-sitter/web-tree-sitter.wasm') });
  const grammar = readFileSync(wasmPath('@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm'));
  loaded = new Parser().setLanguage(await Language.load(grammar));
});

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
  const fix = 'run terraform validate to learn why';
  return new FileError(`${file}:${row + 1}:${column + 1}`, `the HCL that starts here could not be parsed; ${fix}`);
}

function parseAsItIs(text: string): Tree {
  const tree = loaded?.parse(text);
  if (!tree) throw new Error('The HCL parser is not loaded.');
  return tree;
}

/** The same characters may stand in a string. With zeros in their place, the grammar shows which of them are numbers. */
function withDecimalPoints(text: string): string {
  const withZeros = text.replace(BARE_EXPONENT, (number) => '0'.repeat(number.length));
  if (withZeros === text) return text;
  const tree = parseAsItIs(withZeros);
  const endsOfNumbers = new Set(tree.rootNode.descendantsOfType('numeric_lit').map(({ endIndex }) => endIndex));
  tree.delete();
  return text.replace(BARE_EXPONENT, (whole, digits: string, exponent: string, offset: number) =>
    endsOfNumbers.has(offset + whole.length) ? `${digits}.0${exponent}` : whole,
  );
}

const parseTree = (text: string): Tree => parseAsItIs(withDecimalPoints(text));

/** The whole file, as a block with no type. */
export function parseHcl(written: string, file: string): Block {
  const text = written.replaceAll('\r\n', '\n');
  let tree = parseTree(text);
  if (tree.rootNode.hasError) {
    tree.delete();
    tree = parseTree(text.replace(BEFORE_COMPUTED_KEY, '$1,'));
  }
  try {
    if (tree.rootNode.hasError) throw syntaxError(tree.rootNode, file);
    return toBlock(tree.rootNode, file);
  } catch (error) {
    throw error instanceof RangeError ? new FileError(file, TOO_DEEP) : error;
  } finally {
    tree.delete();
  }
}

/** One that cannot be parsed has an unknown value. */
export function parseTemplate(written: string): Expression {
  const text = written.replaceAll('\r\n', '\n');
  if (!/[$%]\{/.test(text)) return literal(text);
  const tree = parseTree(`template = <<${END_OF_TEMPLATE}\n${text}\n${END_OF_TEMPLATE}\n`);
  try {
    const [heredoc] = tree.rootNode.hasError ? [] : tree.rootNode.descendantsOfType('heredoc_template');
    const template = heredoc ? fromHeredoc(heredoc, toExpression, true) : unsupported(text);
    return template.kind === 'template' && template.parts.length === 1 ? (template.parts[0] ?? template) : template;
  } finally {
    tree.delete();
  }
}
