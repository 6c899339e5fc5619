// From tree-sitter's nodes to an expression.
import type { Node } from 'web-tree-sitter';
import { type Conditional, type Expression, literal, unsupported } from './syntax';
import { fromHeredoc, fromQuoted, withoutEscapes } from './template';

const UNSUPPORTED: Expression = unsupported();

const childrenOf = (node: Node): Node[] => node.children.filter(({ type }) => type !== 'comment');
export const childrenOfType = (node: Node | undefined, wanted: string): Node[] =>
  node?.children.filter(({ type }) => type === wanted) ?? [];
const expressionsIn = (node: Node | undefined): Expression[] => childrenOfType(node, 'expression').map(toExpression);

export const unquote = (node: Node): string => withoutEscapes(node.text.trim().slice(1, -1));

function toEntry(element: Node): [Expression, Expression] {
  const [key = UNSUPPORTED, value = UNSUPPORTED] = expressionsIn(element);
  // A bare name is the key itself. In parentheses it is looked up.
  const isBare = key.kind === 'name' && !element.text.startsWith('(');
  return [isBare ? literal(key.name) : key, value];
}

function toCall(node: Node): Expression {
  const [list] = childrenOfType(node, 'function_arguments');
  const expands = childrenOfType(list, 'ellipsis').length > 0;
  return { kind: 'call', name: node.firstChild?.text ?? '', inputs: expressionsIn(list), expands };
}

function toFor(node: Node): Expression {
  const [intro] = childrenOfType(node, 'for_intro');
  const names = childrenOfType(intro, 'identifier').map(({ text }) => text);
  const results = expressionsIn(node);
  return {
    kind: 'for',
    keyName: names.at(-2),
    valueName: names.at(-1) ?? '',
    collection: expressionsIn(intro)[0] ?? UNSUPPORTED,
    key: results.at(-2),
    value: results.at(-1) ?? UNSUPPORTED,
    condition: expressionsIn(childrenOfType(node, 'for_cond')[0])[0],
    isGrouped: childrenOfType(node, 'ellipsis').length > 0,
  };
}

/** The grammar reads `a ? b : c ? d : e` as `(a ? b : c) ? d : e`, and HCL as `a ? b : (c ? d : e)`. */
function toConditional(node: Node, continuation?: Pick<Conditional, 'whenTrue' | 'whenFalse'>): Expression {
  const [conditionNode, ...branches] = childrenOfType(node, 'expression');
  const [whenTrue = UNSUPPORTED, last = UNSUPPORTED] = branches.map(toExpression);
  const whenFalse: Expression = continuation ? { kind: 'conditional', condition: last, ...continuation } : last;
  const [earlier] = childrenOfType(conditionNode, 'conditional');
  if (earlier) return toConditional(earlier, { whenTrue, whenFalse });
  const condition = conditionNode ? toExpression(conditionNode) : UNSUPPORTED;
  return { kind: 'conditional', condition, whenTrue, whenFalse };
}

/** An operand is no node of its own, but a run of siblings on one side of the operator. */
function toOperation(node: Node): Expression {
  const children = childrenOf(node);
  const at = children.findIndex(({ isNamed, type }) => !isNamed && type !== '(' && type !== ')');
  const sides = [children.slice(0, at), children.slice(at + 1)].filter((side) => side.length > 0);
  return { kind: 'operation', operator: children[at]?.type ?? '', operands: sides.map(toTerm) };
}

/** The key in `.name`, `.0` or `[key]`. */
function toKey(step: Node): Expression {
  if (step.type === 'get_attr') return literal(childrenOfType(step, 'identifier')[0]?.text ?? '');
  const [inBrackets] = expressionsIn(childrenOfType(step, 'new_index')[0]);
  return inBrackets ?? literal(Number(step.text.trim().slice(1)));
}

function withStep(holder: Expression, step: Node): Expression {
  if (step.type !== 'splat') return { kind: 'index', holder, key: toKey(step) };
  const splat = step.firstChild;
  const steps = splat ? childrenOf(splat).filter(({ isNamed }) => isNamed) : [];
  // After the old `.*`, an index applies to the whole result.
  const firstIndex = splat?.type === 'attr_splat' ? steps.findIndex(({ type }) => type === 'index') : -1;
  const end = firstIndex === -1 ? steps.length : firstIndex;
  const each: Expression = { kind: 'splat', holder, keys: steps.slice(0, end).map(toKey) };
  return steps.slice(end).reduce(withStep, each);
}

/** A value, and the steps into it that follow. */
function toTerm(nodes: readonly Node[]): Expression {
  const [first, ...steps] = nodes.filter(({ isNamed }) => isNamed);
  return first ? steps.reduce(withStep, toExpression(first)) : UNSUPPORTED;
}

export function toExpression(node: Node): Expression {
  switch (node.type) {
    case 'expression':
    case 'literal_value':
    case 'collection_value':
    case 'template_expr':
    case 'for_expr':
    case 'operation':
      return toTerm(childrenOf(node));
    case 'string_lit':
      return literal(unquote(node));
    case 'numeric_lit':
      return literal(Number(node.text));
    case 'bool_lit':
      return literal(node.text === 'true');
    case 'null_lit':
      return literal(null);
    case 'variable_expr':
      return { kind: 'name', name: node.text };
    case 'quoted_template':
      return fromQuoted(node, toExpression);
    case 'heredoc_template':
      return fromHeredoc(node, toExpression);
    case 'tuple':
      return { kind: 'list', items: expressionsIn(node) };
    case 'object':
      return { kind: 'object', entries: childrenOfType(node, 'object_elem').map(toEntry) };
    case 'function_call':
      return toCall(node);
    case 'for_tuple_expr':
    case 'for_object_expr':
      return toFor(node);
    case 'conditional':
      return toConditional(node);
    case 'unary_operation':
    case 'binary_operation':
      return toOperation(node);
    default:
      return unsupported(node.text);
  }
}
