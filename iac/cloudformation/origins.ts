// Where each of a template's unknown values comes from.
import { unique } from '../../core/util/collections';
import { digest, type Json, leaves, mapTexts } from '../../core/util/json';
import { isUnknown, joinTexts, partsOf, unknownFrom } from '../../core/util/unknown';
import type { Choice } from '../model/branches';
import type { FileDefinition } from '../model/contents';
import { knownScalar, scalarText } from './calls';

/** Gives the task definition that a resource is, if it is one. It is not read until then. */
export type ResourceLink = () => FileDefinition | undefined;

export interface Origin {
  /** The resources that the value is computed from, in any template. */
  readonly resources?: readonly ResourceLink[];
  readonly choices?: readonly Choice[];
  /** It is computed from a `NoEcho` parameter. */
  readonly isSecret?: boolean;
  /** Only for a parameter. */
  readonly name?: string;
  readonly allowed?: readonly string[];
}

export class Origins {
  readonly #origins = new Map<string, Origin>();

  of(unknown: string): Origin {
    return this.#origins.get(unknown) ?? {};
  }

  set(unknown: string, origin: Origin): string {
    this.#origins.set(unknown, origin);
    return unknown;
  }

  /** An unknown value that is equal only to those of the same computation. */
  unknown(computation: Json, origin = this.behind(computation)): string {
    return this.set(unknownFrom(digest(computation)), origin);
  }

  /** The origin of whatever is computed from a resolved value. */
  behind(value: Json | undefined): Origin {
    const origins = unique(leaves(value).filter(isUnknown).flatMap(partsOf)).map((part) => this.of(part));
    return {
      resources: unique(origins.flatMap(({ resources = [] }) => resources)),
      choices: unique(origins.flatMap(({ choices = [] }) => choices)),
      isSecret: origins.some(({ isSecret }) => isSecret),
    };
  }

  readonly choicesIn = (value: Json | undefined): readonly Choice[] => this.behind(value).choices ?? [];

  secretsIn(value: Json): string[] {
    return leaves(value).filter((text) => isUnknown(text) && this.behind(text).isSecret);
  }

  /** The texts that a resolved value may be. Undefined if it may be any. */
  possibleTexts(value: Json | undefined): readonly string[] | undefined {
    const known = knownScalar(value);
    return known === undefined ? this.of(scalarText(value) ?? '').allowed : [known];
  }

  /** Takes over a value of another template. Both may have a resource of one name, so `route` sets the other's apart. */
  adopt(value: Json, from: Origins, route: string): Json {
    const adoptPart = (part: string): string => {
      const origin = from.#origins.get(part);
      if (!origin) return part;
      return origin.resources?.length ? this.unknown([route, part], origin) : this.set(part, origin);
    };
    return mapTexts(value, (text) => joinTexts(partsOf(text).map(adoptPart)));
  }
}
