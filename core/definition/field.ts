// The vocabulary of the field table in fields.ts.
import type { Home } from '../util/arn';
import type { Json, JsonObject } from '../util/json';

/** What a field's meaning can depend on, outside its own object. */
export interface Context {
  readonly networkMode: Json | undefined;
  readonly fargate: boolean;
  readonly windows: boolean;
  readonly terraform: boolean;
  readonly home: Home | undefined;
}

/** Why a difference is set aside. */
export type Cause = 'default' | 'empty' | 'order' | 'spelling' | 'discarded' | 'tags' | 'metadata' | 'setting';

export interface Aside {
  readonly cause: Cause;
  readonly reason: string;
}

export interface ConditionalDefault {
  /** For the manual and for explanations: the value, and when it applies. */
  readonly says: string;
  readonly value: (context: Context, parent: JsonObject) => Json | undefined;
}

export interface Spelling {
  readonly reason: string;
  readonly normalize: (text: string, context: Context) => string;
}

interface Traits {
  readonly default?: string | number | boolean | ConditionalDefault;
  /** The value may hold a secret. */
  readonly hidden?: true;
  /** Said beside a change to this field. */
  readonly note?: string;
  /** Other names that Terraform, Pulumi or CloudFormation use. */
  readonly aliases?: readonly string[];
}

export interface ScalarField extends Traits {
  readonly type: 'text' | 'integer' | 'boolean';
  readonly spelling?: Spelling;
  /** `""` is a value here even in Terraform, which elsewhere writes it for "not set". */
  readonly keepsBlank?: true;
}

export interface ObjectField extends Traits {
  readonly type: 'object';
  readonly fields: ReadonlyMap<string, Field>;
  /** Makes it a free map: the field of every key that `fields` lacks. */
  readonly others?: Field;
  /** For a block that means something by being there: its canonical form when it holds only defaults. */
  readonly bare?: JsonObject;
  /** Even `{}` switches this block on. */
  readonly countsWhenEmpty?: true;
  /** When the whole block has no effect. */
  readonly voidWhen?: { readonly reason: string; readonly test: (meaning: JsonObject) => boolean };
  /** A name and a value, which paths and changes show as the value alone. */
  readonly pair?: true;
}

export interface ListField extends Traits {
  readonly type: 'list';
  /** In a `keyed` list the last of several entries with one key wins; in a `set` they all apply. */
  readonly order: 'sequence' | 'set' | 'keyed';
  readonly item: Field;
  /** Names an entry in paths. Lists of plain values have none. */
  readonly key?: { readonly says: string; readonly of: (meaning: JsonObject) => Json | undefined };
  /** Entries, given by key, whose order counts although the list is otherwise unordered. */
  readonly clash?: { readonly says: string; readonly test: (a: string, b: string) => boolean };
}

export interface AsideField extends Traits, Aside {
  readonly type: 'aside';
}

/** Whatever the table does not know: compared whole, its text hidden. */
export interface OpaqueField extends Traits {
  readonly type: 'opaque';
}

export type Field = ScalarField | ObjectField | ListField | AsideField | OpaqueField;

type Options<F> = Omit<F, 'type' | 'fields' | 'order' | 'item'>;
type Fields = Readonly<Record<string, Field>>;

export const OPAQUE: OpaqueField = { type: 'opaque' };

export const text = (options: Options<ScalarField> = {}): ScalarField => ({ type: 'text', ...options });
export const integer = (options: Options<ScalarField> = {}): ScalarField => ({ type: 'integer', ...options });
export const flag = (options: Options<ScalarField> = { default: false }): ScalarField => ({
  type: 'boolean',
  ...options,
});
export const aside = (cause: Cause, reason: string): AsideField => ({ type: 'aside', cause, reason });

export const object = (fields: Fields, options: Options<ObjectField> = {}): ObjectField => ({
  type: 'object',
  fields: new Map(Object.entries(fields)),
  ...options,
});

const list =
  (order: ListField['order']) =>
  (item: Field, options: Options<ListField> = {}): ListField => ({ type: 'list', order, item, ...options });

export const sequence = list('sequence');
export const set = list('set');

export const by = (name: string): NonNullable<ListField['key']> => ({ says: name, of: (entry) => entry[name] });

export const keyed = (name: string, item: ObjectField, options: Options<ListField> = {}): ListField =>
  list('keyed')(item, { key: by(name), ...options });

export const fieldOf = (parent: ObjectField, name: string): Field => parent.fields.get(name) ?? parent.others ?? OPAQUE;

export function defaultOf(field: Field, context: Context, parent: JsonObject): Json | undefined {
  return typeof field.default === 'object' ? field.default.value(context, parent) : field.default;
}

/** A field's default in words; empty if it has none. */
export const defaultText = (field: Field): string =>
  typeof field.default === 'object' ? field.default.says : String(field.default ?? '');
