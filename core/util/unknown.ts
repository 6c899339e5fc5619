import { type Json, someLeaf } from './json';

/** Stands for a value that a plan or template leaves open. No two are taken to be equal. */
export const UNKNOWN = '\u0000unknown';

/** An open value that comes from an expression: equal to the same expression, and otherwise unknown. */
export const unknownFrom = (expression: string): string => `${UNKNOWN}:${expression}`;

export const isUnknown = (value: unknown): boolean => typeof value === 'string' && value.startsWith(UNKNOWN);
export const holdsUnknown = (value: Json | undefined): boolean => someLeaf(value, isUnknown);
