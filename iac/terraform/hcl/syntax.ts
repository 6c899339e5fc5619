// HCL as plain data. It holds as much of the language as is evaluated; the rest is `unsupported`.
import type { Location } from '../../../core/findings/finding';

export interface ForExpression {
  readonly kind: 'for';
  readonly keyName?: string;
  readonly valueName: string;
  readonly collection: Expression;
  /** Present when it makes an object. */
  readonly key?: Expression;
  readonly value: Expression;
  readonly condition?: Expression;
  /** The `...` that gathers the values of each key. */
  readonly isGrouped?: boolean;
}

export interface Conditional {
  readonly kind: 'conditional';
  readonly condition: Expression;
  readonly whenTrue: Expression;
  readonly whenFalse: Expression;
}

export type Expression =
  | { readonly kind: 'literal'; readonly value: string | number | boolean | null }
  | { readonly kind: 'template'; readonly parts: readonly Expression[] }
  | { readonly kind: 'name'; readonly name: string }
  /** Both `holder.key` and `holder[key]`. */
  | { readonly kind: 'index'; readonly holder: Expression; readonly key: Expression }
  | { readonly kind: 'splat'; readonly holder: Expression; readonly keys: readonly Expression[] }
  | { readonly kind: 'list'; readonly items: readonly Expression[] }
  | { readonly kind: 'object'; readonly entries: readonly (readonly [Expression, Expression])[] }
  /** `expands` is the `...` after the last argument. */
  | { readonly kind: 'call'; readonly name: string; readonly inputs: readonly Expression[]; readonly expands: boolean }
  | { readonly kind: 'operation'; readonly operator: string; readonly operands: readonly Expression[] }
  | { readonly kind: 'unsupported'; readonly text: string }
  | Conditional
  | ForExpression;

export const literal = (value: string | number | boolean | null): Expression => ({ kind: 'literal', value });

export const unsupported = (text = ''): Expression => ({ kind: 'unsupported', text });

export interface Attribute {
  readonly expression: Expression;
  readonly location: Location;
}

export interface Block {
  readonly type: string;
  readonly labels: readonly string[];
  readonly attributes: ReadonlyMap<string, Attribute>;
  readonly blocks: readonly Block[];
  readonly location: Location;
}

/** The value of an attribute that is written as a plain string, number or boolean. */
export function literalIn(block: Block, name: string): string | number | boolean | null | undefined {
  const expression = block.attributes.get(name)?.expression;
  return expression?.kind === 'literal' ? expression.value : undefined;
}

/** The type of the blocks that a nested block stands for: a `dynamic` block names it in its label. */
export const generatedType = ({ type, labels: [label = ''] }: Block): string => (type === 'dynamic' ? label : type);
