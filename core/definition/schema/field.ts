// The types and builders of the field table in fields.ts.
import type { ArnLocation } from '../../util/arn';
import type { Json, JsonObject } from '../../util/json';

/** What a field's meaning can depend on, outside its own object. */
export interface FieldContext {
  readonly networkMode: Json | undefined;
  readonly fargate: boolean;
  readonly windows: boolean;
  readonly terraform: boolean;
  readonly location: ArnLocation | undefined;
}

export type IgnoreCause = 'default' | 'empty' | 'order' | 'spelling' | 'discarded' | 'tags' | 'metadata' | 'setting';

/** Why a difference is not a change. */
export interface IgnoreReason {
  readonly cause: IgnoreCause;
  readonly reason: string;
}

/** When a value means the same as leaving it out. `parent` is the object around the value, as written. */
export interface IgnoreCondition<Value> extends IgnoreReason {
  readonly test: (value: Value, context: FieldContext, parent: JsonObject) => boolean;
}

export interface ConditionalDefault {
  /** For the manual and for explanations: the value, and when it applies. */
  readonly description: string;
  readonly value: (context: FieldContext, parent: JsonObject) => Json | undefined;
}

export interface Spelling {
  readonly reason: string;
  readonly normalize: (text: string, context: FieldContext) => string;
}

/** What names a list's entry in paths. */
export interface ListKey {
  readonly description: string;
  readonly of: (entry: JsonObject) => Json | undefined;
  /** The key is a value and not a name, so a path hides it when it is marked as sensitive. */
  readonly isValue?: true;
}

/** Tells, by their keys, which two entries of an unordered list must keep their order. */
export interface OrderConflict {
  readonly description: string;
  /** For each key, the longest chain of conflicting keys that ends in it. No harmless reordering can alter that. */
  readonly chainLengths: (keys: readonly string[]) => number[];
}

interface BaseField {
  readonly default?: string | number | boolean | ConditionalDefault;
  /** The value may hold a secret. */
  readonly hidden?: true;
  /** Shown beside a change to this field. */
  readonly note?: string;
  /** Other names that Terraform, Pulumi or CloudFormation use. */
  readonly aliases?: readonly string[];
}

export interface ScalarField extends BaseField {
  readonly type: 'text' | 'integer' | 'boolean';
  readonly spelling?: Spelling;
  /** What `""` always means here. Otherwise it is a value, except in Terraform, which writes it for "not set". */
  readonly blank?: 'value' | 'unset';
  readonly ignoredWhen?: IgnoreCondition<Json>;
}

export interface ObjectField extends BaseField {
  readonly type: 'object';
  readonly fields: ReadonlyMap<string, Field>;
  /** Makes it a free map: the field of every key that `fields` lacks. */
  readonly others?: Field;
  /** For a block that means something by being there: its canonical form when it holds only defaults. */
  readonly whenOnlyDefaults?: JsonObject;
  /** Even `{}` switches this block on. */
  readonly countsWhenEmpty?: true;
  readonly ignoredWhen?: IgnoreCondition<JsonObject>;
  /** A name and a value, which paths and changes show as the value alone. */
  readonly isNameValue?: true;
}

export interface ListField extends BaseField {
  readonly type: 'list';
  /** In a `keyed` list the last of several entries with one key wins; in a `set` they all apply. */
  readonly order: 'sequence' | 'set' | 'keyed';
  readonly item: Field;
  /** Lists of plain values have none. */
  readonly key?: ListKey;
  readonly orderCountsWhen?: OrderConflict;
}

/** A field whose value is never a change. */
export interface IgnoredField extends BaseField, IgnoreReason {
  readonly type: 'ignored';
}

/** Whatever the table does not know: compared whole, its text hidden. */
export interface OpaqueField extends BaseField {
  readonly type: 'opaque';
}

export type Field = ScalarField | ObjectField | ListField | IgnoredField | OpaqueField;

type FieldOptions<F> = Omit<F, 'type' | 'fields' | 'order' | 'item'>;

export const OPAQUE: OpaqueField = { type: 'opaque' };

export function text(options: FieldOptions<ScalarField> = {}): ScalarField {
  return { type: 'text', ...options };
}

/** A field with a fixed set of values. The Go SDK leaves `""` out of a request, so files for Go tools hold it. */
export function choice(options: FieldOptions<ScalarField> = {}): ScalarField {
  return text({ blank: 'unset', ...options });
}

export function integer(options: FieldOptions<ScalarField> = {}): ScalarField {
  return { type: 'integer', ...options };
}

export function flag(options: FieldOptions<ScalarField> = { default: false }): ScalarField {
  return { type: 'boolean', ...options };
}

export function ignored(cause: IgnoreCause, reason: string): IgnoredField {
  return { type: 'ignored', cause, reason };
}

export function object(fields: Readonly<Record<string, Field>>, options: FieldOptions<ObjectField> = {}): ObjectField {
  return { type: 'object', fields: new Map(Object.entries(fields)), ...options };
}

export function sequence(item: Field, options: FieldOptions<ListField> = {}): ListField {
  return { type: 'list', order: 'sequence', item, ...options };
}

export function set(item: Field, options: FieldOptions<ListField> = {}): ListField {
  return { type: 'list', order: 'set', item, ...options };
}

export function by(name: string): ListKey {
  return { description: name, of: (entry) => entry[name] };
}

export function byValue(name: string): ListKey {
  return { ...by(name), isValue: true };
}

export function keyed(name: string, item: ObjectField, options: FieldOptions<ListField> = {}): ListField {
  return { type: 'list', order: 'keyed', item, key: by(name), ...options };
}

export function fieldOf(parent: ObjectField, name: string): Field {
  return parent.fields.get(name) ?? parent.others ?? OPAQUE;
}

export const isScalar = (field: Field): field is ScalarField =>
  field.type === 'text' || field.type === 'integer' || field.type === 'boolean';

export const isNameValue = (field: Field): boolean => field.type === 'object' && field.isNameValue === true;

export function defaultOf(field: Field, context: FieldContext, parent: JsonObject): Json | undefined {
  return typeof field.default === 'object' ? field.default.value(context, parent) : field.default;
}

/** A field's default in words; empty if it has none. */
export function defaultText(field: Field): string {
  if (field.default === undefined) return '';
  return typeof field.default === 'object' ? field.default.description : String(field.default);
}
