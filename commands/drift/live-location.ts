// Where AWS keeps a resource that a state declares.
import { KINDS } from '../../core/kinds';
import { addressOf } from '../../core/kinds/shared/kind';
import type { LauncherKind } from '../../core/launcher/launcher';
import { knownText, pick } from '../../core/launcher/loose';
import { arnIn, type Scope, scopeOfArn } from '../../core/util/arn';
import type { JsonObject } from '../../core/util/json';

/** A name that may be written as an ARN, such as `arn:...:cluster/NAME`. An encrypted one gives undefined. */
function nameIn(values: JsonObject, key: string, fallback?: string): string | undefined {
  return knownText(pick(values, key) ?? fallback)?.replace(/^arn:[^/]*\//, '');
}

export interface LiveLocation {
  readonly scope: Scope;
  /** As the kind's source takes it. */
  readonly arn: string;
}

/** `fallback` is where the flags say to look for a resource that names no account and region. */
export function liveLocationOf(
  kind: LauncherKind,
  values: JsonObject,
  fallback: Scope | undefined,
): LiveLocation | undefined {
  const { address } = KINDS[kind];
  const given = address.arnAttributes.flatMap((key) => knownText(pick(values, key)) ?? []);
  const scope = given.map(scopeOfArn).find((found) => found?.region) ?? fallback;
  if (!scope) return undefined;

  const start = arnIn(scope, address.service, address.prefix);
  const ownArn = given.find((arn) => arn.startsWith(start));
  if (ownArn !== undefined && address.isWhole(ownArn)) return { scope, arn: ownArn };
  const path = address.pathFrom((attribute, byDefault) => nameIn(values, attribute, byDefault));
  const arn = addressOf(address, scope, path);
  return arn === undefined ? undefined : { scope, arn };
}
