// Has ECS's describes include tags, and does without them where that is denied.
import { pickTags, type Tags } from '../core/findings/tags';
import type { Policy } from '../core/settings/policy';
import { TAGS_ACTION } from '../core/settings/read-actions';
import type { Json, JsonObject } from '../core/util/json';
import type { Account } from './account';
import { type Failures, ReadError } from './failures';

type Describe = 'ecs:DescribeServices' | 'ecs:DescribeTaskDefinition';

export interface TaggedAnswer {
  readonly answer?: JsonObject;
  /** The wanted tags in one of the answer's lists. Undefined if the answer has no tags. */
  readonly tagsIn: (list: Json | undefined) => Tags | undefined;
}

const isDenial = (error: unknown): boolean => error instanceof ReadError && error.failure.cause === 'denied';

async function readWithoutTags(account: Account, action: Describe, input: JsonObject): Promise<TaggedAnswer> {
  return { answer: await account.read(action, input), tagsIn: () => undefined };
}

export class TagReader {
  readonly #denied = new Set<Describe>();

  constructor(
    private readonly keys: readonly string[],
    private readonly failures: Failures,
  ) {}

  async read(account: Account, action: Describe, input: JsonObject): Promise<TaggedAnswer> {
    if (this.#denied.has(action)) return readWithoutTags(account, action, input);
    try {
      const answer = await account.read(action, { ...input, include: ['TAGS'] });
      return { answer, tagsIn: (list) => pickTags(list, this.keys) };
    } catch (error) {
      if (!isDenial(error)) throw error;
    }

    // If this works, it was the tags that were denied.
    const untagged = await readWithoutTags(account, action, input);
    this.#denied.add(action);
    this.failures.deniedActions.add(TAGS_ACTION);
    return untagged;
  }
}

/** With tags, if the scan wants any. */
export function describeTagged(account: Account, action: Describe, input: JsonObject): Promise<TaggedAnswer> {
  return account.tagReader?.read(account, action, input) ?? readWithoutTags(account, action, input);
}

/** The account, with its describes including the tags that the policy routes by, if there are any. */
export function withTags(account: Account, { tagKeys }: Policy, failures: Failures): Account {
  return tagKeys.length > 0 ? { ...account, tagReader: new TagReader(tagKeys, failures) } : account;
}
